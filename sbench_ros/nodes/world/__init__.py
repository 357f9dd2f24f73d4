"""The nodes of the world's process: the bridge, the executor and the navigator."""
