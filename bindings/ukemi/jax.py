"""Rollouts, steps and body states that JAX differentiates, in reverse mode.

They compute in float64 on the CPU, also where JAX has no x64. Results have the widest floating type
among the arrays given.
"""

import atexit
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ukemi import _layout
from ukemi._core import Model, drop_interrupted_errands, run_for_main_thread
from ukemi._extras import needs_extra
from ukemi._job import Array, Job, Spreader

with needs_extra("jax", "ukemi.jax"):
    import jax
    import jax.numpy as jnp

__all__ = ["body_states", "rollout", "step"]

Value = jax.Array | ArrayLike
Arrays = tuple[jax.Array, ...]


def rollout(
    model: Model,
    state: Value,
    ctrl: Value,
    params: Mapping[str, Value] | None = None,
    smoothing: float = 0.0,
    gradient_smoothing: float | None = None,
    *,
    threads: int | None = None,
    tolerance: float | None = None,
    cluster: Spreader | None = None,
    return_failures: bool = False,
) -> Any:
    """(B, nx), (B, T, nu) -> (B, T + 1, nx), differentiable in `state`, `ctrl` and `params`.

    An argument without the batch axis serves every world. `gradient_smoothing` takes the backward
    pass from a smoother problem at the same states. `tolerance` is 1e-12 by default for float64.
    The options are static: they cannot be traced.

    A world that fails keeps its last state and gets no gradient from there on. `return_failures`
    adds a second result: the step at which each world failed, or -1. Without it, a failure gives a
    StepWarning.
    """
    params = _layout.checked_params(model, params)
    job = Job(
        model,
        (*params,),
        _static("smoothing", smoothing),
        None if gradient_smoothing is None else _static("gradient_smoothing", gradient_smoothing),
        threads,
        None if tolerance is None else _static("tolerance", tolerance),
        cluster=cluster,
        returns_failures=return_failures,
        may_raise=False,
    )
    # A pass over no worlds refuses bad options here, where the error keeps its type.
    job.passes().forward(np.empty((0, model.nx)), np.empty((0, 0, model.nu)))
    state, ctrl, *values = _floats([("state", state), ("ctrl", ctrl), *params.items()])
    if state.dtype == np.float64:
        job = job.for_doubles()
    inputs = _layout.for_rollout(jnp, model, state, ctrl, dict(zip(params, values, strict=True)))
    states, failures = _compiled_rollout(job, *inputs)
    return (states, failures) if return_failures else states


def step(
    model: Model,
    state: Value,
    ctrl: Value,
    params: Mapping[str, Value] | None = None,
    smoothing: float = 0.0,
    gradient_smoothing: float | None = None,
    *,
    threads: int | None = None,
    tolerance: float | None = None,
    cluster: Spreader | None = None,
    return_failures: bool = False,
) -> Any:
    """(B, nx), (B, nu) -> (B, nx): the end of a `rollout` of one step."""
    params = _layout.checked_params(model, params)
    result = rollout(
        model,
        state,
        _layout.one_step(model, _real("state", state), _real("ctrl", ctrl)),
        params,
        smoothing,
        gradient_smoothing,
        threads=threads,
        tolerance=tolerance,
        cluster=cluster,
        return_failures=return_failures,
    )
    return (result[0][..., 1, :], result[1]) if return_failures else result[..., 1, :]


def body_states(
    model: Model,
    states: Value,
    params: Mapping[str, Value] | None = None,
    *,
    threads: int | None = None,
) -> jax.Array:
    """`Simulation.body_state` at each state: (..., nx) -> (..., bodies, 13).

    Parameters that have the batch axis go along the first axis of `states`.
    """
    params = _layout.checked_params(model, params)
    job = Job(model, (*params,), threads=threads)
    job.passes()
    states, *values = _floats([("states", states), *params.items()])
    *inputs, shape = _layout.for_bodies(jnp, model, states, dict(zip(params, values, strict=True)))
    return jnp.reshape(_compiled_bodies(job, *inputs), shape)


def _static(name: str, value: Any) -> Any:
    """As a number that hashes. The library refuses what is no number."""
    if isinstance(value, jax.core.Tracer):
        raise TypeError(f"{name} is traced; it must be a plain number, so make it static")
    return float(value) if isinstance(value, jax.Array | np.ndarray) else value


def _real(name: str, value: Value) -> jax.Array:
    try:
        array = jnp.asarray(value)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} is not an array of numbers: {error}") from None
    if jnp.iscomplexobj(array):
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _floats(named: Iterable[tuple[str, Value]]) -> list[jax.Array]:
    arrays = [_real(name, value) for name, value in named]
    dtype = jnp.result_type(float, *arrays)
    return [array.astype(dtype) for array in arrays]


