"""Runs a command, and turns its errors into an exit status."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

from voice_agent.cli.options import parser
from voice_agent.errors import UserError

BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    options = parser().parse_args(argv)
    # NumPy's idle BLAS threads spin, and would take cores from Whisper.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    try:
        from voice_agent.settings import load_settings

        flags = {name[4:]: value for name, value in vars(options).items() if name.startswith("set_")}
        settings = load_settings(flags, options.config)
        return int(importlib.import_module(f"voice_agent.cli.{options.command}").run(settings, options) or 0)
    except UserError as error:
        print(f"voice-agent: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # as Python's documentation advises
        return 0
