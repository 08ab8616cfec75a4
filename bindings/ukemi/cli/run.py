"""`ukemi run`: simulates a model and sums up how it went."""

import argparse
import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import ukemi
from ukemi.cli import arguments
from ukemi.cli.terminal import ProgressBar, print_table, report
from ukemi.cli.trajectory_csv import RowWriter, qpos_columns, trajectory_csv

HELP = "simulate a model and print a summary"

TOUCHING = 1e-5  # m: an overlap that is none.
LEVEL = 0.9  # The least z of the normal of anything that counts as ground.
HIGH_UP = 1e3  # m
RECOVERY_SPEED = 0.2  # m/s: the most at which a trial step has already undone an overlap.
CLEARANCE = 1e-3  # m
MOST_LIFTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_model_arguments(parser)
    parser.add_argument(
        "--seconds",
        type=arguments.positive,
        default=3.0,
        metavar="S",
        help="simulated time (default: 3)",
    )
    parser.add_argument(
        "--height",
        type=arguments.finite,
        metavar="M",
        help="z of the first free body at the start, in metres (default: the file's, "
        "lifted clear of the ground)",
    )
    parser.add_argument(
        "--smoothing",
        type=arguments.non_negative,
        default=0.0,
        metavar="M",
        help="how far apart bodies begin to feel each other, in metres (default: 0, hard contact)",
    )
    parser.add_argument(
        "--ctrl",
        choices=("zero", "random"),
        default="zero",
        help="random draws each control anew at every step, within its range (default: zero)",
    )
    parser.add_argument(
        "--seed",
        type=arguments.whole_number,
        default=0,
        metavar="N",
        help="of the random controls (default: 0)",
    )
    parser.add_argument("--csv", metavar="FILE", help="write time, qpos, qvel and ctrl to FILE")
    parser.add_argument("--record", metavar="FILE", help="write a recording (.ukr) to FILE")
    parser.add_argument("--quiet", action="store_true", help="no progress bar and no summary")


@dataclasses.dataclass
class Summary:
    """Running totals over the steps so far."""

    start_energy: float
    steps: int = 0
    solver_seconds: float = 0.0
    iterations: int = 0
    most_iterations: int = 0
    split_steps: int = 0
    unconverged_steps: int = 0
    penetration: float = 0.0

    def add(self, sim: ukemi.Simulation, info: ukemi.StepInfo, seconds: float) -> None:
        self.steps += 1
        self.solver_seconds += seconds
        self.iterations += info.iterations
        self.most_iterations = max(self.most_iterations, info.iterations)
        self.split_steps += info.substeps > 1
        self.unconverged_steps += not info.converged
        self.penetration = max([self.penetration, *(-each.distance for each in sim.contacts)])

    def rows(self, sim: ukemi.Simulation) -> list[tuple[str, str]]:
        mean_iterations = self.iterations / self.steps
        return [
            ("steps", f"{self.steps} of {sim.model.timestep:g} s, to {sim.time:g} s"),
            ("time per step", f"{1e6 * self.solver_seconds / self.steps:.1f} us"),
            ("real-time factor", f"{sim.time / self.solver_seconds:.2f}"),
            ("iterations", f"{mean_iterations:.1f} a step, at most {self.most_iterations}"),
            ("split steps", str(self.split_steps)),
            ("unconverged steps", str(self.unconverged_steps)),
            ("deepest penetration", f"{self.penetration:.3g} m"),
            ("energy at start", f"{self.start_energy:.6g} J"),
            ("energy at end", f"{sum(sim.energy):.6g} J"),
        ]


def execute(options: argparse.Namespace) -> None:
    model = arguments.load_model(options)
    sim = ukemi.Simulation(model)
    lift = 0.0
    if options.height is not None:
        sim.qpos = _with_height(model, options.height)
    elif "free" in model.joint_types:
        lift = _lift_out_of_ground(sim)
    steps = _step_count(options.seconds, model.timestep)
    with _csv_rows(options, model) as write_row, _recorder(options, sim) as recorder:
        for warning in model.warnings:
            report(f"warning: {warning}")
        if lift:
            report(
                f"warning: the model starts in the ground, so it is lifted by {lift:.3f} m; "
                "--height sets the start yourself"
            )
        summary = _simulate(sim, steps, options, write_row, recorder)
    if not options.quiet:
        print_table(summary.rows(sim))


