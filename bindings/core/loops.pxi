# Closed loops and statics, behind the methods of Model and Simulation.

cdef extern from "ukemi/loops.h" nogil:
    int uk_model_redundant_rows(const uk_model *, int closure)
    const char *uk_model_redundancy_note(const uk_model *, int closure)
    uk_status uk_simulation_set_closure_active(uk_simulation *, int closure, int active, uk_error *)
    int uk_simulation_closure_is_active(const uk_simulation *, int closure)
    void uk_simulation_closure_gaps(uk_simulation *, double *gaps)
    void uk_simulation_tendon_lengths(uk_simulation *, double *lengths)
    uk_status uk_simulation_assemble(uk_simulation *, const int *held, int held_count, uk_error *)
    uk_status uk_simulation_linearize_assembly(uk_simulation *, const int *held, int held_count,
                                               const char *const *params, int param_count,
                                               double *d_state, double *d_params, uk_error *)
    uk_status uk_simulation_equilibrate(uk_simulation *, const double *ctrl,
                                        const char *const *params, int param_count, double *d_ctrl,
                                        double *d_params, uk_error *)


@cython.final
@cython.no_gc
@cython.auto_pickle(True)
cdef class Equilibrium:
    """A pose of rest, and how its tangent moves with the controls and the parameters."""

    cdef readonly cnp.ndarray qpos
    cdef readonly cnp.ndarray d_ctrl
    cdef readonly cnp.ndarray d_params

    def __repr__(self):
        return describe(self, ("qpos", "d_ctrl", "d_params"))


cdef cnp.ndarray read_wrench(Simulation sim, name):
    cdef uk_error error
    cdef int index = 0
    cdef uk_object kind = UK_JOINT
    cdef bytes encoded = encode_name(name)
    for kind in (UK_JOINT, UK_CLOSURE, UK_FIXED_JOINT, UK_BODY):
        if uk_model_find(sim.model.handle, kind, encoded, &index, NULL) == UK_OK:
            break
    else:
        sim.model.find(UK_JOINT, name)  # Raises, with the names that come near.
    cdef cnp.ndarray wrench = new_vector(6)
    check(uk_simulation_wrench(sim.idle_handle(), kind, index, data(wrench), &error), &error)
    return wrench


cdef cnp.ndarray joint_indices(Model model, names):
    names = (names,) if isinstance(names, str) else names
    return np.array([model.find(UK_JOINT, name) for name in names], np.intc)


cdef int assemble_loops(Simulation sim, hold) except -1:
    cdef cnp.ndarray held = joint_indices(sim.model, hold)
    cdef const int *joints = <const int *>cnp.PyArray_DATA(held)
    cdef int count = len(held)
    cdef uk_error error
    cdef uk_status status
    cdef uk_simulation *handle = sim.claim()
    with nogil:
        status = uk_simulation_assemble(handle, joints, count, &error)
    return sim.release(status, &error)


cdef tuple assembly_jacobians(Simulation sim, hold, params):
    cdef cnp.ndarray held = joint_indices(sim.model, hold)
    cdef ParamSelection selection = sim.select(params)
    cdef cnp.ndarray d_state = new_matrix(sim.model.ndx, sim.model.ndx)
    cdef cnp.ndarray d_params = new_matrix(sim.model.ndx, selection.entries)
    cdef uk_error error
    cdef uk_status status
    cdef const int *joints = <const int *>cnp.PyArray_DATA(held)
    cdef int count = len(held)
    cdef (double *, double *) outputs = (data(d_state), data(d_params))
    cdef uk_simulation *handle = sim.claim()
    with nogil:
        status = uk_simulation_linearize_assembly(
            handle, joints, count, selection.names.pointers, selection.names.count, outputs[0],
            outputs[1], &error)
    sim.release(status, &error)
    return d_state, d_params


cdef Equilibrium find_equilibrium(Simulation sim, ctrl, params):
    cdef cnp.ndarray controls = as_optional_vector("ctrl", ctrl, sim.model.nu)
    cdef ParamSelection selection = sim.select(params)
    cdef Equilibrium result = Equilibrium.__new__(Equilibrium)
    result.d_ctrl = new_matrix(sim.model.nv, sim.model.nu)
    result.d_params = new_matrix(sim.model.nv, selection.entries)
    cdef const double *ctrl_data = data(controls)
    cdef double *d_ctrl = data(result.d_ctrl)
    cdef double *d_params = data(result.d_params)
    cdef uk_error error
    cdef uk_status status
    cdef uk_simulation *handle = sim.claim()
    with nogil:
        status = uk_simulation_equilibrate(handle, ctrl_data, selection.names.pointers,
                                           selection.names.count, d_ctrl, d_params, &error)
    sim.release(status, &error)
    result.qpos = np.array(sim.qpos)
    return result
