"""The loop round a learner: its budget, learning curve, checkpoints and Ctrl-C."""

import hashlib
import operator
import signal
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from ukemi._errors import DataError
from ukemi._learning import archive
from ukemi._learning.evaluation import evaluate
from ukemi._learning.linear import Linear
from ukemi._learning.policy import Policy
from ukemi._learning.selection import Learner, Plan, Selection, plan_selection
from ukemi._task import Task, as_task

METHODS = ("shac", "linear", "ars")
CURVE_EPISODES = 4
_CURVE_SEED = 2**40  # Far from the seeds that people test with.


@dataclass(frozen=True)
class TrainProgress:
    """A point of the learning curve: the policy without noise, over a few episodes of its own."""

    steps: int
    seconds: float
    mean_return: float
    falls: int


@dataclass(frozen=True, eq=False)
class Run:
    policy: Policy
    steps: int
    """Control periods that were learned from or chose the policy, over all worlds."""
    seconds: float
    finished: bool
    """False if Ctrl-C or `progress` stopped it."""
    settings: Mapping[str, Any]
    curve: tuple[TrainProgress, ...] = field(repr=False)


def train(
    task: Task | str,
    method: str = "shac",
    seed: int = 0,
    max_steps: int = 1_000_000,
    *,
    progress: Callable[[TrainProgress], object] | None = None,
    curve_points: int = 20,
    checkpoint: archive.StrPath | None = None,
    checkpoint_seconds: float = 10.0,
    threads: int | None = None,
    worlds: int | None = None,
    horizon: int | None = None,
    learning_rate: float | None = None,
    noise: float | None = None,
    smoothing: float | None = None,
    foresight: float | None = None,
    discount: float | None = None,
) -> Run:
    """Trains a policy on hard contact, for at most `max_steps` control periods.

    `method` is "shac" (a network, by short-horizon actor-critic), "linear" (by gradients) or "ars"
    (linear, by augmented random search). `progress` gets each point of the curve, and stops the run
    by returning True. A `checkpoint` file that exists is resumed, to the bits of an unbroken run.
    docs/learning.md explains the settings from `worlds` on.
    """
    task = as_task(task)
    seed, max_steps = _count("seed", seed, 0), _count("max_steps", max_steps, 1)
    curve_points = _count("curve_points", curve_points, 0)
    given = {
        "worlds": worlds,
        "horizon": horizon,
        "learning_rate": learning_rate,
        "noise": noise,
        "smoothing": smoothing,
        "foresight": foresight,
        "discount": discount,
    }
    learner = _make_learner(task, method, seed, max_steps, threads, given)
    identity = {"task": _fingerprint(task), "method": method, "seed": seed, **learner.settings}
    with _Interrupt() as interrupt:
        journal = _Journal(learner, identity, checkpoint)

        def update() -> TrainProgress | None:
            before = learner.part_of(curve_points)
            learner.update()
            if not curve_points or not (learner.is_done or before < learner.part_of(curve_points)):
                return None
            score = evaluate(task, learner.policy(), CURVE_EPISODES, _CURVE_SEED, threads=threads)
            return TrainProgress(learner.steps, journal.seconds, score.mean_return, score.falls)

        while not learner.is_done:
            try:
                point = interrupt.allow_in(update)
            except _UpdateDropped:  # The learner is left halfway, so only the journal counts.
                break
            journal.note(point)
            answer = progress(point) if point and progress else None
            if answer is True or answer is np.True_:
                break
            journal.save(if_older_than=checkpoint_seconds)
        journal.save()
    return journal.run()


def _count(name: str, value: Any, least: int) -> int:
    """Takes 1e6 too."""
    try:
        is_whole = isinstance(value, float) and value.is_integer()
        number = int(value) if is_whole else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; it must be a whole number") from None
    if not least <= number < 2**63:
        raise ValueError(f"{name} is {number}; it must be at least {least}, and under 2**63")
    return number


