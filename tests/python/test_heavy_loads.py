"""Loads 10,000 times heavier than what they hang from, on links, pins and ropes."""

from itertools import pairwise

import numpy as np
import pytest
from scenes import jacobian_errors, two_sided_params

import ukemi

LENGTH, LOAD, ANGLE = 0.3, 1000, 0.6


def point(index):
    return f"{index * LENGTH * np.sin(ANGLE)} 0 {-index * LENGTH * np.cos(ANGLE)}"


def rod(index):
    return (
        f'<geom type="cylinder" fromto="{point(index)} {point(index + 1)}" size=".01" mass=".1"/>'
    )


def ball(index, mass=LOAD):
    return f'<geom pos="{point(index)}" size=".1" mass="{mass}"/>'


def load(bodies, rest=""):
    return ukemi.loads(
        '<mujoco><option timestep="0.01"/><default><geom contype="0" conaffinity="0"/></default>'
        f"<worldbody>{bodies}</worldbody>{rest}</mujoco>"
    )


def swing(model, links, seconds):
    """The greatest gain as a share of the swing's energy, and the share of steps that split."""
    sim = ukemi.Simulation(model, order=2)
    start = sum(sim.energy)
    steps = [(sim.step().substeps > 1, sum(sim.energy)) for _ in range(100 * seconds)]
    split, energies = np.transpose(steps)
    return (energies.max() - start) / (
        LOAD * 9.81 * links * LENGTH * (1 - np.cos(ANGLE))
    ), split.mean()


@pytest.mark.parametrize("listing", [range(7), range(6, -1, -1), [3, 0, 6, 2, 4, 1, 5]])
def test_free_bodies_joined_by_closures_in_any_order_carry_it(listing):
    geoms = [*map(rod, range(6)), ball(6)]
    bodies = "".join(f'<body name="b{i}"><freejoint/>{g}</body>' for i, g in enumerate(geoms))
    names = ["world", *(f"b{i}" for i in range(7))]
    pins = "".join(
        f'<connect body1="{names[i + 1]}" body2="{names[i]}" anchor="{point(i)}"/>' for i in listing
    )
    gain, split = swing(load(bodies, f"<equality>{pins}</equality>"), 6, 10)
    assert gain < 1e-3
    assert split < 0.01


def hung(kind, count, kink=0.0, mass=LOAD, beside=""):
    """A chain that zigzags by `kink` about its line."""
    angles = ANGLE + kink * (-1.0) ** np.arange(count)
    steps = LENGTH * np.c_[np.sin(angles), 0 * angles, -np.cos(angles)]
    at = [" ".join(map(str, p)) for p in np.vstack([[0, 0, 0], steps.cumsum(0)])]
    rods = [
        f'<geom type="cylinder" fromto="{a} {b}" size=".01" mass=".1"/>' for a, b in pairwise(at)
    ]
    bob = f'<geom pos="{at[-1]}" size=".1" mass="{mass}"/>'
    if kind == "ropes":
        beads = [*(f'<geom pos="{p}" size=".05" mass=".1"/>' for p in at[1:-1]), bob]
        bodies = "".join(
            f'<body name="b{i}"><freejoint/>{bead}<site name="s{i}" pos="{at[i]}"/></body>'
            for i, bead in enumerate(beads, 1)
        )
        ropes = "".join(
            f'<spatial range="0 {LENGTH}"><site site="s{i}"/><site site="s{i + 1}"/></spatial>'
            for i in range(count)
        )
        return load('<site name="s0"/>' + bodies + beside, f"<tendon>{ropes}</tendon>")
    if kind == "pins":
        geoms = enumerate([*rods, bob], 1)
        names = ["world", *(f"b{i}" for i in range(1, count + 2))]
        pins = "".join(
            f'<connect body1="{child}" body2="{parent}" anchor="{p}"/>'
            for (parent, child), p in zip(pairwise(names), at, strict=True)
        )
        bodies = "".join(f'<body name="b{i}"><freejoint/>{g}</body>' for i, g in geoms)
        return load(bodies, f"<equality>{pins}</equality>")
    links = "".join(
        f'<body name="b{i + 1}"><joint type="{kind}" axis="0 1 0" pos="{at[i]}"/>{rods[i]}'
        for i in range(count)
    )
    return load(links + bob + "</body>" * count)


