"""Packs and engines are found through entry points, in the groups voice_agent.packs, .recognizers and so on."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, Literal

from voice_agent.errors import UserError

Group = Literal["packs", "recognizers", "synthesizers", "vads"]


def installed(group: Group) -> list[str]:
    return sorted(entry_points(group=f"voice_agent.{group}").names)


def load(group: Group, name: str, built_in: Mapping[str, Any] = {}) -> Any:
    if name in built_in:
        return built_in[name]
    if name not in installed(group):
        names = ", ".join([*built_in, *installed(group)]) or "none"
        raise UserError(f"No {group.removesuffix('s')} is called '{name}'. Installed {group}: {names}.")
    entry = entry_points(group=f"voice_agent.{group}")[name]
    try:
        return entry.load()
    except (ImportError, AttributeError) as error:
        raise UserError(f"Cannot load the entry point {name} = {entry.value}: {error}") from error


def default_pack(purpose: Literal["pack", "kiosk", "catalog"]) -> str:
    """The group voice_agent.defaults says which pack serves when none is named."""
    target = entry_points(group="voice_agent.defaults")[purpose].value
    return next(entry.name for entry in entry_points(group="voice_agent.packs") if entry.value == target)
