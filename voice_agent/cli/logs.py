"""`logs`: the turn log, its summary, and erasing it."""

import json
from argparse import Namespace
from contextlib import closing
from datetime import datetime

from voice_agent import plugins
from voice_agent.agent.environment import Environment
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import STAGES, Turn
from voice_agent.cli.display import err, out, printable, show
from voice_agent.errors import UserError
from voice_agent.evaluation.usage import Usage, steps
from voice_agent.settings import Settings
from voice_agent.store import reserve
from voice_agent.store.database import Database
from voice_agent.store.log import TurnLog

_SHOWN = 30


def run(settings: Settings, options: Namespace) -> None:
    if options.action == "purge":
        reserve.release_if_full(settings.data)
    with closing(Database(settings.data)) as database:
        log = TurnLog(database, settings.log_days)
        environment = Environment(database, log, settings.data, settings.clock, settings.packs)
        environment.tidy()
        if options.action == "review":
            from voice_agent.cli.review import review

            review(log, settings, options)
        elif options.action == "purge":
            _purge(environment)
        elif options.action == "summary":
            _summarize(log, options)
        else:
            _list(log, settings, options)


def _list(log: TurnLog, settings: Settings, options: Namespace) -> None:
    entry = None
    for entry in log.entries(options.last or (None if options.json else _SHOWN)):
        at = datetime.fromtimestamp(entry.at, settings.timezone)
        if options.json:
            extra = {"at": at.isoformat(timespec="seconds"), "pack": entry.pack, "notes": entry.notes}
            print(json.dumps(entry.turn | extra, ensure_ascii=False))
            continue
        turn = Turn.model_validate(entry.turn)
        stages = ", ".join(f"{stage} {turn.timings_ms[stage]}" for stage in STAGES if turn.timings_ms[stage])
        out.print(f"#{entry.id} {at:%Y-%m-%d %H:%M:%S} {entry.pack} ({stages or 0} ms)", style="dim")
        show(turn, as_json=False)
        for line in (line for note in entry.notes for line in note.splitlines()):
            out.print(f"  {printable(line)}", style="red")
    if not options.json:
        err.print(
            "\n`logs summary` sums it up, and `logs review` walks the likely misses." if entry else "No turns yet."
        )


def _summarize(log: TurnLog, options: Namespace) -> None:
    usage = Usage()
    for step in steps(log.entries(options.last)):
        usage.add(step)
    if options.json:
        print(json.dumps(usage.figures(), ensure_ascii=False))
        return
    for name, figure in usage.figures().items():
        shown = ", ".join(f"{key} ×{n}" for key, n in figure.items()) if isinstance(figure, dict) else str(figure)
        out.print(printable(f"{name.replace('_', ' '):<22} {shown or '–'}"))


def _purge(environment: Environment) -> None:
    """Whatever pack is in use, since any of them may hold what someone said."""
    erased = environment.log.purge()
    for name in plugins.installed("packs"):
        try:
            tidy = Toolbox.load(name, environment.folder).tidiers.get(name)
        except UserError as error:
            err.print(printable(f"The pack {name} was left as it is: {error}"))
            continue
        if tidy:
            with environment.database.transaction():
                tidy(environment.context(name), True)
    if not environment.database.empty_write_ahead_log():
        raise UserError(
            "Another program is reading the database, so copies of the log remain. Close it and purge again."
        )
    err.print(f"Erased {erased:,} turns, with their audio. Visits, cases and taught examples are kept.")
