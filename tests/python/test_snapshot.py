"""Snapshots: a restored simulation goes on bit for bit, and a bad snapshot changes nothing."""

import contextlib
import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stored import INERT, SAMPLES, TOY, field, flip, join, split

import ukemi

PILE = (
    "<mujoco><worldbody><geom type='plane' size='1 1 1'/>"
    + "".join(
        f"<body pos='{i % 2 * 0.11} {i * 0.01} {0.1 + 0.19 * i}'><freejoint/>"
        f"<geom type='{('box', 'sphere', 'cylinder')[i % 3]}' size='.1 .08 .06'/></body>"
        for i in range(12)
    )
    + "</worldbody></mujoco>"
)


def run(sim, steps):
    """All that can be told of each step."""
    return [
        (repr(sim.step(np.full(sim.model.nu, np.sin(40 * sim.time) / 4))), sim.snapshot())
        for _ in range(steps)
    ]


@pytest.fixture
def sim():
    sim = ukemi.Simulation(ukemi.loads(TOY), tolerance=1e-10)
    sim.set_wrench("die", [3, 0, 0], [0, 0, 0.1])
    run(sim, 20)
    return sim


@pytest.mark.parametrize("name", ["humanoid", "pile"])
def test_a_new_simulation_goes_on_with_the_same_bits(name, gymnasium_model):
    sim = ukemi.Simulation(
        ukemi.loads(PILE) if name == "pile" else ukemi.load(gymnasium_model(name))
    )
    for _ in range(10):
        restored = ukemi.Simulation(sim.model)
        restored.restore(sim.snapshot())
        assert run(restored, 25) == run(sim, 25)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_clones_keep_wrenches_tolerance_and_the_last_step(sim, clone):
    other = clone(sim)
    assert sim.contacts
    assert (other.time, repr(other.contacts)) == (sim.time, repr(sim.contacts))
    assert_array_equal(other.joint_wrench("elbow"), sim.joint_wrench("elbow"))
    assert run(other, 30) == run(sim, 30)


def test_going_back_forgets_what_came_after(tmp_path):
    sim = ukemi.Simulation(ukemi.loads(TOY))
    run(sim, 20)
    sim.save(tmp_path / "a.uks")
    expected = run(sim, 20)
    sim.set_wrench("arm", [0, 9, 0])
    run(sim, 20)
    sim.load(tmp_path / "a.uks")
    assert run(sim, 20) == expected
    assert [file.name for file in tmp_path.iterdir()] == ["a.uks"]


def test_only_the_physics_must_match(sim):
    renamed = TOY.replace("1 0 0 1", "0 1 0 1").replace('"die"', '"cube"')
    ukemi.Simulation(ukemi.loads("\n" + renamed)).restore(sim.snapshot())
    heavier = sim.model.replace({"body.die.mass": 8.001})
    for model in (heavier, ukemi.loads(TOY, timestep=0.02), ukemi.loads(PILE)):
        with pytest.raises(ukemi.DataError, match="another model"):
            ukemi.Simulation(model).restore(sim.snapshot())


def test_a_cut_or_changed_snapshot_leaves_the_simulation_as_it_was(sim):
    snapshot = sim.snapshot()
    sim.step()
    before = sim.snapshot()
    [(kind, content)] = split(snapshot)
    for index in range(len(snapshot)):
        for bad in (snapshot[:index], flip(snapshot, index)):
            with pytest.raises(ukemi.DataError, match="snapshot"):
                sim.restore(bad)
    assert sim.snapshot() == before
    for index in range(len(content)):
        with contextlib.suppress(ukemi.DataError, ukemi.StepError):
            sim.restore(join(snapshot, [(kind, flip(content, index, 0x40))]))
            sim.step()


def test_a_warm_start_with_unknown_keys_is_a_cold_start(sim):
    snapshot = sim.snapshot()
    [(kind, content)] = split(snapshot)
    cold = copy.copy(sim)
    cold.state = sim.state
    foreign = field(INERT + 1, np.random.default_rng(0).bytes(40 * 500))
    sim.restore(join(snapshot, [(kind, content + foreign)]))
    assert run(sim, 5) == run(cold, 5)


def test_files_that_cannot_be_used_are_named(sim, tmp_path):
    with pytest.raises(OSError, match=r"/dev/full: .*No space"):
        sim.save("/dev/full")
    with pytest.raises(OSError, match=r"nowhere/a\.uks: cannot write"):
        sim.save(tmp_path / "nowhere" / "a.uks")
    with pytest.raises(FileNotFoundError, match=r"a\.uks"):
        sim.load(tmp_path / "a.uks")


def test_version_1_still_opens():
    recording = ukemi.Recording(SAMPLES / "recording-1.ukr")
    for model in (recording.model, ukemi.loads(TOY)):
        sim = ukemi.Simulation(model)
        sim.load(SAMPLES / "snapshot-1.uks")
        assert_allclose(sim.time, 0.1)
        assert_array_equal(sim.state, recording.states[-1])
        assert sim.step().converged
