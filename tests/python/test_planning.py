"""iLQR, LQR and predictive control, against closed forms and dense linear algebra."""

import ctypes
import functools
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import ukemi

H, MASS, STEPS = 0.1, 2.0, 12
# The step of a point mass on a rail: v' = v + h u / m, x' = x + h v'.
A = np.array([[1, H], [0, 1]])
B = np.array([[H * H / MASS], [H / MASS]])
Q, R, QF = np.array([[2.0, 0.3], [0.3, 0.5]]), 0.05, np.diag([40.0, 7.0])
START, GOAL, ZEROS = np.array([1.0, -0.5]), np.zeros(2), np.zeros((STEPS, 1))
COST = ukemi.QuadraticCost(GOAL, Q, R, QF)
EFFORT = ukemi.QuadraticCost(GOAL, 0, 1, 0)


def rail(limit=None):
    limits = f'ctrlrange="{-limit} {limit}"' if limit else ""
    return ukemi.loads(f"""<mujoco><option timestep="{H}"/><worldbody><body name="bead">
        <joint name="x" type="slide" axis="1 0 0"/><geom size="0.1" mass="{MASS}"/></body>
        </worldbody><actuator><motor joint="x" {limits}/></actuator></mujoco>""")


def satellite():
    motors = "".join(f'<motor joint="j" gear="{" ".join(map(str, g))}"/>' for g in np.eye(6))
    return ukemi.loads(f"""<mujoco><option timestep="{H}" gravity="0 0 0"/><worldbody><body>
        <freejoint name="j"/><geom type="box" size="0.3 0.4 0.5" mass="3"/>
        <body name="dish" pos="0.2 0.1 0.5" euler="20 30 40"><joint axis="0 1 0" damping="0.1"/>
        <geom size="0.1" mass="0.2"/></body></body></worldbody>
        <actuator>{motors}</actuator></mujoco>""")


def riccati(steps):
    """The textbook recursion: the first knot's cost to go, and every knot's gains."""
    value, gains = QF, []
    for _ in range(steps):
        gains.insert(0, -np.linalg.solve(R + B.T @ value @ B, B.T @ value @ A))
        value = Q + A.T @ value @ (A + B @ gains[0])
    return value, np.array(gains)


def responses():
    """Each state as free[k] + forced[k] @ controls."""
    free, forced = [START], [np.zeros((2, STEPS))]
    for k in range(STEPS):
        free.append(A @ free[-1])
        forced.append(A @ forced[-1] + B * (np.arange(STEPS) == k))
    return np.array(free), np.array(forced)


def cost_gradient(ctrl, reference=0.0):
    free, forced = responses()
    errors = free + forced @ ctrl - reference
    weights = np.array([Q] * STEPS + [QF])
    return R * ctrl + np.einsum("kiu,kij,kj->u", forced, weights, errors)


def test_linear_system_has_riccatis_cost_and_gains():
    plan = ukemi.ilqr(rail(), START, ZEROS, COST)
    value, gains = riccati(STEPS)
    assert plan.converged
    assert plan.cost == pytest.approx(START @ value @ START / 2, rel=1e-9)
    np.testing.assert_allclose(plan.gains, gains, rtol=1e-8)


def test_limited_controls_meet_the_optimality_conditions():
    ctrl = ukemi.ilqr(rail(2), START, ZEROS, COST).ctrl[:, 0]
    assert np.abs(ctrl).max() == 2
    np.testing.assert_allclose(np.clip(ctrl - cost_gradient(ctrl), -2, 2), ctrl, atol=1e-7)


def test_tracking_is_stationary():
    reference = np.random.default_rng(0).normal(size=(STEPS + 1, 2))
    plan = ukemi.ilqr(rail(), START, ZEROS, ukemi.QuadraticCost(reference, Q, R, QF))
    np.testing.assert_allclose(cost_gradient(plan.ctrl[:, 0], reference), 0, atol=1e-7)


def test_guess_that_breaks_the_dynamics_is_mended_in_one_step():
    guess, seen = np.random.default_rng(1).normal(size=(STEPS + 1, 2)), []
    ukemi.ilqr(rail(), START, ZEROS, COST, state_guess=guess, callback=seen.append)
    assert seen[0].defect == 0
    assert seen[0].cost == pytest.approx(START @ riccati(STEPS)[0] @ START / 2, rel=1e-9)


