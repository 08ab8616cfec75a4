"""How long Ctrl-C takes to end each long call, which a process of its own repeats."""

import argparse
import contextlib
import functools
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from growth import chain, world

import ukemi
import ukemi.cli

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PATIENCE = 10  # s

Call = Callable[[], object]


def robot(steps: int) -> tuple[ukemi.Model, Any, Any]:
    model = ukemi.load(EXAMPLES / "quadruped.xml")
    return model, ukemi.Simulation(model).state, np.zeros((steps, model.nu))


def heap(side: int = 8) -> ukemi.Simulation:
    """A cube of boxes that all touch their neighbours."""
    bodies = "".join(
        f'<body pos="{x / 10} {y / 10} {z / 10 + 0.05}"><freejoint/>'
        '<geom type="box" size="0.05 0.05 0.05"/></body>'
        for x, y, z in np.ndindex(side, side, side)
    )
    return ukemi.Simulation(ukemi.loads(world(f'<geom type="plane" size="1 1 1"/>{bodies}', 0.002)))


def rope(links: int) -> ukemi.Simulation:
    return ukemi.Simulation(ukemi.loads(chain(links)))


def ladder(loops: int = 300) -> ukemi.Simulation:
    """Four-bars in a row, each sharing a crank with the next, and all a little open."""
    geom = '<geom size="0.01" pos="0 0 -0.05" contype="0" conaffinity="0"/>'
    bodies = "".join(
        f'<body name="crank{i}" pos="{i / 10} 0 0"><joint axis="0 1 0"/>{geom}'
        f'<body name="rod{i}" pos="0 0 -0.1"><joint axis="0 1 0"/>{geom}</body></body>'
        for i in range(loops + 1)
    )
    pins = "".join(
        f'<connect body1="rod{i}" body2="crank{i + 1}" anchor="0.1 0 0"/>' for i in range(loops)
    )
    text = f"<mujoco><worldbody>{bodies}</worldbody><equality>{pins}</equality></mujoco>"
    sim = ukemi.Simulation(ukemi.loads(text))
    sim.qpos = np.random.default_rng(0).normal(0, 0.02, sim.model.nq)
    return sim


def assemble() -> Call:
    sim = ladder(400)
    opened = sim.state

    def run() -> None:
        sim.state = opened
        sim.assemble()

    return run


def step_ladder() -> Call:
    sim = ladder(600)
    return sim.step


def reset_ladders() -> Call:
    import ukemi.envs

    task = ukemi.Task(ladder().model, lambda state, *_: state[:, 0], start_noise=0.02)
    return ukemi.envs.VectorEnv(task, 16).reset


def humanoids(way: str) -> Call:
    import ukemi.envs

    make = functools.partial(ukemi.envs.VectorEnv, "ukemi/Humanoid-v0")
    if way == "make":
        return functools.partial(make, 20_000)
    worlds = make(4096, substeps=200)
    worlds.reset(seed=0)
    return functools.partial(worlds.step, np.zeros((4096, 17)))


def backward() -> Call:
    states, pullback = ukemi.rollout_vjp(*robot(30_000), gradient_smoothing=1e-4)
    return functools.partial(pullback, np.zeros_like(states))


def torch_backward() -> Call:
    import torch

    import ukemi.torch

    model, state, ctrl = robot(30_000)
    controls = torch.tensor(ctrl, requires_grad=True)
    loss = 0 * ukemi.torch.rollout(model, state, controls, gradient_smoothing=1e-4).sum()
    return lambda: loss.backward(retain_graph=True)


def jax_rollout(way: str) -> Call:
    import jax

    import ukemi.jax

    model, state, ctrl = robot(1_000_000)

    def whole(ctrl: Any) -> Any:
        return ukemi.jax.rollout(model, state, ctrl).sum()

    def scanned(ctrl: Any) -> Any:
        start = state.astype(np.float32)
        return jax.lax.scan(lambda x, u: (ukemi.jax.step(model, x, u), None), start, ctrl)[0].sum()

    function: Any = {"rollout": whole, "scan": scanned}.get(
        way, lambda ctrl: jax.grad(whole)(ctrl[:60_000]).sum()
    )
    compiled = jax.jit(function).lower(ctrl).compile()

    def run() -> None:
        try:
            float(compiled(ctrl))
        except jax.errors.JaxRuntimeError as error:
            raise KeyboardInterrupt if "KeyboardInterrupt" in str(error) else error from None

    return run


def plan(steps: int, is_receding: bool = False) -> Call:
    model, state, ctrl = robot(steps)
    cost = ukemi.QuadraticCost(state, 1, 1, 1)
    if is_receding:
        return functools.partial(ukemi.PredictiveController(model, ctrl, cost), state)

    def solve() -> None:
        if ukemi.ilqr(model, state, ctrl, cost).reason == "interrupted":
            raise KeyboardInterrupt

    return solve


