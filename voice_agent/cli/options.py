"""The commands and their options."""

import argparse
from collections.abc import Callable
from pathlib import Path

from voice_agent.plugins import default_pack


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

    setting(common, "--pack", "NAME", f"the pack of tools, or several with commas (default: {default_pack('pack')})")
    setting(common, "--data", "DIR", "the data folder")
    setting(common, "--cache", "DIR", "where converted models and fitted routers are kept")
    setting(common, "--now", "ISO", "fix the clock, such as 2027-01-12T10:00")
    setting(common, "--router", "local|llm|auto", "who chooses tools (default: auto, which is local with no LLM)")
    setting(common, "--llm-url", "URL", "an OpenAI-compatible endpoint, such as http://localhost:11434/v1")
    setting(common, "--llm-model", "NAME", "the model at that endpoint")
    setting(common, "--threads", "N", "CPU threads for the models")
    common.add_argument("--config", type=Path, metavar="FILE", help="the settings file")
    common.add_argument("--json", action="store_true", help="write only JSON to standard output")
    setting(speech, "--whisper", "MODEL", "a size (default: small), a hub name or a folder")
    setting(speech, "--adapter", None, "use the pack's adapter for Whisper small (default: on)")
    setting(speech, "--vad", "NAME", "voice activity detector: silero (default), webrtc or an installed one")
    setting(speech, "--tts", "NAME", "synthesizer: openjtalk (default), pyttsx3 or an installed one")
    setting(speech, "--recognizer", "NAME", "an installed recognizer, in place of Whisper")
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
    _add_serve(command("serve", "run the browser app"))
    export = command("export", "write a visit's estimate and survey, or another pack's data", audio=False)
    export.add_argument("id", nargs="?", default="", metavar="ID", help="which visit (default: the newest) or calendar")
    export.add_argument("--format", metavar="html|xlsx|json|ics", help="only this one (default: all that the pack has)")
    export.add_argument("--out", type=Path, default=Path(), metavar="PATH", help="a folder, or a file such as a.xlsx")
    export.add_argument("--list", action="store_true", help="list the visits")
    catalog = command("catalog", "replace the sample catalogue with the office's price list", audio=False)
    catalog.add_argument("action", choices=("import",))
    catalog.add_argument("--dry-run", action="store_true", help="show how it would be read, and change nothing")
    for flag, value, text in (
        ("--column", "HEADING=HOW", "what a column is, such as 納品単価=仕入値,税抜; remembered"),
        ("--kind", "MODEL=KIND", "what a row is, such as AB-100=トイレ or AB-200=部材; remembered"),
    ):
        catalog.add_argument(flag, action="append", default=[], metavar=value, help=text)
    importing = command("import", "bring in a calendar (.ics) or a receipt, for --pack", audio=False)
    for imports, pack, name in (
        (catalog, default_pack("catalog"), "what answers call it"),
        (importing, None, "whose calendar it is"),
    ):
        imports.add_argument("file", type=Path, metavar="FILE")
        imports.add_argument("--name", default="", help=name)
        imports.set_defaults(command="import_", into=pack)
    command("doctor", "check devices, models and the data folder")
    bench = command("bench", "time the pipeline beside stock faster-whisper")
    bench.add_argument("clips", nargs="*", type=Path, metavar="CLIPS", help="audio files, folders or JSON Lines lists")
    bench.add_argument("--limit", type=int, metavar="N", help="use N clips, evenly spaced")
    _add_eval(command("eval", "score case files and whole visits, typed or spoken"))
    record = command("record", "record a person saying a file's cases")
    record.add_argument("cases", type=Path, metavar="CASES")
    record.add_argument("--speaker", required=True, metavar="NAME", help="who is speaking; a pseudonym will do")
    record.add_argument("--out", type=Path, metavar="FILE", help="the case file to write (default: CASES-NAME.jsonl)")
    record.add_argument("--add", nargs="+", metavar="[ID=]FILE", help="add existing recordings instead")
    logs = command("logs", "show, sum up, review or erase the turn log", audio=False)
    logs.add_argument("action", nargs="?", choices=("show", "summary", "review", "purge"), default="show")
    logs.add_argument("--last", type=_number(int, 1), metavar="N", help="only the last N turns")
    logs.add_argument("--cases", type=Path, metavar="FILE", help="where review adds cases (default: the data folder)")
    teach = command("teach", "add a training example, and show what it wins and loses", audio=False)
    teach.add_argument("text", metavar="TEXT")
    teach.add_argument("tool", metavar="TOOL", help="a tool, or ignore, or decline")
    teach.add_argument("arguments", nargs="*", metavar="ARGS", help="name=value words, or one JSON object")
    teach.add_argument("--cases", action="append", default=[], type=Path, metavar="FILE", help="more cases to compare")
    teach.add_argument("--dry-run", action="store_true", help="compare, but save nothing")
    return top


