"""Which receptacles can hide things, as far as an agent can tell."""

from sbench_ros.core.perception import Item

# Without a detector nothing says that there is a door, so this goes by common knowledge.
_WITH_DOORS = frozenset(
    ("cabinet", "cupboard", "drawer", "dresser", "fridge", "microwave", "safe", "wardrobe")
)


def is_container(item: Item) -> bool:
    """Whether an item is a receptacle with a door or a drawer."""
    return item.is_receptacle and bool(item.door or _WITH_DOORS & set(item.kind.split()))
