"""The executors, which carry out a skill: `instant`, `scripted` and `vla`."""
