"""The HTML page of a recording, in a real browser."""

from xml.sax.saxutils import quoteattr

import numpy as np
import pytest
from browsing import eventually, patch, picture, tab
from PIL import Image
from playwright.sync_api import expect

import ukemi
from ukemi.cli import main
from ukemi.view import Page
from ukemi.view.scene import Scene
from ukemi.view.tessellation import creased, primitive

HOSTILE = "</script><img src=x onerror=alert(1)>\"'<!--$data"
# A 2 kg ball that falls for 0.4 s. The blue mesh is only drawn, and the hidden box only collides.
DROP = f"""
<mujoco>
  <asset><mesh name="pyramid" vertex="-.1 -.1 0  .1 -.1 0  .1 .1 0  -.1 .1 0  0 0 .25"/></asset>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <geom type="mesh" mesh="pyramid" pos="0.4 0.3 0" rgba="0 0 1 1" contype="0" conaffinity="0"/>
    <geom type="box" size="0.1 0.1 0.1" pos="-0.4 -0.3 0.1" group="3"/>
    <body name={quoteattr(HOSTILE)} pos="0 0 0.9">
      <freejoint/>
      <geom name={quoteattr(HOSTILE)} size="0.12" mass="2" rgba="1 0 0 1"/>
    </body>
  </worldbody>
</mujoco>
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "drop.xml").write_text(DROP)
    path = folder / "<b>&amp;.ukr"
    command = ["run", str(folder / "drop.xml"), "--seconds=1", "--quiet", f"--record={path}"]
    assert main(command) == 0
    return path


@pytest.fixture(scope="module")
def address(recording):
    path = recording.with_name("drop.html")
    assert main(["view", str(recording), "--html", str(path)]) == 0
    return path.as_uri()


@pytest.fixture(scope="module")
def shared_page(browser, address):
    with tab(browser, f"{address}#time=0&follow=nothing") as page:
        eventually(lambda: shown_time(page) == "0.000 s")
        yield page


@pytest.fixture
def page(shared_page):
    for name, checked in ("Visual", True), ("Collision", False), ("Contact forces", False):
        shared_page.get_by_label(name).set_checked(checked)
    scrub(shared_page, 0)
    return shared_page


def shown_time(page):
    return page.locator("#time").text_content()


def scrub(page, frame):
    page.locator("#scrub").fill(str(frame))
    eventually(lambda: shown_time(page) == f"{frame / 100:.3f} s")


def seen(page, colour):
    return patch(picture(page.locator("canvas")), colour)


def test_scrubbing_moves_the_ball_by_the_law_of_free_fall(page):
    heights = []
    for frame in 0, 20, 39:
        scrub(page, frame)
        ball = seen(page, "red")
        assert len(ball) > 1000
        heights.append(ball[:, 1].mean())
    # After n steps it has fallen in proportion to n (n + 1). Perspective bends that by a tenth.
    assert (heights[1] - heights[0]) / (heights[2] - heights[0]) == pytest.approx(0.27, abs=0.04)


def test_switches_show_visual_and_collision_shapes(page):
    assert len(seen(page, "blue")) > 500
    assert len(seen(page, "green")) == 0
    page.get_by_label("Visual shapes").uncheck()
    page.get_by_label("Collision shapes").check()
    assert len(seen(page, "blue")) == 0
    assert np.ptp(seen(page, "green")[:, 0]) > 150  # From the hidden box to the ball.


def test_contact_force_of_the_resting_ball_is_its_weight(page):
    scrub(page, 100)
    page.get_by_label("Visual shapes").uncheck()
    assert len(seen(page, "red")) == 0
    page.get_by_label("Contact forces").check()
    width, height = np.ptp(seen(page, "red"), axis=0)
    assert height > 4 * width
    expect(page.locator("#strongest")).to_have_text("largest 19.6 N")


def test_play_keeps_to_the_speed_and_pause_holds(page):
    page.get_by_label("Speed").select_option("0.1")
    began = page.evaluate("performance.now()")
    page.get_by_role("button", name="Play").click()
    eventually(lambda: shown_time(page) != "0.000 s")
    page.get_by_role("button", name="Pause").click()
    elapsed = (page.evaluate("performance.now()") - began) / 1000
    before = picture(page)
    assert 0 < float(shown_time(page).removesuffix(" s")) <= 0.1 * elapsed
    assert np.array_equal(seen(page, "red"), patch(before, "red"))


def test_hostile_names_stay_text(page, recording):
    assert page.title() == recording.name
    assert page.locator("#follow option").last.text_content() == HOSTILE
    assert page.locator("img, b").count() == 0


def test_saved_picture_shows_the_frame(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save PNG").click()
    pixels = np.asarray(Image.open(download.value.path()).convert("RGB")).astype(int)
    assert pixels.shape[1] == 2400
    assert len(patch(pixels, "red")) > 10_000


def test_dragging_orbits_the_camera(page):
    before = seen(page, "blue")[:, 0].mean()
    page.mouse.move(100, 200)
    page.mouse.down()
    page.mouse.move(550, 200)  # Half a turn.
    page.mouse.up()
    assert seen(page, "blue")[:, 0].mean() < 360 < before
    page.reload()
    eventually(lambda: shown_time(page))


def test_notebook_output_plays_in_a_frame(browser, recording, tmp_path):
    inline = Page.from_recording(recording, title=HOSTILE, end=0)._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<!doctype html><meta charset=utf-8>{inline}")
    with tab(browser, (tmp_path / "notebook.html").as_uri()) as page:
        eventually(lambda: len(patch(picture(page), "red")) > 1000)


def test_a_recording_shows_in_a_notebook_as_its_page_until_it_is_closed(recording):
    with ukemi.Recording(recording) as run:
        assert run._repr_html_() == Page.from_recording(run)._repr_html_()
    assert run._repr_html_() is None


def test_long_run_gives_a_page_of_bounded_size():
    model = ukemi.loads(DROP)
    frames = 1_000_000
    poses = np.random.default_rng(0).random((frames, 1, 7))
    page = Page(model, 0.01 * np.arange(frames), poses)
    assert len(page.html) < 2e6
    assert page.notes == ["showing 1 frame in 51, of 1000000"]


def test_recording_cut_short_gives_a_page_with_a_warning(recording, tmp_path, capsys):
    (tmp_path / "cut.ukr").write_bytes(recording.read_bytes()[:-3])
    assert main(["view", str(tmp_path / "cut.ukr"), "--html", str(tmp_path / "cut.html")]) == 0
    assert "warning" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{run}"], "add --html FILE"),
        (["{folder}/drop.xml", "--html=out.html"], "--html takes a recording"),
        (["missing.ukr", "--html=out.html"], "missing.ukr"),
        (["{run}", "--html={run}"], "would overwrite the recording"),
        (["{run}", "--html=missing/out.html"], "cannot be written"),
        (["{run}", "--html=out.html", "--start=5"], "runs from 0 s to 1 s"),
        (["{run}", "--html=out.html", "--max-frames=1"], "must be 2 or more"),
        (["{folder}/drop.xml", "--end=1"], "are for a recording"),
        (["{folder}/drop.xml", "--port=70000"], "not from 0 to 65535"),
    ],
)
def test_bad_input_is_refused(arguments, message, recording, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    filled = [each.format(run=recording, folder=recording.parent) for each in arguments]
    assert main(["view", *filled]) == 1
    assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_bodies_with_no_colour_are_told_apart():
    bodies = '<body><freejoint/><geom size="1"/></body>' * 2
    one, other = Scene(ukemi.loads(f"<mujoco><worldbody>{bodies}</worldbody></mujoco>")).parts
    assert one.rgba != other.rgba
    assert one.surface is other.surface


def test_model_with_no_body_is_framed_by_its_scenery():
    box = '<geom type="box" size="1 2 2" pos="5 0 0"/>'
    scene = Scene(ukemi.loads(f"<mujoco><worldbody>{box}</worldbody></mujoco>"))
    bounds = scene.bounds(np.empty((0, 7)))
    assert (*bounds.center, bounds.radius) == pytest.approx((5, 0, 0, 3))


@pytest.mark.parametrize(
    ("kind", "volume"),
    [
        ("box", 8 * 2 * 3 * 4),
        ("sphere", 4 / 3 * np.pi * 2**3),
        ("ellipsoid", 4 / 3 * np.pi * 2 * 3 * 4),
        ("cylinder", np.pi * 2**2 * 6),
        ("capsule", np.pi * 2**2 * 6 + 4 / 3 * np.pi * 2**3),
        ("cone", np.pi * 2**2 * 6 / 3),
    ],
)
def test_triangles_of_a_shape_enclose_its_volume(kind, volume):
    surface = primitive(kind, (2, 3, 4))
    enclosed = np.linalg.det(surface.vertices[surface.triangles]).sum() / 6
    assert enclosed == pytest.approx(volume, rel=0.01)  # 48 chords cut 0.3% from a circle.


def test_vertices_are_shared_on_smooth_faces_and_parted_at_edges():
    cylinder = primitive("cylinder", (1, 1, 0))
    loose = cylinder.vertices[cylinder.triangles].reshape(-1, 3)  # As an STL file has them.
    joined = creased(loose, np.arange(len(loose)).reshape(-1, 3))
    assert len(joined.vertices) == 4 * 48 + 2  # Each rim twice, and the caps' centres.
