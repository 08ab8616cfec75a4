# Many trajectories of one model, in parallel, and reverse mode through them.

cdef extern from "ukemi/rollout.h" nogil:
    ctypedef struct uk_rollout_options:
        size_t size
        int threads
        double tolerance, smoothing, gradient_smoothing
        int (*should_stop)(void *context) noexcept nogil
        void *context
        uk_thread_pool *pool

    ctypedef struct uk_batch:
        size_t size
        int worlds, steps
        const double *initial
        const double *ctrl
        const char *const *params
        size_t param_count
        const double *param_values
        double *states
        void *memos
        int *failures
        int *gradient_failures

    size_t uk_rollout_memo_size(const uk_model *)
    uk_status uk_rollout_forward(const uk_model *, const uk_batch *, const uk_rollout_options *,
                                 uk_error *)
    uk_status uk_rollout_backward(const uk_model *, const uk_batch *, const uk_rollout_options *,
                                  const double *cotangent, double *d_initial, double *d_ctrl,
                                  double *d_params, uk_error *)
    uk_status uk_rollout_bodies(const uk_model *, const uk_batch *, const uk_rollout_options *,
                                double *bodies, uk_error *)
    uk_status uk_rollout_bodies_backward(const uk_model *, const uk_batch *,
                                         const uk_rollout_options *, const double *cotangent,
                                         double *d_states, double *d_params, uk_error *)


cdef cnp.ndarray repeated_to(array, tuple shape):
    return array if array.shape == shape else np.ascontiguousarray(np.broadcast_to(array, shape))


cdef cnp.ndarray as_shaped(str name, value, tuple shape):
    """None in `shape` stands for any length that C can count."""
    cdef object array = as_array(name, value)
    if array.ndim != len(shape) or any(
            [length != wanted if wanted is not None else length >= INT_MAX
             for length, wanted in zip(array.shape, shape)]):
        raise shape_error(name, array, str(shape).replace("None", "any"))
    return array


