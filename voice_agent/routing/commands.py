"""Turns the pieces of an utterance into calls: corrections resolved, and what is unsaid taken from before."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from voice_agent.agent.arguments import Choice, Date, Integer, Text, Utterance, ValueOf
from voice_agent.agent.examples import AMEND, DECLINE, IGNORE, LIKEWISE
from voice_agent.agent.tool import Tool
from voice_agent.agent.turn import Intent
from voice_agent.japanese.phrase import Phrase
from voice_agent.routing.analysis import is_slot
from voice_agent.routing.model import Guess
from voice_agent.routing.slots import Segment, Slot, SlotFiller

_PIECE_IS_A_COMMAND = 0.55
_CHOICE_IS_SURE = 0.6
_LISTED = re.compile("(の[^、]{2,5})?[ともや]、?")  # the particles that join a list


class Command(NamedTuple):
    intent: Intent
    probability: float
    segment: Segment


class Resolver:
    def __init__(
        self, tools: Mapping[str, Tool], filler: SlotFiller, segment: Callable[[Phrase, Intent | None], Segment]
    ) -> None:
        self._tools, self._filler, self._segment = tools, filler, segment

    def commands(self, whole: Segment, groups: Sequence[Sequence[Phrase]], previous: Intent | None) -> list[Command]:
        found = self._from_pieces(whole, groups, previous) if sum(map(len, groups)) > 1 else []
        if not found and (command := self._resolve([whole], previous)):
            found = [command]
        return [each for command in found for each in self._distribute(command)]

    def _from_pieces(
        self, whole: Segment, groups: Sequence[Sequence[Phrase]], previous: Intent | None
    ) -> list[Command]:
        """Nothing, if the utterance is better read whole."""
        found: list[Command] = []
        verbless: list[Segment] = []
        unresolved = 0
        for phrases in groups:
            segments = [self._segment(phrase, previous) for phrase in phrases]
            command = self._resolve(segments, previous)
            if command is None or (len(groups) > 1 and command.segment.guess.probability < _PIECE_IS_A_COMMAND):
                verbless.append(segments[-1])
                unresolved += 1
                if command is None or not found or not _parallel(found[-1].segment, command.segment):
                    continue
                verbless.pop()
                unresolved -= 1
            for piece in (piece for piece in verbless if _parallel(piece, command.segment)):
                # 「明日は来客、あさっては会議を入れて」: the last verb serves both.
                borrowed = replace(piece, guess=Guess(command.intent.tool, command.probability))
                found += filter(None, [self._resolve([borrowed], None)])
                unresolved -= 1
            verbless = []
            if found and (command.intent.replaces_last or self._restates(found[-1].intent, command.intent)):
                replaces = found.pop().intent.replaces_last  # it corrects something said in this same breath
                command = command._replace(intent=replace(command.intent, replaces_last=replaces))
            if self._awaits_text(command.intent) and whole.guess.label == command.intent.tool and not found:
                return []  # what follows 「メモ、」 is its text, however like a command it sounds
            found.append(command)
            previous = command.intent
            self._filler.remember(previous)
        sure = min((command.probability for command in found), default=0.0)
        if whole.guess.label in (IGNORE, DECLINE):
            # Pieces of talk to someone else can each look like a command, so they must outvote the whole.
            return [] if (unresolved and whole.guess.probability > 0.7) or sure < whole.guess.probability else found
        corrected = any(len(phrases) > 1 for phrases in groups)
        if not corrected and self._is_one_request(found, whole, unresolved):
            return []
        kept = found[:1]
        for command in found[1:]:
            if self._covers(command.intent, kept[-1].intent):
                kept[-1] = command
            elif not self._covers(kept[-1].intent, command.intent):
                kept.append(command)
        return kept

    def _awaits_text(self, intent: Intent) -> bool:
        tool = self._tools[intent.tool]
        lacking = set(tool.required) - intent.arguments.keys()
        return any(type(tool.kind(name, intent.arguments)) is Text for name in lacking)

    def _covers(self, call: Intent, other: Intent) -> bool:
        """`other` adds nothing to `call`, but for the words that it was asked in."""
        tool = self._tools[other.tool]
        meant = [name for name in other.arguments if name in tool.required or type(tool.kinds[name]) is not Utterance]
        return call.tool == other.tool and all(call.arguments.get(name) == other.arguments[name] for name in meant)

    def _is_one_request(self, found: Sequence[Command], whole: Segment, unresolved: int) -> bool:
        """A wish and its "so redo it", or a subject and its question, were cut apart."""
        if len(found) == 1 and unresolved:
            return found[0].intent.tool == whole.guess.label or found[0].probability < whole.guess.probability
        if {command.intent.tool for command in found} != {whole.guess.label} or len(found) < 2:
            return False
        tool = self._tools[whole.guess.label]
        takes_names = any(isinstance(kind, Choice) and kind.options[0].names for kind in tool.kinds.values())
        wordy = tool.effects.needs_approval or any(isinstance(kind, Text) for kind in tool.kinds.values())
        return takes_names and wordy and not all(_slots(command.segment) for command in found)

    def _restates(self, first: Intent, second: Intent) -> bool:
        """The same choices with another number: only the later can stand."""
        tool = self._tools[second.tool]
        kinds = {name: tool.kind(name, second.arguments) for name in second.arguments}
        chosen = [name for name, kind in kinds.items() if isinstance(kind, Choice)]
        numeric = all(isinstance(kind, Choice | Integer) for kind in kinds.values()) and len(chosen) < len(kinds)
        same = first.tool == second.tool and all(first.arguments.get(n) == second.arguments[n] for n in chosen)
        return bool(chosen) and numeric and same and first.arguments.keys() <= second.arguments.keys()

    def _distribute(self, command: Command) -> list[Command]:
        """「AもBも外して」 is a call for each."""
        intent, analysis = command.intent, command.segment.analysis
        for name, value in intent.arguments.items():
            listed = [mention for mention in analysis.mentions.get(name, []) if mention.exact]
            values = list(dict.fromkeys(mention.value for mention in listed))
            joints = (analysis.phrase.sound[a.end : b.start] for a, b in pairwise(listed))
            if len(values) > 1 and value in values and all(map(_LISTED.fullmatch, joints)):
                calls = (replace(intent, arguments={**intent.arguments, name: each}) for each in values)
                return [command._replace(intent=call) for call in calls]
        return [command]

    def _resolve(self, attempts: Sequence[Segment], previous: Intent | None) -> Command | None:
        """The one call that a command's attempts add up to."""
        *earlier, last = attempts
        label, probability = last.guess
        if label in self._tools:
            tool = self._tools[label]
            before = self._filler.fill(tool, earlier[-1]) if earlier else {}
            dates = {name: slot.value for name, slot in before.items() if isinstance(tool.kinds[name], Date)}
            slots = self._complete(tool, self._filler.fill(tool, last, dates), earlier)
            values = {name: slot.value for name, slot in slots.items()}
            for name in (name for name in values if earlier and isinstance(tool.kinds[name], ValueOf)):
                # Its field may have come from an earlier attempt, and take another kind of value.
                if type(tool.kind(name, values)) is not Text:
                    slots[name] = self._filler.hear(tool, name, last, values, whole=False) or slots[name]
            guessed = [name for name in tool.required if name in slots and slots[name].probability < _CHOICE_IS_SURE]
            lacking = bool(earlier) and bool(set(tool.required) - slots.keys())
            unnamed = not last.analysis.mentions and previous and _recalls(last, previous)
            if (
                previous
                and previous.tool == label
                and (lacking or unnamed or (guessed and _carries_value(tool, slots)))
            ):
                varied = self._vary(previous, last, replaces=True)
                if varied:
                    return varied
            if guessed and _carries_value(tool, slots) and not tool.effects.read_only:
                slots[guessed[0]] = slots[guessed[0]]._replace(doubtful=True)
            return Command(_intent(tool, slots), min([probability, *(s.probability for s in slots.values())]), last)
        if earlier and (base := self._resolve(earlier, previous)):
            if previous and previous.tool == base.intent.tool and not earlier[0].analysis.mentions:
                return self._vary(previous, last, replaces=True)  # 「700じゃなくて720」 names nothing anew
            varied = self._vary(base.intent, last, replaces=base.intent.replaces_last)
            if varied and previous and set(self._tools[previous.tool].required) - varied.intent.arguments.keys():
                return self._vary(previous, last, replaces=True) or varied
            return varied  # with nothing new, the command was called off: 「次へ、いや、待って」
        if previous and label in (AMEND, LIKEWISE):
            return self._vary(previous, last, replaces=label == AMEND)
        return None

    def _complete(self, tool: Tool, slots: dict[str, Slot], earlier: Sequence[Segment]) -> dict[str, Slot]:
        """What the last attempt leaves unsaid stands as it was first said."""
        for segment in reversed(earlier):
            known = {name: slot.value for name, slot in slots.items() if slot.probability >= _CHOICE_IS_SURE}
            first_said = self._filler.fill(tool, segment, known)
            slots = first_said | {
                name: slot
                for name, slot in slots.items()
                if name in known or name not in first_said or first_said[name].probability < slot.probability
            }
        return {name: slots[name] for name in tool.kinds if name in slots}

    def _vary(self, base: Intent, segment: Segment, *, replaces: bool) -> Command | None:
        """`base` again, with what the segment names changed."""
        tool = self._tools[base.tool]
        fragment = replace(segment, guess=segment.guess._replace(label=AMEND))
        changes = self._filler.fill(tool, fragment, base.arguments)
        if not changes:
            return None
        slots = {name: Slot(value, doubtful=name == base.doubtful) for name, value in base.arguments.items()} | changes
        values = {name: slot.value for name, slot in slots.items()}
        for name, kind in tool.kinds.items():
            retyped = type(tool.kind(name, values)) is not type(tool.kind(name, base.arguments))
            if isinstance(kind, ValueOf) and retyped and name not in changes:
                slots.pop(name, None)
        ordered = {name: slots[name] for name in tool.kinds if name in slots}
        return Command(replace(_intent(tool, ordered), replaces_last=replaces), segment.guess.probability, segment)


def _slots(segment: Segment) -> list[str]:
    return list(filter(is_slot, segment.analysis.shape))


def _parallel(first: Segment, second: Segment) -> bool:
    return bool(_slots(first)) and _slots(first) == _slots(second)


def _recalls(segment: Segment, previous: Intent) -> bool:
    """「700じゃなくて720」 says the number that stands, and another."""
    numbers = {number.value for number in segment.analysis.numbers}
    return len(numbers) > 1 and any(value in numbers for value in previous.arguments.values() if isinstance(value, int))


def _carries_value(tool: Tool, slots: Mapping[str, Slot]) -> bool:
    return any(isinstance(tool.kinds[name], ValueOf) for name in slots)


def _intent(tool: Tool, slots: Mapping[str, Slot]) -> Intent:
    doubtful = next((name for name, slot in slots.items() if slot.doubtful), "")
    return Intent(tool.name, {name: slot.value for name, slot in slots.items()}, doubtful)
