"""The episode file: reading it, checking it, and working out what it asks for."""