KINDS = ["hinge", "ball", "pins", "ropes"]


def test_ropes_between_light_beads_keep_the_energy_of_its_swing():
    sim = ukemi.Simulation(hung("ropes", 6), order=2)
    start = sum(sim.energy)
    assert all(sim.step().substeps == 1 for _ in range(1000))
    assert abs(sum(sim.energy) - start) < 2e-3 * LOAD * 9.81 * 6 * LENGTH * (1 - np.cos(ANGLE))


def test_a_heavy_bystander_does_not_change_a_swing_on_ropes():
    heavy = '<body pos="9 0 0"><joint type="slide" axis="1 0 0"/><geom size="1" mass="1e4"/></body>'
    sims = [ukemi.Simulation(hung("ropes", 3, mass=30, beside=beside)) for beside in ("", heavy)]
    for _ in range(300):
        for sim in sims:
            sim.step()
    np.testing.assert_allclose(sims[1].qpos[:-1], sims[0].qpos, atol=1e-5)


def test_beads_on_slack_ropes_fall_freely():
    sim = ukemi.Simulation(hung("ropes", 3, kink=0.5))
    qpos = sim.qpos.reshape(3, 7).copy()
    qpos[:, :3] = [[-0.2, 0, 0.1], [-0.15, 0, 0.35], [-0.35, 0, 0.45]]
    sim.qpos = qpos.ravel()
    sim.step()
    np.testing.assert_allclose(sim.qvel[2::6], -0.0981, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("count", "kink"), [(2, 0.3), (6, 0.1), (5, 0.5)])
def test_a_chain_that_snaps_straight_gains_no_energy(kind, count, kink):
    gain, split = swing(hung(kind, count, kink), count, 10)
    assert gain < 1e-3
    assert split < 0.01


def test_a_lighter_load_that_needs_no_ballast_gains_none_either():
    sim = ukemi.Simulation(hung("hinge", 3, 0.5, mass=40), order=2)
    start = sum(sim.energy)
    assert max((sim.step(), sum(sim.energy))[1] for _ in range(600)) < start + 0.1


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_derivatives_through_a_snap_match_finite_differences(kind, order):
    """Differences of a rope's step are noisy in proportion to its load."""
    model = hung(kind, 3, 0.2, mass=30 if kind == "ropes" else LOAD)
    sim = ukemi.Simulation(model, order=order)
    states, losses = [], []
    for _ in range(30):
        states.append(sim.state)
        before = sum(sim.energy)
        is_whole = sim.step().substeps == 1
        losses.append(is_whole * (before - sum(sim.energy)))
    for state in states[np.argmax(losses)], states[-1]:
        params = two_sided_params(model)
        step = 1e-5 if kind == "ropes" else 1e-6
        assert max(jacobian_errors(model, state, np.zeros(0), 0, params, None, step, order)) < 1e-4


def test_a_loaded_link_twists_about_its_own_line_with_its_own_energy():
    links = [f'<body name="b{i}"><joint type="ball" pos="{point(i)}"/>{rod(i)}' for i in range(3)]
    sim = ukemi.Simulation(load("".join(links) + ball(3) + "</body>" * 3))
    line = np.array([np.sin(ANGLE), 0, -np.cos(ANGLE)])
    sim.qvel = np.r_[line, -line, 0, 0, 0]
    assert sim.energy[0] == pytest.approx(0.1 * 0.01**2 / 4)


def arch(mass):
    """Four light links that sag from the world to a load that lies on the floor."""
    at = ["0 0 .1", ".2 0 .3", ".45 0 .4", ".7 0 .3", ".9 0 .1"]
    links = "".join(
        f'<body name="b{i}"><joint axis="0 1 0" pos="{a}"/>'
        f'<geom type="cylinder" fromto="{a} {b}" size=".01" mass=".1"/>'
        for i, (a, b) in enumerate(pairwise(at))
    )
    box = f'<geom type="box" pos="{at[-1]}" size=".1 .1 .1" mass="{mass}" contype="1"/>'
    floor = '<geom type="plane" size="1 1 1" conaffinity="1"/>'
    return load(f'{floor}{links}<body><joint axis="0 1 0" pos="{at[-1]}"/>{box}' + "</body>" * 5)


