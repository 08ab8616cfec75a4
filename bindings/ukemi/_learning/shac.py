"""Short-horizon actor-critic (Xu and others, 2022), on hard contact with smoothed gradients.

Each action climbs the gradient of its own lambda-return,

    G_t = r_t + discount ((1 - lambda) V(s_t+1) + lambda G_t+1),  lambda = exp(-period / foresight),

with the critic V alone at the window's end. Through contact, the gradient of a whole window grows
tenfold or more, and its direction is mostly noise; lambda hands over to the critic before that.
"""

import contextlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ukemi._control_range import finite_ctrl_range
from ukemi._core import learner_settings
from ukemi._learning.archive import Arrays
from ukemi._learning.networks import Network, torch
from ukemi._learning.policy import Policy
from ukemi._task import (
    EPISODE_SPREAD,
    EPISODE_STEPS,
    HEALTH,
    REWARD,
    TERMINATED,
    Array,
    Task,
    make_worlds,
)

_ACTOR_WIDTHS = (128, 64)
_CRITIC_WIDTHS = (128, 128)
_CRITIC_EPOCHS = 2
_CRITIC_BATCHES = 2
_CRITIC_LAMBDA = 0.95
_TARGET_SHARE = 0.5  # Of the way to the critic, in each update.
_VALUE_UNIT = 0.05  # As a share of the return that rewards of the mean size would give.
_LEAST_VARIANCE = 1e-4
_LAST_RATE_SHARE = 0.02


@dataclass(frozen=True)
class _Window:
    """Arrays are periods x worlds x entries."""

    features: Array
    next_features: Array
    noise: Array
    scores: Array
    flags: NDArray[np.intc]