@cython.final
cdef class Passes:
    """The passes over a batch, on arrays that all have the batch axis. Keeps no state between them.

    `values` is (B, np): each world's entries of the named parameters, or None for the model's own.
    `failures` is (B,): the step at which each world failed, or -1. `message` tells of the first
    such world, or is None.
    """

    cdef Model model
    cdef ParamSelection selection
    cdef uk_rollout_options options

    def __cinit__(self, Model model not None, params=(), *, threads=None, tolerance=None,
                  smoothing=0.0, gradient_smoothing=None):
        self.model = model
        self.selection = select_params(model.handle, params)
        self.options.size = sizeof(uk_rollout_options)
        self.options.threads = 0 if threads is None else as_positive_int("threads", threads)
        self.options.smoothing = as_number("smoothing", smoothing)
        self.options.tolerance = positive_or_default("tolerance", tolerance)
        if gradient_smoothing is not None:
            self.options.gradient_smoothing = as_number("gradient_smoothing", gradient_smoothing)
            if self.options.gradient_smoothing == 0 and self.options.smoothing != 0:
                self.options.gradient_smoothing = 1e-30  # Hard; to C, 0 is the step's own.

    @property
    def param_entries(self):
        return self.selection.entries

    @property
    def memo_size(self):
        """Bytes that a step keeps for the backward pass, besides its state."""
        return uk_rollout_memo_size(self.model.handle)

    cdef cnp.ndarray describe(self, uk_batch *batch, states, values):
        """Returns the array that the batch's values point into."""
        memset(batch, 0, sizeof(uk_batch))
        batch.size = sizeof(uk_batch)
        batch.worlds, batch.steps = states.shape[0], states.shape[1] - 1
        batch.states = data(states)
        batch.params, batch.param_count = self.selection.names.pointers, self.selection.names.count
        if values is not None:
            values = as_shaped("values", values, (batch.worlds, self.selection.entries))
        batch.param_values = data(values)
        return values

    cdef uk_rollout_options begin_call(self, SignalWatch watch) except *:
        cdef uk_rollout_options options = self.options
        options.should_stop, options.context = should_stop, <void *>watch
        options.pool = take_pool()
        return options

    cdef int end_call(self, const uk_rollout_options *options) except -1:
        leave_pool(options.pool)
        return (<SignalWatch>options.context).end()

    cdef object outcome(self, uk_status status, const uk_error *error, const uk_batch *batch):
        if status == UK_STEP_FAILED and batch.failures != NULL:
            return decode(error.message)
        check(status, error)

    def forward(self, initial, ctrl, values=None, *, bint memos=True, bint failures=True):
        """Returns states, memos, failures and message. Without `failures`, a failure is raised."""
        cdef Model model = self.model
        initial = as_shaped("state", initial, (None, model.nx))
        ctrl = as_shaped("ctrl", ctrl, (len(initial), None, model.nu))
        worlds, steps = ctrl.shape[:2]
        states = np.empty((worlds, steps + 1, model.nx))
        cdef cnp.ndarray kept = np.zeros((worlds, steps, self.memo_size), np.uint8) if memos else None
        cdef cnp.ndarray failed = np.empty(worlds, np.intc) if failures else None
        cdef uk_batch batch
        values = self.describe(&batch, states, values)
        batch.initial, batch.ctrl = data(initial), data(ctrl)
        batch.memos, batch.failures = data(kept), <int *>data(failed)
        cdef SignalWatch watch = SignalWatch()
        cdef uk_rollout_options options = self.begin_call(watch)
        cdef uk_error error
        cdef uk_status status
        with nogil:
            status = uk_rollout_forward(model.handle, &batch, &options, &error)
        self.end_call(&options)
        return states, kept, failed, self.outcome(status, &error, &batch)

    def backward(self, initial, ctrl, values, states, memos, failures, cotangent):
        """Returns the gradients in initial, ctrl and values, then their failures and message."""
        cdef Model model = self.model
        initial = as_shaped("state", initial, (None, model.nx))
        ctrl = as_shaped("ctrl", ctrl, (len(initial), None, model.nu))
        worlds, steps = ctrl.shape[:2]
        states = as_shaped("states", states, (worlds, steps + 1, model.nx))
        cotangent = as_shaped("cotangent", cotangent, states.shape)
        cdef const double *given = data(cotangent)
        if memos is not None:
            memos = np.ascontiguousarray(memos, np.uint8).reshape(worlds, steps, self.memo_size)
        failures = np.ascontiguousarray(failures, np.intc).reshape(worlds)
        cdef cnp.ndarray failed = np.empty(worlds, np.intc)
        d_initial, d_ctrl = np.empty(initial.shape), np.empty(ctrl.shape)
        d_values = np.empty((worlds, self.selection.entries))
        cdef double *outputs[3]
        outputs[:] = [data(d_initial), data(d_ctrl), data(d_values)]
        cdef uk_batch batch
        values = self.describe(&batch, states, values)
        batch.initial, batch.ctrl = data(initial), data(ctrl)
        batch.memos, batch.failures = data(memos), <int *>data(failures)
        batch.gradient_failures = <int *>data(failed)
        cdef SignalWatch watch = SignalWatch()
        cdef uk_rollout_options options = self.begin_call(watch)
        cdef uk_error error
        cdef uk_status status
        with nogil:
            status = uk_rollout_backward(model.handle, &batch, &options, given, outputs[0],
                                         outputs[1], outputs[2], &error)
        self.end_call(&options)
        return d_initial, d_ctrl, d_values, failed, self.outcome(status, &error, &batch)

    cdef tuple bodies_shape(self, states):
        return states.shape[:2] + (uk_model_count(self.model.handle, UK_BODY), UK_BODY_STATE_SIZE)

    def bodies(self, states, values=None):
        """(B, T, nx) -> (B, T, bodies, 13), as Simulation.body_state."""
        states = as_shaped("state", states, (None, None, self.model.nx))
        bodies = np.empty(self.bodies_shape(states))
        cdef double *output = data(bodies)
        cdef uk_batch batch
        values = self.describe(&batch, states, values)
        cdef SignalWatch watch = SignalWatch()
        cdef uk_rollout_options options = self.begin_call(watch)
        cdef uk_error error
        cdef uk_status status = UK_OK
        if batch.steps >= 0:
            with nogil:
                status = uk_rollout_bodies(self.model.handle, &batch, &options, output, &error)
        self.end_call(&options)
        check(status, &error)
        return bodies

    def bodies_backward(self, states, values, cotangent):
        """Returns the gradients in states and values."""
        states = as_shaped("state", states, (None, None, self.model.nx))
        cotangent = as_shaped("cotangent", cotangent, self.bodies_shape(states))
        d_states, d_values = np.empty(states.shape), np.zeros((len(states), self.selection.entries))
        cdef double *arrays[3]
        arrays[:] = [data(cotangent), data(d_states), data(d_values)]
        cdef uk_batch batch
        values = self.describe(&batch, states, values)
        cdef SignalWatch watch = SignalWatch()
        cdef uk_rollout_options options = self.begin_call(watch)
        cdef uk_error error
        cdef uk_status status = UK_OK
        if batch.steps >= 0:
            with nogil:
                status = uk_rollout_bodies_backward(self.model.handle, &batch, &options,
                                                    arrays[0], arrays[1], arrays[2], &error)
        self.end_call(&options)
        check(status, &error)
        return d_states, d_values


def real_array(str name, value):
    """As contiguous float64, or an error that names the argument."""
    return as_array(name, value)