def test_goal_is_reached_with_the_least_effort():
    goal = ukemi.Goal(GOAL)
    plan = ukemi.ilqr(rail(), START, ZEROS, EFFORT, constraints=goal, constraint_tolerance=1e-8)
    free, forced = responses()
    assert plan.converged
    np.testing.assert_allclose(plan.ctrl[:, 0], np.linalg.pinv(forced[-1]) @ -free[-1], atol=1e-5)


def speed(knot, state, ctrl):
    return state[1:], [[0, 1, 0]]


@pytest.mark.parametrize(
    ("bound", "entry", "least"),
    [
        (ukemi.StateBounds(GOAL, lower=[-np.inf, -0.6]), 1, -0.6),
        (ukemi.Constraint(speed, 1, lower=-0.6, upper=np.inf), 1, -0.6),
        (ukemi.BodyBounds("bead", lower=[0.7, -1, -1], point=[0.2, 0, 0]), 0, 0.5),
    ],
)
def test_path_constraint_binds(bound, entry, least):
    plan = ukemi.ilqr(rail(), START, ZEROS, COST, constraints=[bound])
    assert plan.converged
    assert plan.states[:, entry].min() == pytest.approx(least, abs=1e-4)


def test_goal_out_of_reach_gives_the_nearest_plan_and_the_reason():
    goal = ukemi.Goal([50, 0], within=[0, np.inf])
    plan = ukemi.ilqr(rail(1), START, ZEROS, EFFORT, constraints=goal)
    assert not plan.converged
    assert "out of reach" in plan.reason
    assert "the goal is missed by" in plan.reason
    np.testing.assert_allclose(plan.ctrl, 1)


def test_own_cost_matches_the_built_in_one():
    own = COST + ukemi.ResidualCost(speed, 1, weight=3)
    built_in = ukemi.QuadraticCost(GOAL, Q + np.diag([0, 3]), R, QF + np.diag([0, 3]))
    plans = [ukemi.ilqr(rail(), START, ZEROS, cost) for cost in (own, built_in)]
    np.testing.assert_allclose(plans[0].ctrl, plans[1].ctrl, atol=1e-8)


def test_costs_on_rotations_are_stationary():
    """Far from their targets, so that a wrong Jacobian would move the minimum."""
    model = satellite()
    start = np.r_[model.qpos0, np.zeros(7)]
    goal = np.r_[model.integrate(model.qpos0, [0, 0, 0, 1, -0.5, 0.8, 0]), np.zeros(7)]
    turn, place, point = np.array([0.5, -0.5, 0.5, 0.5]), [1, 0, 0], np.array([0.1, 0.2, 0.3])
    weights, axes = np.linspace(0.2, 2, 14), np.array([1, 2, 3])
    cost = ukemi.QuadraticCost(goal, 0, 0.3, weights) + ukemi.BodyCost(
        "dish", position=place, quaternion=turn, point=point, weight=axes, knots=-1
    )

    def value(ctrl):
        sim = ukemi.Simulation(model, tolerance=1e-12)
        for row in ctrl:
            sim.step(row)
        dish = sim.body("dish")
        w, v = dish.quaternion[0], dish.quaternion[1:]
        offset = dish.position + point + 2 * np.cross(v, np.cross(v, point) + w * point) - place
        twist = model.difference(np.r_[0, 0, 0, turn, 0], np.r_[0, 0, 0, w, v, 0])[3:6]
        error = np.r_[model.difference(goal[:8], sim.qpos), sim.qvel]
        return (0.3 * np.sum(ctrl**2) + weights @ error**2 + axes @ (offset**2 + twist**2)) / 2

    plan = ukemi.ilqr(model, start, np.zeros((6, 6)), cost, tolerance=1e-11)
    assert plan.cost == pytest.approx(value(plan.ctrl), rel=1e-6)
    for nudge in 1e-4 * np.random.default_rng(2).normal(size=(5, 6, 6)):
        assert abs(value(plan.ctrl + nudge) - value(plan.ctrl - nudge)) / 2e-4 < 1e-4


def test_lqr_has_riccatis_limit():
    np.testing.assert_allclose(ukemi.lqr(rail(), GOAL, [0], Q, R), riccati(500)[1][0], rtol=1e-8)
    with pytest.raises(ValueError, match="not an equilibrium"):
        ukemi.lqr(rail(), START, [0], Q, R)


