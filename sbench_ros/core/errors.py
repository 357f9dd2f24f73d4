"""The error for input that a user can correct."""


class InputError(Exception):
    """A file, flag or setting is wrong. The text names the place and the cause."""
