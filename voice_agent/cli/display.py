"""Turns on the terminal."""

import re

from rich.console import Console
from rich.text import Text

from voice_agent.agent.turn import Turn, describe_calls

out = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)
_COLOURS = {"done": "green", "proposed": "cyan", "asked": "yellow", "declined": "yellow", "failed": "red"}


def printable(text: str) -> str:
    """Control characters in what was heard or typed must not drive the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def show(turn: Turn, as_json: bool) -> None:
    if as_json:
        print(turn.model_dump_json())
        return
    out.print(Text(f"> {printable(turn.heard)}", "dim" if turn.outcome == "ignored" else "bold"))
    if turn.reply:
        out.print(Text(f"  {printable(turn.reply)}", _COLOURS.get(turn.outcome, "")))
    calls = [printable(describe_calls([call])) for call in turn.calls]
    details = [turn.outcome, *calls, f"{turn.timings_ms['response']} ms"]
    out.print(Text(f"  {' · '.join(details)}", "dim"))


def level_bar(decibels: float) -> str:
    filled = round(min(1.0, max(0.0, 1 + decibels / 60)) * 20)
    return f"{'█' * filled}{'░' * (20 - filled)} {max(decibels, -99):3.0f} dB"
