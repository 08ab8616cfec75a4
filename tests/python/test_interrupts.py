"""Signal handlers run during long calls, and what they raise ends the call."""

import contextlib
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest
from c_library import run
from numpy.testing import assert_array_equal

import ukemi
import ukemi.envs
import ukemi.jax
from ukemi._core import Passes
from ukemi._job import Job


def heap(side, driven=False):
    """A cube of boxes that all touch their neighbours."""
    bodies = "".join(
        f'<body pos="{x / 10} {y / 10} {z / 10 + 0.05}"><freejoint name="j{x}{y}{z}"/>'
        '<geom type="box" size="0.05 0.05 0.05"/></body>'
        for x, y, z in np.ndindex(side, side, side)
    )
    motor = '<actuator><motor joint="j000"/></actuator>' if driven else ""
    return ukemi.loads(
        f'<mujoco><worldbody><geom type="plane" size="1 1 1"/>{bodies}</worldbody>{motor}</mujoco>'
    )


def chain(links):
    link = '<body pos=".01 0 -.05"><joint type="ball"/><geom size=".01" pos=".01 0 0" contype="0"/>'
    text = link * links + "</body>" * links
    return ukemi.loads(f"<mujoco><worldbody>{text}</worldbody></mujoco>")


@contextlib.contextmanager
def ctrl_c_at_third_tick():
    """Ticks count the process's own CPU time, so load does not matter. All those during a call that
    runs no handlers would come as one, so that such a call ends without the interrupt."""
    ticks = []

    def tick(*_):
        ticks.append(None)
        if len(ticks) == 3:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGVTALRM, tick)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.03, 0.03)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def assert_interrupted(call, *arguments, **keywords):
    """Each call here would take at least fifty times as long as the three ticks."""
    with pytest.raises(KeyboardInterrupt), ctrl_c_at_third_tick():
        call(*arguments, **keywords)


@pytest.mark.parametrize(
    ("worlds", "steps", "threads"), [(1, 10**5, 1), (2, 10**5, 2), (10**4, 5, 2)]
)
def test_rollouts(worlds, steps, threads):
    model = heap(2)
    ctrl = np.zeros((worlds, steps, 0))
    assert_interrupted(ukemi.rollout, model, ukemi.Simulation(model).state, ctrl, threads)


def test_a_backward_pass():
    model, steps = heap(3), 5000
    states = np.tile(ukemi.Simulation(model).state, (1, steps + 1, 1))
    arrays = states[:, 0], np.zeros((1, steps, 0)), None, states, None, [-1], np.zeros_like(states)
    assert_interrupted(Passes(model).backward, *arrays)


def test_an_interrupted_simulation_is_as_it_was():
    sim = ukemi.Simulation(chain(60))
    fresh = ukemi.Simulation(sim.model)
    assert_interrupted(sim.equilibrate)
    sim.step()
    fresh.step()
    assert_array_equal(sim.state, fresh.state)


def ladder(loops):
    """Four-bars in a row, each sharing a crank with the next, and all a little open."""
    link = '<joint axis="0 1 0"/><geom size=".01" pos="0 0 -.05" contype="0" conaffinity="0"/>'
    bodies = "".join(
        f'<body name="c{i}" pos="{i / 10} 0 0">{link}<body name="r{i}" pos="0 0 -.1">{link}'
        "</body></body>"
        for i in range(loops + 1)
    )
    pins = "".join(
        f'<connect body1="r{i}" body2="c{i + 1}" anchor=".1 0 0"/>' for i in range(loops)
    )
    text = f"<mujoco><worldbody>{bodies}</worldbody><equality>{pins}</equality></mujoco>"
    sim = ukemi.Simulation(ukemi.loads(text))
    sim.qpos = np.random.default_rng(0).normal(0, 0.02, sim.model.nq)
    return sim


def test_a_large_simulation_is_as_it_was_at_once():
    sim = ladder(250)
    before = sim.snapshot()
    for call in (sim.assemble, sim.linearize_assembly, sim.equilibrate):
        assert_interrupted(call)
        assert sim.snapshot() == before


def test_the_twin_of_a_large_simulation_gives_the_simulations_own_bits():
    """Off the main thread, a call runs on the simulation itself."""

    threads = []

    def no_joints():
        threads.append(threading.get_ident())
        yield from ()

    def work(sim):
        sim.set_closure_active(sim.model.closure_names[3], False)
        sim.set_wrench("r5", force=(0.01, 0, 0))
        results = [*sim.linearize_assembly(hold=sim.model.joint_names[:1])]
        sim.assemble(no_joints())
        results += [sim.inverse_dynamics().d_state, sim.equilibrate().qpos]
        return [result.tobytes() for result in results], sim.snapshot()

    with ThreadPoolExecutor() as pool:
        assert work(ladder(40)) == pool.submit(work, ladder(40)).result()
    assert threading.get_ident() not in threads
    assert len(threads) == 2


