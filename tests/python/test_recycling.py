"""The arrays of `linearize` and `vjp` are recycled, which must never change a result."""

import weakref

import numpy as np
import pytest
from scenes import random_state, random_tree

import ukemi

CALLS = {
    "A": lambda sim, ctrl: sim.linearize(ctrl).A,
    "B": lambda sim, ctrl: sim.linearize(ctrl).B,
    "P": lambda sim, ctrl: sim.linearize(ctrl, params=["gravity"]).P,
    "state": lambda sim, ctrl: sim.vjp(np.ones(sim.model.ndx), ctrl).state,
    "ctrl": lambda sim, ctrl: sim.vjp(np.ones(sim.model.ndx), ctrl).ctrl,
}


@pytest.fixture(params=CALLS)
def call(request):
    """Gives the array at another state each time, and checks it against a new simulation's."""
    rng = np.random.default_rng(0)
    sim = ukemi.Simulation(ukemi.loads(random_tree(rng, bodies=3)))

    def next_array():
        new = ukemi.Simulation(sim.model)
        state, ctrl = random_state(sim.model, rng), rng.normal(size=sim.model.nu)
        sim.state = new.state = state
        array = CALLS[request.param](sim, ctrl)
        np.testing.assert_array_equal(array, CALLS[request.param](new, ctrl), strict=True)
        assert array.flags.writeable
        return array

    return next_array


@pytest.mark.parametrize("hold", [lambda a: a, lambda a: a[1:], np.transpose, memoryview])
def test_what_is_held_keeps_its_values(call, hold):
    held = hold(call())
    before = np.array(held)
    for _ in range(4):
        call()
    np.testing.assert_array_equal(held, before)


def test_what_is_held_weakly_keeps_its_values_or_goes(call):
    array = call()
    weak, before = weakref.ref(array), array.copy()
    del array
    for _ in range(4):
        call()
        assert weak() is None or np.array_equal(weak(), before)


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a.setflags(write=False),
        lambda a: a.resize(2, refcheck=False),
        lambda a: a.resize((1, *a.shape), refcheck=False),
        lambda a: a.__setstate__(a.astype(">f8").__reduce__()[2]),
        lambda a: a.__setstate__(a.astype(np.int64).__reduce__()[2]),
    ],
)
def test_changes_in_place_do_not_reach_later_results(call, change):
    for _ in range(4):
        change(call())


def test_a_loop_takes_turns_with_two_arrays():
    sim = ukemi.Simulation(ukemi.loads(random_tree(np.random.default_rng(0), bodies=3)))
    addresses, litter = set(), []
    for _ in range(10):
        jac = sim.linearize()
        addresses.add(jac.A.ctypes.data)
        litter.append(jac.A.copy())  # Takes any memory that was freed.
    assert len(addresses) == 2
