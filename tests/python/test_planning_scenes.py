"""Plans through contact and past saddles, from zero controls and with everyday weights."""

import numpy as np
import pytest

import ukemi

G = 9.81
FLOOR = '<geom type="plane" size="3 3 0.1"/>'


def scene(timestep, bodies, actuators):
    return ukemi.loads(f"""<mujoco><compiler angle="radian"/><option timestep="{timestep}"/>
        <worldbody>{bodies}</worldbody><actuator>{actuators}</actuator></mujoco>""")


def solve(model, steps, cost, **options):
    start = ukemi.Simulation(model).state
    plan = ukemi.ilqr(model, start, np.zeros((steps, model.nu)), cost, threads=1, **options)
    assert plan.converged
    return plan


def box(mass, size):
    limits = f'ctrlrange="{-30 * mass} {30 * mass}"'
    motors = "".join(
        f'<motor joint="j" gear="{x} {y} {z} 0 0 0" {limits}/>' for x, y, z in np.eye(3)
    )
    body = f"""<body pos="0 0 {size}"><freejoint name="j"/>
        <geom type="box" size="{size} {size} {size}" mass="{mass}"/></body>"""
    return scene(0.1, FLOOR + body, motors)


@pytest.mark.parametrize(("mass", "size"), [(0.3, 0.15), (1, 0.5), (5, 0.2)])
def test_lifted_box_takes_the_least_effort_of_free_flight(mass, size):
    model, steps, h = box(mass, size), 10, 0.1
    goal = ukemi.Simulation(model).state
    goal[2] += 1
    plan = solve(model, steps, ukemi.QuadraticCost(goal, 0, 1 / mass**2, 1e8))
    # The accelerations of least norm that gain 1 m and end at rest.
    effects = np.array([h * h * np.arange(steps, 0, -1), np.full(steps, h)])
    flight = G + np.linalg.pinv(effects) @ [1, 0]
    assert plan.cost <= 1.001 * flight @ flight / 2
    assert plan.iterations <= 20
    np.testing.assert_allclose(plan.states[-1], goal, atol=1e-3)


@pytest.mark.parametrize(("mass", "size"), [(0.3, 0.15), (1, 0.5), (5, 0.2)])
def test_box_slides_in_twenty_iterations(mass, size):
    model = box(mass, size)
    goal = ukemi.Simulation(model).state
    goal[0] += 1
    plan = solve(model, 10, ukemi.QuadraticCost(goal, 1, 0.01 / mass**2, 1e6))
    assert plan.iterations <= 20
    np.testing.assert_allclose(plan.states[-1], goal, atol=1e-3)


@pytest.mark.parametrize("limits", ["", 'ctrlrange="-2 2"'])
def test_hopper_that_collapses_under_its_guess_reaches_its_pose(limits):
    """With no spring, zero controls leave the leg on its stop, where they have no effect."""
    body = """<body pos="0 0 0.5"><joint type="slide" axis="1 0 0"/><joint type="slide"/>
        <joint axis="0 1 0"/><geom type="box" size="0.25 0.1 0.08" mass="2"/>
        <body><joint name="hip" axis="0 1 0" damping="0.05"/>
        <joint name="leg" type="slide" axis="0 0 -1" range="-0.27 0.22" damping="1"/>
        <geom pos="0 0 -0.45" size="0.05" mass="0.2"/></body></body>"""
    motors = f'<motor joint="hip" gear="6" {limits}/><motor joint="leg" gear="34" {limits}/>'
    goal = np.r_[0.4, 0.25, np.zeros(8)]
    cost = ukemi.QuadraticCost(goal, np.repeat([0.1, 1e-3], 5), 0.1, np.repeat([1e5, 0.01], 5))
    plan = solve(scene(0.05, FLOOR + body, motors), 20, cost)
    np.testing.assert_allclose(plan.states[-1, :5], goal[:5], atol=1e-3)


def test_cart_pole_swings_up_on_a_cost_alone():
    body = """<body><joint name="rail" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/>
        <body><joint axis="0 1 0"/><geom type="capsule" fromto="0 0 0 0 0 -0.8" size="0.02"
        mass="0.3"/></body></body>"""
    model = scene(0.05, body, '<motor joint="rail" ctrlrange="-6 6"/>')
    for x in np.linspace(-0.5, 0.5, 5):
        goal = [x, np.pi, 0, 0]
        plan = solve(model, 80, ukemi.QuadraticCost(goal, 0.1, 0.02, 1e4))
        np.testing.assert_allclose(plan.states[-1], goal, atol=0.02)


def hanging_arm():
    link = '<geom type="capsule" fromto="0 0 0 0 0 -0.5" size="0.03" mass="1"/>'
    body = f"""<body><joint name="a" axis="0 1 0" damping="0.05"/>{link}
        <body name="hand" pos="0 0 -0.5"><joint name="b" axis="0 1 0" damping="0.05"/>{link}
        </body></body>"""
    return scene(0.05, body, '<motor joint="a"/><motor joint="b"/>')


def tip_height(plan):
    a, b = plan.states[-1, :2]
    return -0.5 * (np.cos(a) + np.cos(a + b))


EFFORT = ukemi.QuadraticCost(np.zeros(4), [0, 0, 0.01, 0.01], 0.01, 0)
TIP = {"point": [0, 0, -0.5], "knots": -1}


def test_arm_leaves_the_saddle_under_an_overhead_target():
    overhead = ukemi.BodyCost("hand", position=[0, 0, 0.8], weight=1000, **TIP)
    assert tip_height(solve(hanging_arm(), 30, EFFORT + overhead)) == pytest.approx(0.8, abs=0.02)


def test_arm_leaves_the_saddle_under_an_overhead_bound():
    overhead = ukemi.BodyBounds("hand", lower=[-np.inf, -np.inf, 0.5], **TIP)
    assert tip_height(solve(hanging_arm(), 30, EFFORT, constraints=overhead)) > 0.5 - 1e-4


@pytest.mark.parametrize("iterations", [1, 5])
@pytest.mark.parametrize("mass", [1.5, 2, 2.3, 3])
def test_controller_keeps_the_bounds_that_its_targets_cross(mass, iterations):
    bead = f'<joint name="x" type="slide" axis="1 0 0"/><geom size="0.1" mass="{mass}"/>'
    model = scene(0.1, f"<body>{bead}</body>", '<motor joint="x"/>')
    wave = np.c_[np.sin(0.2 * np.arange(80)), np.zeros(80)]
    most = np.array([0.5, 0.8])
    controller = ukemi.PredictiveController(
        model,
        np.zeros((12, 1)),
        ukemi.QuadraticCost(wave, [10, 0], 0.01, [10, 0]),
        constraints=ukemi.StateBounds([0, 0], -most, most),
        iterations=iterations,
    )
    sim, places = ukemi.Simulation(model), []
    for _ in range(60):
        sim.step(controller(sim.state))
        assert np.all(np.abs(controller.plan.states) <= most + 2e-4)
        places.append(sim.qpos[0])
    assert np.ptp(places) == pytest.approx(1, abs=0.01)