def plan_rope(is_lqr: bool) -> Call:
    text = chain(1000).replace("0.005 0 ", "0 0 ").replace("<joint", '<joint name="top"', 1)
    motor = '<actuator><motor joint="top" gear="0 1 0"/></actuator>'
    model = ukemi.loads(text.replace("</mujoco>", f"{motor}</mujoco>"))
    state = ukemi.Simulation(model).state
    if is_lqr:
        return lambda: ukemi.lqr(model, state, [0], 1, 1)
    cost = ukemi.QuadraticCost(state, 1, 1, 1, goal_ctrl=[1])
    return lambda: ukemi.PredictiveController(model, np.zeros((2, 1)), cost)(state)


def gains(count: int = 400) -> Call:
    bodies = "".join(
        f'<body><joint name="j{i}" type="slide" axis="1 0 0"/><geom size="0.1" contype="0"/></body>'
        for i in range(count)
    )
    motors = "".join(f'<motor joint="j{i}"/>' for i in range(count))
    model = ukemi.loads(
        f"<mujoco><worldbody>{bodies}</worldbody><actuator>{motors}</actuator></mujoco>"
    )
    return lambda: ukemi.lqr(model, np.zeros(model.nx), np.zeros(count), 1, 1)


def resting_cube(samples: int) -> ukemi.Model:
    poses = np.random.default_rng(0).normal([0, 0, 0.036, 1, 0, 0, 0], 1e-4, (samples, 7))
    rows = np.column_stack([np.arange(samples) / 10, poses])
    np.savetxt("log.csv", rows, "%.6f", ",", header="time,x,y,z,qw,qx,qy,qz", comments="")
    return ukemi.load(EXAMPLES / "cube.xml")


def train(task: str, method: str, **options: Any) -> Call:
    def run() -> None:
        if not ukemi.train(f"ukemi/{task}-v0", method, max_steps=10**9, **options).finished:
            raise KeyboardInterrupt

    ukemi.train("ukemi/Hopper-v0", method, worlds=2, horizon=2, max_steps=4)  # Imports.
    return run


def evaluate() -> Call:
    run = functools.partial(ukemi.evaluate, "ukemi/Ant-v0", lambda seen: np.zeros((len(seen), 8)))
    run(1)
    return functools.partial(run, 1000)


def ball_distances(side: int) -> Any:
    squares = np.linspace(-1, 1, side) ** 2
    return np.sqrt(squares[:, None, None] + squares[:, None] + squares) - 0.9


def ball() -> ukemi.Mesh:
    return ukemi.Mesh.from_distances(ball_distances(200), (0, 0, 0), 0.01)


def load_ball() -> Call:
    text = world('<geom type="mesh" mesh="m"/>', 0.01)
    text = text.replace("<worldbody>", '<asset><mesh name="m" file="m.obj"/></asset><worldbody>')
    mesh = ball()
    return lambda: ukemi.loads(text, meshes={"m": ukemi.Mesh(mesh.vertices, mesh.triangles)})


def mesh_file() -> Call:
    mesh = ball()
    with Path("ball.obj").open("w") as file:
        np.savetxt(file, mesh.vertices, "v %.6f %.6f %.6f")
        np.savetxt(file, mesh.triangles + 1, "f %d %d %d")
    return lambda: ukemi.Mesh.from_file("ball.obj")


def ball_model() -> ukemi.Model:
    builder = ukemi.Builder()
    builder.add_geom(name="ball", shape="concave_mesh", mesh=ball())
    return builder.build()


def crowd() -> ukemi.Model:
    body = '<body><geom size="1" contype="0" conaffinity="0"/></body>'
    return ukemi.loads(world(body * 50_000, 0.01))


def at_rest(model: ukemi.Model) -> str:
    ukemi.Recorder("rest.ukr", ukemi.Simulation(model)).close()
    return "rest.ukr"


def record() -> str:
    sim = ukemi.Simulation(robot(0)[0])
    info = sim.step()
    with ukemi.Recorder("run.ukr", sim) as recorder:
        for _ in range(500_000):
            sim.time += 0.01
            recorder.record(None, info)
    return "run.ukr"


def command(*words: str) -> Call:
    def run() -> None:
        if ukemi.cli.main(words) == 128 + signal.SIGINT:
            raise KeyboardInterrupt

    if "run.ukr" in words:
        record()
    return run


