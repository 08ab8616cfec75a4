"""Plots of a recording, and what happens without the optional extras."""

import subprocess
import sys

import pytest
from PIL import Image

import ukemi
from ukemi.cli import main
from ukemi.view.plots import plot

NAME = r"_$\nonsense{$"  # Matplotlib would hide it for the "_", and fail on it as mathematics.
BOX = f"""
<mujoco>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body pos="0 0 0.6">
      <freejoint name="{NAME}"/>
      <geom name="box" type="box" size="0.1 0.1 0.1" mass="2"/>
    </body>
    <body pos="1 0 1"><joint name="wheel"/><geom size="0.1" mass="1"/></body>
  </worldbody>
</mujoco>
"""


@pytest.fixture
def recording(tmp_path):
    sim = ukemi.Simulation(ukemi.loads(BOX))
    with ukemi.Recorder(tmp_path / "box.ukr", sim) as recorder:
        for _ in range(100):
            recorder.record(None, sim.step())
    return tmp_path / "box.ukr"


def lines(axes):
    return {line.get_label().strip(): line.get_ydata() for line in axes.lines}


def test_panels_show_a_box_that_falls_and_rests(recording):
    joints, contacts, energy, momentum, solver = map(lines, plot(recording, start=0.2).axes)
    assert len(joints) == 8
    assert list(joints.values())[2][-1] == pytest.approx(0.1, abs=1e-6)
    (weight,) = contacts.values()  # Its four corners are summed.
    assert weight[-1] == pytest.approx(2 * 9.81, rel=1e-4)
    assert energy["kinetic"][0] == pytest.approx((9.81 * 0.2) ** 2)
    assert energy["total"][-1] == pytest.approx(9.81 * (2 * 0.1 + 1), rel=1e-6)
    assert momentum["linear z"][0] == pytest.approx(-2 * 9.81 * 0.2)
    assert max(*solver.values()) >= 1


def test_one_joint_can_be_chosen(recording):
    (axes,) = plot(recording, ["joints"], joints=["wheel"]).axes
    assert list(lines(axes)) == ["wheel"]


def test_command_writes_a_picture_beside_the_recording(recording):
    assert main(["plot", str(recording)]) == 0
    assert Image.open(recording.with_suffix(".png")).width > 1000


def test_letters_that_the_font_lacks_give_one_warning(tmp_path, capsys):
    sim = ukemi.Simulation(ukemi.loads(BOX.replace("wheel", "車輪")))
    ukemi.Recorder(tmp_path / "a.ukr", sim).close()
    assert main(["plot", str(tmp_path / "a.ukr"), "--panel=joints", "--joint=車輪"]) == 0
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("ukemi: warning: the font lacks")


def test_names_stay_text(recording):
    output = recording.with_suffix(".svg")
    assert main(["plot", str(recording), "--panel=joints", f"--output={output}"]) == 0
    assert "nonsense{" in output.read_text()


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--panel=heat", 'no panel "heat"; choose from: joints, contacts'),
        ("--joint=knee", 'no joint "knee"'),
        ("--output=box.txt", "must end in .png, .pdf or .svg"),
        ("--output=box.ukr", "would overwrite the recording"),
        ("--output=missing/box.png", "cannot be written"),
        ("--end=-1", "no frame lies"),
    ],
)
def test_bad_input_is_refused(argument, message, recording, monkeypatch, capsys):
    monkeypatch.chdir(recording.parent)
    assert main(["plot", "box.ukr", argument]) == 1
    assert message in capsys.readouterr().err
    assert list(recording.parent.iterdir()) == [recording]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["view", "box.ukr", "--html=box.html"], ""),
        (["plot", "box.ukr"], 'pip install ".[plot]"'),
        (["view", "box.xml"], 'pip install ".[live]"'),
    ],
)
def test_without_the_extras_a_command_works_or_says_what_to_install(arguments, advice, recording):
    program = (
        "import sys; sys.modules.update(viser=None, matplotlib=None);"
        "import ukemi.cli; sys.exit(ukemi.cli.main())"
    )
    result = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        cwd=recording.parent,
        capture_output=True,
        text=True,
    )
    assert result.returncode == len(result.stderr.splitlines()) == bool(advice)
    assert advice in result.stderr
