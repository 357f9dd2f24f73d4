"""Measuring and editing a MuJoCo model: contacts, support, placement and settling."""
