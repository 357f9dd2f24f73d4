"""The error that a user can mend."""


class InputError(Exception):
    """A file, flag or setting is wrong. The text names the place and the cause."""
