"""Prints the figures of docs/planning.md. It links with the library that scripts/test builds."""

import argparse
import ctypes
import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Its idle threads would count as CPU time.

import mujoco
import numpy as np

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "build" / "test"
MUJOCO_CALLS = ("mj_step", "mjd_transitionFD")
COMPARED = ["cart_pole", "box_slide", "box_lift", "finger_push", "hopper", "quadruped_gait"]
PILOTS = 4  # The tasks on which MuJoCo's settings are chosen.


class Setting(NamedTuple):
    name: str
    longest_step: float  # s. MuJoCo's contact softens at steps over 10 ms.
    margin: (
        float  # m. Without one, a difference straddles the start of a contact that just touches.
    )


SETTINGS = [
    Setting("as it is", np.inf, 0),
    Setting("margin", np.inf, 1e-5),
    Setting("margin, 10 ms", 0.01, 1e-5),
]


def example(name: str) -> Any:
    sys.path.insert(0, str(ROOT / "examples" / "planning"))
    return importlib.import_module(name)


def structure(**groups: str) -> Any:
    """A C struct, from the names of its fields of each ctypes type."""
    fields = [(name, getattr(ctypes, kind)) for kind in groups for name in groups[kind].split()]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


Peer = structure(
    c_void_p="step differentiate model data qpos qvel ctrl warm_start", c_int="substeps"
)
Arrival = structure(c_double="seconds", c_int="iterations")
Task = structure(
    c_char_p="path",
    c_void_p="start targets running effort final goal_lower goal_upper state_guess judged",
    c_double="timestep allowed_miss constraint_tolerance",
    c_int="steps target_count",
)


def compile_engines(folder: Path) -> ctypes.CDLL:
    output = folder / "engines.so"
    source = Path(__file__).with_name("planning_engines.c")
    flags = f"-O2 -shared -fPIC -I{ROOT} -I{ROOT}/include -L{LIBRARY} -Wl,-rpath,{LIBRARY}"
    subprocess.run(
        ["cc", source, "-Wno-psabi", *flags.split(), "-lukemi", "-lm", "-o", output], check=True
    )
    return ctypes.CDLL(str(output))


def arrive(
    engines: ctypes.CDLL, task: Any, path: Path, setting: Setting | None
) -> tuple[int, float]:
    """Iterations and seconds to the goal, or zeros. With no setting, the engine is Ukemi."""
    ndx = 2 * task.model.nv
    running, effort, final = task.cost._terms
    goal = task.options.get("constraints")
    judged = np.zeros(ndx)
    judged[task.judged] = 1
    arrays = [
        task.start,
        running.target,
        running.weights * np.eye(ndx),
        effort.weights * np.eye(task.model.nu),
        final.weights * np.eye(ndx),
        *([bound + np.zeros(ndx) for bound in goal._term.bounds] if goal else [None, None]),
        task.options.get("state_guess"),
        judged,
    ]
    given = Task(
        bytes(path),
        *(None if array is None else array.ctypes.data for array in arrays),
        task.model.timestep,
        task.allowed_miss,
        task.options.get("constraint_tolerance", 0),
        task.steps,
        len(np.atleast_2d(running.target)),
    )
    peer = None
    if setting:
        model = mujoco.MjModel.from_xml_path(str(path))
        substeps = max(1, round(task.model.timestep / setting.longest_step))
        model.opt.timestep = task.model.timestep / substeps
        model.opt.tolerance = 1e-14  # Its solver's error is noise in the differences.
        model.geom_margin[:] = setting.margin
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST  # For the servos' damping.
        data = mujoco.MjData(model)
        library = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco.so*"))))
        calls = [ctypes.cast(library[name], ctypes.c_void_p) for name in MUJOCO_CALLS]
        views = [
            view.ctypes.data for view in (data.qpos, data.qvel, data.ctrl, data.qacc_warmstart)
        ]
        peer = ctypes.byref(Peer(*calls, model._address, data._address, *views, substeps))
    arrival = Arrival()
    if status := engines.plan_to_goal(ctypes.byref(given), peer, ctypes.byref(arrival)):
        raise RuntimeError(f"planning for {path} failed with status {status}")
    return arrival.iterations, arrival.seconds


