"""Errors that a person can act on."""


class UserError(Exception):
    """Bad input or set-up. The message names the cause; commands print it and exit 2."""