def _make_learner(
    task: Task, method: str, seed: int, max_steps: int, threads: int | None, options: dict[str, Any]
) -> Selection:
    if method not in METHODS:
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(METHODS)}")
    if task.models[0].nu == 0:
        raise ValueError("the model has no actuators, so there is no policy to train")
    given = {name: np.asarray(value).item() for name, value in options.items() if value is not None}

    def make(seed: int, steps: int) -> Learner:
        if method != "shac":
            return Linear(task, method == "ars", seed, steps, threads, given)
        from ukemi._learning.shac import Shac  # Needs PyTorch.

        return Shac(task, seed, steps, threads, given)

    learner = make(seed, max_steps)
    for name in given.keys() - learner.settings.keys():
        raise ValueError(f"method {method!r} has no use for {name}")
    needed = len(task.models) * (2 if method == "ars" else 1)
    if learner.settings["worlds"] < needed:
        raise ValueError(
            f"worlds is {learner.settings['worlds']}, so some of the task's {len(task.models)} "
            f"models would never be used; make it at least {needed}"
        )
    stride = learner.settings["worlds"] * learner.settings["horizon"]
    if max_steps < stride:
        raise ValueError(
            f"max_steps is {max_steps}; one update takes {learner.settings['worlds']} worlds of "
            f"{learner.settings['horizon']} steps, so raise it, or lower worlds or horizon"
        )
    # Random search learns from whole episodes, falls included.
    plan = Plan() if method == "ars" else plan_selection(task, max_steps, stride)
    return Selection(task, make, plan, seed, max_steps, threads)


def _fingerprint(task: Task) -> str:
    """What a checkpoint can check of its task. A user's functions are beyond that."""
    facts = [(model.body_names, model.joint_types, model.nu) for model in task.models]
    start = [np.asarray(part, float).tolist() for part in (task.start, task.start_noise)]
    digest = hashlib.sha256(repr((facts, start, task.episode_steps)).encode()).hexdigest()[:8]
    return f"{task.name or digest}, {task.substeps} x {task.models[0].timestep:g} s"


class _Journal:
    """The clock and the curve of a run, its last whole update, and its checkpoint."""

    def __init__(
        self, learner: Selection, identity: dict[str, Any], path: archive.StrPath | None
    ) -> None:
        self._learner, self._identity, self._path = learner, identity, path
        self._began = self._saved = time.monotonic()
        self.curve: list[TrainProgress] = []
        if path is not None and Path(path).exists():
            self._resume(path)
            self.note(None)
        else:
            self.note(None)
            self.save()  # A path that cannot be written is refused before any work.

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def note(self, point: TrainProgress | None) -> None:
        """Takes copies, which the next update cannot spoil."""
        learner = self._learner
        self._policy, self._steps, self._is_done = learner.policy(), learner.steps, learner.is_done
        if self._path is not None:
            self._arrays = {name: array.copy() for name, array in learner.save().items()}
        if point:
            self.curve.append(point)

    def run(self) -> Run:
        settings, curve = self._learner.settings, tuple(self.curve)
        return Run(self._policy, self._steps, self.seconds, self._is_done, settings, curve)

    def save(self, if_older_than: float = 0.0) -> None:
        if self._path is not None and time.monotonic() - self._saved >= if_older_than:
            curve = [astuple(point) for point in self.curve]
            header = {"run": self._identity, "seconds": self.seconds, "curve": curve}
            archive.write(self._path, "checkpoint", header, self._arrays)
            self._saved = time.monotonic()

    def _resume(self, path: archive.StrPath) -> None:
        header, arrays = archive.read(path, "checkpoint")
        try:
            differing = [
                name for name, own in self._identity.items() if header["run"].get(name) != own
            ]
            if not differing:
                self._learner.restore(arrays)
                self.curve = [TrainProgress(*point) for point in header["curve"]]
                self._began -= header["seconds"]
                return
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise DataError(f"{path}: the checkpoint does not fit this run: {error}") from error
        name = differing[0]
        raise DataError(
            f"{path}: the checkpoint's {name} is {header['run'].get(name)!r}, and this run's is "
            f"{self._identity[name]!r}; make them the same, or name another file"
        )


class _UpdateDropped(KeyboardInterrupt):
    pass


class _Interrupt:
    """Holds the first Ctrl-C back, but for within `allow_in`. A second raises anywhere."""

    def __enter__(self) -> Self:
        self._has_come = self._is_allowed = False
        self._is_ours = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._is_ours:
            signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def allow_in(self, update: Callable[[], TrainProgress | None]) -> TrainProgress | None:
        """Raises _UpdateDropped for a Ctrl-C during the call, or before it."""
        try:
            self._is_allowed = True
            if self._has_come:
                raise _UpdateDropped
            return update()
        finally:
            self._is_allowed = False

    def _handle(self, *_: object) -> None:
        self._has_come = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._is_allowed:
            raise _UpdateDropped
