"""Checks one call and runs it, all or nothing. Voice, approval and rehearsal all come through here."""

import sqlite3
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Ask, Context, Impossible, Rejected, Reply, Screen, Tool
from voice_agent.agent.turn import Call, Intent, Question, Status
from voice_agent.store.database import Database
from voice_agent.store.records import Change, Records

SYSTEM_ERROR = "エラーが起きたため、できませんでした。"


@dataclass(frozen=True)
class Result:
    intent: Intent
    status: Status
    reply: Reply
    changes: Sequence[Change] = ()
    question: Question | None = None
    trace: str = field(default="", compare=False)

    @property
    def call(self) -> Call:
        return Call(tool=self.intent.tool, arguments=dict(self.intent.arguments), status=self.status)


class Executor:
    def __init__(self, toolbox: Toolbox, database: Database, records: Records, context: Callable[[str], Context]):
        self._toolbox, self._database, self._records = toolbox, database, records
        self._context = context

    def screen(self) -> Screen:
        screens = [pack.screen(self._context(name)) for name, pack in self._toolbox.packs.items()]
        options = {name: values for screen in screens for name, values in screen.options.items()}
        return Screen("\n".join(screen.description for screen in screens), options)

    def tool(self, intent: Intent) -> Tool:
        """Raises `Rejected` unless the tool exists and the arguments pass the checks."""
        tool = self._toolbox.tools.get(intent.tool)
        if tool is None:
            raise Rejected("no such tool")
        tool.check(intent.arguments, self.screen())
        return tool

    def run(self, intent: Intent, step: int, *, rehearsal: bool = False) -> Result:
        """In a rehearsal, which the caller rolls back, a tool whose effects would outlast that is not called."""
        tool = self._toolbox.tools[intent.tool]
        try:
            arguments = tool.check(intent.arguments, self.screen())
            _require_arguments(tool, intent)
            if rehearsal and not tool.effects.undoable:
                return Result(intent, "done", Reply(""))
            with self._database.transaction(), self._records.watch() as changes:
                if intent.replaces_last:
                    self._records.undo(last_call_only=True)
                context = replace(self._context(tool.pack), confirmed=intent.confirmed, rehearsal=rehearsal)
                reply = tool.run(context, arguments)
                if intent.doubtful:  # asked only now, so that the tool's own, better question comes first
                    raise _doubt(tool, intent)
                if changes:
                    self._records.journal(step, reply.change or tool.description, changes)
            return Result(intent, "done", reply, changes)
        except Ask as ask:
            question = Question(intent, ask.argument, ask.suggestion)
            return Result(intent, "incomplete", Reply(str(ask)), question=question)
        except Impossible as reason:
            return Result(intent, "failed", Reply(str(reason)))
        except Rejected as reason:
            return Result(intent, "failed", Reply("その内容は、いまは選べません。"), trace=str(reason))
        except sqlite3.Error:
            raise
        except Exception:
            return Result(intent, "failed", Reply(SYSTEM_ERROR), trace=traceback.format_exc())

    def rehearse(self, intents: Sequence[Intent]) -> list[Result]:
        """What the calls would do, one after another. Nothing is kept."""
        with self._database.transaction(keep=False):
            return [self.run(intent, step=0, rehearsal=True) for intent in intents]


def _require_arguments(tool: Tool, intent: Intent) -> None:
    for name in tool.required:
        if name not in intent.arguments:
            kind = tool.kind(name, intent.arguments) or tool.kinds[name]
            known = tool.spoken(intent.arguments)
            raise Ask(kind.ask.format(known) or f"{tool.description}ですね。もう少し詳しく教えてください。", name)
    if intent.doubtful and not tool.effects.undoable:
        raise _doubt(tool, intent)


def _doubt(tool: Tool, intent: Intent) -> Ask:
    return Ask(f"{tool.spoken(intent.arguments)}、ですか？", intent.doubtful, intent.arguments[intent.doubtful])
