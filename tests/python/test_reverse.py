"""Reverse mode through rollouts in NumPy, against differences and each step's Jacobians."""

import re

import numpy as np
import pytest
from gradient_scenes import SCENES, box, robot
from numpy.testing import assert_allclose, assert_array_equal

import ukemi

TIGHT = 1e-12

TETRAHEDRON = """
<mujoco>
  <asset><mesh name="rock" vertex="0 0 0  0.2 0 0.01  0 0.2 0.02  0 0 0.2"/></asset>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body><freejoint/><geom name="rock" type="mesh" mesh="rock"/></body>
  </worldbody>
</mujoco>
"""
ARM = """
<mujoco>
  <worldbody>
    <body name="post" pos="1 0 0"><geom size="0.01"/></body>
    <body name="base" pos="0 0 1" euler="10 20 30">
      <freejoint name="root"/>
      <geom size="0.1" pos="0.05 0 0"/>
      <body name="upper" pos="0.3 0 0.1" euler="0 40 0">
        <joint name="shoulder" type="ball" pos="0.02 0.03 0"/>
        <geom size="0.05" pos="0 0.02 0"/>
        <body name="lower" pos="0.3 0.1 0">
          <joint name="elbow" axis="0 1 1" pos="0 0.05 0.1"/>
          <joint name="twist" axis="1 0 0" pos="0.1 0.05 0"/>
          <joint name="reach" type="slide" axis="1 1 0"/>
          <geom size="0.05"/>
          <body name="welded" pos="0.2 0 0" euler="5 0 50"><geom size="0.02"/></body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
"""


def normal(shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def slope(function, value, nudge=1e-6):
    """Central differences in each entry."""
    nudges = nudge * np.eye(value.size).reshape(value.size, *value.shape)
    changes = [function(value + one) - function(value - one) for one in nudges]
    return np.reshape(changes, value.shape) / (2 * nudge)


def tangent_map(model, state):
    """d state / d (dq, dv), by differences."""
    qpos, columns = state[: model.nq], 1e-5 * np.eye(model.nv)
    jacobian = np.zeros((model.nx, 2 * model.nv))
    jacobian[model.nq :, model.nv :] = np.eye(model.nv)
    for i, dq in enumerate(columns):
        jacobian[: model.nq, i] = (model.integrate(qpos, dq) - model.integrate(qpos, -dq)) / 2e-5
    return jacobian


def by_linearizing(model, states, ctrl, params, cotangent, smoothing, step_smoothing):
    """It steps on with a warm start, as a rollout does: under high friction a step can have two
    solutions, and a cold start may find the other."""
    sim, jacobians = ukemi.Simulation(model.replace(params), TIGHT), []
    sim.state = states[0]
    for row in ctrl:
        jacobians.append(sim.linearize(row, smoothing, params))
        sim.step(row, step_smoothing)
    adjoint = cotangent[-1] @ tangent_map(model, states[-1])
    d_ctrl, d_params = np.empty_like(ctrl), 0.0
    for t in reversed(range(len(ctrl))):
        jac = jacobians[t]
        d_ctrl[t], d_params = adjoint @ jac.B, d_params + adjoint @ jac.P
        adjoint = adjoint @ jac.A + cotangent[t] @ tangent_map(model, states[t])
    return adjoint, d_ctrl, d_params


def assert_is_the_chain(scene, **options):
    model, state, ctrl, params = scene
    states, pullback = ukemi.rollout_vjp(*scene, **options)
    cotangent = normal(states.shape)
    found = pullback(cotangent)
    own = options.get("smoothing", 0.0)
    smoothings = options.get("gradient_smoothing", own), own
    expected = by_linearizing(model, states, ctrl, params, cotangent, *smoothings)
    flat = np.concatenate([np.ravel(value) for value in found.params.values()])
    ours = found.state @ tangent_map(model, state), found.ctrl, flat
    for one, other in zip(ours, expected, strict=True):
        # Hard contact's Newton matrix is ill conditioned, and a memo leaves out idle contacts.
        assert_allclose(one, other, rtol=0, atol=1e-4 * max(abs(other).max(), 1e-2))


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"smoothing": 1e-4},
        {"gradient_smoothing": 1e-4},
        {"smoothing": 1e-4, "gradient_smoothing": 0.0},
    ],
    ids=str,
)
def test_the_gradient_is_the_chain_of_each_steps_jacobians(name, options):
    assert_is_the_chain(SCENES[name](), **options)


