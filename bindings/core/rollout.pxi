# Many trajectories of one model, in parallel.

cdef tuple batch_shape(Model model, initial, controls):
    """(B,) if either array has a batch axis, else ()."""
    if initial.ndim not in (1, 2) or initial.shape[-1] != model.nx:
        raise shape_error("state", initial, f"({model.nx},) or (B, {model.nx})")
    state_batch, ctrl_batch = initial.shape[:-1], controls.shape[:-2]
    if (controls.ndim not in (2, 3) or controls.shape[-1] != model.nu
            or (state_batch and ctrl_batch and state_batch != ctrl_batch)):
        worlds = state_batch[0] if state_batch else "B"
        raise shape_error("ctrl", controls, f"(T, {model.nu}) or ({worlds}, T, {model.nu})")
    return state_batch or ctrl_batch


cdef cnp.ndarray repeated_to(array, tuple shape):
    return array if array.shape == shape else np.ascontiguousarray(np.broadcast_to(array, shape))


def rollout(Model model not None, state, ctrl, threads=None, *, smoothing=0.0, tolerance=None):
    """Steps from each state under its controls: (B, nx), (B, T, nu) -> (B, T + 1, nx).

    An argument without the batch axis serves every world; if neither has it, nor has the result.
    """
    cdef uk_rollout_options options
    memset(&options, 0, sizeof(options))
    options.size = sizeof(options)
    options.threads = 0 if threads is None else as_positive_int("threads", threads)
    options.smoothing = as_number("smoothing", smoothing)
    options.tolerance = positive_or_default("tolerance", tolerance)

    cdef cnp.ndarray initial = as_array("state", state)
    cdef cnp.ndarray controls = as_array("ctrl", ctrl)
    cdef tuple batch = batch_shape(model, initial, controls)
    cdef cnp.npy_intp worlds = batch[0] if batch else 1
    cdef cnp.npy_intp steps = cnp.PyArray_DIM(controls, cnp.PyArray_NDIM(controls) - 2)
    if worlds >= INT_MAX or steps >= INT_MAX:
        raise ValueError(f"{worlds} worlds of {steps} steps; each must be under {INT_MAX}")
    initial = repeated_to(initial, batch + (model.nx,))
    controls = repeated_to(controls, batch + (steps, model.nu))
    cdef cnp.ndarray states = np.empty(batch + (steps + 1, model.nx))

    cdef const double *initial_data = data(initial)
    cdef const double *ctrl_data = data(controls)
    cdef double *states_data = data(states)
    cdef uk_error error
    cdef uk_status status
    with nogil:
        status = uk_rollout(model.handle, <int>worlds, <int>steps, initial_data, ctrl_data,
                            &options, states_data, &error)
    check(status, &error)
    return states
