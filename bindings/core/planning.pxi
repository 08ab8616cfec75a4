# The planner behind ukemi.ilqr, ukemi.lqr and ukemi.PredictiveController.

cdef extern from "ukemi/planning.h" nogil:
    ctypedef struct uk_planner

    ctypedef enum uk_term_kind:
        UK_TERM_STATE
        UK_TERM_CTRL
        UK_TERM_POSITION
        UK_TERM_ORIENTATION
        UK_TERM_FUNCTION

    ctypedef struct uk_plan_term:
        size_t size
        const char *name
        uk_term_kind kind
        int first_knot, knot_count, target_count, body, rows
        const double *targets
        const double *weights
        const double *lower
        const double *upper
        double point[3]
        int (*function)(void *, int, const double *, const double *, double *, double *) noexcept
        void *context

    ctypedef enum uk_plan_outcome:
        UK_PLAN_CONVERGED

    ctypedef struct uk_plan_info:
        size_t size
        uk_plan_outcome outcome
        int iterations
        double cost, violation, defect, smoothing
        char reason[256]

    ctypedef struct uk_planner_options:
        size_t size
        int max_iterations, update_iterations, threads, fixed_smoothing
        double smoothing, tolerance, constraint_tolerance
        int (*progress)(void *, const uk_plan_info *) noexcept
        void *context
        int (*should_stop)(void *context) noexcept nogil

    uk_status uk_planner_create(const uk_model *, int steps, const uk_plan_term *const *, int count,
                                const uk_planner_options *, uk_planner **, uk_error *)
    void uk_planner_free(uk_planner *)
    uk_status uk_planner_solve(uk_planner *, const double *state, const double *ctrl_guess,
                               const double *state_guess, uk_plan_info *, uk_error *)
    uk_status uk_planner_control(uk_planner *, const double *state, double *ctrl, uk_plan_info *,
                                 uk_error *)
    uk_status uk_planner_plan(const uk_planner *, double *states, double *ctrl, double *gains,
                              uk_error *)
    uk_status uk_planner_lqr(uk_planner *, const double *state, const double *ctrl, double *gains,
                             uk_error *)


cdef cnp.ndarray as_weights(str name, value, int rows):
    cdef object array = as_array(name, value)
    if array.shape in ((), (rows,)):
        return np.diag(np.broadcast_to(array, (rows,)))
    if array.shape != (rows, rows):
        raise shape_error(name, array, f"(), ({rows},) or ({rows}, {rows})")
    return array


cdef cnp.ndarray as_bounds(str name, value, int rows):
    cdef object array = as_array(name, value)
    if array.shape not in ((), (rows,)):
        raise shape_error(name, array, f"() or ({rows},)")
    return repeated_to(array, (rows,))


cdef cnp.ndarray as_targets(str name, value, int size):
    cdef object array = as_array(name, value)
    if array.ndim not in (1, 2) or array.shape[-1] != size or array.size == 0:
        raise shape_error(name, array, f"({size},) or (knots, {size})")
    return array.reshape(-1, size)


cdef object select_knots(str name, knots, int steps):
    try:
        chosen = range(steps + 1)[knots]
    except IndexError:
        raise ValueError(f"{name}: knot {knots} does not lie within 0 to {steps}") from None
    except TypeError:
        raise TypeError(f"{name}: knots must be an integer or a slice") from None
    if not isinstance(chosen, range):
        return range(chosen, chosen + 1)
    if chosen.step != 1 or not chosen:
        raise ValueError(f"{name}: {knots} must select knots in a row, within 0 to {steps}")
    return chosen


# s for which Ctrl-C lets a planner go on, to finish its iteration and find the plan's gains.
cdef double GRACE = 0.5


@cython.final
@cython.internal
cdef class Interruptions(SignalWatch):
    """What Python code raised while C was running it."""

    cdef bint interrupted
    cdef double grace
    cdef double deadline  # Once it is interrupted.
    cdef object callback

    cdef void stop_for(self, exception) noexcept:
        if isinstance(exception, KeyboardInterrupt) and not self.interrupted:
            self.interrupted, self.deadline = True, clock_seconds() + self.grace
        else:
            SignalWatch.stop_for(self, exception)

    cdef void run_handlers(self) noexcept:
        SignalWatch.run_handlers(self)
        self.is_stopping |= self.interrupted and clock_seconds() >= self.deadline


