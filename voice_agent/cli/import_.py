"""`import` and `catalog import`: a file into a pack's data."""

import json
from argparse import Namespace
from dataclasses import replace

from voice_agent.cli.display import out, printable
from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def run(settings: Settings, options: Namespace) -> None:
    runtime = Runtime(settings)
    name = options.into or settings.pack
    pack = next((pack for pack in runtime.load(name).packs.values() if pack.importer), None)
    if pack is None or pack.importer is None:
        raise UserError(f"The pack {name} imports nothing.")
    environment = runtime.environment()
    with environment.database.reading():
        context = environment.context(pack.name)
        said = {name: vars(options).get(name, []) for name in ("column", "kind")}
        context = replace(context, settings={**context.settings, **said}, rehearsal=vars(options).get("dry_run", False))
        report = pack.importer(context, options.file, options.name)
    lines = "\n".join(map(printable, report.splitlines()))
    out.print(json.dumps({"report": report}, ensure_ascii=False) if options.json else lines)