def _add_serve(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--port", type=_number(int, 0, 65535), default=8000, help="default: 8000; 0 takes any free one")
    add("--kiosk", action="store_true", help="open on the kiosk")
    add("--lan", action="store_true", help="serve phones on the local network, over HTTPS and behind a token")
    add("--cert", type=Path, metavar="PEM", help="your own certificate, in place of a self-signed one")
    add("--key", type=Path, metavar="PEM", help="its private key")
    add("--allow-host", action="append", default=[], metavar="NAME", help="another name by which devices reach it")


def _add_eval(command: argparse.ArgumentParser) -> None:
    count, share, decibels = _number(int, 1), _number(float, 0, 1), _number(float, -30, 100)

    def tag_floor(word: str) -> tuple[str, float]:
        return word.rpartition("=")[0], share(word.rpartition("=")[2])

    def ratios(word: str) -> list[float]:
        return [decibels(part) for part in word.split(",")]

    add = command.add_argument
    add("cases", nargs="+", type=Path, metavar="CASES")
    add("--tag", action="append", default=[], help="only cases with this tag; --pack filters too")
    add("--failed", action="store_true", help="only the cases that failed last time")
    add("--every", type=count, default=1, metavar="N", help="only every Nth case")
    add("--typed", action="store_true", help="type the text even where there is audio")
    add("--speak", action="store_true", help="synthesize a visit's lines that have no audio, and listen to them")
    add("--repeat", type=count, default=1, metavar="N", help="a case must pass N times")
    add("--fresh", action="store_true", help="do not reuse cached transcripts")
    add("--against", action="append", metavar="NAME=VALUE|TOML", help="also run with these settings, side by side")
    add("--min-accuracy", type=share, metavar="SHARE", help="exit 1 under this, such as 0.9")
    add("--min-tag", type=tag_floor, action="append", default=[], metavar="TAG=SHARE", help="the same, for one tag")
    add("--allow-lost", type=_number(int, 0), default=0, metavar="N", help="how many baseline passes may be lost")
    add("--snr", type=decibels, metavar="DB", help="speech over noise, by RMS (default: 15)")
    add("--sweep", type=ratios, default=[], metavar="DB,DB…", help="also run at each of these ratios")
    for flag, value, text in (
        ("--thresholds", "TOML", "a file of gates"),
        ("--baseline", "JSON", "name the cases lost and won since this; a loss exits 1"),
        ("--save-baseline", "JSON", "write this run as a baseline"),
        ("--noise", "FILE", "mix this noise into every clip"),
        ("--room", "IMPULSE", "play every clip in this room"),
        ("--results", "FILE", "write one line for each case"),
        ("--report", "JSON", "write the figures"),
        ("--junit", "XML", "write a JUnit report"),
        ("--html", "FILE", "write a self-contained report"),
    ):
        add(flag, type=Path, metavar=value, help=text)


def _number[N: (int, float)](kind: type[N], least: float, most: float = 1e9) -> Callable[[str], N]:
    def number(word: str) -> N:
        if not least <= kind(word) <= most:
            raise argparse.ArgumentTypeError(f"{word} is not between {least:g} and {most:g}")
        return kind(word)

    return number
