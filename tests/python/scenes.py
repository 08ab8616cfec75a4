"""Small scenes and measurements that several test modules share."""

import numpy as np

import ukemi

G = 9.81
FLOOR = '<geom name="floor" type="plane" size="5 5 1" friction="0"/>'


def scene(bodies, extra="", timestep=0.01, gravity=(0, 0, -G), floor=FLOOR):
    return ukemi.loads(
        f"""<mujoco><compiler angle="radian"/>
        <option timestep="{timestep}" gravity="{numbers(gravity)}"/>
        <worldbody>{floor}{bodies}</worldbody>{extra}</mujoco>"""
    )


def numbers(values):
    return " ".join(repr(float(value)) for value in np.ravel(values))


def free_body(name, position, geom, quaternion=(1, 0, 0, 0)):
    return f"""<body name="{name}" pos="{numbers(position)}" quat="{numbers(quaternion)}">
        <freejoint name="{name}"/><geom name="{name}" {geom}/></body>"""


def box(mu=0.5, mass=1.0):
    """A flat box that lies on the floor."""
    geom = f'type="box" size="0.2 0.15 0.05" mass="{mass}" friction="{mu}"'
    return free_body("box", (0, 0, 0.05), geom)


def pile(count, mu, seed, timestep=0.01):
    """Capsules and balls above a bin of four walls."""
    rng = np.random.default_rng(seed)
    walls = "".join(
        f'<geom type="plane" size="1 1 1" friction="0" pos="{-0.2 * x} {-0.2 * y} 0" '
        f'zaxis="{x} {y} 0"/>'
        for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
    )
    bodies = "".join(
        free_body(
            f"part{i}",
            (*rng.uniform(-0.06, 0.06, 2), 0.15 + 0.27 * i),
            ('size="0.06"' if i % 4 == 3 else 'type="capsule" size="0.04 0.09"')
            + f' friction="{mu}"',
            rng.normal(size=4),
        )
        for i in range(count)
    )
    return scene(walls + bodies, timestep=timestep)


def run(sim, seconds, model, ctrl=None, smoothing=0.0):
    """Steps for a time; returns the deepest penetration of any contact."""
    deepest = 0.0
    for _ in range(round(seconds / model.timestep)):
        assert sim.step(ctrl, smoothing).converged
        deepest = max([deepest, *(-contact.distance for contact in sim.contacts)])
    return deepest


def random_ctrl(model, rng, scale=1.0):
    low, high = np.clip(model.ctrl_range, -50, 50).T
    return scale * rng.uniform(low, high)


def all_params(model):
    fields = (
        ("body", model.body_names, "mass com inertia"),
        ("geom", model.geom_names, "friction size pos"),
        ("joint", model.joint_names, "stiffness damping armature frictionloss pos"),
        ("actuator", model.actuator_names, "gear kp kv"),
        ("site", model.site_names, "pos"),
        ("tendon", model.tendon_names, "stiffness damping frictionloss"),
    )
    return ["gravity"] + [
        f"{kind}.{name}.{field}"
        for kind, names, own in fields
        for name in names
        for field in own.split()
    ]


def two_sided_params(model):
    """Those that may move both ways: a coefficient of 0 cannot, nor a free joint's anchor."""

    def can_fall(name):
        try:
            value = model.param(name)
            model.replace({name: value - 1e-9 * np.eye(value.size)[0]})
        except (ukemi.ModelError, ukemi.UnknownNameError):
            return False
        return True

    return [name for name in all_params(model) if can_fall(name)]


def next_state(model, state, ctrl, smoothing, wrench=None, order=1):
    sim = ukemi.Simulation(model, tolerance=1e-12, order=order)
    sim.state = state
    if wrench:
        sim.set_wrench(*wrench)
    sim.step(ctrl, smoothing)
    return sim.state


def central_differences(model, state, ctrl, smoothing, params=(), wrench=None, step=1e-6, order=1):
    """A, B and P of one step."""
    nq, nv = model.nq, model.nv
    centre = next_state(model, state, ctrl, smoothing, wrench, order)

    def column(perturbed, size=step):
        ends = [next_state(*perturbed(sign * size), smoothing, wrench, order) for sign in (1, -1)]
        tangents = [np.r_[model.difference(centre[:nq], end[:nq]), end[nq:]] for end in ends]
        return (tangents[0] - tangents[1]) / (2 * size)

    def moved(tangent):
        return np.r_[model.integrate(state[:nq], tangent[:nv]), state[nq:] + tangent[nv:]]

    a = [column(lambda e, d=d: (model, moved(e * d), ctrl)) for d in np.eye(model.ndx)]
    b = [column(lambda e, d=d: (model, state, ctrl + e * d), 10 * step) for d in np.eye(model.nu)]
    p = []
    for name in params:
        value = model.param(name).ravel()
        # An inertia is too small for the step that suits a length.
        size = 100 * step * value[:3].min() if name.endswith("inertia") else step
        p += [
            column(
                lambda e, d=d, name=name, value=value: (
                    model.replace({name: value + e * d}),
                    state,
                    ctrl,
                ),
                size,
            )
            for d in np.eye(value.size)
        ]
    return tuple(np.reshape(columns, (-1, model.ndx)).T for columns in (a, b, p))


