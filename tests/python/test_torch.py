"""ukemi.torch, against gradcheck and against the NumPy calls."""

import numpy as np
import pytest
import torch
from gradient_scenes import SCENES
from numpy.testing import assert_allclose, assert_array_equal
from torch.autograd import gradcheck
from torch.func import grad, jacrev, vmap

import ukemi

FRICTION = "geom.box.friction"


def leaves(*arrays, dtype=torch.float64):
    return [torch.tensor(array, dtype=dtype, requires_grad=True) for array in arrays]


@pytest.fixture
def slide():
    """The sliding box as a function, and its arguments."""
    model, state, ctrl, params = SCENES["sliding box"]()

    def states(state, ctrl, friction, **options):
        return ukemi.torch.rollout(model, state, ctrl, {FRICTION: friction}, **options)

    states.model = model
    return states, *leaves(state, ctrl, params[FRICTION])


def gradients(function, *inputs):
    return torch.autograd.grad(function(*inputs).square().sum(), inputs)


def assert_same(ones, others, **tolerances):
    torch.testing.assert_close(tuple(ones), tuple(others), **{"rtol": 0, "atol": 0} | tolerances)


@pytest.mark.parametrize("name", ["sliding box", "stopping box", "sticking box", "hopper", "ant"])
def test_gradcheck_passes_through_contact_at_its_defaults(name):
    model, state, ctrl, params = SCENES[name](seed=1)
    (friction,) = params
    assert gradcheck(
        lambda state, ctrl, value: ukemi.torch.rollout(model, state, ctrl, {friction: value}),
        leaves(state, ctrl, params[friction]),
    )


def test_gradcheck_passes_for_a_tumbling_box_with_a_nudge_above_its_noise():
    model, state, ctrl, params = SCENES["tumbling box"]()
    assert gradcheck(
        lambda ctrl, value: ukemi.torch.rollout(model, state, ctrl, {FRICTION: value}),
        leaves(ctrl, params[FRICTION]),
        eps=1e-4,
    )


def test_gradcheck_passes_with_shared_and_per_world_arguments():
    model, state, ctrl, _ = SCENES["sliding box"](steps=2)

    def states(state, ctrl, friction, gravity):
        return ukemi.torch.rollout(model, state, ctrl, {FRICTION: friction, "gravity": gravity})

    assert gradcheck(states, leaves(state, ctrl, [0.3, 0.6], [0, 0.2, -9]))


def test_gradcheck_passes_for_a_closed_loop_with_a_reward_on_a_body():
    model, start, _, _ = SCENES["hopper"](seed=1)

    def heights(gains, anchor):
        state, params = torch.tensor(start), {"joint.foot_joint.pos": anchor}
        for _ in range(3):
            state = ukemi.torch.step(model, state, torch.tanh(gains * state[3:6]), params)
        return ukemi.torch.body_states(model, state, params)[-1]

    assert gradcheck(heights, leaves([1.0, -2.0, 3.0], model.param("joint.foot_joint.pos")))


def test_float32_is_float64_rounded_at_the_end(slide):
    states, *inputs = slide
    singles = [x.detach().float().requires_grad_() for x in inputs]
    doubles = [x.detach().double().requires_grad_() for x in singles]
    single, double = states(*singles), states(*doubles, tolerance=1e-6)
    assert_same([single], [double.float()])
    expected = torch.autograd.grad(double.sum(), doubles)
    assert_same(torch.autograd.grad(single.sum(), singles), [x.float() for x in expected])
    assert states(singles[0], inputs[1].detach().numpy(), 0.5).dtype == torch.float32


def test_function_transforms_agree_with_autograd(slide):
    states, *inputs = slide
    found = grad(lambda *inputs: states(*inputs).square().sum(), argnums=(0, 1, 2))(*inputs)
    assert_same(found, gradients(states, *inputs))
    expected = torch.autograd.functional.jacobian(states, tuple(inputs))
    assert_same(jacrev(states, argnums=(0, 1, 2))(*inputs), expected)


def test_a_large_jacobian_is_taken_in_pieces(slide, monkeypatch):
    states, *inputs = slide
    whole = jacrev(states, argnums=1)(*inputs)
    monkeypatch.setattr(ukemi._job, "_MOST_COPIED", 50_000)
    assert_same([jacrev(states, argnums=1)(*inputs)], [whole])


def test_nested_vmap_is_a_loop_inside_and_outside_of_grad(slide):
    states, state, ctrl, _ = slide
    ctrls, frictions = leaves(np.stack([ctrl.detach(), -ctrl.detach()], 1), [0.2, 0.4, 0.6])

    def mapped(ctrls, frictions):
        return vmap(vmap(states, (None, 1, None)), (None, None, 0))(state, ctrls, frictions)

    def looped(ctrls, frictions):
        rows = [[states(state, ctrl, value) for ctrl in ctrls.unbind(1)] for value in frictions]
        return torch.stack([torch.stack(row) for row in rows])

    assert_same([mapped(ctrls, frictions)], [looped(ctrls, frictions)])
    expected = gradients(looped, ctrls, frictions)
    assert_same(gradients(mapped, ctrls, frictions), expected, atol=1e-12)
    each = vmap(grad(lambda value: states(state, ctrls.movedim(1, 0), value).square().sum()))
    assert_same([each(frictions)], expected[1:], atol=1e-12)


