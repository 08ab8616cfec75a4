"""Names each entry of qpos and qvel by its joint and a suffix, such as ("root", ".qw")."""

import ukemi

_QUATERNION = (".qw", ".qx", ".qy", ".qz")
_ANGULAR_VELOCITY = (".wx", ".wy", ".wz")
_QPOS_SUFFIXES = {"ball": _QUATERNION, "free": (".x", ".y", ".z", *_QUATERNION)}
_QVEL_SUFFIXES = {"ball": _ANGULAR_VELOCITY, "free": (".vx", ".vy", ".vz", *_ANGULAR_VELOCITY)}


def qpos_entries(model: ukemi.Model) -> list[tuple[str, str]]:
    return _entries(model, _QPOS_SUFFIXES)


def qvel_entries(model: ukemi.Model) -> list[tuple[str, str]]:
    return _entries(model, _QVEL_SUFFIXES)


def _entries(model: ukemi.Model, suffixes: dict[str, tuple[str, ...]]) -> list[tuple[str, str]]:
    return [
        (name, suffix)
        for name, joint_type in zip(model.joint_names, model.joint_types, strict=True)
        for suffix in suffixes.get(joint_type, ("",))
    ]
