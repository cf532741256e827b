"""Checks one call and runs it, all or nothing. Voice, touch, approval and rehearsal all come through here."""

import sqlite3
import traceback
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from voice_agent.agent.arguments import Number, Text
from voice_agent.agent.context import Context
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.reply import Reply, Signal
from voice_agent.agent.tool import Ask, Impossible, Offer, Rejected, Screen, Tool
from voice_agent.agent.turn import Intent, Question, Result
from voice_agent.agent.wording import change_name, question_for, question_of_doubt, spoken_values
from voice_agent.deadline import within
from voice_agent.store.database import Database

SYSTEM_ERROR = "エラーが起きたため、できませんでした。"
NO_ANSWER = "応答がないため、中断しました。終わったかどうかは、わかりません。"


class Executor:
    def __init__(self, toolbox: Toolbox, database: Database, context: Callable[[str], Context], timeout: float) -> None:
        self._toolbox, self._database, self._context, self._timeout = toolbox, database, context, timeout
        self._only_rehearses = False

    def rehearsing(self) -> Executor:
        """One for which every run is a rehearsal."""
        other = copy(self)
        other._only_rehearses = True
        return other

    def screen(self) -> Screen:
        screens = [pack.screen(self._context(name)) for name, pack in self._toolbox.packs.items()]
        return Screen(
            "\n".join(screen.description for screen in screens),
            {name: values for screen in screens for name, values in screen.options.items()},
            {name: rules for screen in screens for name, rules in screen.rows.items()},
            {name: directory for screen in screens for name, directory in screen.directories.items()},
            any(screen.untrusted for screen in screens),
            {name: filer for screen in screens for name, filer in screen.filers.items()},
        )

    def check(self, intent: Intent) -> None:
        """Raises `Rejected` unless the tool exists and the arguments pass the checks."""
        tool = self._toolbox.tools.get(intent.tool)
        if tool is None or intent.malformed:
            raise Rejected(intent.malformed or "no such tool", "その操作は、できません。")
        tool.check(intent.arguments, self.screen())

    def needs_approval(self, intent: Intent) -> bool:
        effects = self._toolbox.tools[intent.tool].effects
        return not intent.approved and (effects.needs_approval or (intent.suspect and not effects.read_only))

    def run(self, intent: Intent, step: int, *, rehearsal: bool = False) -> Result:
        """In a rehearsal, which the caller rolls back, a tool whose effects would outlast that is not called."""
        if intent.result:
            return intent.result
        quotes: list[str] = []
        result = self._attempt(intent, step, rehearsal or self._only_rehearses, quotes)
        return (
            replace(result, reply=replace(result.reply, signals=result.reply.signals | Signal.UNTRUSTED))
            if quotes
            else result
        )

    def _attempt(self, intent: Intent, step: int, rehearsal: bool, quotes: list[str]) -> Result:
        try:
            self.check(intent)
            tool = self._toolbox.tools[intent.tool]
            _require_arguments(tool, intent)
            if rehearsal and not tool.effects.undoable:
                return Result(intent, "done", Reply(""))
            return self._call(tool, intent, step, rehearsal, quotes)
        except Ask as ask:
            question = Question(intent, ask.argument, ask.suggestion, ask.detail, str(ask))
            return Result(intent, "incomplete", Reply(str(ask)), question=question)
        except Offer as offer:
            question = Question(intent, "", suggestion=True, text=str(offer), offer=offer)
            return Result(intent, "incomplete", Reply(str(offer)), question=question)
        except Rejected as reason:
            return Result(intent, "failed", Reply(reason.told), error="parameter", trace=str(reason))
        except Impossible as reason:
            return Result(intent, "failed", Reply(str(reason)), error="business", at_fault=reason.argument)
        except sqlite3.Error:
            raise
        except Exception as error:
            said = NO_ANSWER if isinstance(error, TimeoutError) else SYSTEM_ERROR
            return Result(intent, "failed", Reply(said), error="system", trace=traceback.format_exc())

    def _call(self, tool: Tool, intent: Intent, step: int, rehearsal: bool, quotes: list[str]) -> Result:
        context = replace(self._context(tool.pack), confirmed=intent.confirmed, rehearsal=rehearsal, quotes=quotes)
        records = context.records
        with self._database.transaction():
            taken_back = records.journal.take_back_last_call(step) if intent.replaces_last else ""
            try:
                reply = within(self._timeout, lambda: tool.run(context, intent.arguments))
            except TimeoutError:
                records.revoke()  # or the tool could wake up and write into a later turn
                raise
            if intent.doubtful:  # asked only now, so that the tool's own, better question comes first
                raise _doubt(tool, intent, reply)
            if records.changes:
                records.journal.add(step, change_name(tool, intent.arguments, reply), records.changes)
        lead = f"{taken_back}は、取り消して、" if taken_back else ""
        return Result(intent, "done", replace(reply, text=lead + reply.text), records.changes)

    def rehearse(self, intents: Sequence[Intent]) -> list[Result]:
        """What the calls would do, one after another. Nothing is kept."""
        if not intents:
            return []
        with self._database.transaction(keep=False):
            return [self.run(intent, step=0, rehearsal=True) for intent in intents]

    def try_after(self, earlier: Sequence[Intent], intent: Intent) -> Result:
        """What the call gives once the earlier ones are done. Only a read-only tool is really run."""
        tool = self._toolbox.tools.get(intent.tool)
        with self._database.transaction(keep=False):
            for done in earlier:
                if not self.needs_approval(done):
                    self.run(done, step=0, rehearsal=True)
            return self.run(intent, step=0, rehearsal=not (tool and tool.effects.read_only))


def _require_arguments(tool: Tool, intent: Intent) -> None:
    for name in tool.required:
        if name not in intent.arguments:
            kind = tool.kind(name, intent.arguments) or tool.kinds[name]
            known = spoken_values(
                tool, {k: v for k, v in intent.arguments.items() if not isinstance(tool.kinds[k], Text)}
            )
            raise Ask(kind.ask.format(known) or question_for(tool, name), name)
    for name, value in intent.arguments.items():
        if isinstance(its := tool.kind(name, intent.arguments), Number) and not its.allows(value):
            raise Ask(f"{value:.10g}{its.unit}と聞こえました。{its.spoken_range}です。もう一度お願いします。", name)
    if intent.doubtful and not tool.effects.undoable:
        raise _doubt(tool, intent, Reply(""))


def _doubt(tool: Tool, intent: Intent, reply: Reply) -> Ask:
    question = question_of_doubt(tool, intent.arguments, intent.doubtful, reply)
    return Ask(question, intent.doubtful, intent.arguments[intent.doubtful])