def test_lqr_waits_for_gains_that_settle_slowly():
    """Errors die over 2,000 steps. As the step gets short, x'' = u / m has a closed form."""
    effort = 1e8
    stiffness = effort**-0.5
    gains = ukemi.lqr(rail(), GOAL, [0], [1, 0], effort)
    np.testing.assert_allclose(-gains[0], [stiffness, (2 * MASS * stiffness) ** 0.5], rtol=1e-3)


def test_lqr_refuses_gains_that_do_not_stabilise():
    """Beside the bead, an upright pole with no motor falls at the rate sqrt(g / l)."""
    model = ukemi.loads("""<mujoco><worldbody><body><joint name="x" type="slide" axis="1 0 0"/>
        <geom size="0.1"/></body><body pos="0 1 0"><joint axis="0 1 0"/>
        <geom pos="0 0 1" size="0.01"/></body></worldbody>
        <actuator><motor joint="x"/></actuator></mujoco>""")
    with pytest.raises(ValueError, match=f"doubles every {np.log(2) / np.sqrt(9.81):.3g} s"):
        ukemi.lqr(model, np.zeros(4), [0], [1, 0, 1, 0], R)
    with pytest.raises(ValueError, match="they are zero"):
        ukemi.lqr(rail(), GOAL, [0], 0, R)
    assert ukemi.lqr(rail(), GOAL, [0], [0, 1], R)[0, 1] < 0  # The bead may rest anywhere.


def test_lqr_names_the_joint_of_a_neutral_motion_out_of_reach():
    """A crank drives a slider through a rod, which spins freely between two ball joints."""
    model = ukemi.loads("""<mujoco><option gravity="0 0 0"/><worldbody>
        <body><joint name="crank" axis="0 1 1" pos="0 0.3 0"/><geom size="0.01" mass="1"/>
          <body name="rod"><joint name="spin" type="ball"/>
            <geom type="capsule" fromto="0 0 0 0.3 0.1 -0.4" size="0.005"/></body></body>
        <body name="slider" pos="0.3 0.1 -0.4"><joint type="slide"/>
          <geom size="0.01" mass="1" contype="0" conaffinity="0"/></body></worldbody>
        <equality><connect body1="rod" body2="slider" anchor="0.3 0.1 -0.4"/></equality>
        <actuator><motor joint="crank"/></actuator></mujoco>""")
    state = ukemi.Simulation(model).state
    with pytest.raises(ValueError, match=r'do not settle.*joint "spin".*neutral'):
        ukemi.lqr(model, state, [0], 1, 1e4)
    weights = np.ones((2, model.nv))
    weights[:, model.qvel_slices["spin"]] = 0
    assert ukemi.lqr(model, state, [0], weights.ravel(), 1e4).any()


@pytest.mark.parametrize(
    ("state", "ctrl", "name"),
    [(GOAL, [0, 0], "ctrl"), (GOAL, [np.nan], "ctrl"), ([0], [0], "state")],
)
def test_lqr_names_its_own_arguments(state, ctrl, name):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        ukemi.lqr(rail(), state, ctrl, Q, R)


def test_plan_without_gains_has_not_converged():
    done = []

    def spoilt_at_the_end(knot, state, ctrl):
        return [0], [[np.nan if len(done) == last else 0, 0, 0]]

    last, cost = -1, COST + ukemi.ResidualCost(spoilt_at_the_end, 1)
    last = ukemi.ilqr(rail(), START, ZEROS, cost).iterations
    plan = ukemi.ilqr(rail(), START, ZEROS, cost, callback=done.append)
    assert not plan.converged
    assert "gains" in plan.reason


def test_predictive_control_of_a_linear_system_is_its_first_gain():
    controller = ukemi.PredictiveController(rail(), ZEROS, COST)
    for state in np.random.default_rng(3).normal(size=(4, 2)):
        np.testing.assert_allclose(controller(state), riccati(STEPS)[1][0] @ state, rtol=1e-7)
        assert controller.plan.iterations == 1


