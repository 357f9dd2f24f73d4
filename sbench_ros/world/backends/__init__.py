"""The simulator back ends, and the loading of a scene into one."""
