"""The agent's run-time: its session, event loop, tick scheduler and checkpoints."""
