# A simulation: the state of one model, and the calls that step and differentiate it.

@cython.final
@cython.no_gc_clear  # The model must outlive the handle.
cdef class Simulation:
    """The state of one model, starting at qpos0 and at rest. For one thread at a time."""

    cdef readonly Model model
    cdef uk_simulation *handle
    cdef bint busy  # In a call that released the GIL. Read and written only under the GIL.
    cdef bint is_twin
    cdef SignalWatch watch
    cdef ParamSelection last_params
    cdef Recycler by_state, by_ctrl, by_params  # For the results of `linearize` and `vjp`.
    cdef object __weakref__

    def __cinit__(self, Model model not None, tolerance=None, order=1):
        cdef uk_error error
        cdef uk_simulation_options options
        memset(&options, 0, sizeof(options))
        options.size = sizeof(options)
        options.tolerance = positive_or_default("tolerance", tolerance)
        options.order = as_positive_int("order", order)
        self.watch = SignalWatch()
        options.should_stop, options.context = should_stop, <void *>self.watch
        self.model = model
        self.by_state, self.by_ctrl, self.by_params = Recycler(), Recycler(), Recycler()
        self.last_params = select_params(model.handle, ())
        check(uk_simulation_create(model.handle, &options, &self.handle, &error), &error)

    def __dealloc__(self):
        uk_simulation_free(self.handle)

    cdef inline uk_simulation *idle_handle(self) except NULL:
        """Convert and allocate first: both can run Python code, and so let another thread in."""
        if self.busy:
            raise RuntimeError("this Simulation is in use by another thread; give each its own")
        return self.handle

    cdef inline uk_simulation *claim(self) except NULL:
        """The handle, for use without the GIL until `release`."""
        cdef uk_simulation *handle = self.idle_handle()
        self.busy = True
        self.watch.begin()
        return handle

    cdef inline int release(self, uk_status status, const uk_error *error) except -1:
        self.busy = False
        self.watch.end()
        return check(status, error)

    cdef ParamSelection select(self, params):
        # A loop passes the same object each time, and an immutable one still means the same.
        if params is self.last_params.given and (type(params) is tuple or type(params) is str):
            return self.last_params
        cdef ParamSelection selection = select_params(self.model.handle, params)
        self.last_params = selection
        return selection

    def step(self, ctrl=None, smoothing=0.0):
        """Advances by the model's timestep. `smoothing` is in metres; 0 is hard contact."""
        cdef cnp.ndarray controls = as_optional_vector("ctrl", ctrl, self.model.nu)
        cdef double length = as_number("smoothing", smoothing)
        cdef const double *ctrl_data = data(controls)

        cdef uk_error error
        cdef uk_status status
        cdef uk_step_info info
        info.size = sizeof(info)
        cdef uk_simulation *handle = self.claim()
        with nogil:
            status = uk_simulation_step(handle, ctrl_data, length, &info, &error)
        self.release(status, &error)
        return new_step_info(&info)

    def linearize(self, ctrl=None, smoothing=0.0, params=(), *, coordinates="joint"):
        """The exact Jacobians of `step(ctrl, smoothing)`. Does not advance.

        With `coordinates="maximal"` the tangent state is the bodies', 12 entries for each.
        """
        cdef bint maximal = is_maximal(coordinates)
        cdef int size = uk_model_ndz(self.model.handle) if maximal else self.model.ndx
        differentiate = uk_simulation_linearize_maximal if maximal else uk_simulation_linearize
        cdef cnp.ndarray controls = as_optional_vector("ctrl", ctrl, self.model.nu)
        cdef double length = as_number("smoothing", smoothing)
        cdef ParamSelection selection = self.select(params)
        cdef Jacobians result = Jacobians.__new__(Jacobians)
        result.A = self.by_state.matrix(size, size)
        result.B = self.by_ctrl.matrix(size, self.model.nu)
        result.P = self.by_params.matrix(size, selection.entries)
        cdef const double *ctrl_data = data(controls)
        cdef double *a = data(result.A)
        cdef double *b = data(result.B)
        cdef double *p = data(result.P)

        cdef uk_error error
        cdef uk_status status
        cdef uk_step_info info
        info.size = sizeof(info)
        cdef uk_simulation *handle = self.claim()
        with nogil:
            status = differentiate(handle, ctrl_data, length, selection.names.pointers,
                                   selection.names.count, a, b, p, &info, &error)
        self.release(status, &error)
        result.info = new_step_info(&info)
        return result

    def vjp(self, cotangent, ctrl=None, smoothing=0.0, params=()):
        """`cotangent` times each Jacobian of `linearize`, without forming them."""
        cdef cnp.ndarray weights = as_vector("cotangent", cotangent, self.model.ndx)
        cdef cnp.ndarray controls = as_optional_vector("ctrl", ctrl, self.model.nu)
        cdef double length = as_number("smoothing", smoothing)
        cdef ParamSelection selection = self.select(params)
        cdef Gradients result = Gradients.__new__(Gradients)
        result.state = self.by_state.vector(self.model.ndx)
        result.ctrl = self.by_ctrl.vector(self.model.nu)
        result.params = self.by_params.vector(selection.entries)
        cdef const double *cotangent_data = data(weights)
        cdef const double *ctrl_data = data(controls)
        cdef double *d_state = data(result.state)
        cdef double *d_ctrl = data(result.ctrl)
        cdef double *d_params = data(result.params)

        cdef uk_error error
        cdef uk_status status
        cdef uk_step_info info
        info.size = sizeof(info)
        cdef uk_simulation *handle = self.claim()
        with nogil:
            status = uk_simulation_vjp(handle, ctrl_data, length, selection.names.pointers,
                                       selection.names.count, cotangent_data, d_state, d_ctrl,
                                       d_params, &info, &error)
        self.release(status, &error)
        result.info = new_step_info(&info)
        return result

    def distance(self, geom, other_geom, params=()):
        """How far apart two geoms are now, with derivatives in the tangent to qpos and `params`."""
        cdef int first = self.model.find(UK_GEOM, geom)
        cdef int second = self.model.find(UK_GEOM, other_geom)
        cdef ParamSelection selection = self.select(params)
        cdef Distance result = Distance.__new__(Distance)
        result.d_qpos = new_matrix(UK_DISTANCE_ROWS, self.model.nv)
        result.d_params = new_matrix(UK_DISTANCE_ROWS, selection.entries)
        cdef uk_error error
        cdef uk_distance found
        found.size = sizeof(found)
        check(uk_simulation_distance(self.idle_handle(), first, second, selection.names.pointers,
                                     selection.names.count, &found, data(result.d_qpos),
                                     data(result.d_params), &error), &error)
        result.distance = found.distance
        result.points = copy_vector(&found.points[0][0], 6).reshape(2, 3)
        result.normal = copy_vector(found.normal, 3)
        return result

    def mass_matrix(self):
        """The joints' inertia at the present pose, armature included, (nv, nv)."""
        if needs_twin(self, LARGE_IF_QUADRATIC):
            return call_on_twin(self, Simulation.mass_matrix, ())
        return mass_matrix_of(self)

    def inverse_dynamics(self, qacc=None, params=(), driven=()):
        """The joint forces that give `qacc` against inertia and gravity, with their Jacobians.

        Given `driven` joints, the closures relieve the other joints of their loops, and a
        `qacc` that opens a loop is refused.
        """
        if needs_twin(self, LARGE_IF_CUBIC if has_closures(self) else LARGE_IF_QUADRATIC):
            return call_on_twin(self, Simulation.inverse_dynamics, (qacc, params, driven))
        return inverse_dynamics_of(self, qacc, params, driven)

    def jacobians_to_maximal(self, params=()):
        """The Jacobians of `body_state`, along tangents, in `state` and in `params`."""
        if needs_twin(self, LARGE_IF_QUADRATIC):
            return call_on_twin(self, Simulation.jacobians_to_maximal, (params,))
        return conversion_jacobians(self, params, True)

    def jacobians_from_maximal(self, params=()):
        """The Jacobians of `state`, along tangents, in an assigned `body_state` and in `params`."""
        if needs_twin(self, LARGE_IF_QUADRATIC):
            return call_on_twin(self, Simulation.jacobians_from_maximal, (params,))
        return conversion_jacobians(self, params, False)

    cdef cnp.ndarray read_state(self, str attribute, int start, int length):
        cdef cnp.ndarray state = new_vector(self.model.nx)
        uk_simulation_state(self.idle_handle(), data(state))
        return state_copy_of(attribute, data(state) + start, length)

    cdef int write_state(self, str attribute, int start, int length, value) except -1:
        cdef uk_error error
        cdef cnp.ndarray part = as_vector(attribute, value, length)
        cdef cnp.ndarray state = new_vector(self.model.nx)
        cdef uk_simulation *handle = self.idle_handle()
        uk_simulation_state(handle, data(state))
        memcpy(data(state) + start, data(part), length * sizeof(double))
        return check(uk_simulation_set_state(handle, data(state), &error), &error)

    @property
    def time(self):
        """In seconds."""
        return uk_simulation_time(self.idle_handle())

    @time.setter
    def time(self, value):
        cdef uk_error error
        cdef double seconds = as_number("time", value)
        check(uk_simulation_set_time(self.idle_handle(), seconds, &error), &error)

    @property
    def qpos(self):
        """A copy of the joint positions."""
        return self.read_state("qpos", 0, self.model.nq)

    @qpos.setter
    def qpos(self, value):
        self.write_state("qpos", 0, self.model.nq, value)

    @property
    def qvel(self):
        """A copy of the joint velocities."""
        return self.read_state("qvel", self.model.nq, self.model.nv)

    @qvel.setter
    def qvel(self, value):
        self.write_state("qvel", self.model.nq, self.model.nv, value)

    @property
    def act(self):
        """A copy of the actuators' activations."""
        return self.read_state("act", self.model.nq + self.model.nv, self.model.na)

    @act.setter
    def act(self, value):
        self.write_state("act", self.model.nq + self.model.nv, self.model.na, value)

    @property
    def state(self):
        """A copy of qpos, then qvel, then any activations."""
        return self.read_state("state", 0, self.model.nx)

    @state.setter
    def state(self, value):
        self.write_state("state", 0, self.model.nx, value)

    @property
    def body_state(self):
        """A copy of each body's position, quaternion, linear and angular velocity, (bodies, 13)."""
        cdef cnp.npy_intp[2] shape = [
            uk_model_count(self.model.handle, UK_BODY), UK_BODY_STATE_SIZE]
        cdef cnp.ndarray states = new_state_copy("body_state", 2, shape)
        uk_simulation_body_states(self.idle_handle(), data(states))
        return states

    @body_state.setter
    def body_state(self, value):
        cdef uk_error error
        cdef cnp.ndarray states = as_matrix(
            "body_state", value, uk_model_count(self.model.handle, UK_BODY), UK_BODY_STATE_SIZE)
        check(uk_simulation_set_body_states(self.idle_handle(), data(states), &error), &error)

    def body(self, name):
        """The pose and velocity of one body's frame."""
        cdef int index = self.model.find(UK_BODY, name)
        cdef cnp.ndarray states = self.body_state
        cdef BodyState body = BodyState.__new__(BodyState)
        memcpy(body.values, data(states) + index * UK_BODY_STATE_SIZE, sizeof(body.values))
        return body

    def set_wrench(self, body, force=None, torque=None):
        """Pushes a body at its centre of mass, in world axes, until set again. None is zero."""
        cdef uk_error error
        cdef int index = self.model.find(UK_BODY, body)
        cdef cnp.ndarray linear = as_optional_vector("force", force, 3)
        cdef cnp.ndarray angular = as_optional_vector("torque", torque, 3)
        check(uk_simulation_set_wrench(self.idle_handle(), index, data(linear), data(angular),
                                       &error), &error)

    def set_mocap(self, body, position=None, quaternion=None):
        """Puts a mocap body at a pose in the world, until set again. None keeps that part."""
        cdef uk_error error
        cdef int index = self.model.find(UK_BODY, body)
        cdef cnp.ndarray place = as_optional_vector("position", position, 3)
        cdef cnp.ndarray turn = as_optional_vector("quaternion", quaternion, 4)
        check(uk_simulation_set_mocap(self.idle_handle(), index, data(place), data(turn), &error),
              &error)

    def sense(self, ctrl=None, smoothing=0.0, params=None):
        """Reads the sensors; forces and accelerations are means over `step(ctrl, smoothing)`.

        Does not advance. With `params`, even `()`, it gives the exact Jacobians too.
        """
        return read_sensors(self, ctrl, smoothing, params)

    cdef list read_contacts(self):
        """Claim the handle first: making the objects can let another thread in."""
        cdef uk_error error
        cdef uk_contact contact
        contact.size = sizeof(contact)
        contacts = []
        for index in range(uk_simulation_contact_count(self.handle)):
            check(uk_simulation_contact(self.handle, index, &contact, &error), &error)
            contacts.append(new_contact(self.model.handle, &contact))
        return contacts

    @property
    def contacts(self):
        """The contacts of the last step."""
        self.claim()
        try:
            return self.read_contacts()
        finally:
            self.busy = False

    def joint_wrench(self, name):
        """Force, then torque about the anchor, that a joint put on its child in the last step.

        The name may also be a closure's, a fixed joint's, or that of a body on its parent.
        """
        return read_wrench(self, name)

    def set_closure_active(self, closure, active=True):
        """Switches a closure on or off, until set again."""
        cdef uk_error error
        cdef int index = self.model.find(UK_CLOSURE, closure)
        cdef bint is_on = active
        check(uk_simulation_set_closure_active(self.idle_handle(), index, is_on, &error), &error)

    @property
    def active_closures(self):
        """The names of the closures that are switched on."""
        return [name for index, name in enumerate(self.model.closure_names)
                if uk_simulation_closure_is_active(self.idle_handle(), index)]

    @property
    def closure_gaps(self):
        """How far each closure is open, (closures, 2): in metres, then in radians."""
        cdef cnp.ndarray gaps = new_matrix(uk_model_count(self.model.handle, UK_CLOSURE), 2)
        uk_simulation_closure_gaps(self.idle_handle(), data(gaps))
        return gaps

    @property
    def tendon_lengths(self):
        cdef cnp.ndarray lengths = new_vector(uk_model_count(self.model.handle, UK_TENDON))
        uk_simulation_tendon_lengths(self.idle_handle(), data(lengths))
        return lengths

    def assemble(self, hold=()):
        """Closes the active loops with the least motion. The joints named in `hold` stay."""
        if has_closures(self) and needs_twin(self, LARGE_IF_CUBIC):
            call_on_twin(self, Simulation.assemble, (hold,), moves=True)
        else:
            assemble_loops(self, hold)

    def linearize_assembly(self, hold=(), params=()):
        """The Jacobians of the state that `assemble` would give, in `state` and in `params`."""
        if needs_twin(self, LARGE_IF_CUBIC):
            return call_on_twin(self, Simulation.linearize_assembly, (hold, params))
        return assembly_jacobians(self, hold, params)

    def equilibrate(self, ctrl=None, params=()):
        """Moves to the static equilibrium that the model sinks into under `ctrl`."""
        if needs_twin(self, LARGE_IF_CUBIC):
            return call_on_twin(self, Simulation.equilibrate, (ctrl, params), moves=True)
        return find_equilibrium(self, ctrl, params)

    @property
    def energy(self):
        """(kinetic, potential), in joules."""
        cdef double[2] energy
        uk_simulation_energy(self.idle_handle(), energy)
        return energy[0], energy[1]

    @property
    def momentum(self):
        """(linear, angular about the origin), in world axes."""
        cdef double[6] momentum
        uk_simulation_momentum(self.idle_handle(), momentum)
        return copy_vector(&momentum[0], 3), copy_vector(&momentum[3], 3)

    def snapshot(self):
        """Bytes from which a simulation of the same model goes on as this one would."""
        cdef uk_error error
        cdef uk_bytes snapshot
        check(uk_simulation_snapshot(self.idle_handle(), &snapshot, &error), &error)
        return take_bytes(&snapshot)

    def restore(self, snapshot):
        """Returns to a snapshot. One that is damaged or of another model raises DataError."""
        if not isinstance(snapshot, (bytes, bytearray, memoryview)):
            raise TypeError(f"a snapshot is bytes, not {type(snapshot).__name__}; load reads files")
        cdef bytes copy = bytes(snapshot)
        cdef uk_error error
        check(uk_simulation_restore(self.idle_handle(), <char *>copy, len(copy), &error), &error)

    def save(self, path):
        """Writes a snapshot to a file, whole or not at all."""
        cdef uk_error error
        cdef bytes encoded = encode_path(path)
        check_file(uk_simulation_save(self.idle_handle(), encoded, &error), &error)

    def load(self, path):
        """Returns to the snapshot in a file."""
        cdef uk_error error
        cdef bytes encoded = encode_path(path)
        check_file(uk_simulation_load(self.idle_handle(), encoded, &error), &error, encoded)

    def __reduce__(self):
        return Simulation, (self.model,), self.snapshot()

    def __setstate__(self, snapshot):
        self.restore(snapshot)

    def __repr__(self):
        return f"<ukemi.Simulation of {self.model!r}>"
