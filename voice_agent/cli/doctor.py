"""`doctor`: what works here, and what to install. It downloads nothing."""

import json
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path

from rich.text import Text

from voice_agent.audio import RATE
from voice_agent.audio.devices import Microphone, Speaker, sounddevice
from voice_agent.cli.display import out
from voice_agent.errors import UserError
from voice_agent.models.cache import SENTENCE_ENCODER, cached_folder, whisper_source
from voice_agent.runtime import Runtime
from voice_agent.settings import DEFAULT_FILE, Settings
from voice_agent.store.database import MIGRATIONS, Database


def run(settings: Settings, options: Namespace) -> int:
    runtime = Runtime(settings)
    checks: dict[str, Callable[[], str]] = {
        "version": lambda: version("voice-agent"),
        "settings": lambda: str(options.config or DEFAULT_FILE),
        "pack": lambda: f"{runtime.toolbox.name}: {', '.join(runtime.toolbox.tools)}",
        "data": lambda: _data(settings),
        "whisper": lambda: _whisper(runtime),
        "encoder": partial(_model, SENTENCE_ENCODER, settings, lambda: runtime.encoder),
        "voice": lambda: f"{settings.tts} made {len(runtime.narrator.render('はい。')) / RATE:.1f} s of speech",
        "devices": lambda: "\n".join(str(sounddevice().query_devices()).splitlines()) or "none",
        "microphone": lambda: _opens(Microphone(settings.input_device)),
        "speaker": lambda: _opens(Speaker(settings.output_device)),
    }
    failed = []
    for name, check in checks.items():
        try:
            detail = check()
        except UserError as error:
            detail = str(error)
            failed.append(name)
        if options.json:
            print(json.dumps({"check": name, "ok": name not in failed, "detail": detail}, ensure_ascii=False))
        else:
            mark = ("✗ ", "red") if name in failed else ("✓ ", "green")
            out.print(Text.assemble(mark, f"{name:<11}", detail.replace("\n", "\n" + " " * 13)))
    only_devices = set(failed) <= {"devices", "microphone", "speaker"}
    if failed and only_devices and not options.json:
        out.print("\nOnly `listen` and `record` need sound devices. Everything else works.")
    return 0 if only_devices else 2


def _opens(device: Microphone | Speaker) -> str:
    device.close()
    return "opens"


def _data(settings: Settings) -> str:
    with closing(Database(settings.data)) as database, database.transaction(keep=False):
        (verdict,) = database.sql.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise UserError(f"{database.name} is damaged: {verdict}")
    return f"{database.name}, schema version {len(MIGRATIONS)}"


def _whisper(runtime: Runtime) -> str:
    settings, toolbox = runtime.settings, runtime.toolbox
    load = partial(runtime.recognizer, toolbox)
    return _model(whisper_source(settings.whisper), settings, load, runtime.adapter(toolbox))


def _model(source: str, settings: Settings, load: Callable[[], object], adapter: Path | None = None) -> str:
    folder = cached_folder(source, settings.cache, adapter)
    if not folder.is_dir():
        return f"{source} is not here yet. `voice-agent demo` fetches it; do that before going offline."
    load()
    return str(folder)
