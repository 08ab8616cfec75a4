"""Times Ukemi beside the installed MuJoCo, and prints the tables of docs/performance.md.

Both engines get the same file, timestep and random controls. A repeat gives the mean over all
steps; the engines take turns within each repeat, and the tables hold the medians of the repeats.
The robots that are not Gymnasium's come from the folder in UKEMI_DATA, and are left out without it.
"""

import argparse
import itertools
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import growth
import mujoco
from peers import (
    Race,
    Row,
    at_least,
    at_most,
    cpu_name,
    median_microseconds,
    print_table,
    seconds_of,
)
from robot_files import A1, ASSETS, CASSIE, PANDA, PANDA_URDF, ROBOTIQ, SHADOW_HAND, XARM

import ukemi

GYMNASIUM = ("hopper", "half_cheetah", "ant", "humanoid")
PUBLISHED = {"a1": A1, "panda": PANDA, "cassie": CASSIE, "shadow_hand": SHADOW_HAND}
WORLDS = 64
SHORT_BATCHES = (10, 1)  # Steps a call, as in sampling control and in closed loops.
LANDING_STEPS = 300  # Before a short batch, which would else never leave the air.
LOSS_STEPS = 500  # MuJoCo diverges in longer runs of the arms.
# How many of each friction. High friction jams, and then the cost varies from pile to pile.
PILES = {0.5: 1, 1: 3}
PILE_STEPS = 800  # Until it has all but settled.
# The first pattern that a function's name matches gives its stage.
STAGES = {
    "Linear algebra": r"tree_|low_rank|newton|assembl|amd_|sparse|sieve|solver_bal",
    "Cones": r"cones_|interior_point|ladder",
    "Kinematics, momenta": r"frames_|links?_|_axes|equations_|load_m|project|passive|strand|gauge",
    "Contact rows": r"contact|touch|grip|slip|constraint|closest|piece|limit|clearance",
    "Collision search": r"search|find_|separ|support|simplex|on_|patch|collide|polyt|solid|_gap",
}
Options = argparse.Namespace


def available_robots() -> list[str]:
    return [*GYMNASIUM, *(PUBLISHED if os.environ.get("UKEMI_DATA") else ())]


def path_of(robot: str) -> Path:
    if robot in PUBLISHED:
        return Path(os.environ["UKEMI_DATA"], "robots", PUBLISHED[robot])
    return ASSETS / f"{robot}.xml"


def race_of(robot: str, options: Options) -> Race:
    return Race(path_of(robot), options.episodes, options.steps, options.seed)


def step_row(label: str, race: Race, repeats: int, bound: float) -> Row:
    infos = race.infos()
    us = median_microseconds({"ours": race.step, "peer": race.peer_step}, repeats)
    return {
        "Model": label,
        "Timestep, ms": f"{race.model.timestep * 1e3:g}",
        "Ukemi": f"{us['ours']:.1f}",
        "MuJoCo": f"{us['peer']:.1f}",
        f"Ratio, at most {bound:g}": at_most(us["ours"] / us["peer"], bound),
        "Newton iterations": f"{statistics.fmean(info.iterations for info in infos):.1f}",
        "Split steps": str(sum(info.substeps > 1 for info in infos)),
        "Unconverged steps": str(sum(not info.converged for info in infos)),
    }


def report_steps(options: Options) -> None:
    rows = [step_row(name, race_of(name, options), options.repeats, 2) for name in options.robots]
    print_table("A step on one core, with both loops in C:", rows)


def price_row(robot: str, us: dict[str, float]) -> Row:
    row = {"Model": robot}
    for call, label, bound in ("linearize", "`A` and `B`", 1), ("product", "A product", 0.5):
        row[f"{label} over `step`, at most {bound:g}"] = at_most(
            us[call] / us["python_step"] - 1, bound
        )
        row[f"{label} over a rollout's step"] = at_most(us[call] / us["step"] - 1, bound)
    return row | {"In a backward pass": f"{us['backward'] / us['step']:.2f}"}


