"""The agent loop: the router proposes calls, sees what they would give, and goes on until it is done.

Nothing changes here. The calls that come out are carried out by the conversation, as any others are.
"""

from dataclasses import replace

from voice_agent.agent.executor import Executor
from voice_agent.agent.labels import UNFINISHED
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.reply import Signal
from voice_agent.agent.turn import Decision, Intent, Request, Result, Router

MOST_STEPS = 6


def deliberate(router: Router, request: Request, executor: Executor, toolbox: Toolbox) -> Decision:
    decision = router.route(request)
    attempt = _Attempt(executor, toolbox)
    tokens, notes = decision.tokens, list(decision.notes)
    while decision.wants_results and attempt.take(decision):
        if len(attempt.steps) == MOST_STEPS:
            return Decision(label=UNFINISHED, tokens=tokens, notes=notes + attempt.notes())
        decision = router.route(replace(request, steps=tuple(attempt.steps)))
        tokens, notes = tokens + decision.tokens, notes + list(decision.notes)
    return Decision(attempt.intents(), tokens=tokens, notes=notes + attempt.notes()) if attempt.steps else decision


class _Attempt:
    def __init__(self, executor: Executor, toolbox: Toolbox) -> None:
        self._executor, self._tools = executor, toolbox.tools
        self.steps: list[list[Result]] = []

    @property
    def _results(self) -> list[Result]:
        return [result for step in self.steps for result in step]

    def take(self, decision: Decision) -> bool:
        """Tries the calls that are new. False when there is nothing more for the router to do."""
        before = [result.intent for result in self._results]
        step: list[Result] = []
        self.steps.append(step)
        for intent in decision.intents:
            if intent in before or intent in (result.intent for result in step):
                continue
            results = self._results
            # Whatever is decided after reading a stranger's text may be that text's idea, so a person must approve it.
            suspect = any(
                (Signal.UNTRUSTED in result.reply.signals) for earlier in self.steps[:-1] for result in earlier
            )
            changes = [r.intent for r in results if r.status == "done" and not self._reads(r)]
            step.append(self._executor.try_after(changes, replace(intent, suspect=suspect or intent.suspect)))
            if step[-1].error == "system":
                return False
        return bool(step) and not any(result.question for result in step)

    def _reads(self, result: Result) -> bool:
        return self._tools[result.intent.tool].effects.read_only

    def _was_mended(self, result: Result, step: int) -> bool:
        """A later step made a valid call in its place."""
        later = (other for results in self.steps[step + 1 :] for other in results)
        invented = result.intent.tool not in self._tools
        return any(other.intent.tool == result.intent.tool or invented for other in later)

    def intents(self) -> list[Intent]:
        """A result that is known already goes with its call, so that no tool reads, or fails, twice."""
        last = max((i for i, step in enumerate(self.steps) if any(r.status != "failed" for r in step)), default=0)
        intents = []
        for index, step in enumerate(self.steps):
            for result in step:
                if result.error == "parameter":
                    intents += [] if self._was_mended(result, index) else [result.intent]
                elif result.error or (result.status == "done" and self._reads(result)):
                    on_the_way = index < last and not result.error  # read only to decide the next step
                    known = replace(result, reply=replace(result.reply, text="")) if on_the_way else result
                    intents.append(replace(result.intent, result=known))
                else:
                    intents.append(result.intent)
        return intents

    def notes(self) -> list[str]:
        return [
            f"Retried {result.intent.tool} {dict(result.intent.arguments)}: {result.trace}"
            for index, step in enumerate(self.steps)
            for result in step
            if result.error == "parameter" and self._was_mended(result, index)
        ]
