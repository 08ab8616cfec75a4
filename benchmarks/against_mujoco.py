"""Times Ukemi beside the installed MuJoCo on Gymnasium's robots, and prints Markdown tables.

Both engines get the same file, timestep and random controls, on one core. Each follows its own
trajectory from the reference pose. A repeat gives the mean over all steps; the engines take turns
within each repeat, and the tables hold the medians of the repeats.
"""

import argparse
import importlib.resources
import os
import platform
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np
from numpy.typing import NDArray

import ukemi

Array = NDArray[np.float64]

MOST_STEP_RATIO = 5
LEAST_LINEARIZE_SPEEDUP = {"hopper": 2, "half_cheetah": 2, "ant": 2, "humanoid": 5}
CHAIN_LINKS = (40, 400)
DIFFERENCE_STEP = 1e-6


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


@dataclass(frozen=True)
class Ukemi:
    """Each timing is in seconds a step."""

    model: ukemi.Model
    ctrl: Array  # (episodes, steps, nu)

    @property
    def step_count(self) -> int:
        return int(self.ctrl.shape[0] * self.ctrl.shape[1])

    def time_step(self) -> float:
        start = ukemi.Simulation(self.model).state
        rollout = partial(ukemi.rollout, self.model, start, self.ctrl, threads=1)
        return seconds_of(rollout) / self.step_count

    def time_linearize(self, smoothing: float) -> float:
        return self._time_before_each_step(lambda sim, ctrl: sim.linearize(ctrl, smoothing))

    def time_vjp(self, smoothing: float) -> float:
        cotangent = np.ones(2 * self.model.nv)
        return self._time_before_each_step(lambda sim, ctrl: sim.vjp(cotangent, ctrl, smoothing))

    def _time_before_each_step(self, call: Callable[[ukemi.Simulation, Array], object]) -> float:
        seconds = 0.0
        for episode in self.ctrl:
            sim = ukemi.Simulation(self.model)
            for ctrl in episode:
                seconds += seconds_of(partial(call, sim, ctrl))
                sim.step(ctrl)
        return seconds / self.step_count

    def step_infos(self) -> list[ukemi.StepInfo]:
        infos: list[ukemi.StepInfo] = []
        for episode in self.ctrl:
            sim = ukemi.Simulation(self.model)
            infos.extend(sim.step(ctrl) for ctrl in episode)
        return infos


class Mujoco:
    """Each timing is in seconds a step."""

    def __init__(self, path: Path, ctrl: Array, *, euler_and_newton: bool) -> None:
        self.model = mujoco.MjModel.from_xml_path(str(path))
        if euler_and_newton:
            self.model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
            self.model.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON
        self.data = mujoco.MjData(self.model)
        self.ctrl = ctrl
        self.step_count = int(ctrl.shape[0] * ctrl.shape[1])
        physics = mujoco.mjtState.mjSTATE_FULLPHYSICS
        self.start = np.empty(mujoco.mj_stateSize(self.model, physics))
        mujoco.mj_getState(self.model, self.data, self.start, physics)

    def time_step(self) -> float:
        started = time.perf_counter()
        states, _ = mujoco.rollout.rollout(self.model, self.data, self.start, self.ctrl)
        seconds = time.perf_counter() - started
        # A state begins with the time. MuJoCo stops stepping a rollout that has diverged.
        if not np.all(np.diff(states[..., 0]) > 0):
            raise RuntimeError("MuJoCo diverged, so its time means nothing; try another --seed")
        return seconds / self.step_count

    def time_linearize(self) -> float:
        model, data = self.model, self.data
        a, b = np.empty((2 * model.nv, 2 * model.nv)), np.empty((2 * model.nv, model.nu))
        centered = False
        linearize = partial(
            mujoco.mjd_transitionFD, model, data, DIFFERENCE_STEP, centered, a, b, None, None
        )
        seconds = 0.0
        for episode in self.ctrl:
            mujoco.mj_resetData(model, data)
            for ctrl in episode:
                data.ctrl[:] = ctrl
                seconds += seconds_of(linearize)
                mujoco.mj_step(model, data)
        return seconds / self.step_count