def test_a_slack_chain_falls_alike_whatever_its_load_on_the_floor_weighs():
    sims = [ukemi.Simulation(arch(mass)) for mass in (2, LOAD)]
    for _ in range(15):
        for sim in sims:
            sim.step()
    assert abs(sims[0].qpos).max() > 0.2
    np.testing.assert_allclose(sims[1].qpos, sims[0].qpos, atol=1e-3)
    errors = jacobian_errors(sims[1].model, sims[1].state, np.zeros(0), 1e-4, step=1e-5)
    assert max(errors) < 1e-4


def test_a_wheel_on_a_light_arm_keeps_its_spin():
    sim = ukemi.Simulation(
        load(
            '<body><joint axis="0 1 0"/><geom type="capsule" fromto="0 0 0 0 0 -.3" size=".005"'
            ' mass=".001"/><body name="wheel" pos="0 0 -.3"><joint axis="0 1 0"/>'
            '<geom size=".1" mass="1"/></body></body>'
        )
    )
    sim.qpos, sim.qvel = [2.5, 0], [0, 50]
    for _ in range(200):
        sim.step()
    assert sim.body("wheel").angular_velocity[1] == pytest.approx(50)


def test_a_pendulum_below_a_token_link_swings_undamped():
    model = load(
        '<body><joint axis="1 0 0"/><geom size=".005" mass="1e-4"/><body pos="0 0 -.05">'
        '<joint axis="0 1 0"/><geom pos="0 0 -.3" size=".05" mass="2"/></body></body>'
    )
    sim = ukemi.Simulation(model, order=2)
    sim.qpos = [0, 2.5]
    start = sum(sim.energy)
    for _ in range(1000):
        sim.step()
    assert sum(sim.energy) == pytest.approx(start, abs=0.01)


@pytest.mark.parametrize("tension", [100, 1000])
def test_tendons_that_pull_against_each_other_add_no_inertia(tension):
    ends = '<site name="a" pos="-.3 0 0"/><site name="b" pos=".3 0 0"/>'
    model = load(
        f'{ends}<body><joint type="slide" axis="1 0 0"/><geom size=".02" mass=".1"/>'
        '<site name="s"/></body>',
        "<tendon>"
        + "".join(f'<spatial name="{e}"><site site="{e}"/><site site="s"/></spatial>' for e in "ab")
        + '</tendon><actuator><motor tendon="a" gear="-1"/>'
        '<motor tendon="b" gear="-1"/></actuator>',
    )
    sim = ukemi.Simulation(model)
    for _ in range(5):
        sim.step([tension, tension + 1])
    assert sim.qvel[0] == pytest.approx(0.5)


def test_a_snap_leaves_no_link_spinning_about_its_own_line():
    model = hung("ball", 5, 0.2, mass=10 * LOAD)
    for seed in range(6):
        sim = ukemi.Simulation(model)
        sim.qvel = np.random.default_rng(seed).normal(0, 0.3, model.nv)
        assert sum(sim.step().substeps > 1 for _ in range(300)) <= 3
        assert abs(sim.qvel).max() < 30


@pytest.mark.parametrize("order", [1, 2])
def test_jacobians_and_products_agree_on_light_beads_under_the_load(order):
    """The tape's sparse solve loses 14 digits here, which one refinement does not win back."""
    sim = ukemi.Simulation(hung("ropes", 6), order=order, tolerance=1e-12)
    for _ in range(10):
        sim.step()
    sites = [f"site.s{i}.pos" for i in range(7)]
    jac = sim.linearize(params=sites).P
    products = [sim.vjp(unit, params=sites).params for unit in np.eye(sim.model.ndx)]
    assert (abs(jac - products) / abs(jac).max(axis=0, initial=1)).max() < 5e-5