def _simulate(
    sim: ukemi.Simulation,
    steps: int,
    options: argparse.Namespace,
    write_row: RowWriter,
    recorder: ukemi.Recorder | None,
) -> Summary:
    summary = Summary(start_energy=sum(sim.energy))
    zeros = np.zeros(sim.model.nu)
    is_random = options.ctrl == "random"
    controls = _random_controls(sim.model, options.seed) if is_random else itertools.repeat(zeros)
    write_row(sim, zeros)
    with ProgressBar(steps, enabled=not options.quiet) as progress:
        for number, ctrl in zip(range(1, steps + 1), controls, strict=False):
            start = time.perf_counter()
            try:
                info = sim.step(ctrl, options.smoothing)
            except ukemi.StepError as error:
                raise ukemi.StepError(f"step {number} of {steps}: {error}") from error
            summary.add(sim, info, time.perf_counter() - start)
            write_row(sim, ctrl)
            if recorder is not None:
                recorder.record(ctrl, info)
            progress.update(number)
    return summary


def _height_index(model: ukemi.Model) -> int:
    """Where qpos holds z of the first free body."""
    if "free" not in model.joint_types:
        raise ValueError("--height needs a free joint; --floating gives a URDF one")
    root = model.joint_names[model.joint_types.index("free")]
    return qpos_columns(model).index(f"qpos.{root}.z")


def _with_height(model: ukemi.Model, height: float) -> NDArray[np.float64]:
    qpos = model.qpos0.copy()
    qpos[_height_index(model)] = height
    return qpos


def _level_overlaps(model: ukemi.Model, height: float) -> dict[tuple[str, str], float]:
    """The depth of each pair of geoms that overlaps along z, after a trial step from `height`."""
    trial = ukemi.Simulation(model)
    trial.qpos = _with_height(model, height)
    with contextlib.suppress(ukemi.StepError):  # The run itself will report it.
        trial.step()
    depths: dict[tuple[str, str], float] = {}
    for contact in trial.contacts:
        if contact.distance < -TOUCHING and abs(contact.normal[2]) > LEVEL:
            depths[contact.geoms] = max(depths.get(contact.geoms, 0), -contact.distance)
    return depths


def _lift_out_of_ground(sim: ukemi.Simulation) -> float:
    """Raises the first free body until it is clear of what lies under it; returns by how much."""
    model = sim.model
    start = height = float(model.qpos0[_height_index(model)])
    overlaps = _level_overlaps(model, start)
    if not overlaps:
        return 0.0
    # What overlaps high in the air too is the robot with itself, or other bodies.
    unrelated = _level_overlaps(model, start + HIGH_UP)
    for _ in range(MOST_LIFTS):
        depths = [depth for pair, depth in overlaps.items() if pair not in unrelated]
        if not depths:
            break
        height += max(depths) + RECOVERY_SPEED * model.timestep + CLEARANCE
        overlaps = _level_overlaps(model, height)
    sim.qpos = _with_height(model, height)
    return height - start


def _step_count(seconds: float, timestep: float) -> int:
    if not math.isfinite(seconds / timestep):
        raise ValueError(f"{seconds:g} s is too many steps of {timestep:g} s")
    return max(1, round(seconds / timestep))


def _random_controls(model: ukemi.Model, seed: int) -> Iterator[NDArray[np.float64]]:
    """Uniform in each range. A missing bound lies at -1 or 1, or 2 past the other if further."""
    generator = np.random.default_rng(seed)
    low, high = model.ctrl_range.T
    low = np.where(np.isfinite(low), low, np.minimum(high, 1) - 2)
    high = np.where(np.isfinite(high), high, np.maximum(low, -1) + 2)
    while True:
        share = generator.random(model.nu)
        yield (1 - share) * low + share * high


def _csv_rows(
    options: argparse.Namespace, model: ukemi.Model
) -> contextlib.AbstractContextManager[RowWriter]:
    if options.csv is None:
        return contextlib.nullcontext(lambda sim, ctrl: None)
    _refuse_overwrite("--csv", options.csv, "the model", options.model)
    return trajectory_csv(options.csv, model)


def _recorder(
    options: argparse.Namespace, sim: ukemi.Simulation
) -> contextlib.AbstractContextManager[ukemi.Recorder | None]:
    if options.record is None:
        return contextlib.nullcontext()
    _refuse_overwrite("--record", options.record, "the model", options.model)
    if options.csv is not None:
        _refuse_overwrite("--record", options.record, "the CSV file", options.csv)
    return ukemi.Recorder(options.record, sim)


def _refuse_overwrite(flag: str, path: str, what: str, other_path: str) -> None:
    target, other = Path(path), Path(other_path)
    both_exist = target.exists() and other.exists()
    if target.samefile(other) if both_exist else target.resolve() == other.resolve():
        raise ValueError(f"{path}: {flag} would overwrite {what}")
