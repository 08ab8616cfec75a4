"""Scenes of any size, and the memory that one takes: a part of benchmarks/against_mujoco.py."""

import ctypes

import numpy as np

import ukemi

SHAPES = (
    'type="sphere" size="0.05"',
    'type="box" size="0.05 0.04 0.03"',
    'type="capsule" size="0.03 0.04"',
    'type="cylinder" size="0.04 0.04"',
    'type="ellipsoid" size="0.05 0.04 0.03"',
)


def world(content: str, timestep: float, friction: float = 0.5) -> str:
    return f"""<mujoco><size memory="200M"/><option timestep="{timestep}"/>
        <default><geom friction="{friction}"/></default>
        <worldbody>{content}</worldbody></mujoco>"""


def chain(links: int) -> str:
    """Capsules on ball joints that do not collide, hung from one end at 0.1 rad to the vertical."""
    link = (
        '<body pos="0.005 0 -0.05"><joint type="ball" damping="0.001"/>'
        '<geom type="capsule" fromto="0 0 0 0.005 0 -0.05" size="0.01"'
        ' contype="0" conaffinity="0"/>'
    )
    return world(link * links + "</body>" * links, 0.001)


def stacks(boxes: int) -> str:
    """Five high, on a grid."""
    bodies = "".join(
        f'<body pos="{i // 5 % 10 / 2} {i // 50 / 2} {0.05 + 0.1 * (i % 5)}"><freejoint/>'
        f'<geom type="box" size="{0.05 - 0.002 * (i % 5)} 0.04 0.05"/></body>'
        for i in range(boxes)
    )
    return world(f'<geom type="plane" size="9 9 1"/>{bodies}', 0.002)


def pile(count: int, friction: float = 0.5, seed: int = 0) -> str:
    """Mixed shapes above a bin 0.8 m wide, 25 to a layer."""
    rng = np.random.default_rng(seed)
    content = '<geom type="plane" size="1 1 1"/>' + "".join(
        f'<geom type="plane" size="1 1 1" pos="{-0.4 * x} {-0.4 * y} 0" zaxis="{x} {y} 0"/>'
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    for i in range(count):
        x, y = 0.15 * np.array([i % 5 - 2, i // 5 % 5 - 2]) + rng.uniform(-0.005, 0.005, 2)
        turn = " ".join(map(str, rng.normal(size=4)))
        content += (
            f'<body pos="{x} {y} {0.1 + 0.15 * (i // 25)}" quat="{turn}"><freejoint/>'
            f"<geom {rng.choice(SHAPES)}/></body>"
        )
    return world(content, 0.002, friction)


class HeapInfo(ctypes.Structure):
    """glibc's mallinfo2: the fifth field counts mapped bytes, and the eighth those in use."""

    _fields_ = (("sizes", ctypes.c_size_t * 10),)


def heap_bytes() -> int:
    read = ctypes.CDLL(None).mallinfo2
    read.restype = HeapInfo
    sizes = read().sizes
    return int(sizes[4] + sizes[7])


def bytes_of(text: str) -> int:
    """Of the model and a simulation that has stepped."""
    before = heap_bytes()
    sim = ukemi.Simulation(ukemi.loads(text))
    for _ in range(5):
        sim.step()
    return heap_bytes() - before
