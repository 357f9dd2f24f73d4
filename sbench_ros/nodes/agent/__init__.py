"""The reasoner node. It imports nothing that knows the truth about the world."""