def report_gradients(options: Options) -> None:
    rows, prices = [], []
    for robot in filter(GYMNASIUM.__contains__, options.robots):
        race = race_of(robot, options)
        names = "step", "python_step", "linearize", "peer_linearize", "product", "backward"
        # The prices are differences of these times, which magnifies their noise.
        us = median_microseconds({name: getattr(race, name) for name in names}, 3 * options.repeats)
        rows.append(
            {
                "Model": robot,
                "`linearize`": f"{us['linearize']:.1f}",
                "`mjd_transitionFD`": f"{us['peer_linearize']:.1f}",
                "Speed-up, at least 4; 10 for the humanoid": at_least(
                    us["peer_linearize"] / us["linearize"], 10 if robot == "humanoid" else 4
                ),
            }
        )
        prices.append(price_row(robot, us))
    print_table(f"Gradients at smoothing 0, over {3 * options.repeats} repeats:", rows)
    print_table("What they add to a step:", prices)


def batch_row(robot: str, steps: int, options: Options) -> Row:
    lead = 0 if steps == options.steps else LANDING_STEPS
    race = Race(path_of(robot), WORLDS, lead + steps, options.seed)
    if lead:
        race.skip(lead)
    calls = max(1, options.steps // (5 * steps))
    timers: dict[str, Callable[[], float]] = {
        "one": partial(race.step, 1, calls),
        "two": partial(race.step, 2, calls),
        "peer": partial(race.peer_step, 2, calls),
        "peer_alone": partial(race.peer_step, 1, calls),
    }
    # What a second core adds varies more than a step's time does.
    us = median_microseconds(timers, 3 * options.repeats)
    return {
        "Model": robot,
        "Steps a call": str(steps),
        "Ukemi": f"{1e3 / us['two']:.0f}",
        "`mujoco.rollout`": f"{1e3 / us['peer']:.0f}",
        "Ratio, at least 1": at_least(us["peer"] / us["two"], 1),
        "Two threads over one, at least 1.7": at_least(us["one"] / us["two"], 1.7),
        "MuJoCo's two over one": f"{us['peer_alone'] / us['peer']:.2f}",
    }


def report_batches(options: Options) -> None:
    rows = [
        batch_row(robot, steps, options)
        for steps in (options.steps, *(short for short in SHORT_BATCHES if short < options.steps))
        for robot in filter(GYMNASIUM.__contains__, options.robots)
    ]
    print_table(
        f"{WORLDS} worlds on two threads, in thousands of steps a second, "
        f"over {3 * options.repeats} repeats:",
        rows,
    )


def report_growth(options: Options) -> None:
    rows = []
    for label, scene, size in ("links", growth.chain, 40), ("boxes", growth.stacks, 50):
        texts = {"small": scene(size), "large": scene(10 * size)}
        races = {name: Race(text, 1, min(options.steps, 200)).step for name, text in texts.items()}
        us = median_microseconds(races, options.repeats)
        small, large = map(growth.bytes_of, texts.values())
        rows.append(
            {
                "Scene": f"{size}, then {10 * size} {label}",
                "Step": f"{us['small']:.0f}, then {us['large']:.0f}",
                "Ratio, under 15": at_most(us["large"] / us["small"], 15),
                "MB": f"{small / 1e6:.1f}, then {large / 1e6:.1f}",
                "Their ratio, under 15": at_most(large / small, 15),
            }
        )
    print_table("A chain on ball joints, and boxes in stacks of five:", rows)


def report_pile(options: Options) -> None:
    steps = min(options.steps, PILE_STEPS)
    races = {
        f"friction {mu}, pile {seed}": Race(growth.pile(200, mu, seed), 1, steps)
        for mu, count in PILES.items()
        for seed in range(options.seed, options.seed + count)
    }
    rows = [step_row(name, race, 1, 5) for name, race in races.items()]
    print_table("200 mixed shapes that fall into a bin:", rows)


def report_losses(options: Options) -> None:
    def row_of(label: str, source: Path | str, timestep: float | None = None) -> Row:
        race = Race(source, 1, min(options.steps, LOSS_STEPS), options.seed, timestep)
        return step_row(label, race, options.repeats, 2)

    rows = [row_of("five stacked boxes", growth.stacks(5))]
    if data := os.environ.get("UKEMI_DATA"):
        rows += [row_of(name, path_of(name), 0.01) for name in ("a1", "panda", "shadow_hand")]
        rows.append(row_of("robotiq_2f85", Path(data, "robots", ROBOTIQ)))
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "arm.xml")  # MuJoCo gives a URDF's joints no motors.
            for arm, timestep in itertools.product(map(Path, (PANDA_URDF, XARM)), (0.002, 0.01)):
                ukemi.load(Path(data, "robots", arm), timestep).save(saved)
                rows.append(row_of(f"`{arm.name}`", saved))
    print_table("Scenes that suit it less:", rows)