def test_gradient_smoothing_changes_the_gradient_and_not_the_states():
    scene = SCENES["sticking box"]()
    hard, hard_pullback = ukemi.rollout_vjp(*scene)
    soft, soft_pullback = ukemi.rollout_vjp(*scene, gradient_smoothing=1e-4)
    assert_array_equal(soft, hard)
    assert_array_equal(hard, ukemi.rollout(*scene[:3], tolerance=TIGHT))
    travel = np.zeros_like(hard)
    travel[-1, 0] = 1
    assert abs(hard_pullback(travel).ctrl).max() < 1e-9
    assert soft_pullback(travel).ctrl[0, 0] > 1e-7


def test_a_sliding_boxs_speed_falls_with_friction_by_g_t():
    model, state, ctrl, params = box([1, 0, 0, 0, 0, 0])
    states, pullback = ukemi.rollout_vjp(model, state, 0 * ctrl, params)
    speed = np.zeros_like(states)
    speed[-1, 7] = 1
    gradient = pullback(speed)
    assert gradient.params["geom.box.friction"] == pytest.approx(-9.81 * 0.05, rel=1e-6)
    assert_allclose(gradient.ctrl[:, 0], 0.01, rtol=1e-6)


@pytest.mark.parametrize("name", ["sliding box", "bouncing ball", "hopper", "ant"])
def test_the_gradient_in_a_state_of_any_quaternion_length_matches_differences(name):
    model, state, ctrl, params = SCENES[name](seed=1)
    if model.nq > model.nv:
        state[3:7] *= 1.7
    states, pullback = ukemi.rollout_vjp(model, state, ctrl, params)
    weights = normal(states.shape)

    def loss(state):
        return np.vdot(weights, ukemi.rollout(model, state, ctrl, params=params, tolerance=TIGHT))

    assert_allclose(pullback(weights).state, slope(loss, state), rtol=1e-4, atol=1e-3)


def test_the_gradient_through_a_split_step_matches_differences():
    model = ukemi.Task.named("ukemi/Ant-v0").model
    sim = ukemi.Simulation(model, TIGHT)
    sim.qpos = sim.qpos + 5 * np.eye(model.nq)[2]
    sim.qvel = 40 * normal(model.nv) * (np.arange(model.nv) < 6)
    state, ctrl = sim.state, 0.05 * normal((2, model.nu))
    assert max(sim.step(row).substeps for row in ctrl) > 1
    assert_is_the_chain((model, state, ctrl, {"body.torso.mass": 0.4}))
    states, pullback = ukemi.rollout_vjp(model, state, ctrl)
    weights = normal(states.shape)
    expected = slope(
        lambda ctrl: np.vdot(weights, ukemi.rollout(model, state, ctrl, tolerance=TIGHT)),
        ctrl,
        1e-5,
    )
    assert_allclose(pullback(weights).ctrl, expected, rtol=1e-4, atol=1e-4 * abs(expected).max())


@pytest.mark.parametrize("name", ["Hopper", "HalfCheetah", "Ant", "Humanoid"])
def test_memos_give_the_chain_all_through_a_fall(name):
    model, state, ctrl, params = robot(name, 0, steps=120)
    states = ukemi.rollout(model, state, ctrl, params=params)
    for start in range(0, 120, 3):
        assert_is_the_chain((model, states[start], ctrl[start : start + 2], params))


@pytest.fixture(scope="module")
def randomised():
    model, state, _, _ = SCENES["ant"]()
    params = {
        "geom.floor.friction": np.array([1.1, 1.1, 1.4, 2.0, 1.2]),
        "gravity": np.array([0.1, 0, -9.0]),
        "body.torso.com": 0.01 * normal((5, 3)) * [[0], [0], [1], [1], [1]],
    }
    return model, state, 0.3 * normal((5, 6, model.nu)), params