def test_a_program_exits_while_dropped_work_goes_on(tmp_path):
    chain(400).save(tmp_path / "chain.xml")
    program = """
import signal, sys, ukemi
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
sim = ukemi.Simulation(ukemi.load(sys.argv[1]))
signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
try:
    sim.equilibrate()
except KeyboardInterrupt:
    print("interrupted")
"""
    assert run(sys.executable, "-c", program, str(tmp_path / "chain.xml")) == "interrupted\n"


def test_gains_for_a_long_chain():
    link = '<body pos="0 0 -.05"><joint type="ball"/><geom size=".01" pos="0 0 -.01" contype="0"/>'
    text = (link * 200 + "</body>" * 200).replace("<joint", '<joint name="top"', 1)
    motor = '<actuator><motor joint="top"/></actuator>'
    model = ukemi.loads(f"<mujoco><worldbody>{text}</worldbody>{motor}</mujoco>")
    assert_interrupted(ukemi.lqr, model, ukemi.Simulation(model).state, [0], 1, 1)


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupted_environment_is_as_it_was(threads):
    worlds = ukemi.envs.VectorEnv("ukemi/Humanoid-v0", 8, threads=threads, substeps=50_000)
    worlds.reset(seed=0)
    before = worlds.states
    assert_interrupted(worlds.step, np.zeros((8, 17)))
    assert_array_equal(worlds.states, before)
    worlds.reset(seed=0)
    assert_array_equal(worlds.states, before)


def test_a_reset_that_closes_many_loops():
    task = ukemi.Task(ladder(100).model, lambda state, *_: state[:, 0], start_noise=0.02)
    worlds = ukemi.envs.VectorEnv(task, 100)
    before = worlds.states
    assert_interrupted(worlds.reset, seed=0)
    assert_array_equal(worlds.states, before)


