"""Measures the accuracy figures of docs/accuracy.md. Run this file to print them."""

import importlib.resources

import mujoco
import numpy as np
from scenes import G, box, jacobian_errors, random_ctrl, scene, two_sided_params

import ukemi

ROBOTS = ("hopper", "walker2d", "half_cheetah", "ant", "humanoid")


def robot_path(name):
    return str(importlib.resources.files("gymnasium") / "envs/mujoco/assets" / f"{name}.xml")


def depth_gauge(peer):
    """The deepest penetration at a qpos, by MuJoCo's collision detection."""
    data = mujoco.MjData(peer)

    def depth(qpos):
        data.qpos[:] = qpos
        mujoco.mj_kinematics(peer, data)
        mujoco.mj_collision(peer, data)
        return -data.contact.dist.min(initial=0)

    return depth


def drop(name, timestep, seconds=5):
    """Deepest penetration; and, in the last second, the root's greatest height and speed."""
    model = ukemi.load(robot_path(name), timestep=timestep)
    depth = depth_gauge(mujoco.MjModel.from_xml_path(robot_path(name)))
    start = np.r_[model.qpos0, np.zeros(model.nv)]
    start[2] += 1
    states = ukemi.rollout(model, start, np.zeros((round(seconds / timestep), model.nu)))
    last = states[-round(1 / timestep) :]
    speed = np.linalg.norm(last[:, model.nq : model.nq + 3], axis=1)
    return max(depth(state[: model.nq]) for state in states), last[:, 2].max(), speed.max()


def slide(heading, timestep, mu=0.5):
    """Worst error of heading (rad) and of deceleration (relative), and the greatest lift (m)."""
    sim = ukemi.Simulation(scene(box(mu), timestep=timestep))
    along = np.array([np.cos(heading), np.sin(heading)])
    sim.qvel = np.r_[3 * along, np.zeros(4)]
    states = []
    while np.linalg.norm(sim.qvel[:2]) > 0.2 + mu * G * timestep:
        sim.step()
        states.append(sim.state)
    velocity = np.array(states)[:, 7:9]
    across = velocity @ (-along[1], along[0])
    deceleration = -np.diff(np.r_[3, velocity @ along]) / timestep
    return (
        abs(across / (velocity @ along)).max(),
        abs(deceleration[1:] / (mu * G) - 1).max(),
        np.array(states)[:, 2].max() - 0.05,
    )


def creep(timestep, mu=0.5, mass=1.0):
    """How far a box moves in 10 s on a slope that uses 90% of its friction."""
    slope = np.arctan(0.9 * mu)
    gravity = G * np.array([0.6 * np.sin(slope), 0.8 * np.sin(slope), -np.cos(slope)])
    model = scene(box(mu, mass), timestep=timestep, gravity=gravity)
    start = np.r_[model.qpos0, np.zeros(6)]
    end = ukemi.rollout(model, start, np.zeros((round(10 / timestep), 0)))[-1]
    return np.linalg.norm(end[:3] - start[:3])


def branching_figure():
    """A torso with four limbs of three links each, on ball and hinge joints."""

    def limb(x, y):
        link = f'<geom type="capsule" fromto="0 0 0 {0.2 * x} {0.1 * y} 0.05" size="0.04"/>'
        tip = f'pos="{0.2 * x} {0.1 * y} 0.05"'
        return f"""<body pos="{0.2 * x} {0.15 * y} 0"><joint type="ball"/>{link}
            <body {tip}><joint axis="0 1 {x}"/>{link}
            <body {tip}><joint axis="{y} 0 1"/>{link}</body></body></body>"""

    limbs = "".join(limb(x, y) for x in (-1, 1) for y in (-1, 1))
    return scene(
        f'<body><freejoint/><geom type="box" size="0.2 0.15 0.08"/>{limbs}</body>',
        '<default><geom contype="0" conaffinity="0"/></default>',
        gravity=(0, 0, 0),
        floor="",
    )


