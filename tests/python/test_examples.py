"""The example robot, the quickstart and the benchmark do what the README says."""

import re
import sys

import mujoco
import pytest
from c_library import ROOT, run

import ukemi

ROBOT = ROOT / "examples" / "quadruped.xml"


@pytest.fixture(scope="module")
def quickstart():
    return run(sys.executable, "examples/quickstart.py")


def figure(output, label):
    return float(re.search(rf"{label} +(\S+)", output)[1])


def test_the_robot_loads_without_warnings():
    assert ukemi.load(ROBOT).warnings == []


def test_the_dropped_robot_does_not_sink_in(quickstart):
    assert 0 <= figure(quickstart, "deepest penetration") < 1e-6


def test_the_drop_starts_with_the_energy_of_its_height_and_ends_standing(quickstart):
    model = mujoco.MjModel.from_xml_path(str(ROBOT))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    weight = model.body_mass.sum() * 9.81
    standing = weight * data.subtree_com[0, 2]

    # Two decimals are printed.
    assert figure(quickstart, "energy at start") == pytest.approx(standing + weight / 2, abs=0.01)
    # The servos sag by a centimetre or so; a robot that fell over would be 15 cm lower.
    assert standing - 0.03 * weight < figure(quickstart, "energy at end") < standing
    assert figure(quickstart, "time per step") > 0


def test_gradient_descent_makes_the_robot_leap(quickstart):
    rows = re.findall(r"^ +\d+ +(\S+) +(\S+) m$", quickstart, flags=re.MULTILINE)
    costs, distances = ([float(cell) for cell in column] for column in zip(*rows, strict=True))
    # Loose, since the path through the impacts depends on rounding.
    assert costs[-1] < costs[0] / 20
    assert distances[0] == pytest.approx(0, abs=0.01)
    assert distances[-1] == pytest.approx(0.6, abs=0.1)


def test_the_benchmark_prints_a_row_for_each_case():
    brief = ["--episodes=1", "--steps=5", "--repeats=1", "--robots", "hopper", "ant", "--only"]
    parts = ["steps", "gradients", "batches", "growth", "pile", "calls"]
    output = run(sys.executable, "benchmarks/against_mujoco.py", *brief, *parts)
    first_cells = re.findall(r"^\| (\w+)", output, flags=re.MULTILINE)
    robots = ["Model", "hopper", "ant"]
    assert first_cells[:-1] == [
        *4 * robots,
        *robots[1:],  # Batches of one step.
        "Scene",
        "40",
        "50",
        "Model",
        *4 * ["friction"],
        "Python",
    ]


def test_no_step_of_a_short_soak_fails():
    output = run(sys.executable, "benchmarks/soak.py", "--steps=2e4")
    failures = re.findall(r"^\| ([a-z]+) \| [\d,]+ \| (\d+) \|", output, flags=re.MULTILINE)
    assert failures == [(k, "0") for k in ("robots", "tosses", "piles", "stacks", "overlaps")]


@pytest.mark.parametrize("seed", [35, 479, 4439, 7443, 14116, 15395, 16386, 17917, 20701])
def test_spinning_tosses_of_the_soak_gain_no_energy(seed):
    options = "--only=tosses", f"--seed={seed}", "--steps=1"
    assert "| tosses | 200 | 0 | 0 |" in run(sys.executable, "benchmarks/soak.py", *options)


def test_a_pile_whose_last_resort_stalls_in_a_later_round_keeps_the_one_before():
    output = run(sys.executable, "benchmarks/soak.py", "--only=piles", "--seed=890", "--steps=1")
    assert "| piles | 200 | 0 | 0 |" in output


@pytest.mark.usefixtures("data_dir")
@pytest.mark.parametrize("seed", [71, 917, 2003], ids=["wedged hand", "cut hand", "slender rods"])
def test_robots_of_the_soak_at_50_ms_need_no_last_resort(seed):
    output = run(
        sys.executable, "benchmarks/soak.py", "--only=robots", f"--seed={seed}", "--steps=1"
    )
    assert re.search(r"\| robots \| 1,000 \| 0 \|.* 0 \(0.000%\) \|$", output, flags=re.MULTILINE)