def test_body_states_under_vmap_are_numpys():
    model, state, ctrl, _ = SCENES["ant"]()
    states = ukemi.rollout(model, state, [ctrl, -ctrl])
    found = vmap(lambda rows: ukemi.torch.body_states(model, rows))(torch.tensor(states))
    assert_array_equal(found, ukemi.body_states(model, states))


def test_strides_lists_of_tensors_writes_and_a_second_backward_pass_change_nothing(slide):
    states, state, ctrl, friction = slide
    expected = gradients(states, state, ctrl, friction)
    result = states(list(state), ctrl.T.contiguous().T, friction)
    loss = result.clone().square().sum()
    result.zero_()
    for _ in range(2):
        assert_same(torch.autograd.grad(loss, (state, ctrl, friction), retain_graph=True), expected)


def test_no_memos_are_kept_where_no_gradient_is_wanted(slide, monkeypatch):
    states, *inputs = slide
    expected = states(*inputs)
    monkeypatch.setattr(ukemi._job, "_forward_with_memos", None)
    with torch.no_grad():
        assert_same([states(*inputs)], [expected])
    assert_same([states(*(x.detach() for x in inputs))], [expected])


def test_waiting_threads_flush_tiny_numbers_when_the_caller_does():
    model = ukemi.loads(
        "<mujoco><option gravity='0 0 0'/><worldbody><body><joint type='slide'/><geom size='0.1'/>"
        "</body></worldbody></mujoco>"
    )
    state, ctrl = np.tile([0, 1e-307], (200, 1)), np.zeros((100, 0))
    exact = ukemi.rollout(model, state, ctrl, threads=2)
    if not torch.set_flush_denormal(True):
        pytest.skip("this processor cannot flush to zero")
    try:
        flushed = [ukemi.rollout(model, state, ctrl, threads) for threads in (1, 2)]
    finally:
        torch.set_flush_denormal(False)
    assert not np.array_equal(flushed[0], exact)
    assert np.array_equal(*flushed)


def test_it_runs_inside_a_compiled_function(slide):
    states, *inputs = slide

    def scaled(state, ctrl, friction):
        return ukemi.torch.body_states(states.model, states(state, 2 * ctrl, friction)).sin()

    compiled = torch.compile(scaled, backend="aot_eager")
    assert_same(gradients(compiled, *inputs), gradients(scaled, *inputs), atol=1e-12)


@pytest.mark.filterwarnings("ignore:.*torch.jit.script:DeprecationWarning")
def test_second_derivatives_and_forward_mode_are_refused(slide):
    states, state, ctrl, friction = slide
    (first,) = torch.autograd.grad(states(state, ctrl, friction).sum(), friction, create_graph=True)
    with pytest.raises(NotImplementedError, match="first derivatives only"):
        first.backward()
    with pytest.raises(NotImplementedError, match="first derivatives only"):
        grad(grad(lambda value: states(state, ctrl, value).sum()))(friction)
    with pytest.raises(NotImplementedError, match="reverse mode only"):
        torch.func.jacfwd(states, argnums=2)(state, ctrl, friction)
    with pytest.raises(NotImplementedError, match=r"use torch\.func\.jacrev"):
        torch.autograd.functional.jacobian(states, (state, ctrl, friction), vectorize=True)


def test_a_failure_is_warned_of_returned_or_raised(slide):
    states, state, ctrl, friction = slide
    (ctrls,) = leaves(np.stack([ctrl.detach()] * 2))
    with torch.no_grad():
        ctrls[0, 2] = torch.nan
    with pytest.warns(ukemi.StepWarning, match="world 0, step 2"):
        states(state, ctrls, friction).square().sum().backward()
    assert not ctrls.grad[0, 2:].any()
    assert_allclose(ctrls.grad[1], gradients(states, state, ctrl, friction)[1], rtol=0)
    assert states(state, ctrls, friction, return_failures=True)[1].tolist() == [2, -1]
    after, failures = ukemi.torch.step(states.model, state, ctrls[:, 2], return_failures=True)
    assert failures.tolist() == [0, -1]
    assert_same([after[0]], [state])
    with pytest.raises(ukemi.StepError, match="step 2"):
        states(state, ctrls[0], friction)


def test_a_steps_wrong_shape_is_named(slide):
    states, state, _, _ = slide
    with pytest.raises(ValueError, match=r"ctrl has shape \(3,\); .* \(2,\) or \(B, 2\)"):
        ukemi.torch.step(states.model, state, torch.zeros(3))