@pytest.mark.usefixtures("ctrl_c_raises")
@pytest.mark.parametrize("method", ["shac", "linear", "ars"])
def test_training_drops_the_update_in_hand(method, tmp_path):
    """The signal comes from the reward: in the second update, or in the episodes that score it."""
    puck = '<body><joint name="x" type="slide" axis="1 0 0"/><geom size=".1"/></body>'
    motor = '<actuator><motor joint="x" ctrlrange="-1 1"/></actuator>'
    model = ukemi.loads(f"<mujoco><worldbody>{puck}</worldbody>{motor}</mujoco>")
    calls, points, fatal_call = [], [], None

    def reward(state, *_):
        calls.append(None)
        if len(calls) == fatal_call:
            os.kill(os.getpid(), signal.SIGINT)
        return -(state[:, 0] ** 2)

    def train(**options):
        calls.clear()
        task = ukemi.Task(model, reward, start_noise=1, episode_steps=4)
        return ukemi.train(task, method, max_steps=32, worlds=2, horizon=4, **options)

    def entries(run):
        return [part.tolist() for layer in run.policy.layers for part in layer]

    whole = train(progress=lambda _: points.append(len(calls)))
    first = train(progress=lambda _: True)
    for call in (points[0] + 1, (points[0] + points[1]) // 2, points[1]):
        fatal_call, path = call, tmp_path / f"{call}.npz"
        stopped = train(checkpoint=path)
        assert len(calls) == call
        assert (stopped.finished, stopped.steps, len(stopped.curve)) == (False, 8, 1)
        assert entries(stopped) == entries(first) != entries(whole)
        fatal_call = None
        assert entries(train(checkpoint=path)) == entries(whole)


def terrain():
    heights = np.random.default_rng(0).random((300, 300))
    builder = ukemi.Builder()
    mesh = ukemi.Mesh.from_heights(heights, (1, 1), -1)
    for _ in range(40):
        builder.add_geom(shape="concave_mesh", mesh=mesh)
    return builder.build()


def crowd():
    body = '<body><geom size="1" contype="0" conaffinity="0"/></body>'
    return ukemi.loads(f"<mujoco><worldbody>{body * 30_000}</worldbody></mujoco>")


@pytest.mark.parametrize(("make", "names"), [(terrain, ["a.xml", "a.urdf"]), (crowd, ["a.urdf"])])
def test_an_interrupted_save_leaves_the_old_files(tmp_path, make, names):
    model, old = make(), {name: f"old {name}" for name in names}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
        assert_interrupted(model.save, tmp_path / name)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == old


def test_an_export_of_one_huge_frame(tmp_path):
    ukemi.Recorder(tmp_path / "run.ukr", ukemi.Simulation(crowd())).close()
    recording = ukemi.Recording(tmp_path / "run.ukr")
    assert_interrupted(recording.export, tmp_path / "run.glb")
    assert [file.name for file in tmp_path.iterdir()] == ["run.ukr"]
    assert len(recording.states) == 1


# JAX picks the thread of its callbacks. Here it is never the main one, which waits in C as it does
# in JAX, with no Python to run: for a mutex.
ERRAND = """
import ctypes, os, signal, sys, threading
import numpy as np
import ukemi
from ukemi._core import run_for_main_thread

signal.signal(signal.SIGINT, signal.default_int_handler)
model = ukemi.loads(sys.argv[1])
state, outcomes = ukemi.Simulation(model).state, []
libc, mutex, holds = ctypes.CDLL(None), (ctypes.c_int * 16)(), threading.Event()

def roll(steps, interrupts=False):
    if interrupts:
        os.kill(os.getpid(), signal.SIGINT)
    ukemi.rollout(model, state, np.zeros((steps, 0)))

def work():
    libc.pthread_mutex_lock(mutex)
    holds.set()
    try:
        while mutex[0] != 2:  # Until the main thread waits for it.
            pass
        run_for_main_thread(roll, int(sys.argv[2]), True)
        for _ in range(10**5 if sys.argv[2] == "1" else 0):
            run_for_main_thread(roll, 1)
    except KeyboardInterrupt:
        outcomes.append("stopped")
    libc.pthread_mutex_unlock(mutex)

try:
    threading.Thread(target=work).start()
    holds.wait()
    libc.pthread_mutex_lock(mutex)
    outcomes.append("missed")
except KeyboardInterrupt:
    outcomes.append("raised")
later = threading.Thread(target=lambda: outcomes.append(run_for_main_thread(roll, 10)))
later.start()
later.join()
print(*outcomes)
"""


@pytest.mark.parametrize("steps", [10**5, 1], ids=["one long call", "a loop of short ones"])
def test_work_for_a_main_thread_that_waits_in_c(tmp_path, steps):
    heap(3).save(tmp_path / "heap.xml")
    line = [sys.executable, "-c", ERRAND, (tmp_path / "heap.xml").read_text(), str(steps)]
    assert run(*line).split() == ["stopped", "raised", "None"]


@pytest.mark.usefixtures("ctrl_c_raises")
def test_a_compiled_jax_rollout(monkeypatch):
    """On the main thread, JAX turns the interrupt into an error of its own."""
    model, ends = heap(3), []
    state, forward = ukemi.Simulation(model).state, Job.forward

    def interrupted_forward(*arguments):
        try:
            os.kill(os.getpid(), signal.SIGINT)
            ends.append(forward(*arguments))
        except KeyboardInterrupt:
            ends.append("stopped")
            raise

    compiled = jax.jit(lambda ctrl: ukemi.jax.rollout(model, state, ctrl).sum())
    with monkeypatch.context() as patch:
        patch.setattr(Job, "forward", interrupted_forward)
        with (
            contextlib.suppress(KeyboardInterrupt),
            contextlib.suppress(jax.errors.JaxRuntimeError),
        ):
            float(compiled(np.zeros((50_000, 0))))
        while not ends:  # The main thread may have had the signal before it began to wait.
            time.sleep(0.01)
    assert ends == ["stopped"]
    assert np.isfinite(float(compiled(np.zeros((2, 0)))))


SCAN = """
import os, signal, time
import jax, numpy as np
import ukemi, ukemi.jax
from ukemi._job import Job

signal.signal(signal.SIGINT, signal.default_int_handler)
model = ukemi.loads('<mujoco><worldbody><body><joint/><geom size="1"/></body></worldbody></mujoco>')
forward, calls = Job.forward, []

def counted_forward(*arguments):
    calls.append(None)
    if len(calls) == 100:
        os.kill(os.getpid(), signal.SIGINT)
    if len(calls) == 300_000:
        os._exit(1)
    return forward(*arguments)

def endless(state):
    return jax.lax.fori_loop(0, 10**9, lambda _, x: ukemi.jax.step(model, x, np.zeros(0)), state)

Job.forward = counted_forward
try:
    jax.jit(endless)(np.zeros(2, np.float32)).block_until_ready()
except (KeyboardInterrupt, jax.errors.JaxRuntimeError):
    print("interrupted")
"""


def test_a_program_exits_from_a_compiled_jax_loop():
    assert run(sys.executable, "-c", SCAN) == "interrupted\n"


def test_a_controller():
    model = heap(2, driven=True)
    state, ctrl = ukemi.Simulation(model).state, np.zeros((400, 1))
    controller = ukemi.PredictiveController(model, ctrl, ukemi.QuadraticCost(state, 1, 1, 1))
    assert_interrupted(controller, state)


@pytest.mark.usefixtures("ctrl_c_raises")
@pytest.mark.parametrize(
    "call",
    [
        lambda value: ukemi.loads("<mujoco/>", keep_overlaps=value),
        lambda value: ukemi.Mesh.from_distances(value, (0, 0, 0), 1),
    ],
)
def test_work_that_cannot_be_stopped_is_left_behind(call):
    released, resumed = threading.Event(), threading.Event()

    class Stuck:
        """Holds up the call that reads it, until the test has gone on."""

        def __iter__(self, *_, **__):
            assert threading.get_ident() != threading.main_thread().ident
            os.kill(os.getpid(), signal.SIGINT)
            released.wait()
            resumed.set()
            raise ValueError

        __array__ = __iter__

    with pytest.raises(KeyboardInterrupt):
        call(Stuck())
    released.set()
    resumed.wait()