def three_armed_figure(others=""):
    """A box with slender arms, each on a ball shoulder and with a hinge elbow."""

    def arm(shoulder, bone, elbow):
        link = f'<geom type="capsule" fromto="0 0 0 {bone}" size="0.04"/>'
        return f"""<body pos="{shoulder}"><joint type="ball"/>{link}
            <body pos="{bone}"><joint axis="{elbow}"/>{link}</body></body>"""

    arms = (
        arm("0.2 0 0.2", "0.4 0 0", "0 1 0")
        + arm("-0.2 0 0.2", "-0.4 0 0", "0 0 1")
        + arm("0 0 -0.3", "0 0 -0.4", "1 0 0")
    )
    return scene(
        f'<body><freejoint/><geom type="box" size="0.2 0.1 0.3"/>{arms}</body>{others}',
        '<default><geom contype="0" conaffinity="0"/></default>',
        gravity=(0, 0, 0),
        floor="",
    )


def tumble(seed):
    model = branching_figure()
    return conservation(model, np.random.default_rng(seed).normal(size=model.nv) * 0.7)


def fast_tumble(speed):
    model = three_armed_figure()
    return conservation(model, np.full(model.nv, speed))


def conservation(model, qvel):
    """Over 100 s: the worst relative errors of momentum and energy, and the energy's drift."""
    sim = ukemi.Simulation(model)
    sim.qvel = qvel
    momenta, energies = [np.ravel(sim.momentum)], [sum(sim.energy)]
    for _ in range(10_000):
        sim.step()
        momenta.append(np.ravel(sim.momentum))
        energies.append(sum(sim.energy))
    change = np.array(energies) / energies[0] - 1
    return (
        abs(momenta - momenta[0]).max() / min(1, np.linalg.norm(momenta[0])),
        abs(change).max(),
        abs(change[-2000:].mean() - change[:2000].mean()),
    )


def state_in_contact(model, rng):
    sim = ukemi.Simulation(model)
    while sim.time < 0.6 or not sim.contacts:
        sim.step(random_ctrl(model, rng, 0.5))
    return sim.state


def robot_gradients(path, seed, **options):
    """Errors of A, B and P, for every parameter, at smoothing 1e-3."""
    model = ukemi.load(path, **options)
    rng = np.random.default_rng(seed)
    state = state_in_contact(model, rng)
    return jacobian_errors(
        model, state, random_ctrl(model, rng, 0.5), 1e-3, two_sided_params(model)
    )


def push_gradients(smoothing, shares):
    """m / h times d(velocity) / d(force), for a box pushed with shares of its friction."""
    model = scene(box(0.5), '<actuator><motor joint="box" gear="1 0 0 0 0 0"/></actuator>')
    sim = ukemi.Simulation(model)
    for _ in range(20):
        sim.step(smoothing=smoothing)
    slopes = [sim.linearize([share * 0.5 * G], smoothing).B[6, 0] for share in shares]
    return np.array(slopes) / model.timestep


def main():
    def show(label, values):
        print(f"{label:64}", *(f"{value:9.1e}" for value in np.ravel(values)))

    for name in ("humanoid", "ant"):
        for timestep in (0.001, 0.01, 0.1):
            show(f"{name} dropped, {timestep} s: depth, height, speed", drop(name, timestep))
    slides = [slide(heading, h) for heading in np.linspace(0, 6, 13) for h in (0.001, 0.01)]
    show("sliding box: heading, deceleration, lift", np.max(slides, axis=0))
    show("creep at 0.001, 0.01 and 0.1 s", [creep(h) for h in (0.001, 0.01, 0.1)])
    show("tumbling: momentum, energy, drift", np.max([tumble(s) for s in range(3)], axis=0))
    for speed in (2, 3, 10):
        show(f"three arms, every qvel {speed}: momentum, energy, drift", fast_tumble(speed))
    for name in ROBOTS:
        errors = [robot_gradients(robot_path(name), seed) for seed in range(3)]
        show(f"{name}: errors of A, B, P", np.max(errors, axis=0))
    stuck, sliding = np.linspace(0, 0.99, 50), np.linspace(1.01, 2, 50)
    hard = abs(push_gradients(0, stuck)).max(), abs(push_gradients(0, sliding) - 1).max()
    show("pushed box, hard: distance from 0 stuck, and from 1 sliding", hard)
    smooth = push_gradients(1e-4, np.linspace(0, 2, 401))
    show(
        "pushed box, 1e-4: least gradient, largest jump", (smooth.min(), abs(np.diff(smooth)).max())
    )


if __name__ == "__main__":
    main()
