"""Adds an object from an MJCF file to a model."""

import mujoco


def attach_asset(spec: mujoco.MjSpec, name: str, file: str) -> mujoco.MjsBody:
    """Add the first body of a file, loose and rigid."""
    source = mujoco.MjSpec.from_file(file)
    strip_actuation(source)
    for joint in source.joints:
        source.delete(joint)
    # Without an `ipos`, a scene's `boundmass` would hang a weight far from the body.
    holder = spec.worldbody.add_body(name=name, ipos=(0.0, 0.0, 0.0))
    holder.add_freejoint()
    root = source.worldbody.first_body()
    root.pos = (0.0, 0.0, 0.0)
    holder.add_frame().attach_body(root, f"{name}/", "")
    return holder


def strip_actuation(spec: mujoco.MjSpec) -> None:
    """Remove all that may name a joint, or drive one."""
    for element in (*spec.keys, *spec.sensors, *spec.actuators, *spec.equalities, *spec.tendons):
        spec.delete(element)