def median_microseconds(
    timers: Mapping[str, Callable[[], float]], repeats: int
) -> dict[str, float]:
    """Runs the timers in turn, so that a slow spell of the machine falls on all alike."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(repeats)]
    return {name: 1e6 * statistics.median(row[name] for row in rounds) for name in timers}


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def mean_iterations(infos: Sequence[ukemi.StepInfo]) -> str:
    return f"{statistics.fmean(info.iterations for info in infos):.1f}"


def compare(robot: str, options: argparse.Namespace) -> tuple[dict[str, str], dict[str, str]]:
    """One robot's rows in the table of steps and in the table of gradients."""
    path = Path(str(importlib.resources.files("gymnasium")), "envs/mujoco/assets", f"{robot}.xml")
    model = ukemi.load(path)
    low, high = model.ctrl_range.T
    shape = (options.episodes, options.steps, model.nu)
    ctrl = np.random.default_rng(options.seed).uniform(low, high, shape)

    ours = Ukemi(model, ctrl)
    peer = Mujoco(path, ctrl, euler_and_newton=True)
    infos = ours.step_infos()
    us = median_microseconds(
        {
            "step": ours.time_step,
            "peer step": peer.time_step,
            "peer step as filed": Mujoco(path, ctrl, euler_and_newton=False).time_step,
            "linearize": partial(ours.time_linearize, options.smoothing),
            "peer linearize": peer.time_linearize,
            "vjp": partial(ours.time_vjp, options.smoothing),
        },
        options.repeats,
    )

    ratio = us["step"] / us["peer step"]
    step_row = {
        "Robot": robot,
        "Timestep, ms": f"{model.timestep * 1e3:g}",
        "Ukemi": f"{us['step']:.1f}",
        "MuJoCo, Euler and Newton": f"{us['peer step']:.1f}",
        "Ratio": f"{ratio:.2f}",
        "Target": f"at most {MOST_STEP_RATIO}: {verdict(ratio <= MOST_STEP_RATIO)}",
        "MuJoCo, file's options": f"{us['peer step as filed']:.1f}",
        "Newton iterations": mean_iterations(infos),
        "Split steps": str(sum(info.substeps > 1 for info in infos)),
        "Unconverged steps": str(sum(not info.converged for info in infos)),
    }
    speedup, least = us["peer linearize"] / us["linearize"], LEAST_LINEARIZE_SPEEDUP[robot]
    gradient_row = {
        "Robot": robot,
        "`linearize`": f"{us['linearize']:.1f}",
        "`mjd_transitionFD`": f"{us['peer linearize']:.1f}",
        "Speed-up": f"{speedup:.2f}",
        "Target": f"at least {least}: {verdict(speedup >= least)}",
        "`vjp`": f"{us['vjp']:.1f}",
    }
    return step_row, gradient_row


def chain(links: int) -> ukemi.Model:
    """Capsules on ball joints that do not collide, hung from one end at 0.1 rad to the vertical."""
    link = (
        '<body pos="0.005 0 -0.05"><joint type="ball" damping="0.001"/>'
        '<geom type="capsule" fromto="0 0 0 0.005 0 -0.05" size="0.01"'
        ' contype="0" conaffinity="0"/>'
    )
    bodies = link * links + "</body>" * links
    return ukemi.loads(f"<mujoco><worldbody>{bodies}</worldbody></mujoco>", timestep=0.001)


def chain_rows(options: argparse.Namespace) -> list[dict[str, str]]:
    no_ctrl = np.empty((1, options.steps, 0))
    chains = {str(links): Ukemi(chain(links), no_ctrl) for links in CHAIN_LINKS}
    timers = {links: ours.time_step for links, ours in chains.items()}
    us = median_microseconds(timers, options.repeats)
    return [
        {
            "Links": links,
            "Step": f"{us[links]:.1f}",
            "Per link": f"{us[links] / int(links):.2f}",
            "Growth": f"{us[links] / us[str(CHAIN_LINKS[0])]:.1f}",
            "Newton iterations": mean_iterations(ours.step_infos()),
        }
        for links, ours in chains.items()
    ]


def print_table(caption: str, rows: Sequence[Mapping[str, str]]) -> None:
    print(f"\n{caption}\n")
    for cells in (rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)):
        print(f"| {' | '.join(cells)} |")


def cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def parse_options() -> argparse.Namespace:
    robots = list(LEAST_LINEARIZE_SPEEDUP)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", choices=robots, default=robots)
    parser.add_argument("--episodes", type=int, default=3, help="trajectories for each robot")
    parser.add_argument("--steps", type=int, default=1000, help="in each trajectory")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the controls")
    parser.add_argument("--smoothing", type=float, default=0.0, help="of the gradients, in m")
    options = parser.parse_args()
    if min(options.episodes, options.steps, options.repeats) < 1:
        parser.error("--episodes, --steps and --repeats must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(
        f"Ukemi {ukemi.__version__}, MuJoCo {mujoco.__version__}, "
        f"Python {platform.python_version()}, one core of {cpu_name()}.\n"
        f"{options.episodes} x {options.steps} steps under random controls (seed {options.seed}); "
        f"medians of {options.repeats} repeats, in microseconds.",
        flush=True,
    )
    step_rows, gradient_rows = zip(
        *(compare(name, options) for name in options.robots), strict=True
    )
    print_table("A step, with both loops in C:", step_rows)
    print_table(
        f"`A` and `B` at smoothing {options.smoothing:g}, solve included, against forward "
        "differences with Euler and Newton, each called from Python:",
        gradient_rows,
    )
    print_table("A step of a swinging chain on ball joints:", chain_rows(options))


if __name__ == "__main__":
    main()