def moves_links(param):
    """Such a parameter puts the whole step on the tape; without one, a small step is held."""
    kind, *_, field = param.split(".") if "." in param else ("", "")
    return (kind, field) in {("joint", "pos"), ("body", "pos"), ("body", "quat")}


def jacobian_errors(model, state, ctrl, smoothing, params=(), wrench=None, step=1e-6, order=1):
    """For A, B and P, the worst error of a column against its largest entry, or against 1.

    It is the worse of those with all the parameters, and with the ones that move no link.
    """
    sim = ukemi.Simulation(model, tolerance=1e-12, order=order)
    sim.state = state
    if wrench:
        sim.set_wrench(*wrench)
    a, b, p = central_differences(model, state, ctrl, smoothing, params, wrench, step, order)

    def errors_with(names):
        jac = sim.linearize(ctrl, smoothing, names)
        is_named = [name in names for name in params for _ in range(model.param(name).size)]
        return [
            (abs(ours - theirs).max(axis=0) / abs(theirs).max(axis=0, initial=1)).max(initial=0)
            for ours, theirs in zip((jac.A, jac.B, jac.P), (a, b, p[:, is_named]), strict=True)
        ]

    still = [name for name in params if not moves_links(name)]
    return list(np.maximum(errors_with(params), errors_with(still)))


def random_tree(rng, free_root=True, bodies=5, collide=False):
    """MJCF for a tree with every kind of joint, force and actuator, and some welded bodies."""

    def vector(size=3, scale=1.0):
        return numbers(rng.normal(size=size) * scale)

    def joint(name, kind):
        passive = "".join(
            f' {field}="{rng.uniform(0.1, 1) * scale}"'
            for field, scale in (("stiffness", 3), ("damping", 0.2), ("armature", 0.02))
        )
        if kind == "free":
            actuators.append(f'<motor joint="{name}" gear="{vector(6)}"/>')
            return f'<joint name="{name}" type="free"{passive}/>'
        if kind == "ball":
            actuators.append(f'<motor joint="{name}" gear="{vector()}"/>')
        else:
            law = rng.choice(["motor", 'position kp="5" kv="0.3"', 'velocity kv="0.5"'])
            actuators.append(f'<{law} joint="{name}" gear="{rng.uniform(0.5, 2)}"/>')
            passive += f' ref="{vector(1, 0.2)}" springref="{vector(1, 0.2)}" axis="{vector()}"'
        return f'<joint name="{name}" type="{kind}" pos="{vector(3, 0.1)}"{passive}/>'

    def body(index):
        choices = ["hinge", "slide", "ball", "hinge hinge", "slide hinge hinge", "slide ball", ""]
        kinds = "free" if index == 0 and free_root else rng.choice(choices[: 6 + (index > 0)])
        joints = "".join(joint(f"j{index}_{k}", kind) for k, kind in enumerate(kinds.split()))
        shape = rng.choice(["sphere", "capsule", "cylinder", "box"])
        geom = f"""<geom type="{shape}" size="{numbers(rng.uniform(0.05, 0.12, 3))}"
            pos="{vector(3, 0.05)}" quat="{vector(4)}" friction="{rng.uniform(0.2, 1)}"
            contype="{int(collide)}" conaffinity="{int(collide)}"/>"""
        children = "".join(body(child) for child in range(bodies) if parents[child] == index)
        return f"""<body name="b{index}" pos="{vector(3, 0.15)}" quat="{vector(4)}">
            {joints}{geom}{children}</body>"""

    actuators = []
    parents = [-1, *(rng.integers(i) for i in range(1, bodies))]
    tree = body(0)
    floor = '<geom name="floor" type="plane" size="1 1 1" pos="0 0 -0.7" friction="0.1"/>'
    return f"""<mujoco><compiler angle="radian"/><option timestep="0.01"/>
        <worldbody>{floor}{tree}</worldbody><actuator>{"".join(actuators)}</actuator></mujoco>"""


def random_state(model, rng, speed=1.0):
    qpos = model.integrate(model.qpos0, rng.normal(size=model.nv) * 0.3)
    return np.r_[qpos, rng.normal(size=model.nv) * speed]