def race(
    engines: ctypes.CDLL, tasks: list[Any], path: Path, setting: Setting | None
) -> tuple[int, float, float]:
    """How many tasks were reached, and their median iterations and milliseconds."""
    runs = [run for task in tasks if (run := arrive(engines, task, path, setting))[0]]
    iterations, seconds = np.median(runs, axis=0) if runs else (0, 0)
    return len(runs), iterations, 1000 * seconds


def tabulate(reached: int, iterations: float, milliseconds: float) -> list[str]:
    return [f"{reached}", f"{iterations:g}", f"{milliseconds:.1f}"]


def compare_engines(seeds: range) -> None:
    print(
        "| Task | Ukemi: reached | Iterations | ms | MuJoCo: reached | Iterations | ms | Setting |"
    )
    mujoco.set_mju_user_warning(lambda message: None)  # Trial steps may be unstable.
    with tempfile.TemporaryDirectory() as folder:
        engines = compile_engines(Path(folder))
        for name in COMPARED:
            path = example(name.replace("lift", "slide")).MODEL
            if isinstance(path, str):
                text, path = path, Path(folder) / "model.xml"
                path.write_text(text, encoding="utf-8")
            tasks = [example(name).task(seed) for seed in seeds]
            pilots = {each: race(engines, tasks[:PILOTS], path, each) for each in SETTINGS}
            best = min(SETTINGS, key=lambda each: (-pilots[each][0], pilots[each][2]))
            cells = [name, *tabulate(*race(engines, tasks, path, None))]
            if pilots[best][0]:
                cells += [*tabulate(*race(engines, tasks, path, best)), best.name]
            else:
                cells += [f"0 of {len(tasks[:PILOTS])}", "", "", "all three"]
            print("|", " | ".join(cells), "|", flush=True)


def solve_tasks(seeds: range) -> None:
    print("| Task | Miss | Iterations | ms | Changed tasks solved | Their median iterations |")
    for name in [*COMPARED, "humanoid_step"]:
        runs = []
        for task in map(example(name).task, [None, *seeds]):
            began = time.process_time()
            plan = task.solve(threads=1)
            seconds, miss = time.process_time() - began, task.miss(plan)
            solved = plan.converged and miss <= task.allowed_miss
            runs.append((miss, plan.iterations, 1000 * seconds, solved))
        miss, iterations, milliseconds, solved = runs[0]
        changed = np.array(runs[1:])
        print(
            f"| {name}{'' if solved else ' (not solved)'} | {miss:.0e} | {iterations} "
            f"| {milliseconds:.0f} | {changed[:, 3].sum():g} | {np.median(changed[:, 1]):g} |",
            flush=True,
        )


def solve_again(seeds: range) -> None:
    print("| Task | Median cut in cost | Largest |")
    for name in COMPARED[:-1]:
        cuts = []
        for task in map(example(name).task, seeds):
            plan = task.solve(threads=1)
            cuts.append(1 - task.solve(plan.ctrl, threads=1).cost / plan.cost)
        print(f"| {name} | {np.median(cuts):.1%} | {max(cuts):.0%} |", flush=True)


def shove(seeds: range) -> None:
    simulate = example("quadruped_shove").simulate
    for mass in (0.8, 1.2):
        runs = [simulate(seed, mass=mass) for seed in seeds]
        passive = sum(simulate(seed, mass=mass, control=False).stands for seed in seeds)
        seconds = np.concatenate([run.update_seconds for run in runs])
        print(
            f"Shoved at {mass} of its mass, it recovers {sum(run.stands for run in runs)} times "
            f"({passive} on its servos alone); {1 / seconds.mean():.0f} updates a second, "
            f"99% within {1000 * np.quantile(seconds, 0.99):.1f} ms"
        )


if __name__ == "__main__":
    parts = {"tasks": solve_tasks, "again": solve_again, "engines": compare_engines, "shove": shove}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--changes", type=int, default=20, help="random changes of each task")
    arguments = parser.parse_args()
    for part in [arguments.only] if arguments.only else parts:
        parts[part](range(arguments.changes))
