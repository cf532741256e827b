"""Answers to the terminal's prompts."""

import sys

import readchar

from voice_agent.cli.display import err

QUIT = "q"


def ask_key(prompt: str) -> str:
    """One key, with no Enter; from a pipe, a line's first character. Enter gives "", and the end of input quits."""
    err.print(prompt, style="cyan")
    try:
        return (readchar.readkey() if sys.stdin.isatty() else input()).strip()[:1].lower()
    except EOFError:
        return QUIT


def ask_line(prompt: str) -> str:
    try:
        return err.input(prompt, markup=False).strip()
    except EOFError:
        return ""