class Shac:
    def __init__(
        self, task: Task, seed: int, max_steps: int, threads: int | None, given: Mapping[str, Any]
    ) -> None:
        self._task, self._seed, self._max_steps = task, seed, max_steps
        count = given.get("worlds", 16)
        self._worlds = worlds = make_worlds(
            task, count, threads, keeps_upright=True, episode_spread=EPISODE_SPREAD
        )
        settings = learner_settings(worlds, False, {**_defaults(task), **given})
        self.settings = {"worlds": count, **settings}
        rng = np.random.default_rng(seed)
        features, nu = worlds.feature_count, worlds.model.nu
        self._actor = Network([features, *_ACTOR_WIDTHS, nu], rng, extra=nu)
        self._critic, self._target = (
            Network([features, *_CRITIC_WIDTHS, 1], rng) for _ in range(2)
        )
        self._target.memory[:] = self._critic.memory
        self._low, self._high = finite_ctrl_range(worlds.model)
        self._mean, self._variance = np.zeros(features), np.ones(features)
        self._reward_size = 0.0  # The mean of its magnitude.
        self.steps = 0
        self._seen = worlds.reset(seeds=rng.integers(2**63, size=count))[:, :features]

    def update(self) -> None:
        count = self.steps // (self.settings["horizon"] * self._worlds.count) + 1
        rng = np.random.default_rng([self._seed, count])
        done = min(self.steps / self._max_steps, 1)
        rate = self.settings["learning_rate"] * (1 - (1 - _LAST_RATE_SHARE) * done)
        window = self._run_window(rng)
        self.steps += window.flags.size
        share = window.flags.size / self.steps
        self._reward_size += share * (np.abs(window.scores[..., REWARD]).mean() - self._reward_size)
        with _on_one_thread():
            values, slopes = self._appraise(window.next_features)
            self._improve_actor(window, slopes, rate, count)
            self._improve_critic(window, values, rate, count, rng)
        shift = window.features.mean(axis=(0, 1)) - self._mean
        self._mean += share * shift
        self._variance += share * (window.features.var(axis=(0, 1)) - self._variance)
        self._variance += share * (1 - share) * shift**2

    def policy(self) -> Policy:
        (weight, bias), *rest = [(w.astype(float), b.astype(float)) for w, b in self._actor.layers]
        weight *= self._scale
        layers = [(weight, bias - weight @ self._mean), *rest]
        size = self._worlds.observation_size
        return Policy(layers, self._low, self._high, True, size, self._task.name)

    def save(self) -> Arrays:
        counts = np.array([self.steps, self._reward_size])
        return {**self._arrays(), "counts": counts, "worlds": self._worlds.save()}

    def restore(self, arrays: Arrays) -> None:
        for name, own in self._arrays().items():
            own[...] = arrays[name].reshape(own.shape)
        steps, self._reward_size = arrays["counts"]
        self.steps = int(steps)
        self._seen = self._worlds.restore(arrays["worlds"])[:, : self._worlds.feature_count]

    def _arrays(self) -> Arrays:
        return {
            "actor": self._actor.memory,
            "critic": self._critic.memory,
            "target": self._target.memory[0],
            "mean": self._mean,
            "variance": self._variance,
        }

    @property
    def _scale(self) -> Array:
        return 1 / np.sqrt(self._variance + _LEAST_VARIANCE)

    @property
    def _value_unit(self) -> float:
        """So that the critic's output is of the same size whatever the rewards' unit."""
        return float(_VALUE_UNIT * (self._reward_size or 1) / (1 - self.settings["discount"]))

    def _inputs(self, features: Array) -> torch.Tensor:
        return _tensor((features - self._mean) * self._scale).flatten(0, 1)

    def _run_window(self, rng: np.random.Generator) -> _Window:
        worlds, policy = self._worlds, self.policy()
        horizon, features = self.settings["horizon"], worlds.feature_count
        noise = self.settings["noise"] * rng.normal(size=(horizon, worlds.count, worlds.model.nu))
        worlds.record(horizon, self.settings["smoothing"])
        periods = []
        for nudge in noise * self._actor.extra.detach().exp().numpy():
            after, scores, flags = worlds.step(policy._act(self._seen, nudge))
            periods.append((self._seen, after[:, :features], scores, flags))
            self._seen = (worlds.reset(flags) if flags.any() else after)[:, :features]
        before, after, scores, flags = (np.stack(part) for part in zip(*periods, strict=True))
        return _Window(before, after, noise, scores, flags)

    def _appraise(self, features: Array) -> tuple[Array, Array]:
        """The target critic's values, and their gradients in the features."""
        inputs = self._inputs(features).requires_grad_()
        values = self._value_unit * self._target(inputs)
        slopes = torch.autograd.grad(values.sum(), inputs)[0].numpy().reshape(features.shape)
        return values.detach().numpy().reshape(features.shape[:2]), slopes * self._scale

    def _fall_cost(self, window: _Window) -> tuple[Array, Array]:
        """A fall ends the rewards but has no gradient. Returns a cost that stands in for it, of
        (1 - health)^2 times the rewards' size, and its derivative in the health."""
        danger = np.clip(1 - window.scores[..., HEALTH], 0, 1)
        return self._reward_size * danger**2, -2 * self._reward_size * danger

    def _shares(self, window: _Window, keep: float) -> tuple[Array, Array]:
        """Of the next value and of the next return, in a lambda-return with lambda = `keep`."""
        is_last = window.flags != 0
        is_last[-1] = True
        discount = self.settings["discount"] * (window.flags & TERMINATED == 0)
        return discount * np.where(is_last, 1, 1 - keep), discount * np.where(is_last, 0, keep)

    def _improve_actor(self, window: _Window, slopes: Array, rate: float, count: int) -> None:
        inputs = self._inputs(window.features).requires_grad_()
        outputs = self._actor(inputs)
        noise = self._actor.extra.exp() * _tensor(window.noise).flatten(0, 1)
        ctrl = torch.tanh(outputs + noise) * _tensor((self._high - self._low) / 2)
        rows = [torch.autograd.grad(one.sum(), inputs, retain_graph=True)[0] for one in ctrl.T]
        gains = torch.stack(rows, 1).numpy().reshape(*window.noise.shape, -1) * self._scale

        of_value, carry = self._shares(
            window, math.exp(-self._task.period / self.settings["foresight"])
        )
        d_scores = np.ones_like(window.scores)
        d_scores[..., HEALTH] = -self._fall_cost(window)[1]
        d_ctrl = self._worlds.backward(d_scores, of_value[..., None] * slopes, gains, carry)
        d_ctrl /= np.abs(d_ctrl).mean() or 1  # Into the range of float32.
        loss = -(ctrl * _tensor(d_ctrl).flatten(0, 1)).mean()
        self._actor.descend(loss, rate, count, normalise=True)

    def _improve_critic(
        self, window: _Window, values: Array, rate: float, count: int, rng: np.random.Generator
    ) -> None:
        of_value, of_return = self._shares(window, _CRITIC_LAMBDA)
        returns = window.scores[..., REWARD] - self._fall_cost(window)[0] + of_value * values
        for period in reversed(range(len(returns) - 1)):
            returns[period] += of_return[period] * returns[period + 1]
        inputs, wanted = self._inputs(window.features), _tensor(returns / self._value_unit).ravel()
        batches = [
            torch.from_numpy(batch)
            for _ in range(_CRITIC_EPOCHS)
            for batch in np.array_split(
                rng.permutation(len(wanted)), min(_CRITIC_BATCHES, len(wanted))
            )
        ]
        for index, batch in enumerate(batches, (count - 1) * len(batches) + 1):
            loss = (self._critic(inputs[batch]).ravel() - wanted[batch]).square().mean()
            self._critic.descend(loss, rate, index, normalise=False)
        self._target.memory[0] += _TARGET_SHARE * (self._critic.memory[0] - self._target.memory[0])


def _defaults(task: Task) -> dict[str, float]:
    """Where they differ from a linear policy's: this critic can see further."""
    h, limit = task.models[0].timestep, task.episode_steps or EPISODE_STEPS
    lookahead = min(max(1.6 / task.period, 100), 200, max(2, limit / 2))  # Periods.
    return {
        "learning_rate": 3e-3,
        "smoothing": min(0.005, 5 * h * h),
        "discount": 1 - 1 / lookahead,
    }


def _tensor(array: Array) -> torch.Tensor:
    return torch.from_numpy(array.astype(np.float32))


@contextlib.contextmanager
def _on_one_thread() -> Iterator[None]:
    """PyTorch's sums depend on its thread count, and its idle threads spin on the worlds' cores."""
    threads = torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        with torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)
