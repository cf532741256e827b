"""`export`: a pack's data, as files."""

import json
from argparse import Namespace
from pathlib import Path

from voice_agent.cli.display import out, printable
from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.store import reserve


def run(settings: Settings, options: Namespace) -> None:
    runtime = Runtime(settings)
    pack = next((pack for pack in runtime.toolbox.packs.values() if pack.exports), None)
    if pack is None:
        raise UserError(f"The pack {settings.pack} has nothing to export.")
    reserve.release_if_full(settings.data)
    environment = runtime.environment()
    context, files = environment.context(pack.name), pack.exports
    with environment.database.reading():
        listed = pack.listing(context) if pack.listing else None
        if options.list:
            for row in listed or []:
                line = json.dumps(row, ensure_ascii=False) if options.json else "  ".join(filter(None, row.values()))
                out.print(printable(line))
            return
        if listed == []:
            raise UserError(f"Nothing has been recorded in {settings.data} yet.")
        which = options.id or (listed[0]["id"] if listed else "")
        suffix = options.out.suffix[1:].lower() if not options.out.is_dir() else ""
        formats = [options.format or suffix] if options.format or suffix else list(files)
        if unknown := set(formats) - files.keys():
            raise UserError(f"The pack {pack.name} exports {', '.join(files)}, not {unknown.pop()}.")
        for export in (files[name] for name in formats):
            content = export.make(context, which)
            name = Path(export.file_name)
            name = name.with_stem(f"{name.stem}-{which}") if which.isalnum() else name
            _write(options.out if suffix else options.out / name, content, options)


def _write(path: Path, content: bytes, options: Namespace) -> None:
    """Earlier files may have been edited by hand, so only one that is named outright is overwritten."""
    free, number = path, 1
    while free.exists() and path != options.out:
        number += 1
        free = path.with_stem(f"{path.stem} ({number})")
    try:
        free.parent.mkdir(parents=True, exist_ok=True)
        free.write_bytes(content)
    except OSError as error:
        raise UserError(f"Cannot write {free}: {error.strerror}.") from error
    out.print(json.dumps({"file": str(free)}, ensure_ascii=False) if options.json else str(free))
