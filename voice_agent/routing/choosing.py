"""From candidates' scores to one decision: act, ask, keep the words, or stay silent."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import numpy as np

from voice_agent.agent.arguments import Choice, Label, Number, Structured, Text, ValueOf
from voice_agent.agent.labels import HESITATE, IGNORE
from voice_agent.agent.tool import Tool
from voice_agent.agent.turn import Decision, Intent
from voice_agent.japanese.phrase import sound_of
from voice_agent.routing.reader import softmax

# Probabilities. Under the first, a value is asked about and nothing is approved; under the second, nothing is called.
SURE_ENOUGH_TO_ACT, SURE_ENOUGH_TO_ASK = 0.6, 0.2
_SURE_FROM_FEW_EXAMPLES = 0.7  # a tool with few examples asks about any change under it
_SAME_NAME = 0.6  # the share of their sounds that two wordings of a free name have in common


class Chooser:
    def __init__(
        self, tools: Mapping[str, Tool], with_few_examples: Container[str] = (), sure_enough: float = SURE_ENOUGH_TO_ACT
    ) -> None:
        self._tools, self._with_few_examples, self._sure_enough = tools, with_few_examples, sure_enough

    def choose(self, candidates: Sequence[Decision], scores: Sequence[float]) -> tuple[int, Decision]:
        """The last score is that of "none of these". Candidates that mean the same pool their probability."""
        chances = softmax(np.array(scores)).tolist()[:-1]
        meanings = list(map(self.meaning, candidates))
        pooled: Counter[tuple[str, ...]] = Counter()
        for meaning, chance in zip(meanings, chances, strict=True):
            pooled[meaning] += chance
        index = max(range(len(candidates)), key=lambda each: (pooled[meanings[each]], chances[each]))
        best, weighed = candidates[index], list(zip(candidates, chances, strict=True))
        best = replace(best, intents=self._said_once(best.intents), confidence=pooled[meanings[index]])
        if (
            best.answer == "approve"
            and sum(p for other, p in weighed if other.answer == "approve") < SURE_ENOUGH_TO_ACT
        ):
            return index, replace(best, intents=(), answer=None, label=HESITATE)
        placed = [(self._placed(other.intents), chance) for other, chance in weighed]
        as_said = [(other.intents, chance) for other, chance in weighed]
        support = [
            max(self._support(intent, as_said), self._support(there, placed))
            for intent, there in zip(best.intents, self._placed(best.intents), strict=True)
        ]
        if support and max(support) < SURE_ENOUGH_TO_ASK and not any(map(self._is_out_of_range, best.intents)):
            return index, replace(best, intents=(), label=IGNORE, provisional=False)
        intents = [self._checked(intent, chance) for intent, chance in zip(best.intents, support, strict=True)]
        if any(self._tools[intent.tool].stored_at_once(intent.arguments) for intent in intents):
            intents += self._words_to_keep(intents, weighed)
        return index, best if intents == list(best.intents) else replace(best, intents=intents, provisional=False)

    def chance_of_lacking(self, candidates: Sequence[Decision], scores: Sequence[float]) -> float:
        """That the last call has yet to get a required argument."""
        last_calls = zip((each.intents[-1:] for each in candidates), softmax(np.array(scores)).tolist(), strict=False)
        return sum(p for calls, p in last_calls for c in calls if set(self._tools[c.tool].required) - set(c.arguments))

    def meaning(self, decision: Decision) -> tuple[str, ...]:
        calls = (repr((intent.tool, self._essentials(intent))) for intent in decision.intents)
        return tuple(dict.fromkeys(filter(None, (decision.answer, *calls)))) or (decision.label,)

    def agree(self, first: Intent, second: Intent) -> bool:
        """The same call, though a free name may be worded a little differently."""
        if first.tool != second.tool:
            return False
        mine, its, kinds = self._essentials(first), self._essentials(second), self._tools[first.tool].kinds
        return mine.keys() == its.keys() and all(_is_alike(kinds[name], mine[name], its[name]) for name in mine)

    def mean_the_same(self, first: Decision, second: Decision) -> bool:
        if not (first.intents and len(first.intents) == len(second.intents)):
            return self.meaning(first) == self.meaning(second)
        return first.answer == second.answer and all(map(self.agree, first.intents, second.intents, strict=True))

    def is_a_note(self, intent: Intent) -> bool:
        tool = self._tools[intent.tool]
        values = (name for name in intent.arguments if isinstance(tool.kinds[name], ValueOf))
        return any(isinstance(tool.kind(name, intent.arguments), Text) for name in values)

    def _essentials(self, intent: Intent) -> dict[str, object]:
        """Without free text, whose ends differ between any two readings, or what only adds detail."""
        tool, kept = self._tools[intent.tool], {}
        for name, value in intent.arguments.items():
            kind = tool.kind(name, intent.arguments)
            is_detail = type(kind) is Label and not kind.options and name not in tool.required
            if not (is_detail or isinstance(kind, Text | Structured)):
                kept[name] = value
        return kept

    def _said_once(self, intents: Sequence[Intent]) -> list[Intent]:
        """Asking twice in a breath is one request. Two photos, or two moves, are two."""
        kept: list[Intent] = []
        for intent in intents:
            effects = self._tools[intent.tool].effects
            kept += [intent] * (not (intent in kept and (effects.read_only or effects.needs_approval)))
        return kept

    def _is_out_of_range(self, intent: Intent) -> bool:
        """The ranker takes such a number for a misreading. If nothing else is likelier, the person must be told."""
        kinds = self._tools[intent.tool].kinds
        return any(
            isinstance(kind := kinds[name], Number) and not kind.allows(v) for name, v in intent.arguments.items()
        )

    def _placed(self, intents: Sequence[Intent]) -> list[Intent]:
        """Each with the place last named, so that "go there, then store it" and "store it there" support each other."""
        placed = []
        place: Mapping[str, object] = {}
        for intent in intents:
            tool = self._tools[intent.tool]
            place = tool.place_in(intent.arguments) or place
            if there := tool.place_in(place):
                values = {name: value for name, value in intent.arguments.items() if not isinstance(value, bool)}
                intent = replace(intent, arguments=values | there)
            placed.append(intent)
        return placed

    def _support(self, intent: Intent, weighed: Sequence[tuple[Sequence[Intent], float]]) -> float:
        """A number under a free name overwrites no field, so a note that holds the same number speaks for it too."""
        tool = self._tools[intent.tool]
        numbers = [intent.arguments[name] for name in tool.stored_at_once(intent.arguments)]
        is_free = any(
            type(k := tool.kinds[n]) is Label and k.options and not k.lists(v) for n, v in intent.arguments.items()
        )

        def supports(other: Intent) -> bool:
            is_noted = is_free and self.is_a_note(other) and all(str(n) in str(other.arguments) for n in numbers)
            return is_noted or self.agree(intent, other)

        return sum(chance for others, chance in weighed if any(map(supports, others)))

    def _checked(self, intent: Intent, support: float) -> Intent:
        tool = self._tools[intent.tool]
        values = tool.stored_at_once(intent.arguments)
        has_few = tool.name in self._with_few_examples
        needed = _SURE_FROM_FEW_EXAMPLES if has_few else self._sure_enough
        if has_few and not (values or tool.effects.read_only or tool.effects.needs_approval):
            values = [name for name in intent.arguments if type(tool.kinds[name]) is Choice]
        return replace(intent, doubtful=values[-1]) if values and support < needed else intent

    def _words_to_keep(self, intents: Sequence[Intent], weighed: Sequence[tuple[Decision, float]]) -> list[Intent]:
        """A remark beside a value is kept even when it only may be one: a spare note costs less than a lost one."""
        stored = str([list(intent.arguments.values()) for intent in intents])

        def adds_words(note: Intent) -> bool:
            kinds = ((self._tools[note.tool].kind(name, note.arguments), v) for name, v in note.arguments.items())
            return self.is_a_note(note) and any(isinstance(kind, Text) and text not in stored for kind, text in kinds)

        noting = [(p, notes) for other, p in weighed if (notes := list(filter(adds_words, other.intents)))]
        is_likely = sum(chance for chance, _ in noting) >= SURE_ENOUGH_TO_ASK
        return max(noting, key=lambda item: item[0])[1] if is_likely and not any(map(self.is_a_note, intents)) else []


def _is_alike(kind: object, first: object, second: object) -> bool:
    if first == second or not isinstance(kind, Label) or kind.lists(first) or kind.lists(second):
        return first == second
    fewer, more = sorted((set(sound_of(str(first))), set(sound_of(str(second)))), key=len)
    return len(fewer & more) >= _SAME_NAME * len(more)