bind = functools.partial
CASES: dict[str, Callable[[], Call]] = {
    "rollout, 1e6 steps": lambda: bind(ukemi.rollout, *robot(1_000_000)),
    "rollout, 1e4 worlds": lambda: bind(ukemi.rollout, *robot(0)[:2], np.zeros((10_000, 100, 8))),
    "backward pass, 3e4 steps": backward,
    "torch, backward pass": torch_backward,
    "jax, compiled rollout": lambda: jax_rollout("rollout"),
    "jax, compiled gradient": lambda: jax_rollout("gradient"),
    "jax, compiled scan": lambda: jax_rollout("scan"),
    "step, 512 boxes": lambda: heap().step,
    "linearize, 216 boxes": lambda: heap(6).linearize,
    "linearize, 900 links": lambda: rope(900).linearize,
    "equilibrate, 30 links": lambda: rope(30).equilibrate,
    "equilibrate, 300 links": lambda: rope(300).equilibrate,
    "equilibrate, 1000 links": lambda: rope(1000).equilibrate,
    "mass matrix, 5000 links": lambda: rope(5000).mass_matrix,
    "from maximal, 2000 links": lambda: rope(2000).jacobians_from_maximal,
    "assemble, 400 loops": assemble,
    "step, 600 loops": step_ladder,
    "linearize assembly, 300 loops": lambda: ladder().linearize_assembly,
    "ilqr, 300 steps": lambda: plan(300),
    "ilqr, 2e4 steps": lambda: plan(20_000),
    "controller, 2e4 steps": lambda: plan(20_000, is_receding=True),
    "lqr, 400 joints": gains,
    "lqr, 1000 links": lambda: plan_rope(is_lqr=True),
    "controller, 1000 links": lambda: plan_rope(is_lqr=False),
    "identify, 2e4 samples": lambda: bind(
        ukemi.identify, resting_cube(20_000), "log.csv", "geom.cube.friction"
    ),
    "read a log, 1e6 samples": lambda: bind(ukemi.Log, resting_cube(1_000_000), "log.csv"),
    "predict, 5e4 samples": lambda: bind(
        ukemi.Log(cube := resting_cube(50_000), "log.csv").predict, cube
    ),
    "train the humanoid, shac": lambda: train("Humanoid", "shac"),
    "train the ant, ars": lambda: train("Ant", "ars"),
    "train 4096 worlds, shac": lambda: train("Humanoid", "shac", worlds=4096),
    "train 4096 worlds, linear": lambda: train("Humanoid", "linear", worlds=4096),
    "train 4096 worlds, ars": lambda: train("Ant", "ars", worlds=4096),
    "train on 1e5 periods, linear": lambda: train("Hopper", "linear", horizon=100_000),
    "environment, make 2e4 worlds": lambda: humanoids("make"),
    "environment, step 4096 worlds": lambda: humanoids("step"),
    "environment, reset 300 loops": reset_ladders,
    "evaluate, 1000 ants": evaluate,
    "mesh from 400^3 distances": lambda: bind(
        ukemi.Mesh.from_distances, ball_distances(400), (0, 0, 0), 0.01
    ),
    "mesh from a file": mesh_file,
    "load a model with that mesh": load_ball,
    "unpickle it": lambda: bind(pickle.loads, pickle.dumps(ball_model())),
    "save it": lambda: bind(ball_model().save, "ball.xml"),
    "save it as URDF": lambda: bind(ball_model().save, "ball.urdf"),
    "replace its vertices": lambda: bind(
        ball_model().replace, {"geom.ball.vertices": 2 * ball().vertices}
    ),
    "open a recording of it": lambda: bind(ukemi.Recording, at_rest(ball_model())),
    "save 5e4 bodies": lambda: bind(crowd().save, "crowd.xml"),
    "save 5e4 bodies as URDF": lambda: bind(crowd().save, "crowd.urdf"),
    "export 5e4 bodies, glTF": lambda: bind(ukemi.Recording(at_rest(crowd())).export, "crowd.glb"),
    "open a recording, 5e5 frames": lambda: bind(ukemi.Recording, record()),
    "ukemi run": lambda: command("run", str(EXAMPLES / "quadruped.xml"), "--seconds", "1e6"),
    "ukemi export, CSV": lambda: command("export", "run.ukr", "run.csv"),
    "ukemi export, NPZ": lambda: command("export", "run.ukr", "run.npz"),
    "ukemi export, glTF": lambda: command("export", "run.ukr", "run.glb"),
    "ukemi view --html": lambda: command("view", "run.ukr", "--html", "run.html"),
    "ukemi plot": lambda: command("plot", "run.ukr"),
}


def serve(name: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    call = CASES[name]()
    with contextlib.suppress(KeyboardInterrupt):
        print(flush=True)
        with contextlib.redirect_stdout(sys.stderr):
            while True:
                call()
    print(time.monotonic(), flush=True)


def delay(name: str, wait: float) -> str:
    arguments = [sys.executable, str(Path(__file__).resolve()), "--serve", name]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(arguments, cwd=folder, stdout=pipe, stderr=log, text=True) as child,
    ):
        assert child.stdout
        child.stdout.readline()
        time.sleep(wait)
        sent = time.monotonic()
        child.send_signal(signal.SIGINT)
        try:
            ended = child.communicate(timeout=PATIENCE)[0]
        except subprocess.TimeoutExpired:
            child.kill()
            return f"over {PATIENCE}"
        log.seek(0)
        return f"failed: {log.read()[-300:]}" if child.returncode else f"{float(ended) - sent:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="runs the cases whose names have one of these")
    parser.add_argument("--wait", type=float, default=0.5, help="s from the call to the signal")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.serve)
        return
    print("| Call | Delay (s) |\n| --- | --- |")
    for name in CASES:
        if not options.words or any(word in name for word in options.words):
            print(f"| {name} | {delay(name, options.wait)} |", flush=True)


if __name__ == "__main__":
    main()
