"""Mechanisms that several tests share."""

import numpy as np
from example_modules import example
from scenes import jacobian_errors, random_tree, two_sided_params

import ukemi

GRAVITY = 9.81
Y = (0, 1, 0)


linkages = example("linkages")


def four_bar(timestep=0.01, coupler_end=(1.2, 0, 0.9), axis=Y, rocker_end=None, **joint):
    """A crank of 0.4 m that can turn right round. `axis` is the rocker's."""
    builder = ukemi.Builder(timestep=timestep)
    points = (0, 0, 0), (0, 0, 0.4), coupler_end, (1, 0, 0)
    for name, parent, start, end, own_axis in (
        ("crank", "world", points[0], points[1], Y),
        ("coupler", "crank", points[1], points[2], Y),
        ("rocker", "world", points[3], points[2], axis),
    ):
        linkages.add_rod(builder, name, parent, (start, end))
        builder.add_joint(name, body=name, position=start, axis=own_axis, **joint)
    builder.add_closure(
        "pin",
        child="coupler",
        parent="rocker",
        type="ball",
        position=coupler_end,
        parent_position=rocker_end,
    )
    return builder


def add_ball(builder, name, position, mass=1.0, joint="free", **geom):
    builder.add_body(name, position=position)
    builder.add_geom(name, body=name, dimensions=0.05, mass=mass, **geom)
    builder.add_joint(name, body=name, type=joint)
    builder.add_site(name, body=name)


def add_slider(builder, name, mass=1.0, **joint):
    builder.add_body(name, mass=mass, inertia=(0.1, 0.1, 0.1))
    builder.add_joint(name, body=name, **{"type": "slide", "axis": (1, 0, 0), **joint})


def two_random_trees(rng, **options):
    """A builder with a fixed tree "p" and a free one "q", each with a site on every body."""
    builder = ukemi.Builder(**options)
    for prefix, free in ("p", False), ("q", True):
        text = random_tree(rng, free_root=free, bodies=3).replace("<geom name", "<site name")
        text = text.replace('type="plane" size="1 1 1"', "").replace(' friction="0.1"/>', "/>")
        builder.add_model(ukemi.loads(text), prefix, position=rng.normal(size=3) * 0.3)
        for body in range(3):
            builder.add_site(
                f"{prefix}{body}",
                body=f"{prefix}b{body}",
                position=rng.normal(size=3) * 0.1,
                quaternion=rng.normal(size=4),
            )
    builder.add_site("post", position=(0.3, 0.2, 0.8))
    return builder


def gradient_error(model, state, ctrl=None, smoothing=0.0, params=(), order=1):
    """In the state, the controls, these parameters and all the usual ones."""
    ctrl = np.zeros(model.nu) if ctrl is None else np.asarray(ctrl, float)
    params = [*two_sided_params(model), *params]
    return max(jacobian_errors(model, state, ctrl, smoothing, params, order=order))


def advance(sim, seconds, ctrl=None):
    return [sim.step(ctrl) for _ in range(round(seconds / sim.model.timestep))]
