"""Exports, read back by readers that are not ours."""

import base64
import csv
import signal
import subprocess
import sys

import numpy as np
import pygltflib
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stored import TOY, record

import ukemi

FORMATS = ["csv", "npz", "glb", "gltf"]
NAME = '=1+1,"é😀";\n</script>\\'
ESCAPED = "=1+1,&quot;é😀&quot;;&#10;&lt;/script>\\"


def recorded(folder, text, steps):
    record(folder / "run.ukr", ukemi.Simulation(ukemi.loads(text)), steps)
    return ukemi.Recording(folder / "run.ukr")


@pytest.fixture
def recording(tmp_path):
    text = TOY.replace('"arm"', f'"{ESCAPED}"').replace('"elbow"', f'"{ESCAPED}"')
    return recorded(tmp_path, text, 400)  # More than one block of glTF's.


def command(*arguments):
    line = [sys.executable, "-m", "ukemi", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def load_gltf(path):
    """The document, and the array of each accessor."""
    gltf = pygltflib.GLTF2().load(str(path))
    uri = gltf.buffers[0].uri
    blob = base64.b64decode(uri.split(",")[1], validate=True) if uri else gltf.binary_blob()
    assert len(blob) == gltf.buffers[0].byteLength
    arrays = []
    for accessor in gltf.accessors:
        view = gltf.bufferViews[accessor.bufferView]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[accessor.type]
        dtype = {pygltflib.FLOAT: "<f4", pygltflib.UNSIGNED_INT: "<u4"}[accessor.componentType]
        data = blob[view.byteOffset : view.byteOffset + view.byteLength]
        array = np.frombuffer(data, dtype, accessor.count * width).reshape(-1, width)
        if accessor.max:
            assert (accessor.min, accessor.max) == (array.min(0).tolist(), array.max(0).tolist())
        arrays.append(array)
    return gltf, arrays


def test_csv_has_the_same_bits_and_keeps_names_as_text(recording, tmp_path):
    recording.export(tmp_path / "a.CSV")
    with (tmp_path / "a.CSV").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert {f"qpos.{NAME}", f"body.{NAME}.qw", "qvel.root.wz", "ctrl.motor"} < set(header)
    assert all(name[0].isalpha() for name in header)
    columns = [recording.time, recording.states, recording.ctrl]
    columns += [recording.body_poses.reshape(401, -1), recording.energy, recording.momentum]
    columns += [recording.residual, recording.iterations, recording.substeps, recording.converged]
    columns += [[len(frame.contacts) for frame in recording]]
    assert_array_equal(np.array(rows, float), np.column_stack(columns))
    assert len(header) == len(rows[0])


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whichever_separator_is_expected(tmp_path, separator):
    model, run = tmp_path / "toy.xml", tmp_path / "run.ukr"
    model.write_text(TOY.replace("elbow", "a;=1,=2&#9;@3&#10;-4;&quot;+5"))
    flags = ["--seconds", 0.01, "--record", run, "--csv", tmp_path / "run.csv"]
    assert command("run", model, *flags).returncode == 0
    ukemi.Recording(run).export(tmp_path / "export.csv")
    for name in "run.csv", "export.csv":
        header = (tmp_path / name).read_bytes().decode().split("\r\n")[0]
        rows = csv.reader(header.splitlines(keepends=True), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
        assert "qpos.a;'=1,=2\t'@3\n'-4;\"\"'+5" in header


def test_npz_has_the_arrays_and_the_contacts(recording, tmp_path):
    recording.export(tmp_path / "a.npz")
    contacts = [(i, contact) for i, frame in enumerate(recording) for contact in frame.contacts]
    with np.load(tmp_path / "a.npz") as archive:
        assert len(archive.files) == 21
        for name in archive.files:
            if name.endswith("_names"):
                assert archive[name].tolist() == getattr(recording.model, name)
            elif not name.startswith("contact_"):
                assert_array_equal(archive[name], getattr(recording, name), strict=True)
        assert_array_equal(archive["contact_frame"], [frame for frame, _ in contacts])
        names = archive["geom_names"][archive["contact_geoms"]]
        assert_array_equal(names, [contact.geoms for _, contact in contacts])
        for name in ("position", "normal", "distance", "force", "torque"):
            assert_array_equal(archive[f"contact_{name}"], [getattr(c, name) for _, c in contacts])


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_gltf_animates_each_body(recording, tmp_path, suffix):
    recording.export(tmp_path / f"a.{suffix}")
    gltf, arrays = load_gltf(tmp_path / f"a.{suffix}")
    [animation] = gltf.animations
    assert len(animation.channels) == 4
    for channel in animation.channels:
        sampler = animation.samplers[channel.sampler]
        body = recording.model.body_names.index(gltf.nodes[channel.target.node].name)
        entries = {"translation": [0, 1, 2], "rotation": [4, 5, 6, 3]}[channel.target.path]
        assert_allclose(arrays[sampler.input][:, 0], recording.time, rtol=1e-6)
        assert_array_equal(
            arrays[sampler.output], recording.body_poses[:, body, entries].astype("f")
        )
    assert gltf.materials[1].pbrMetallicRoughness.baseColorFactor == [1, 0, 0, 1]
    # Through Assimp: the floor of 1 x 2 m lies at y = 0, and the arm is 0.3 m up.
    vertices = ukemi.Mesh.from_file(tmp_path / f"a.{suffix}").vertices
    assert_allclose(vertices.max(axis=0), [1, 0.33, 2], atol=0.01)


def test_gltf_primitives_face_outward_and_have_their_volumes(tmp_path):
    kinds = ["sphere", "capsule", "cylinder", "box", "ellipsoid"]
    geoms = "".join(f"<geom type='{kind}' size='1 2 3'/>" for kind in kinds)
    text = f"""<mujoco><worldbody>{geoms}<geom name="c" type="cylinder" size="1 2"/></worldbody>
        <custom><text name="geom.c.shape" data="cone"/></custom></mujoco>"""
    recorded(tmp_path, text, 1).export(tmp_path / "a.glb")
    gltf, arrays = load_gltf(tmp_path / "a.glb")
    volumes = []
    for mesh in gltf.meshes:
        [part] = mesh.primitives
        corners = arrays[part.attributes.POSITION][arrays[part.indices].reshape(-1, 3)]
        volumes.append(np.linalg.det(corners).sum() / 6)
    exact = np.pi * np.array([4 / 3, 4 / 3 + 4, 4, 48 / np.pi, 8, 4 / 3])
    assert_allclose(volumes, exact, rtol=0.01)  # Chords of 7.5 degrees cut off up to 0.7%.


def test_gltf_times_rise_where_the_run_was_set_back(tmp_path):
    sim = ukemi.Simulation(ukemi.loads(TOY))
    with ukemi.Recorder(tmp_path / "run.ukr", sim) as recorder:
        for sim.time in (1, 1, -5, -5 + 1e-12):
            recorder.record()
    ukemi.Recording(tmp_path / "run.ukr").export(tmp_path / "a.glb")
    times = load_gltf(tmp_path / "a.glb")[1][0][:, 0]
    assert_allclose(times, [0, 1, 1.01, 1.02, 1.02], rtol=1e-6)
    assert all(np.diff(times) > 0)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_failed_export_leaves_the_earlier_file(recording, tmp_path, kind):
    with pytest.raises(OSError, match=r"/dev/full: .*No space"):
        recording.export("/dev/full", kind)
    (tmp_path / "a").write_text("earlier")
    with (tmp_path / "run.ukr").open("r+b") as file:
        file.truncate(100_000)
    with pytest.raises(ukemi.DataError, match="changed since"):
        recording.export(tmp_path / "a", kind)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a", "run.ukr"]
    assert (tmp_path / "a").read_text() == "earlier"


def test_a_signal_stops_an_export(tmp_path):
    recording = recorded(tmp_path, TOY, 5000)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.005)
        with pytest.raises(KeyboardInterrupt):
            recording.export(tmp_path / "a.csv")
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert [file.name for file in tmp_path.iterdir()] == ["run.ukr"]


def test_csv_is_appended_to_the_file_behind_stdout(recording, tmp_path):
    line = [sys.executable, "-m", "ukemi", "export", tmp_path / "run.ukr", "/dev/stdout"]
    (tmp_path / "log").write_text("earlier ")
    with (tmp_path / "log").open("a") as log:
        assert subprocess.run([*line, "--format", "glb"], stdout=log, check=False).returncode == 1
        subprocess.run([*line, "--format", "csv"], stdout=log, check=True)
    assert (tmp_path / "log").read_text(encoding="utf-8").startswith("earlier time,")


def test_commands_record_and_export(tmp_path):
    model, run, table = tmp_path / "toy.xml", tmp_path / "run.ukr", tmp_path / "run.csv"
    model.write_text(TOY)
    flags = ["--seconds", 0.5, "--ctrl", "random", "--record", run, "--csv", table]
    assert command("run", model, *flags).returncode == 0
    exported = list(
        csv.reader(command("export", run, "/dev/stdout", "--format", "csv").stdout.split())
    )
    header, *rows = csv.reader(table.read_text().split())
    assert exported[0][: len(header)] == header
    assert_array_equal(np.array(exported[1:], float)[:, : len(header)], np.array(rows, float))
    for arguments, cause in [
        (("run", model, "--record", model), "overwrite the model"),
        (("export", run, run, "--format", "csv"), "overwrite the recording"),
        (("export", run, tmp_path / "a.txt"), "csv, npz, glb or gltf"),
        (("export", run, "/dev/stdout", "--format", "npz"), "not a pipe"),
        (("export", model, table), "not a Ukemi recording"),
    ]:
        result = command(*arguments)
        assert (result.returncode, cause in result.stderr) == (1, True), result.stderr
