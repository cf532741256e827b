"""Arguments and exit status."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from voice_agent.errors import UserError

BAD_INPUT, INTERRUPTED = 2, 130


def _shared() -> tuple[argparse.ArgumentParser, argparse.ArgumentParser]:
    """Options that are settings have the prefix `set_`, and are left out unless given."""
    common, speech = argparse.ArgumentParser(add_help=False), argparse.ArgumentParser(add_help=False)

    def setting(parser: argparse.ArgumentParser, flag: str, value: str | None, text: str) -> None:
        dest = "set_" + flag[2:].replace("-", "_")
        if value:
            parser.add_argument(flag, dest=dest, metavar=value, default=argparse.SUPPRESS, help=text)
        else:
            action = argparse.BooleanOptionalAction
            parser.add_argument(flag, dest=dest, action=action, default=argparse.SUPPRESS, help=text)

    setting(common, "--pack", "NAME", "the pack of tools (default: survey)")
    setting(common, "--data", "DIR", "the data folder")
    setting(common, "--cache", "DIR", "where converted models and fitted routers are kept")
    setting(common, "--now", "ISO", "fix the clock, such as 2027-01-12T10:00")
    setting(common, "--router", "local|llm|auto", "who chooses tools (default: local)")
    setting(common, "--threads", "N", "CPU threads for the models")
    common.add_argument("--config", type=Path, metavar="FILE", help="the settings file")
    common.add_argument("--json", action="store_true", help="write only JSON to standard output")
    setting(speech, "--whisper", "MODEL", "a size (default: small), a hub name or a folder")
    setting(speech, "--vad", "silero|webrtc", "voice activity detector (default: silero)")
    setting(speech, "--tts", "openjtalk|pyttsx3", "synthesizer (default: openjtalk)")
    setting(speech, "--voice", "VOICE", "an .htsvoice file, or a system voice's name")
    setting(speech, "--speed", "RATE", "speaking speed, 0.5 to 2")
    setting(speech, "--wake-word", "WORD", "act only after this word")
    setting(speech, "--input-device", "DEVICE", "microphone, by name or number")
    setting(speech, "--output-device", "DEVICE", "speaker, by name or number")
    setting(speech, "--barge-in", None, "listen while speaking (default: on)")
    setting(speech, "--keep-audio", None, "keep each turn's audio in the log (default: off)")
    return common, speech


def parser() -> argparse.ArgumentParser:
    common, speech = _shared()
    top = argparse.ArgumentParser(prog="voice-agent", description="A Japanese hands-free voice assistant.")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *, audio: bool = True) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text, parents=[common, speech][: 1 + audio])

    demo = command("demo", "run a bundled spoken visit through the whole pipeline")
    demo.add_argument("--quiet", action="store_true", help="do not play it through the speaker")
    command("listen", "talk through the microphone and speaker")
    replay = command("replay", "run audio files through the live pipeline, as one conversation")
    replay.add_argument("files", nargs="+", type=Path, metavar="FILE")
    replay.add_argument("--realtime", action="store_true", help="pace the audio like a microphone")
    for speaks in (demo, replay):
        speaks.add_argument("--out", type=Path, metavar="WAV", help="save the spoken replies")
    say = command("say", "type utterances, as one conversation", audio=False)
    say.add_argument("texts", nargs="*", metavar="TEXT", help="with none: a prompt, or the lines of standard input")
    command("doctor", "check devices, models and the data folder")
    bench = command("bench", "time the pipeline beside stock faster-whisper")
    bench.add_argument("clips", nargs="*", type=Path, metavar="CLIPS", help="audio files, folders or JSON Lines lists")
    bench.add_argument("--limit", type=int, metavar="N", help="use N clips, evenly spaced")
    return top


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
