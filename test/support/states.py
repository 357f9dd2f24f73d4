"""World states made by hand."""

from sbench_ros.core.perception import Pose
from sbench_ros.world.state import ObjectState, ReceptacleState, WorldState

FURNITURE = {"countertop": "kitchen", "fridge": "kitchen", "desk": "study", "sofa": "study"}


def state(room="kitchen", fridge="closed", **supports):
    """Each object's name is its kind, and each receptacle's too."""
    receptacles = tuple(
        ReceptacleState(
            kind, f"r-{kind}", kind, "white", where, (0, 0, 0), "on", fridge * (kind == "fridge")
        )
        for kind, where in FURNITURE.items()
    )
    objects = tuple(
        ObjectState(
            name,
            f"o-{name}",
            name.rstrip("2"),
            "red",
            FURNITURE.get(on, room),
            (0, 0, 0),
            on,
            on == "fridge" and fridge == "closed",
        )
        for name, on in supports.items()
    )
    return WorldState(0, room, Pose(), objects, receptacles)