@cython.final
@cython.internal
cdef class BoundTerm:
    """A ukemi._terms.Term for one model, with the arrays that its C form points into."""

    cdef uk_plan_term spec
    cdef Model model
    cdef object term
    cdef list arrays
    cdef bytes name
    cdef Interruptions interruptions

    cdef const double *hold(self, cnp.ndarray array) except? NULL:
        self.arrays.append(array)
        return data(array)

    cdef int bind(self, int steps) except -1:
        cdef uk_plan_term *spec = &self.spec
        cdef Model model = self.model
        term = self.term
        spec.size = sizeof(uk_plan_term)
        spec.name = self.name
        spec.kind, spec.rows, target_size = {
            "state": (UK_TERM_STATE, model.ndx, model.nx),
            "ctrl": (UK_TERM_CTRL, model.nu, model.nu),
            "position": (UK_TERM_POSITION, 3, 3),
            "orientation": (UK_TERM_ORIENTATION, 3, 4),
            "function": (UK_TERM_FUNCTION, term.rows, 0),
        }[term.kind]
        knots = select_knots(term.name, term.knots, steps)
        spec.first_knot, spec.knot_count = knots.start, len(knots)
        if term.target is not None:
            targets = <object>as_targets(term.target_name, term.target, target_size)
            spec.targets, spec.target_count = self.hold(targets), len(targets)
        if term.bounds is None:
            spec.weights = self.hold(as_weights(term.name, term.weights, spec.rows))
        else:
            spec.lower = self.hold(as_bounds(f"{term.name}: lower", term.bounds[0], spec.rows))
            spec.upper = self.hold(as_bounds(f"{term.name}: upper", term.bounds[1], spec.rows))
        if term.body is not None:
            spec.body = model.find(UK_BODY, term.body)
            memcpy(spec.point, self.hold(as_vector("point", term.point, 3)), sizeof(spec.point))
        spec.function = call_term
        spec.context = <void *>self
        return 0

    cdef int call(self, int knot, const double *state, const double *ctrl, double *residual,
                  double *jacobian) except -1:
        cdef int rows = self.spec.rows, columns = self.model.ndx + self.model.nu
        name = self.term.name
        result = self.term.function(knot, copy_vector(state, self.model.nx),
                                    None if ctrl == NULL else copy_vector(ctrl, self.model.nu))
        if not (isinstance(result, tuple) and len(result) == 2):
            raise TypeError(f"{name} must return a tuple: the residual and its Jacobian")
        cdef cnp.ndarray values = as_vector(f"{name}: the residual", result[0], rows)
        memcpy(residual, data(values), rows * sizeof(double))
        if jacobian != NULL:
            values = as_matrix(f"{name}: the Jacobian", result[1], rows, columns)
            memcpy(jacobian, data(values), rows * columns * sizeof(double))
        return 0


cdef int call_term(void *context, int knot, const double *state, const double *ctrl,
                   double *residual, double *jacobian) noexcept with gil:
    cdef BoundTerm term = <BoundTerm>context
    while True:
        try:
            return term.call(knot, state, ctrl, residual, jacobian)
        except BaseException as exception:
            term.interruptions.stop_for(exception)
            if term.interruptions.raised is not None:
                return 1


cdef int call_progress(void *context, const uk_plan_info *info) noexcept with gil:
    cdef Interruptions state = <Interruptions>context
    try:
        PyErr_CheckSignals()
        if state.callback is not None and state.callback(
                info.iterations, info.cost, info.violation, info.defect, info.smoothing):
            return 1
    except BaseException as exception:
        state.stop_for(exception)
    return state.interrupted or state.is_stopping


