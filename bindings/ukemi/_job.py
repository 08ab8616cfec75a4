"""The library's passes on NumPy arrays with any leading axes, which all count as worlds."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ukemi._core import Model, Passes
from ukemi._errors import StepError, StepWarning

Array = NDArray[Any]
Outcome = tuple[Sequence[Array], str | None]  # With the message of the first world that failed.
Work = Callable[..., Outcome]  # Takes a Job, then arrays with a row for each world.

_MOST_COPIED = 1 << 27  # Bytes of memos that are repeated at a time, as for a Jacobian's rows.


@runtime_checkable
class Spreader(Protocol):
    """What `cluster=` takes: see ukemi.ray.Cluster."""

    def _spread(self, work: Work, job: "Job", arrays: Sequence[Array]) -> Outcome: ...


@dataclass(frozen=True)
class Job:
    """All of a call but its arrays. Hashes, so that JAX can cache what it compiles for one."""

    model: Model
    names: tuple[str, ...]
    smoothing: float = 0.0
    gradient_smoothing: float | None = None
    threads: int | None = None
    tolerance: float | None = None
    cluster: Spreader | None = field(default=None, kw_only=True)
    returns_failures: bool = field(default=False, kw_only=True)
    may_raise: bool = field(default=True, kw_only=True)  # For a failure with no batch axis.

    def __post_init__(self) -> None:
        if self.cluster is not None and not isinstance(self.cluster, Spreader):
            found = type(self.cluster).__name__
            raise TypeError(f"cluster must be a ukemi.ray.Cluster or None, not {found}")

    def passes(self) -> Passes:
        return Passes(
            self.model,
            self.names,
            threads=self.threads,
            tolerance=self.tolerance,
            smoothing=self.smoothing,
            gradient_smoothing=self.gradient_smoothing,
        )

    def for_doubles(self) -> "Job":
        """The usual tolerance leaves errors as large as the nudges of a finite difference."""
        return replace(self, tolerance=1e-12) if self.tolerance is None else self

    def memo_size(self, for_backward: bool) -> int:
        """A cluster's workers make the memos again, so that none crosses the network."""
        return self.passes().memo_size if for_backward and self.cluster is None else 0

    def forward(
        self, initial: Array, ctrl: Array, values: Array, for_backward: bool
    ) -> tuple[Array, Array, Array]:
        """States, memos and failures."""
        batch = initial.shape[:-1]
        work = _forward_with_memos if self.memo_size(for_backward) else _forward
        (states, memos, failures), message = self._run(work, batch, initial, ctrl, values)
        if message and not self.returns_failures:
            self._report(message, failures >= 0, "failed, and stay at their last state")
        return states, memos, failures

    def forward_or_raise(self, initial: Array, ctrl: Array, values: Array) -> Array:
        return self._run(_forward_or_raise, initial.shape[:-1], initial, ctrl, values)[0][0]

    def backward(self, *arrays: Array) -> tuple[Array, Array, Array]:
        """From the three inputs and three outputs of `forward`, and the states' cotangent."""
        initial, ctrl, values, _, memos, _, cotangent = arrays
        batch = initial.shape[:-1]
        if self.cluster is not None:
            outcome = self._run(_both_passes, batch, initial, ctrl, values, cotangent)
        elif batch and memos.nbytes > _MOST_COPIED and not memos.flags.c_contiguous:
            length = max(1, _MOST_COPIED // memos[0].nbytes)
            starts = range(0, batch[0], length)
            pieces = ([array[start : start + length] for array in arrays] for start in starts)
            outcome = joined(
                (start * math.prod(batch[1:]), self._run(_backward, piece[0].shape[:-1], *piece))
                for start, piece in zip(starts, pieces, strict=True)
            )
        else:
            outcome = self._run(_backward, batch, *arrays)
        (d_initial, d_ctrl, d_values, failures), message = outcome
        if message:
            self._report(message, failures >= 0, "have no gradient, and get zeros")
        return d_initial, d_ctrl, d_values

    def bodies(self, states: Array, values: Array) -> Array:
        return self._run(_bodies, values.shape[:-1], states, values)[0][0]

    def bodies_backward(self, states: Array, values: Array, cotangent: Array) -> Sequence[Array]:
        return self._run(_bodies_backward, values.shape[:-1], states, values, cotangent)[0]

    def _run(self, work: Work, batch: tuple[int, ...], *arrays: Array) -> Outcome:
        worlds = math.prod(batch)
        rows = [array.reshape((worlds, *array.shape[len(batch) :])) for array in arrays]
        if self.cluster is None or worlds == 0:
            results, message = work(self, *rows)
        else:
            results, message = self.cluster._spread(work, replace(self, cluster=None), rows)
        return [result.reshape(batch + result.shape[1:]) for result in results], message

    def _report(self, message: str, has_failed: Array, fate: str) -> None:
        if has_failed.ndim == 0 and self.may_raise:
            raise StepError(message)
        counts = f"{np.count_nonzero(has_failed)} of {has_failed.size} worlds"
        warnings.warn(f"{counts} {fate}; the first is {message}", StepWarning, stacklevel=4)


def joined(chunks: Iterable[tuple[int, Outcome]]) -> Outcome:
    """From the outcomes of runs of worlds, in order, each with the index of its first world."""
    results, messages = [], []
    for first, (arrays, message) in chunks:
        results.append(arrays)
        if message:
            messages.append(renumbered(message, first))
    return [np.concatenate(parts) for parts in zip(*results, strict=True)], next(
        iter(messages), None
    )


def renumbered(message: str, first: int) -> str:
    return re.sub(r"^world (\d+)", lambda match: f"world {first + int(match[1])}", message)


def _forward(job: Job, initial: Array, ctrl: Array, values: Array) -> Outcome:
    states, _, failures, message = job.passes().forward(initial, ctrl, values, memos=False)
    return (states, np.empty((*ctrl.shape[:2], 0), np.uint8), failures), message


def _forward_with_memos(job: Job, initial: Array, ctrl: Array, values: Array) -> Outcome:
    states, memos, failures, message = job.passes().forward(initial, ctrl, values)
    assert memos is not None
    return (states, memos, failures), message


def _forward_or_raise(job: Job, initial: Array, ctrl: Array, values: Array) -> Outcome:
    return job.passes().forward(initial, ctrl, values, memos=False, failures=False)[:1], None


def _backward(job: Job, *arrays: Array) -> Outcome:
    initial, ctrl, values, states, memos, failures, cotangent = arrays
    kept = memos if memos.size else None
    results = job.passes().backward(initial, ctrl, values, states, kept, failures, cotangent)
    return results[:4], results[4]


def _both_passes(job: Job, initial: Array, ctrl: Array, values: Array, cotangent: Array) -> Outcome:
    outputs, _ = _forward_with_memos(job, initial, ctrl, values)
    return _backward(job, initial, ctrl, values, *outputs, cotangent)


def _bodies(job: Job, states: Array, values: Array) -> Outcome:
    return [job.passes().bodies(states, values)], None


def _bodies_backward(job: Job, states: Array, values: Array, cotangent: Array) -> Outcome:
    return job.passes().bodies_backward(states, values, cotangent), None