def report_calls(options: Options) -> None:
    race = Race(growth.chain(1), 1, 20 * options.steps)

    def from_python() -> float:
        step = race.simulation().step
        return seconds_of(lambda: [step(ctrl) for ctrl in race.ctrl[0]]) / race.count

    timers: dict[str, Callable[[], float]] = {
        "python": from_python,
        "c": race.step,
        "rollout": partial(Race(growth.chain(1), 1, 1).step, 1, options.steps),
    }
    us = median_microseconds(timers, options.repeats)
    added = at_most(us["python"] - us["c"], 2)
    print_table(
        "A pendulum's step, called from Python and in a long rollout:",
        [
            {
                "Python": f"{us['python']:.2f}",
                "C": f"{us['c']:.2f}",
                "Added, under 2": added,
                "As a rollout of its own": f"{us['rollout']:.1f}",
            }
        ],
    )


def profile_row(robot: str, options: Options) -> Row:
    """Samples a child that only steps, and keeps the samples that fall in the library or AMD."""
    code = (
        f"from against_mujoco import *; race = Race(path_of({robot!r}), 3, {options.steps}); "
        "spent = 0\nwhile spent < 2: spent += race.step() * race.count"
    )
    with tempfile.NamedTemporaryFile() as samples:
        record = ["perf", "record", "-q", "-o", samples.name, sys.executable, "-c", code]
        subprocess.run(record, check=True, cwd=Path(__file__).parent)
        report = ["perf", "report", "-i", samples.name, "--stdio", "--sort", "dso,symbol"]
        text = subprocess.run(report, check=True, capture_output=True, text=True).stdout
    shares = dict.fromkeys([*STAGES, "Other"], 0.0)
    for share, name in re.findall(r"([\d.]+)% +(?:_core\.|libamd)\S* +\[\.\] (\S+)", text):
        stages = (stage for stage, pattern in STAGES.items() if re.search(pattern, name))
        shares[next(stages, "Other")] += float(share)
    total = sum(shares.values())
    return {"Model": robot, **{stage: f"{share / total:.0%}" for stage, share in shares.items()}}


def report_profile(options: Options) -> None:
    if shutil.which("perf"):
        print_table("Where a step's time goes:", [profile_row(r, options) for r in options.robots])
    else:
        print("\nWhere a step's time goes is left out: perf is not installed.")


def report_plot(options: Options) -> None:
    import accuracy_cost

    accuracy_cost.plot(options.plot)
    print(f"\nWrote {options.plot}")


REPORTS: dict[str, Callable[[Options], None]] = {
    "steps": report_steps,
    "gradients": report_gradients,
    "batches": report_batches,
    "growth": report_growth,
    "pile": report_pile,
    "losses": report_losses,
    "calls": report_calls,
    "profile": report_profile,
    "plot": report_plot,
}


def parse_options() -> Options:
    robots = available_robots()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=REPORTS, default=list(REPORTS))
    parser.add_argument("--robots", nargs="+", choices=robots, default=robots)
    parser.add_argument("--episodes", type=int, default=3, help="trajectories for each robot")
    parser.add_argument("--steps", type=int, default=1000, help="in each trajectory")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the controls, and the first pile")
    parser.add_argument("--plot", type=Path, default=Path("accuracy.png"), help="the plot's file")
    options = parser.parse_args()
    if min(options.episodes, options.steps, options.repeats) < 1:
        parser.error("--episodes, --steps and --repeats must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    print(
        f"Ukemi {ukemi.__version__}, MuJoCo {mujoco.__version__}, "
        f"Python {platform.python_version()}, {cpu_name()}.\n"
        f"{options.episodes} x {options.steps} steps under random controls (seed {options.seed}); "
        f"medians of {options.repeats} repeats, in microseconds.",
        flush=True,
    )
    for name in options.only:
        REPORTS[name](options)


if __name__ == "__main__":
    main()