@cython.final
@cython.no_gc_clear  # The model must outlive the handle.
cdef class _Planner:
    """One problem, and its last plan."""

    cdef uk_planner *handle
    cdef Model model
    cdef int steps
    cdef list terms
    cdef Interruptions interruptions
    cdef uk_plan_info info
    cdef bint is_running

    def __cinit__(self, Model model not None, steps, terms, *, max_iterations=None,
                  update_iterations=None, threads=None, smoothing=None, tolerance=None,
                  constraint_tolerance=None, callback=None):
        self.model = model
        self.steps = as_positive_int("steps", steps)
        self.info.size = sizeof(uk_plan_info)
        self.interruptions = Interruptions.__new__(Interruptions)
        self.interruptions.callback = callback
        if model.nu == 0:
            raise ValueError("the model has no actuators to plan for")

        cdef uk_planner_options options
        memset(&options, 0, sizeof(options))
        options.size = sizeof(options)
        if max_iterations is not None:
            options.max_iterations = as_positive_int("max_iterations", max_iterations)
        if update_iterations is not None:
            options.update_iterations = as_positive_int("iterations", update_iterations)
        if threads is not None:
            options.threads = as_positive_int("threads", threads)
        if smoothing is not None:
            options.fixed_smoothing, options.smoothing = 1, as_number("smoothing", smoothing)
        options.tolerance = positive_or_default("tolerance", tolerance)
        options.constraint_tolerance = positive_or_default(
            "constraint_tolerance", constraint_tolerance)
        options.progress = call_progress
        options.should_stop = should_stop
        options.context = <void *>self.interruptions

        self.terms = [self.bind(term) for term in terms]
        cdef cnp.ndarray pointers = np.array(
            [<size_t>&(<BoundTerm>bound).spec for bound in self.terms], dtype=np.uintp)
        cdef uk_error error
        self.begin(0)
        self.end(uk_planner_create(model.handle, self.steps, <const uk_plan_term **>data(pointers),
                                   len(self.terms), &options, &self.handle, &error), &error)

    def __dealloc__(self):
        uk_planner_free(self.handle)

    cdef BoundTerm bind(self, term):
        cdef BoundTerm bound = BoundTerm.__new__(BoundTerm)
        bound.model, bound.term, bound.arrays = self.model, term, []
        bound.name, bound.interruptions = encode_name(term.name), self.interruptions
        bound.bind(self.steps)
        return bound

    cdef int begin(self, double grace=GRACE) except -1:
        if self.is_running:
            raise RuntimeError("the planner is already running")
        self.is_running = True
        self.interruptions.begin()
        self.interruptions.interrupted, self.interruptions.grace = False, grace
        return 0

    cdef int end(self, uk_status status, const uk_error *error) except -1:
        self.is_running = False
        self.interruptions.end()
        if status != UK_OK and self.interruptions.interrupted:
            raise KeyboardInterrupt
        return check(status, error)

    def solve(self, state, ctrl_guess, state_guess):
        cdef cnp.ndarray start = as_vector("state", state, self.model.nx)
        cdef cnp.ndarray ctrl = None, states = None
        if ctrl_guess is not None:
            ctrl = as_matrix("ctrl_guess", ctrl_guess, self.steps, self.model.nu)
        if state_guess is not None:
            states = as_matrix("state_guess", state_guess, self.steps + 1, self.model.nx)
        cdef (double *, double *, double *) given = (data(start), data(ctrl), data(states))
        cdef uk_error error
        cdef uk_status status
        self.begin()
        with nogil:
            status = uk_planner_solve(self.handle, given[0], given[1], given[2], &self.info, &error)
        self.end(status, &error)
        try:
            PyErr_CheckSignals()  # No progress is reported while the gains are found.
        except KeyboardInterrupt:
            self.interruptions.interrupted = True

    def control(self, state):
        cdef cnp.ndarray start = as_vector("state", state, self.model.nx)
        cdef cnp.ndarray ctrl = new_vector(self.model.nu)
        cdef const double *start_data = data(start)
        cdef double *ctrl_data = data(ctrl)
        cdef uk_error error
        cdef uk_status status
        self.begin()
        with nogil:
            status = uk_planner_control(self.handle, start_data, ctrl_data, &self.info, &error)
        self.end(status, &error)
        return ctrl

    def lqr(self, state, ctrl):
        cdef cnp.ndarray start = as_vector("state", state, self.model.nx)
        cdef cnp.ndarray held = as_vector("ctrl", ctrl, self.model.nu)
        cdef cnp.ndarray gains = new_matrix(self.model.nu, self.model.ndx)
        cdef (double *, double *, double *) arrays = (data(start), data(held), data(gains))
        cdef uk_error error
        cdef uk_status status
        self.begin(0)
        with nogil:
            status = uk_planner_lqr(self.handle, arrays[0], arrays[1], arrays[2], &error)
        self.end(status, &error)
        if self.interrupted:
            raise KeyboardInterrupt
        return gains

    @property
    def interrupted(self):
        return self.interruptions.interrupted

    @property
    def has_plan(self):
        return uk_planner_plan(self.handle, NULL, NULL, NULL, NULL) == UK_OK

    def plan(self):
        """The fields of a ukemi.Plan, in order."""
        cdef cnp.ndarray states = new_matrix(self.steps + 1, self.model.nx)
        cdef cnp.ndarray ctrl = new_matrix(self.steps, self.model.nu)
        cdef cnp.ndarray gains = np.empty((self.steps, self.model.nu, self.model.ndx))
        cdef uk_error error
        self.begin()
        self.end(uk_planner_plan(self.handle, data(states), data(ctrl), data(gains), &error),
                 &error)
        return (states, ctrl, gains, self.info.cost, self.info.violation, self.info.iterations,
                self.info.outcome == UK_PLAN_CONVERGED, decode(self.info.reason))
