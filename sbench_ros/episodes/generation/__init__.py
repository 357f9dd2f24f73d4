"""What the families' generators share: the episode builder and the house they work in."""
