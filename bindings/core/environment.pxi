# The worlds behind ukemi.envs and ukemi.train.

cdef extern from "ukemi/environment.h" nogil:
    ctypedef struct uk_environment

    ctypedef enum uk_task:
        UK_TASK_CART_POLE
        UK_TASK_HOPPER
        UK_TASK_CHEETAH
        UK_TASK_ANT
        UK_TASK_HUMANOID

    enum:
        UK_SCORE_SIZE

    ctypedef struct uk_environment_options:
        size_t size
        uk_task task
        int worlds, threads, substeps, episode_periods, feature_count, keeps_upright
        double episode_spread
        const uk_model *const *models
        const double *start
        const double *start_noise
        int (*observe)(void *, int, const double *, double *, double *) noexcept
        int (*score)(void *, int, const double *, const double *, const double *, double *,
                     double *) noexcept
        void *context
        int (*should_stop)(void *) noexcept nogil

    uk_status uk_environment_create(const uk_model *, const uk_environment_options *,
                                    uk_environment **, uk_error *)
    void uk_environment_free(uk_environment *)
    int uk_environment_feature_count(const uk_environment *)
    int uk_environment_observation_size(const uk_environment *)
    void uk_environment_states(const uk_environment *, double *states)
    uk_status uk_environment_reset(uk_environment *, const int *which, const uint64_t *seeds,
                                   const double *states, double *observations, uk_error *)
    uk_status uk_environment_step(uk_environment *, const double *ctrl, double *observations,
                                  double *scores, int *flags, uk_error *)
    uk_status uk_environment_record(uk_environment *, int periods, double smoothing, uk_error *)
    uk_status uk_environment_backward(uk_environment *, const double *d_scores,
                                      const double *d_features, const double *gains,
                                      const double *carry, double *d_ctrl, uk_error *)
    int uk_environment_progress_width(const uk_environment *)
    void uk_environment_save(const uk_environment *, double *progress)
    uk_status uk_environment_restore(uk_environment *, const double *progress,
                                     double *observations, uk_error *)


cdef dict TASKS = {"cart-pole": UK_TASK_CART_POLE, "hopper": UK_TASK_HOPPER,
                   "cheetah": UK_TASK_CHEETAH, "ant": UK_TASK_ANT, "humanoid": UK_TASK_HUMANOID}


cdef cnp.ndarray copy_rows(const double *values, int rows, int columns):
    return copy_vector(values, <cnp.npy_intp>rows * columns).reshape(rows, columns)


cdef int copy_out(str name, value, tuple shape, double *output) except -1:
    cdef cnp.ndarray array = as_shaped(name, value, shape)
    memcpy(output, data(array), cnp.PyArray_NBYTES(array))
    return 0


cdef int call_observe(void *context, int count, const double *states, double *features,
                      double *jacobians) noexcept with gil:
    cdef Worlds worlds = <Worlds>context
    cdef int nx = worlds.model.nx
    try:
        given = copy_rows(states, count, nx)
        shape = (count, worlds.feature_count)
        copy_out("the observation", worlds.task.observe(given), shape, features)
        if jacobians != NULL:
            copy_out("its Jacobian", worlds.task.observe_jacobians(given), (*shape, nx), jacobians)
    except BaseException as exception:
        worlds.watch.stop_for(exception)
        return 1
    return 0


cdef int call_score(void *context, int count, const double *states, const double *ctrl,
                    const double *next_states, double *scores, double *jacobians) noexcept with gil:
    cdef Worlds worlds = <Worlds>context
    cdef int nx = worlds.model.nx, nu = worlds.model.nu
    try:
        given = (copy_rows(states, count, nx), copy_rows(ctrl, count, nu),
                 copy_rows(next_states, count, nx))
        shape = (count, UK_SCORE_SIZE)
        copy_out("the score", worlds.task.score(*given), shape, scores)
        if jacobians != NULL:
            copy_out("its Jacobian", worlds.task.score_jacobians(*given), (*shape, 2 * nx + nu),
                     jacobians)
    except BaseException as exception:
        worlds.watch.stop_for(exception)
        return 1
    return 0


cdef int worlds_should_stop(void *context) noexcept nogil:
    return should_stop(<void *>(<Worlds>context).watch)


