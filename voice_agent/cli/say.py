"""`say`: typed utterances."""

import contextlib
import sys
from argparse import Namespace
from collections.abc import Iterator

from voice_agent.agent.conversation import MAX_CHARACTERS
from voice_agent.cli.display import err, show
from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def run(settings: Settings, options: Namespace) -> None:
    conversation = Runtime(settings).conversation()
    for text in options.texts or filter(None, map(str.strip, _lines())):
        try:
            text.encode()
        except UnicodeError as error:
            raise UserError("The text is not valid UTF-8. Save or convert it as UTF-8.") from error
        show(conversation.say(text), options.json)


def _lines() -> Iterator[str]:
    if sys.stdin.isatty():
        err.print("Type what you would say. Ctrl-D ends.", style="dim")
        with contextlib.suppress(EOFError):
            while True:
                yield err.input("» ")
    else:
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")  # type: ignore[union-attr]
        yield from iter(lambda: sys.stdin.readline(20 * MAX_CHARACTERS), "")