def test_a_world_with_more_contacts_than_its_memo_holds_ignores_the_world_before():
    balls = "".join(
        f'<geom size="0.01" pos="{0.03 * i} {0.03 * j} {1e-5 * (i + j)}"/>'
        for i in range(11)
        for j in range(11)
    )
    slabs = "".join(
        f'<geom type="box" size="1 1 0.1" pos="5 0 {-0.1 - 1e-5 * i}"/>' for i in range(10)
    )
    model = ukemi.loads(
        f'<mujoco><worldbody><geom type="plane" size="1 1 1"/>{slabs}'
        f'<body pos="0 0 0.01"><freejoint/>{balls}</body></worldbody></mujoco>'
    )
    states = np.tile(ukemi.Simulation(model).state, (2, 1))
    states[:, 7:] = 0.1
    states[0, 0] = 5  # Over the slabs, where its contacts make the solver's tables grow.

    def gradient(states):
        ctrl = np.zeros((len(states), 4, 0))
        found, pullback = ukemi.rollout_vjp(model, states, ctrl, smoothing=1e-3, threads=1)
        return pullback(np.ones_like(found)).state[-1]

    assert_array_equal(gradient(states), gradient(states[1:]))


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_world_has_the_bits_of_its_own_model_alone(randomised, threads):
    model, state, ctrl, params = randomised
    states, pullback = ukemi.rollout_vjp(*randomised, threads=threads)
    weights = normal(states.shape)
    found, alone = pullback(weights), []
    for world in range(5):
        own = {name: value if name == "gravity" else value[world] for name, value in params.items()}
        expected = ukemi.rollout(model.replace(own), state, ctrl[world], tolerance=TIGHT)
        assert_array_equal(states[world], expected)
        alone.append(ukemi.rollout_vjp(model, state, ctrl[world], own)[1](weights[world]))
    assert_array_equal(found.ctrl, [one.ctrl for one in alone], strict=True)
    assert_array_equal(found.state, np.sum([one.state for one in alone], axis=0), strict=True)
    for name in params:
        each = np.array([one.params[name] for one in alone])
        assert_array_equal(
            found.params[name], each.sum(0) if name == "gravity" else each, strict=True
        )


def test_vertices_are_shared_or_each_worlds_own():
    model = ukemi.loads(TETRAHEDRON)
    state, ctrl, name = ukemi.Simulation(model).state, np.zeros((3, 0)), "geom.rock.vertices"
    vertices = model.param(name) + np.array([0, 0, 1e-4])  # It lands in the first step.
    for value in (vertices, np.stack([vertices, 1.1 * vertices])):
        states, pullback = ukemi.rollout_vjp(model, state, ctrl, {name: value})
        weights = normal(states.shape)

        def loss(value, weights=weights):
            return np.vdot(weights, ukemi.rollout_vjp(model, state, ctrl, {name: value})[0])

        assert_allclose(pullback(weights).params[name], slope(loss, value), rtol=1e-4, atol=1e-4)


def test_the_pullback_ignores_later_writes_to_the_callers_arrays():
    model, state, ctrl, params = SCENES["hopper"]()
    states, pullback = ukemi.rollout_vjp(model, state, ctrl, params)
    before = pullback(np.ones_like(states))
    for array in (state, ctrl, states, *params.values()):
        array[...] = 0.5
    np.testing.assert_equal(tuple(pullback(np.ones_like(states))), tuple(before))


@pytest.mark.parametrize("bad", [1e300, np.nan])
@pytest.mark.parametrize("step", [0, 2])
def test_a_world_that_fails_holds_its_state_and_spares_the_others(bad, step):
    model, state, ctrl, _ = SCENES["sliding box"]()
    spoilt = np.stack([ctrl] * 3)
    spoilt[1, step] = bad
    with pytest.warns(ukemi.StepWarning, match=f"1 of 3 worlds .* world 1, step {step}"):
        states, pullback = ukemi.rollout_vjp(model, [state] * 3, spoilt)
    weights = normal(states.shape)
    found = pullback(weights)
    for world, taken in enumerate([5, step, 5]):
        expected, alone = ukemi.rollout_vjp(model, state, ctrl[:taken])
        gradient = alone(weights[world, : taken + 1])
        assert_array_equal(states[world], expected[np.minimum(np.arange(6), taken)])
        assert_array_equal(found.state[world], gradient.state)
        assert_array_equal(found.ctrl[world], np.pad(gradient.ctrl, [(0, 5 - taken), (0, 0)]))
    assert ukemi.rollout(model, state, spoilt, return_failures=True)[1].tolist() == [-1, step, -1]
    assert ukemi.rollout_vjp(model, state, spoilt[1], return_failures=True)[2] == step
    with pytest.raises(ukemi.StepError, match=f"step {step}"):
        ukemi.rollout_vjp(model, state, spoilt[1])


