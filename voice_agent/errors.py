"""Errors that a person can act on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Bad input or set-up. The message names the cause; commands print it and exit 2."""


def explain(error: ValidationError) -> str:
    """The first fault and where it is, such as "rooms.bath.names: Field required"."""
    keys, cause = first_fault(error)
    return f"{'.'.join(map(str, keys))}: {cause}" if keys else cause


def first_fault(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    fault = min(error.errors(), key=lambda each: each["type"] == "missing")  # a misspelt key explains a missing one
    is_unknown = fault["type"] == "extra_forbidden"
    return fault["loc"], "there is no such name" if is_unknown else fault["msg"].removeprefix("Value error, ")
