# The equations of motion in joint coordinates, and the Jacobians of maximal coordinates.

cdef extern from "ukemi/inverse.h" nogil:
    uk_status uk_simulation_mass_matrix(uk_simulation *, double *, uk_error *)
    uk_status uk_simulation_inverse_dynamics(uk_simulation *, const double *, const int *, int,
                                             const char *const *, int, double *, double *,
                                             double *, uk_error *)

cdef extern from "ukemi/maximal.h" nogil:
    int uk_model_ndz(const uk_model *)
    uk_status uk_simulation_jacobians_to_maximal(uk_simulation *, const char *const *, int,
                                                 double *, double *, uk_error *)
    uk_status uk_simulation_jacobians_from_maximal(uk_simulation *, const char *const *, int,
                                                   double *, double *, uk_error *)
    uk_status uk_simulation_linearize_maximal(uk_simulation *, const double *, double,
                                              const char *const *, int, double *, double *,
                                              double *, uk_step_info *, uk_error *)


@cython.final
@cython.no_gc
@cython.auto_pickle(True)
cdef class InverseDynamics:
    """Joint forces, and their Jacobians in the tangent state and in the parameters."""

    cdef readonly cnp.ndarray force
    cdef readonly cnp.ndarray d_state
    cdef readonly cnp.ndarray d_params

    def __repr__(self):
        return describe(self, ("force", "d_state", "d_params"))


cdef cnp.ndarray mass_matrix_of(Simulation simulation):
    cdef uk_error error
    cdef cnp.ndarray matrix = new_matrix(simulation.model.nv, simulation.model.nv)
    cdef double *entries = data(matrix)
    cdef uk_status status
    cdef uk_simulation *handle = simulation.claim()
    with nogil:
        status = uk_simulation_mass_matrix(handle, entries, &error)
    simulation.release(status, &error)
    return matrix


cdef InverseDynamics inverse_dynamics_of(Simulation simulation, qacc, params, driven):
    cdef cnp.ndarray joints = joint_indices(simulation.model, driven)
    cdef int nv = simulation.model.nv
    cdef cnp.ndarray acceleration = as_optional_vector("qacc", qacc, nv)
    cdef ParamSelection selection = simulation.select(params)
    cdef InverseDynamics result = InverseDynamics.__new__(InverseDynamics)
    result.force = new_vector(nv)
    result.d_state = new_matrix(nv, simulation.model.ndx)
    result.d_params = new_matrix(nv, selection.entries)
    cdef uk_error error
    cdef uk_status status
    cdef const int *indices = <const int *>cnp.PyArray_DATA(joints)
    cdef int count = len(joints)
    cdef double *arrays[4]
    arrays[:] = [data(acceleration), data(result.force), data(result.d_state),
                 data(result.d_params)]
    cdef uk_simulation *handle = simulation.claim()
    with nogil:
        status = uk_simulation_inverse_dynamics(
            handle, arrays[0], indices, count, selection.names.pointers, selection.names.count,
            arrays[1], arrays[2], arrays[3], &error)
    simulation.release(status, &error)
    return result


cdef tuple conversion_jacobians(Simulation simulation, params, bint to_maximal):
    cdef ParamSelection selection = simulation.select(params)
    cdef int ndx = simulation.model.ndx
    cdef int ndz = uk_model_ndz(simulation.model.handle)
    cdef cnp.ndarray d_inputs = new_matrix(ndz, ndx) if to_maximal else new_matrix(ndx, ndz)
    cdef cnp.ndarray d_params = new_matrix(ndz if to_maximal else ndx, selection.entries)
    cdef uk_error error
    differentiate = (uk_simulation_jacobians_to_maximal if to_maximal
                     else uk_simulation_jacobians_from_maximal)
    cdef uk_status status
    cdef (double *, double *) outputs = (data(d_inputs), data(d_params))
    cdef uk_simulation *handle = simulation.claim()
    with nogil:
        status = differentiate(handle, selection.names.pointers, selection.names.count, outputs[0],
                               outputs[1], &error)
    simulation.release(status, &error)
    return d_inputs, d_params


cdef bint is_maximal(coordinates) except -1:
    if not isinstance(coordinates, str) or coordinates not in ("joint", "maximal"):
        raise ValueError(f"coordinates is {coordinates!r}; it must be 'joint' or 'maximal'")
    return coordinates == "maximal"