@pytest.mark.parametrize("index", [0, 3, 5])
def test_a_gradient_that_is_not_finite_is_zero_and_warned_of(index):
    model, state, ctrl, _ = SCENES["sliding box"]()
    states, pullback = ukemi.rollout_vjp(model, [state] * 2, [ctrl] * 2)
    weights = np.ones_like(states)
    weights[1, index, 2] = np.inf
    message = rf"1 of 2 worlds have no gradient.*at state {index}, cotangent\[2\] is infinite"
    with pytest.warns(ukemi.StepWarning, match=message):
        found = pullback(weights)
    assert found.ctrl[0].all()
    assert not found.ctrl[1].any()
    assert not found.state[1].any()


def test_a_world_that_fails_both_passes_at_once_is_counted():
    model, state, ctrl, _ = SCENES["sliding box"]()
    states, pullback, _ = ukemi.rollout_vjp(
        model, state, [ctrl, np.full_like(ctrl, np.nan)], return_failures=True
    )
    weights = np.ones_like(states)
    weights[1, 0] = np.nan
    with pytest.warns(ukemi.StepWarning, match="1 of 2 worlds have no gradient"):
        pullback(weights)


def test_an_overflow_in_the_controls_gradient_alone_is_reported():
    model = ukemi.loads(
        "<mujoco><worldbody><body><joint name='j' type='slide'/><geom size='0.1'/></body>"
        "</worldbody><actuator><motor joint='j' gear='1e12'/></actuator></mujoco>"
    )
    states, pullback = ukemi.rollout_vjp(model, [0, 0], [[0]])
    with pytest.raises(ukemi.StepError, match="the gradient in ctrl overflows"):
        pullback(np.full_like(states, 1e302))


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"gravity": 1.0}, ValueError, "gravity has shape (); it must have shape (3,) or (2, 3)"),
        ({"body.box.mass": [1, 2, 3]}, ValueError, "shape () or (1,) or (2,) or (2, 1)"),
        ({"body.box.mass": [1, -2]}, ValueError, "world 1: "),
        ({"body.crate.mass": 1}, ukemi.UnknownNameError, "crate"),
        ({"gravity": "down"}, TypeError, "gravity must hold real numbers"),
        (["gravity"], TypeError, "params must map names to values"),
    ],
)
def test_a_bad_parameter_is_named(params, error, message):
    model, state, ctrl, _ = SCENES["sliding box"]()
    with pytest.raises(error, match=re.escape(message)):
        ukemi.rollout(model, state, [ctrl] * 2, params=params)


@pytest.mark.parametrize("outer", [(), (2,), (2, 3), (2, 1, 2), (2, 0)])
def test_body_states_are_a_simulations(outer):
    model = ukemi.loads(ARM)
    states, anchors = normal((*outer, model.nx)), normal((2, 3))
    found = ukemi.body_states(model, states, {"joint.elbow.pos": anchors})
    assert found.shape == (2, *outer[1:], 5, 13)
    for index in np.ndindex(found.shape[:-2]):
        sim = ukemi.Simulation(model.replace({"joint.elbow.pos": anchors[index[0]]}))
        sim.state = states[index] if outer else states
        assert_array_equal(found[index], sim.body_state)
    assert ukemi.body_states(model, states).shape == (*outer, 5, 13)


def test_the_gradient_of_body_states_matches_differences():
    model = ukemi.loads(ARM)
    names = [f"joint.{joint}.pos" for joint in ("shoulder", "elbow", "twist", "reach")]
    passes = ukemi._core.Passes(model, [*names, "body.base.com", "body.upper.com"])
    states, values = normal((2, 2, model.nx)), 0.1 * normal((2, 18))
    weights = normal((2, 2, 5, 13))
    d_states, d_values = passes.bodies_backward(states, values, weights)
    by_states = slope(lambda states: np.vdot(weights, passes.bodies(states, values)), states)
    by_values = slope(lambda values: np.vdot(weights, passes.bodies(states, values)), values)
    assert_allclose(d_states, by_states, atol=1e-7)
    assert_allclose(d_values, by_values, atol=1e-7)
