"""The LLM as a router, behind the on-device one."""

import json
from dataclasses import replace

from voice_agent.agent.arguments import Length, Yen
from voice_agent.agent.labels import DECLINE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Intent, Request, Router
from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import read
from voice_agent.japanese.quantities import find_lengths
from voice_agent.llm.client import Client, Function, Unavailable
from voice_agent.llm.prompt import Prompt

SURE_ON_DEVICE = 0.8


class LlmRouter:
    """Raises `Unavailable`."""

    def __init__(self, toolbox: Toolbox, client: Client) -> None:
        self._prompt, self._client = Prompt(toolbox), client

    def route(self, request: Request) -> Decision:
        message, tokens = self._client.complete(
            list(self._prompt.messages(request)), self._prompt.tools(request.screen)
        )
        intents = [self._intent(call.function, request) for call in message.tool_calls or ()]
        return Decision(intents, label=DECLINE, tokens=tokens, wants_results=bool(intents))

    def _intent(self, function: Function, request: Request) -> Intent:
        tool = self._prompt.offered.get(function.name)
        if tool is None:
            return Intent(function.name[:60] or "unnamed", malformed="no such tool")
        try:
            arguments = json.loads(function.arguments) if isinstance(function.arguments, str) else function.arguments
        except ValueError, RecursionError:
            arguments = function.arguments.strip()
        if not isinstance(arguments or {}, dict):
            return Intent(tool.name, malformed="the arguments are not one valid JSON object")
        arguments = {name: value for name, value in (arguments or {}).items() if value is not None}
        measured = [n for n in arguments if n in tool.kinds and isinstance(tool.kind(n, arguments), Length | Yen)]
        unsaid = next((name for name in measured if arguments[name] not in _numbers_said(request)), "")
        # For as long as a stranger's text is in the prompt, a call may be that text's idea.
        suspect = request.screen.untrusted or any(turn.untrusted for turn in request.history)
        return Intent(tool.name, arguments, doubtful=unsaid, suspect=suspect)


def _numbers_said(request: Request) -> list[object]:
    """A measurement or a sum that nobody said is the model's own, and is asked about."""
    said: list[object] = []
    for phrase in map(read, (request.text, *(turn.heard for turn in request.history[-2:]))):
        numbers = find_numbers(phrase)
        said += [number.value for number in numbers] + [length.value for length in find_lengths(phrase, numbers)]
    return said


class Cascade:
    """Side talk, answers to the assistant's questions, and private tools are settled on the device, always."""

    def __init__(self, toolbox: Toolbox, local: Router, client: Client, *, always: bool) -> None:
        self._tools, self._local, self._client, self._always = toolbox.tools, local, client, always
        self._llm = LlmRouter(toolbox, client)

    def route(self, request: Request) -> Decision:
        local = Decision() if request.steps else self._local.route(request)
        if not request.steps and not self._should_ask(local, request):
            return local
        if not request.final:
            return replace(local, provisional=True)
        try:
            return self._llm.route(request)
        except Unavailable as reason:
            return replace(local, tokens=reason.tokens, notes=[f"LLM not used: {reason}"])

    def _should_ask(self, local: Decision, request: Request) -> bool:
        if self._client.is_resting or local.answer or any(self._tools[i.tool].reach != "any" for i in local.intents):
            return False
        if not local.intents:
            return local.label == DECLINE
        asked = request.question.intent.tool if request.question else None
        if any(intent.replaces_last or intent.tool == asked for intent in local.intents):
            return False
        return self._always or local.confidence < SURE_ON_DEVICE
