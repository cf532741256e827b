"""Taught examples nudge the fitted heads. That takes milliseconds, where fitting a large pack anew takes a minute."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from voice_agent.agent.arguments import Choice, Named
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import ANSWERS, HESITATE
from voice_agent.agent.pack import Toolbox
from voice_agent.japanese.phrase import read, sound_of, to_kana
from voice_agent.routing.analysis import Analyzer
from voice_agent.routing.features import Features, bare_text, by_sound, by_spelling
from voice_agent.routing.linear import Floats
from voice_agent.routing.model import ABSENT, ANSWER, SOUND, SPELLING, TOOL, RouterModel
from voice_agent.routing.training import Row, context_of, span_gaps, tool_label, words_outside_marks


def taught(
    model: RouterModel, toolbox: Toolbox, lessons: Sequence[Example], embed: Callable[[Sequence[str]], Floats]
) -> RouterModel:
    """Of two lessons with the same words, the later stands."""
    latest = {
        (sound_of(piece.plain), piece.after): piece for lesson in lessons for piece in lesson.pieces if piece.label
    }
    analyze, words, contexts = Analyzer(toolbox), dict(model.words), list(model.contexts)
    wanted: dict[str, list[tuple[Features, str]]] = {}
    for example in latest.values():
        analysis, context = analyze(read(example.plain)), context_of(example)[-1:]
        contexts += [fact for fact in context if fact not in contexts]
        sound = by_sound(analysis, context)
        row = Row(example, analysis, sound, by_spelling(analysis, sound, embed([bare_text(analysis)])[0]))
        in_kana = by_sound(analyze(read(to_kana(example.plain))), context)
        for head, label in _labels(example, toolbox, model).items():
            wanted.setdefault(head + SOUND, []).extend([(sound, label), (in_kana, label)])
            wanted.setdefault(head + SPELLING, []).append((row.spelling or sound, label))
        if tool := toolbox.spoken_tools.get(example.label):
            words[tool.name] = words[tool.name] | set(words_outside_marks(row))
            for name in (name for name in tool.kinds if f"{tool.name}.{name}" in model.heads and example.spans):
                wanted.setdefault(f"{tool.name}.{name}", []).extend(span_gaps(tool, name, row))
    nudged = {name: model.heads[name].nudged(rows) for name, rows in wanted.items() if name in model.heads}
    return replace(model, heads=model.heads | nudged, words=words, contexts=contexts)


def _labels(example: Example, toolbox: Toolbox, model: RouterModel) -> dict[str, str]:
    """By head."""
    labels = {TOOL: tool_label(example, toolbox)}
    if example.label in (*ANSWERS, HESITATE):
        labels[ANSWER] = example.label
    tool = toolbox.spoken_tools.get(example.label)
    for name, kind in tool.kinds.items() if tool else ():
        head = f"{example.label}.{name}"
        if tool and isinstance(kind, Choice | Named) and head + SOUND in model.heads:
            if name in example.arguments:
                labels[head] = json.dumps(example.arguments[name], ensure_ascii=False)
            elif name not in tool.required and name not in example.spans:
                labels[head] = ABSENT
    return labels
