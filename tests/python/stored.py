"""Small runs, and an independent reader and writer of the layout in docs/recordings.md."""

import struct
import zlib
from pathlib import Path

import numpy as np

import ukemi

SAMPLES = Path(__file__).parent.parent / "samples"
PREAMBLE = 12
INERT = 0x8000

# The files in SAMPLES were made of this model, so it must not change.
TOY = """<mujoco><worldbody>
  <geom name="floor" type="plane" size="1 2 1"/>
  <body name="die" pos="0 0 0.11" euler="3 2 0">
    <freejoint name="root"/><geom name="die" type="box" size=".1 .1 .1" rgba="1 0 0 1"/>
    <body name="arm" pos="0 0 .2">
      <joint name="elbow" axis="0 1 0" range="-20 20" frictionloss="0.01"/>
      <geom name="arm" type="capsule" size=".02" fromto="0 0 0 .2 0 0"/>
    </body>
  </body>
</worldbody><actuator><motor name="motor" joint="elbow"/></actuator></mujoco>"""


def record(path, sim, steps, flush_every=0):
    """Returns what the simulation itself told of each frame."""
    frames = [observe(sim, np.zeros(sim.model.nu), None)]
    with ukemi.Recorder(path, sim) as recorder:
        for step in range(1, steps + 1):
            ctrl = np.full(sim.model.nu, 0.1 * np.sin(step))
            info = sim.step(ctrl)
            recorder.record(ctrl, info)
            frames.append(observe(sim, ctrl, info))
            if flush_every and step % flush_every == 0:
                recorder.flush()
    return frames


def observe(sim, ctrl, info):
    return {
        "time": sim.time,
        "states": sim.state,
        "ctrl": ctrl,
        "iterations": info.iterations if info else 0,
        "substeps": info.substeps if info else 0,
        "residual": info.residual if info else 0,
        "converged": info.converged if info else True,
        "energy": sim.energy,
        "momentum": np.concatenate(sim.momentum),
        "body_poses": sim.body_state[:, :7],
        "contacts": sim.contacts,
    }


def split(data):
    """The chunks, as (type, content)."""
    chunks, offset = [], PREAMBLE
    while offset < len(data):
        kind, length = struct.unpack_from("<II", data, offset)
        chunks.append((kind, data[offset + 16 : offset + 16 + length]))
        offset += 16 + length
    return chunks


def join(preamble, chunks):
    data = bytearray(preamble[:PREAMBLE])
    for kind, content in chunks:
        header = struct.pack("<III", kind, len(content), zlib.crc32(content))
        data += header + struct.pack("<I", zlib.crc32(header)) + content
    return bytes(data)


def field(tag, value):
    return struct.pack("<II", tag, len(value)) + value


def flip(data, index, mask=0x10):
    return data[:index] + bytes([data[index] ^ mask]) + data[index + 1 :]


def describe_shapes(model):
    return [
        (repr(shape), shape.mesh and (shape.mesh.vertices.tolist(), shape.mesh.triangles.tolist()))
        for shape in model.shapes
    ]