def test_predictive_control_moves_along_its_targets():
    reference = np.random.default_rng(4).normal(size=(STEPS + 4, 2))
    controller = ukemi.PredictiveController(rail(), ZEROS, ukemi.QuadraticCost(reference, Q, R, QF))
    for now in range(3):
        controller(START)
        gradient = cost_gradient(controller.plan.ctrl[:, 0], reference[now : now + STEPS + 1])
        np.testing.assert_allclose(gradient, 0, atol=1e-7)


def test_controller_pushed_out_of_reach_of_its_goal_has_not_converged():
    controller = ukemi.PredictiveController(
        rail(1), ZEROS, EFFORT, constraints=ukemi.Goal(GOAL), iterations=100
    )
    controller([0.05, 0])
    assert controller.plan.converged
    controller([50, 0])
    assert not controller.plan.converged
    assert "out of reach" in controller.plan.reason


def test_controller_slides_a_box_to_its_goal():
    """Sticking inflates the multipliers, which under a weak penalty overshoot by 0.3 m."""
    model = ukemi.loads("""<mujoco><option timestep="0.1"/><default><geom friction="0.5"/></default>
        <worldbody><geom type="plane" size="3 3 0.1"/><body pos="0 0 0.25"><freejoint name="j"/>
        <geom type="box" size="0.25 0.25 0.25" mass="1"/></body></worldbody><actuator>
        <motor joint="j" gear="1 0 0 0 0 0" ctrlrange="-7 7"/><motor joint="j" gear="0 1 0 0 0 0"/>
        <motor joint="j" gear="0 0 1 0 0 0"/></actuator></mujoco>""")
    sim = ukemi.Simulation(model)
    goal = np.r_[0.5, sim.state[1:]]
    cost = ukemi.QuadraticCost(goal, np.repeat([1, 0], 6), 1, 0)
    controller = ukemi.PredictiveController(
        model, np.zeros((10, 3)), cost, constraints=ukemi.Goal(goal)
    )
    for _ in range(40):
        sim.step(controller(sim.state))
    assert sim.qpos[0] == pytest.approx(0.5, abs=0.02)


def test_refused_state_leaves_the_controller_at_its_place_in_the_targets():
    cost = ukemi.QuadraticCost(np.random.default_rng(5).normal(size=(STEPS + 4, 2)), Q, R, QF)
    troubled, calm = (ukemi.PredictiveController(rail(), ZEROS, cost) for _ in range(2))
    for refused in ([0], [np.nan, 0], [0]):
        with pytest.raises(ValueError, match="state"):
            troubled(refused)
        np.testing.assert_array_equal(troubled(START), calm(START))


def test_lqr_refuses_a_control_that_only_its_limit_makes_an_equilibrium():
    model = ukemi.loads("""<mujoco><worldbody><body><joint name="x" type="slide" axis="1 0 0"/>
        <geom size="0.1"/></body></worldbody>
        <actuator><motor joint="x" ctrlrange="0 1"/></actuator></mujoco>""")
    assert np.all(ukemi.lqr(model, GOAL, [0], Q, R) < 0)
    with pytest.raises(ValueError, match=r"ctrl\[0\] is -1; .* 0 to 1"):
        ukemi.lqr(model, GOAL, [-1], Q, R)


def test_callback_and_iteration_limit_stop_it():
    for options in ({"callback": lambda progress: True}, {"max_iterations": 1}):
        plan = ukemi.ilqr(rail(), START, ZEROS, COST, **options)
        assert (plan.iterations, plan.converged) == (1, False)


@pytest.mark.parametrize("in_cost", [False, True])
@pytest.mark.usefixtures("ctrl_c_raises")
def test_ctrl_c_returns_the_best_plan(in_cost):
    pending = [signal.SIGINT]

    def interrupt(*arguments):
        if pending:
            signal.raise_signal(pending.pop())
        return ([0], [[0, 0, 0]]) if in_cost else None

    cost = COST + ukemi.ResidualCost(interrupt, 1) if in_cost else COST
    plan = ukemi.ilqr(rail(), START, ZEROS, cost, callback=None if in_cost else interrupt)
    assert (plan.reason, plan.converged) == ("interrupted", False)
    np.testing.assert_array_equal(plan.states, ukemi.rollout(rail(), START, plan.ctrl))


