"""A knuckle-boom crane of 21 bodies and 27 joints in 8 loops, with two cylinders and an idle winch.

Every pin is misplaced in the crane's plane by a millimetre. It is assembled, brought to rest, and
made to follow its cylinders. The cylinders' static forces are checked by virtual work.
"""

import time

import numpy as np
from linkages import add_rod, pointing
from running import Array, recording_path, steps

import ukemi

Y = (0, 1, 0)
Point = tuple[float, float]  # x and z, in m.
HEEL, ELBOW, TIP, KNUCKLE = (0, 2), (5, 5), (9, 4), (5.5, 3.9)

# Each pair of rods closes one loop: its name and mass in kg, then from where on which body, by way
# of its middle joint, to where on which other.
DYADS: list[tuple[str, float, str, Point, Point, str, Point]] = [
    ("knuckle", 60, "boom", (4.4, 4.4), KNUCKLE, "jib", (6.2, 4.6)),
    ("lower_level", 40, "boom", ELBOW, (4.7, 5.8), "pedestal", (-0.3, 2.8)),
    ("upper_level", 30, "jib", TIP, (9.3, 4.8), "lower_level_a", (5.3, 5.8)),
    ("balance", 400, "pedestal", (-1, 1), (-2.5, 1.5), "boom", (-1, 1.9)),
    ("heel_hose", 5, "pedestal", (0.4, 1.6), (1.1, 1.5), "boom", (0.9, 2.5)),
    ("elbow_hose", 5, "boom", (4.2, 4.7), (4.9, 6.2), "jib", (5.8, 5)),
]
CYLINDERS: list[tuple[str, str, Point, str, Point]] = [
    ("lift", "pedestal", (0.8, 0.5), "boom", (2.5, 3.3)),
    ("fold", "boom", (2.8, 3.3), "knuckle_a", KNUCKLE),
]


def place(point: Point) -> Array:
    return np.array([point[0], 0, point[1]], float)


class Workshop:
    """Builds the crane, drilling each hole `error` away from its place."""

    def __init__(self, error: float, seed: int) -> None:
        self.builder = ukemi.Builder(timestep=0.01)
        self.error = error
        self.rng = np.random.default_rng(seed)

    def drilled(self, point: Array) -> Array:
        angle = self.rng.uniform(0, 2 * np.pi)
        return point + self.error * place((np.cos(angle), np.sin(angle)))

    def hinged_rod(self, name: str, parent: str, start: Array, end: Array, mass: float) -> None:
        add_rod(self.builder, name, parent, (start, end), mass, 0.01 * mass ** (1 / 3) + 0.01)
        self.builder.add_joint(name, body=name, position=self.drilled(start), axis=Y)

    def pin(self, name: str, child: str, parent: str, point: Array) -> None:
        self.builder.add_closure(
            name,
            child=child,
            parent=parent,
            type="hinge",
            position=point,
            quaternion=pointing(Y),
            parent_position=self.drilled(point),
            parent_quaternion=pointing(Y),
        )

    def cylinder(self, name: str, base: str, foot: Array, driven: str, head: Array) -> None:
        middle = (foot + head) / 2
        self.hinged_rod(f"{name}_barrel", base, foot, middle, 150)
        add_rod(self.builder, f"{name}_rod", f"{name}_barrel", (middle, head), 60, 0.04)
        self.builder.add_joint(name, body=f"{name}_rod", type="slide", axis=head - foot)
        self.pin(f"{name}_eye", f"{name}_rod", driven, head)
        self.builder.add_actuator(name, joint=name, type="prescribed_position")


def build(error: float = 1e-3, seed: int = 0) -> ukemi.Model:
    shop = Workshop(error, seed)
    add_rod(shop.builder, "pedestal", "world", ((0, 0, 0), place(HEEL)), 3000, 0.3)
    shop.hinged_rod("boom", "pedestal", place(HEEL), place(ELBOW), 1500)
    shop.hinged_rod("jib", "boom", place(ELBOW), place(TIP), 700)
    for name, mass, first, start, middle, second, end in DYADS:
        shop.hinged_rod(f"{name}_a", first, place(start), place(middle), mass)
        shop.hinged_rod(f"{name}_b", f"{name}_a", place(middle), place(end), mass)
        shop.pin(f"{name}_pin", f"{name}_b", second, place(end))
    for name, base, foot, driven, head in CYLINDERS:
        shop.cylinder(name, base, place(foot), driven, place(head))
    for name, parent, point, mass in (
        ("load", "upper_level_a", (9.4, 3.5), 2000),
        (
            "winch",
            "boom",
            (1.5, 3.3),
            200,
        ),
    ):
        shop.builder.add_body(name, parent=parent)
        shop.builder.add_geom(
            body=name, dimensions=0.3, position=place(point), mass=mass, contype=0, conaffinity=0
        )
    shop.builder.add_joint("winch", body="winch", position=place((1.5, 3.3)), axis=Y)
    return shop.builder.build()


def forces_by_virtual_work(resting: ukemi.Simulation) -> Array:
    """The slope of the potential energy in each stroke, by differences of fourth order."""
    model = resting.model
    sim = ukemi.Simulation(model)

    def potential(cylinder: str, extension: float) -> float:
        sim.qpos = resting.qpos + extension * np.equal(model.joint_names, cylinder)
        sim.assemble(hold=model.actuator_names)
        return sim.energy[1]

    d = 1e-3
    return np.array(
        [
            np.dot([1, -8, 8, -1], [potential(name, k * d) for k in (-2, -1, 1, 2)]) / (12 * d)
            for name in model.actuator_names
        ]
    )


def cylinder_force(sim: ukemi.Simulation, name: str, foot: Point, head: Point) -> float:
    """Along the stroke, which the barrel has turned about y."""
    w, _, y, _ = sim.body(f"{name}_barrel").quaternion
    cosine, sine = w * w - y * y, 2 * w * y
    x, _, z = (place(head) - place(foot)) / np.linalg.norm(place(head) - place(foot))
    return float(sim.joint_wrench(name)[:3] @ [cosine * x + sine * z, 0, cosine * z - sine * x])


def figures(seed: int = 0, record: str | None = None) -> dict[str, float]:
    model = build(seed=seed)
    sim = ukemi.Simulation(model)
    strokes = [model.joint_names.index(name) for name in model.actuator_names]
    misplaced = sim.closure_gaps.max()
    sim.assemble()
    assembled = sim.closure_gaps.max()
    sim.equilibrate([0.05, 0.05])
    forces = [cylinder_force(sim, name, foot, head) for name, _, foot, _, head in CYLINDERS]
    force_error = abs(forces / forces_by_virtual_work(sim) - 1).max()

    def wanted(now: float) -> Array:
        return np.asarray(0.05 + np.array([0.15, 0.1]) * (1 - np.cos([0.8 * now, 1.3 * now])))

    lag = gap = 0.0
    began = time.thread_time()  # Not the process's: idle threads of BLAS spin.
    for now in steps(sim, 10, record, lambda now: wanted(now + model.timestep)):
        lag = max(lag, abs(sim.qpos[strokes] - wanted(now)).max())
        gap = max(gap, sim.closure_gaps.max())
    return {
        "gap as built, m": misplaced,
        "gap assembled, m": assembled,
        "static force error": force_error,
        "stroke error, m": lag,
        "gap in motion, m": gap,
        "times real time": 10 / (time.thread_time() - began),
    }


if __name__ == "__main__":
    for label, value in figures(record=recording_path(__doc__)).items():
        print(f"{label:20}{value:.2g}")
