"""Runs random scenes for millions of steps, and counts what goes wrong.

A scene is made from its kind and its seed alone, so `--only KIND --seed N --steps 1` repeats it.
The robots that are not Gymnasium's come from the folder in UKEMI_DATA, and are left out without it.
"""

import argparse
from dataclasses import dataclass, field

import numpy as np
from peers import Row, print_table
from soak_scenes import GRAVITY, KINDS, Scene

import ukemi

TIMESTEPS = (0.005, 0.02, 0.05)
LONGEST_SHORT_STEP = 0.02
SHARES = {"robots": 0.4, "tosses": 0.4, "piles": 0.04, "stacks": 0.1, "overlaps": 0.06}
ENERGY_SHARE = 0.01  # A rise by more than this share of the energy at the start comes from nowhere.


@dataclass
class Tally:
    steps: int = 0
    short_steps: int = 0
    split_short_steps: int = 0
    last_resorts: int = 0
    failed_seeds: list[int] = field(default_factory=list)
    gaining_seeds: list[int] = field(default_factory=list)

    def row(self, kind: str) -> Row:
        split = self.split_short_steps / max(1, self.short_steps)
        return {
            "Scenes": kind,
            "Steps": f"{self.steps:,}",
            "Failed or NaN": str(len(self.failed_seeds)),
            "Gained energy": "" if kind == "robots" else str(len(self.gaining_seeds)),
            "Split, of steps up to 20 ms": f"{split:.3%}",
            "Last resort": f"{self.last_resorts} ({self.last_resorts / max(1, self.steps):.3%})",
        }


def energy_range(sim: ukemi.Simulation) -> list[float]:
    """Velocities lag positions by half a step, or by less where it was split."""
    lag = GRAVITY * sim.model.timestep / 2 * float(sim.momentum[0][2])
    return sorted([sum(sim.energy), sum(sim.energy) - lag])


def energy_ceiling(sim: ukemi.Simulation, scene: Scene) -> float:
    """An impact ends the lag, which can show as a gain of m (g h)^2 / 2."""
    model = sim.model
    mass = sum(model.param(f"body.{name}.mass").item() for name in model.body_names)
    allowed = mass * GRAVITY * (scene.depth + GRAVITY * model.timestep**2 / 2)
    return float((1 + ENERGY_SHARE) * energy_range(sim)[1] + allowed)


def run(kind: str, seed: int, tally: Tally) -> None:
    rng = np.random.default_rng(seed)
    scene = KINDS[kind](rng, TIMESTEPS[seed % len(TIMESTEPS)])
    model = scene.model
    sim = ukemi.Simulation(model)
    if scene.qvel is not None:
        sim.qvel = scene.qvel
    is_passive, is_short = model.nu == 0, model.timestep <= LONGEST_SHORT_STEP
    ceiling = energy_ceiling(sim, scene) if is_passive else np.inf
    low, high = np.where(np.isfinite(model.ctrl_range), model.ctrl_range, [-1, 1]).T
    gains = False
    try:
        for ctrl in rng.uniform(low, high, (scene.steps, model.nu)):
            tally.steps += 1
            info = sim.step(ctrl)
            tally.short_steps += is_short
            tally.split_short_steps += is_short and info.substeps > 1
            tally.last_resorts += not info.converged
            gains = gains or (is_passive and energy_range(sim)[0] > ceiling)
        is_sound = bool(np.isfinite(sim.state).all())
    except ukemi.StepError:
        is_sound = False
    tally.failed_seeds += [] if is_sound else [seed]
    tally.gaining_seeds += [seed] if gains else []


def soak(kind: str, steps: float, seed: int) -> Tally:
    tally = Tally()
    while tally.steps < steps:
        run(kind, seed, tally)
        seed += 1
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=float, default=1e7, help="of all kinds together")
    parser.add_argument("--only", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--seed", type=int, default=0, help="of each kind's first scene")
    options = parser.parse_args()
    if options.steps < 1 or options.seed < 0:
        parser.error("--steps must be at least 1, and --seed at least 0")
    tallies = {k: soak(k, SHARES[k] * options.steps, options.seed) for k in options.only}
    print_table("At steps of 5, 20 and 50 ms:", [t.row(kind) for kind, t in tallies.items()])
    for kind, tally in tallies.items():
        for fault, seeds in ("fail", tally.failed_seeds), ("gain energy", tally.gaining_seeds):
            if seeds:
                print(f"\nThe seeds of {kind} that {fault}:", *seeds)


if __name__ == "__main__":
    main()