def _call(
    function: Callable[..., Sequence[Array]], results: Sequence[Any], *arrays: jax.Array
) -> Arrays:
    """Calls the library, for results with those shapes and types. vmap adds leading axes.

    Arrays cross as bytes. JAX may call back on a thread that `jax.enable_x64()` does not reach, and
    would round float64 there. It leaves an exception in a callback undefined, so failed worlds
    only warn. Ctrl-C does raise: nothing else ends a compiled loop, and no results would be true.
    """
    dtypes = [array.dtype for array in arrays]
    packed = [_result((*like.shape, like.dtype.itemsize), np.uint8) for like in results]

    def on_host(*given: Any) -> list[Array]:
        pairs = zip(given, dtypes, strict=True)
        inputs = (np.ascontiguousarray(one).view(dtype)[..., 0] for one, dtype in pairs)
        found = run_for_main_thread(function, *inputs)
        return [
            np.asarray(one, like.dtype, order="C")[..., None].view(np.uint8)
            for one, like in zip(found, results, strict=True)
        ]

    @jax.custom_jvp
    def call(*given: jax.Array) -> Arrays:
        sent = (_bitcast(one, np.uint8, (*one.shape, one.dtype.itemsize)) for one in given)
        found = jax.pure_callback(on_host, packed, *sent, vmap_method="broadcast_all")
        pairs = zip(found, results, strict=True)
        return tuple(_bitcast(one, like.dtype, like.shape) for one, like in pairs)

    @call.defjvp
    def refuse(*_: object) -> NoReturn:
        raise NotImplementedError("ukemi.jax has first derivatives only, not second ones")

    return call(*arrays)


def _bitcast(array: jax.Array, dtype: Any, shape: Sequence[int]) -> jax.Array:
    return jax.lax.bitcast_convert_type(array, dtype).reshape(shape)


def _like(*arrays: jax.Array) -> list[Any]:
    return [_result(array.shape, array.dtype) for array in arrays]


def _result(shape: Sequence[int], dtype: Any) -> Any:
    return jax.ShapeDtypeStruct(shape, dtype)  # type: ignore[no-untyped-call, unused-ignore]


def _forward(
    job: Job, initial: jax.Array, ctrl: jax.Array, values: jax.Array, keeps: bool
) -> Arrays:
    """States and failures; then the exact states as bytes, and the memos, if it `keeps` them."""
    *batch, steps, _ = ctrl.shape
    state_size = job.model.nx * np.dtype(np.float64).itemsize if keeps else 0

    def forward(initial: Array, ctrl: Array, values: Array) -> list[Array]:
        states, memos, failures = job.forward(initial, ctrl, values, keeps)
        return [states, failures, states.view(np.uint8)[..., :state_size], memos]

    results = [
        _result((*batch, steps + 1, job.model.nx), initial.dtype),
        _result(batch, np.int32),
        _result((*batch, steps + 1, state_size), np.uint8),
        _result((*batch, steps, job.memo_size(keeps)), np.uint8),
    ]
    return _call(forward, results, initial, ctrl, values)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _rollout(job: Job, initial: jax.Array, ctrl: jax.Array, values: jax.Array) -> Arrays:
    return _forward(job, initial, ctrl, values, keeps=False)[:2]


def _rollout_forward(
    job: Job, initial: jax.Array, ctrl: jax.Array, values: jax.Array
) -> tuple[Arrays, Arrays]:
    states, failures, exact, memos = _forward(job, initial, ctrl, values, keeps=True)
    return (states, failures), (initial, ctrl, values, exact, memos, failures)


def _rollout_backward(job: Job, kept: Arrays, cotangents: Arrays) -> Arrays:
    def backward(*arrays: Array) -> Sequence[Array]:
        return job.backward(*arrays[:3], np.array(arrays[3], order="C").view(float), *arrays[4:])

    return _call(backward, _like(*kept[:3]), *kept, cotangents[0])


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _bodies(job: Job, states: jax.Array, values: jax.Array) -> jax.Array:
    return _bodies_forward(job, states, values)[0]


def _bodies_forward(job: Job, states: jax.Array, values: jax.Array) -> tuple[jax.Array, Arrays]:
    shape = (*states.shape[:-1], len(job.model.body_names), _layout.BODY_STATE_SIZE)
    results = [_result(shape, states.dtype)]
    return _call(lambda *given: [job.bodies(*given)], results, states, values)[0], (states, values)


def _bodies_backward(job: Job, kept: Arrays, cotangent: jax.Array) -> Arrays:
    return _call(job.bodies_backward, _like(*kept), *kept, cotangent)


atexit.register(drop_interrupted_errands)  # After JAX's own, so it runs before them.
_rollout.defvjp(_rollout_forward, _rollout_backward)
_bodies.defvjp(_bodies_forward, _bodies_backward)
# Outside jit, each call would otherwise compile its callbacks anew.
_compiled_rollout = jax.jit(_rollout, static_argnums=0)
_compiled_bodies = jax.jit(_bodies, static_argnums=0)
