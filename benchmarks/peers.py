"""Ukemi and the installed MuJoCo on the same model and controls, and how to time and print them."""

import platform
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np
from numpy.typing import NDArray

import ukemi

Array = NDArray[np.float64]
Row = dict[str, str]

DIFFERENCE_STEP = 1e-6


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def check_time_passes(starts: Array, states: Array) -> None:
    """MuJoCo stops stepping a rollout that has diverged."""
    if not np.all(np.diff(states[..., 0], prepend=starts[:, :1]) > 0):
        raise RuntimeError("MuJoCo diverged, so its time means nothing; try another --seed")


class Race:
    """Each engine follows its own trajectories from the same start. Timings are seconds a step.

    The timestep is by default the one that MuJoCo reads, with its Euler integrator and Newton
    solver. The start is the first keyframe, or else the reference pose.
    """

    def __init__(
        self,
        source: Path | str,
        episodes: int,
        steps: int,
        seed: int = 0,
        timestep: float | None = None,
    ) -> None:
        if isinstance(source, Path):
            self.peer = mujoco.MjModel.from_xml_path(str(source))
            self.model = ukemi.load(source, timestep or self.peer.opt.timestep)
        else:
            self.peer = mujoco.MjModel.from_xml_string(source)
            self.model = ukemi.loads(source, timestep or self.peer.opt.timestep)
        self.peer.opt.timestep = self.model.timestep
        self.peer.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
        self.peer.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON
        self.start: Array = np.array(ukemi.Simulation(self.model).state)
        for key in list(self.model.keyframes.values())[:1]:
            self.start[: self.model.nq] = key.qpos
        low, high = self.model.ctrl_range.T
        self.ctrl = np.random.default_rng(seed).uniform(low, high, (episodes, steps, self.model.nu))
        self.count = episodes * steps
        # Of the rollouts. MuJoCo's states begin with the time.
        self.starts: Array = np.tile(self.start, (episodes, 1))
        self.peer_starts: Array = np.tile(np.r_[0, self.start], (episodes, 1))

    def skip(self, steps: int) -> None:
        """For `step` and `peer_step`: each engine then begins where these steps have led it."""
        lead, self.ctrl = self.ctrl[:, :steps], self.ctrl[:, steps:].copy()
        self.count = self.ctrl.shape[0] * self.ctrl.shape[1]
        self.starts = ukemi.rollout(self.model, self.starts, lead)[:, -1].copy()
        states, _ = mujoco.rollout.rollout(
            self.peer, mujoco.MjData(self.peer), self.peer_starts, lead
        )
        check_time_passes(self.peer_starts, states)
        self.peer_starts = states[:, -1].copy()

    def simulation(self) -> ukemi.Simulation:
        sim = ukemi.Simulation(self.model)
        sim.state = self.start
        return sim

    def infos(self) -> list[ukemi.StepInfo]:
        infos: list[ukemi.StepInfo] = []
        for episode in self.ctrl:
            sim = self.simulation()
            infos.extend(sim.step(ctrl) for ctrl in episode)
        return infos

    def step(self, threads: int = 1, calls: int = 1) -> float:
        roll = partial(ukemi.rollout, self.model, self.starts, self.ctrl, threads=threads)
        return sum(seconds_of(roll) for _ in range(calls)) / (calls * self.count)

    def peer_step(self, threads: int = 1, calls: int = 1) -> float:
        datas = [mujoco.MjData(self.peer) for _ in range(threads)]
        starts = self.peer_starts
        with mujoco.rollout.Rollout(nthread=threads if threads > 1 else None) as pool:
            pool.rollout(self.peer, datas, starts, self.ctrl[:, :1])  # Its memory is new.
            started = time.perf_counter()
            for _ in range(calls):
                states, _ = pool.rollout(self.peer, datas, starts, self.ctrl)
            seconds = time.perf_counter() - started
        check_time_passes(starts, states)
        return seconds / (calls * self.count)

    def backward(self) -> float:
        """A product in a rollout's backward pass, which rebuilds each solution from its memo."""
        states, pull_back = ukemi.rollout_vjp(
            self.model, self.start, self.ctrl, threads=1, tolerance=1e-6
        )
        cotangent = np.zeros_like(states)
        cotangent[..., 0] = 1
        return seconds_of(partial(pull_back, cotangent)) / self.count

    def along_episodes(
        self, call_of: Callable[[ukemi.Simulation, Array], Callable[[], object]]
    ) -> float:
        seconds = 0.0
        for episode in self.ctrl:
            sim = self.simulation()
            for ctrl in episode:
                seconds += seconds_of(call_of(sim, ctrl))
                sim.step(ctrl)
        return seconds / self.count

    def python_step(self) -> float:
        """Unlike a rollout's step, it pays for the call, and reports contacts and wrenches."""
        seconds = 0.0
        for episode in self.ctrl:
            step = self.simulation().step
            seconds += sum(seconds_of(partial(step, ctrl)) for ctrl in episode)
        return seconds / self.count

    def linearize(self) -> float:
        return self.along_episodes(lambda sim, ctrl: partial(sim.linearize, ctrl))

    def product(self) -> float:
        """A step and its vector-Jacobian product."""
        cotangent = np.ones(self.model.ndx)
        return self.along_episodes(lambda sim, ctrl: partial(sim.vjp, cotangent, ctrl))

    def peer_linearize(self) -> float:
        """By forward differences."""
        model, size = self.peer, self.model.ndx
        a, b = np.empty((size, size)), np.empty((size, model.nu))
        seconds = 0.0
        for episode in self.ctrl:
            data = mujoco.MjData(model)
            data.qpos = self.start[: model.nq]
            call = partial(
                mujoco.mjd_transitionFD, model, data, DIFFERENCE_STEP, False, a, b, None, None
            )
            for ctrl in episode:
                data.ctrl[:] = ctrl
                seconds += seconds_of(call)
                mujoco.mj_step(model, data)
        return seconds / self.count


def median_microseconds(
    timers: Mapping[str, Callable[[], float]], repeats: int
) -> dict[str, float]:
    """Runs the timers in turn, so that a slow spell of the machine falls on all alike."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(repeats)]
    return {name: 1e6 * statistics.median(row[name] for row in rounds) for name in timers}


def at_most(value: float, bound: float) -> str:
    return f"{value:.2f}" + ("" if value <= bound else " (missed)")


def at_least(value: float, bound: float) -> str:
    return f"{value:.2f}" + ("" if value >= bound else " (missed)")


def print_table(caption: str, rows: Sequence[Row]) -> None:
    print(f"\n{caption}\n")
    for cells in (rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(cells)} |", flush=True)


def cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()