@pytest.mark.usefixtures("ctrl_c_raises")
def test_ctrl_c_after_the_last_iteration_keeps_the_plan():
    class Late:
        """Raises the signal when its truth is tested, with no Python code left to notice."""

        __len__ = staticmethod(functools.partial(ctypes.CDLL(None)["raise"], signal.SIGINT))

    try:
        plan = ukemi.ilqr(rail(), START, ZEROS, COST, max_iterations=1, callback=lambda _: Late())
    except KeyboardInterrupt:
        pytest.fail("the plan was lost")
    assert plan.reason == "interrupted"


def test_exceptions_pass_through():
    with pytest.raises(ZeroDivisionError):
        ukemi.ilqr(rail(), START, ZEROS, ukemi.ResidualCost(lambda *_: 1 / 0, 1))
    with pytest.raises(ZeroDivisionError):
        ukemi.ilqr(rail(), START, ZEROS, COST, callback=lambda _: 1 / 0)


def test_sum_adds_costs():
    plan = ukemi.ilqr(rail(), START, ZEROS, sum([COST] * 3))
    assert plan.cost == pytest.approx(3 * START @ riccati(STEPS)[0] @ START / 2)
    with pytest.raises(TypeError):
        1 + COST


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"state": [0]}, "state has shape"),
        ({"state": [np.nan, 0]}, r"state\[0\]"),
        ({"ctrl_guess": np.zeros(3)}, "ctrl_guess has shape"),
        (
            {"ctrl_guess": np.zeros((1, 12))},
            r"ctrl_guess has shape \(1, 12\); .* shape \(steps, 1\)",
        ),
        ({"ctrl_guess": [[np.inf]]}, r"ctrl_guess\[0\]"),
        ({"state_guess": np.zeros((STEPS, 2))}, "state_guess has shape"),
        ({"cost": ukemi.QuadraticCost([0], 1, 1, 1)}, "goal_state has shape"),
        ({"cost": ukemi.QuadraticCost(GOAL, [1, 1, 1], 1, 1)}, "Q has shape"),
        ({"cost": ukemi.QuadraticCost(GOAL, 1, -1, 1)}, "R: weight 0 is -1"),
        ({"cost": ukemi.QuadraticCost(GOAL, 1, 1, [[1, 2], [2, 1]])}, "Qf: .* indefinite"),
        ({"cost": ukemi.QuadraticCost(GOAL, [[1, 1], [0, 1]], 1, 1)}, "Q: .* symmetric"),
        ({"cost": ukemi.ResidualCost(speed, 2)}, "speed: the residual has shape"),
        ({"cost": ukemi.ResidualCost(lambda *_: ([np.nan], [[0, 0, 0]]), 1)}, "not finite"),
        ({"constraints": ukemi.Constraint(lambda *_: ([np.nan], [[0, 0, 0]]), 1)}, "not finite"),
        ({"constraints": ukemi.StateBounds(GOAL, 1, 0)}, "no value lies within"),
        ({"constraints": ukemi.Goal(GOAL, knots=99)}, "knot 99"),
        ({"smoothing": -1}, "smoothing is -1"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    with pytest.raises(ValueError, match=message):
        ukemi.ilqr(rail(), **({"state": START, "ctrl_guess": ZEROS, "cost": COST} | change))


LARGE_PLAN = """
import hashlib, sys, numpy as np, ukemi
n = 70  # Past the sizes at which OpenBLAS starts its threads.
link = '<body pos="0 0 -.1"><joint name="j%d" armature=".1" axis="0 1 0"/><geom size=".02"/>'
chain = "".join(link % i for i in range(n)) + "</body>" * n
motors = "".join('<motor joint="j%d"/>' % i for i in range(n))
model = ukemi.loads(f"<mujoco><worldbody>{chain}</worldbody><actuator>{motors}</actuator></mujoco>")
cost = ukemi.QuadraticCost(np.full(2 * n, 0.01), 1, 1, 100)
threads = int(sys.argv[1])
plan = ukemi.ilqr(model, np.zeros(2 * n), np.zeros((4, n)), cost, max_iterations=2, threads=threads)
print(plan.cost, hashlib.sha256(plan.gains.tobytes() + plan.ctrl.tobytes()).hexdigest())
"""


def test_bits_do_not_depend_on_threads():
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", LARGE_PLAN, threads],
            env=os.environ | {"OPENBLAS_NUM_THREADS": threads},
        )
        for threads in ("1", "3")
    }
    assert len(outputs) == 1
