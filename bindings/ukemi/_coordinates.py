"""Names each entry of qpos by its joint and a suffix, such as ("root", ".qw")."""

import ukemi

_QUATERNION = (".qw", ".qx", ".qy", ".qz")
_SUFFIXES = {"ball": _QUATERNION, "free": (".x", ".y", ".z", *_QUATERNION)}


def qpos_entries(model: ukemi.Model) -> list[tuple[str, str]]:
    return [
        (name, suffix)
        for name, joint_type in zip(model.joint_names, model.joint_types, strict=True)
        for suffix in _SUFFIXES.get(joint_type, ("",))
    ]