@cython.final
cdef class Worlds:
    """A uk_environment: see ukemi/environment.h. World i has models[i % len(models)].

    `task` is the name of one that is built in, or has the members of ukemi.envs._own.OwnRules.
    """

    cdef uk_environment *handle
    cdef readonly Model model
    cdef tuple models
    cdef object task
    cdef SignalWatch watch  # It also keeps what a function of the task raises.
    cdef bint is_busy
    cdef int periods
    cdef readonly int count, feature_count, observation_size

    def __cinit__(self, models, task, count, *, threads=None, substeps=1, episode_periods=None,
                  bint keeps_upright=False, double episode_spread=1):
        cdef uk_environment_options options
        memset(&options, 0, sizeof(options))
        options.size = sizeof(options)
        options.worlds = self.count = as_positive_int("the number of worlds", count)
        options.threads = 0 if threads is None else as_positive_int("threads", threads)
        options.substeps = as_positive_int("substeps", substeps)
        if episode_periods is not None:
            options.episode_periods = as_positive_int("episode_steps", episode_periods)
        options.keeps_upright, options.episode_spread = keeps_upright, episode_spread
        self.models, self.task = tuple(models), task
        self.model = <Model?>self.models[0]
        if isinstance(task, str):
            options.task = TASKS[task]
        else:
            start = as_vector("start", task.start, self.model.nx)
            noise = as_vector("start_noise", task.start_noise, self.model.nx)
            options.start, options.start_noise = data(start), data(noise)
            options.feature_count = task.feature_count
            options.observe, options.score = call_observe, call_score
        self.watch = SignalWatch()
        options.should_stop, options.context = worlds_should_stop, <void *>self
        cdef cnp.ndarray pointers = np.empty(self.count, np.uintp)
        cdef const uk_model **handles = <const uk_model **>data(pointers)
        for world in range(self.count):
            handles[world] = (<Model?>self.models[world % len(self.models)]).handle
        options.models = handles
        cdef uk_error error
        self.end(uk_environment_create(self.model.handle, &options, &self.handle, &error), &error)
        self.feature_count = uk_environment_feature_count(self.handle)
        self.observation_size = uk_environment_observation_size(self.handle)

    def __dealloc__(self):
        uk_environment_free(self.handle)

    cdef int begin(self) except -1:
        if self.is_busy:
            raise RuntimeError("the environment is in use by another call")
        self.is_busy = True
        self.watch.begin()
        return 0

    cdef int end(self, uk_status status, const uk_error *error) except -1:
        self.is_busy = False
        self.watch.end()
        return check(status, error)

    @property
    def states(self):
        cdef cnp.ndarray states = new_matrix(self.count, self.model.nx)
        self.begin()
        uk_environment_states(self.handle, data(states))
        self.end(UK_OK, NULL)
        return states

    def reset(self, which=None, seeds=None, states=None):
        """Returns the observations of all worlds."""
        if which is not None:
            which = (<object>as_vector("which", which, self.count) != 0).astype(np.intc)
        if seeds is not None:
            seeds = np.array(seeds, np.uint64).reshape(self.count)
        if states is not None:
            states = as_matrix("state", states, self.count, self.model.nx)
        cdef cnp.ndarray observations = new_matrix(self.count, self.observation_size)
        cdef uk_error error
        self.begin()
        self.end(uk_environment_reset(self.handle, <int *>data(which), <uint64_t *>data(seeds),
                                      data(states), data(observations), &error), &error)
        return observations

    def step(self, ctrl):
        """Returns observations, scores and flags."""
        ctrl = as_matrix("action", ctrl, self.count, self.model.nu)
        observations = new_matrix(self.count, self.observation_size)
        scores, flags = new_matrix(self.count, UK_SCORE_SIZE), np.empty(self.count, np.intc)
        cdef double *arrays[4]
        arrays[:] = [data(ctrl), data(observations), data(scores), data(flags)]
        cdef uk_error error
        cdef uk_status status
        self.begin()
        with nogil:
            status = uk_environment_step(self.handle, arrays[0], arrays[1], arrays[2],
                                         <int *>arrays[3], &error)
        self.end(status, &error)
        return observations, scores, flags

    def record(self, int periods, double gradient_smoothing):
        cdef uk_error error
        self.begin()
        self.end(uk_environment_record(self.handle, periods, gradient_smoothing, &error), &error)
        self.periods = periods

    def backward(self, d_scores, d_features, gains, carry):
        """Returns the gradient in each period's controls."""
        rows = (self.periods, self.count)
        d_scores = as_shaped("d_scores", d_scores, (*rows, UK_SCORE_SIZE))
        d_features = as_shaped("d_features", d_features, (*rows, self.feature_count))
        gains = as_shaped("gains", gains, (*rows, self.model.nu, self.feature_count))
        carry = as_shaped("carry", carry, rows)
        d_ctrl = np.empty((*rows, self.model.nu))
        cdef double *arrays[5]
        arrays[:] = [data(d_scores), data(d_features), data(gains), data(carry), data(d_ctrl)]
        cdef uk_error error
        cdef uk_status status
        self.begin()
        with nogil:
            status = uk_environment_backward(self.handle, arrays[0], arrays[1], arrays[2],
                                             arrays[3], arrays[4], &error)
        self.end(status, &error)
        return d_ctrl

    def save(self):
        cdef cnp.ndarray progress = new_matrix(self.count,
                                               uk_environment_progress_width(self.handle))
        self.begin()
        uk_environment_save(self.handle, data(progress))
        self.end(UK_OK, NULL)
        return progress

    def restore(self, progress):
        """Returns the observations."""
        progress = as_matrix("progress", progress, self.count,
                             uk_environment_progress_width(self.handle))
        cdef cnp.ndarray observations = new_matrix(self.count, self.observation_size)
        cdef uk_error error
        self.begin()
        self.end(uk_environment_restore(self.handle, data(progress), data(observations), &error),
                 &error)
        return observations
