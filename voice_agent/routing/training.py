"""Fits the router's heads from examples."""

import json
import random
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from voice_agent.agent.arguments import Choice, Named, Text, Utterance
from voice_agent.agent.examples import (
    AMEND,
    APPROVE,
    CORRECTION,
    DECLINE,
    EARLIER,
    HESITATE,
    IGNORE,
    NEW_COMMAND,
    REJECT,
    SEQUENCE,
    Example,
)
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Tool
from voice_agent.japanese.phrase import PAUSE, read
from voice_agent.routing import augment
from voice_agent.routing.analysis import NUMBER, Analysis, Analyzer
from voice_agent.routing.features import Features, at_ending, at_gap, bare_text, by_sound, by_spelling, gaps
from voice_agent.routing.linear import Floats, Linear
from voice_agent.routing.model import (
    ABSENT,
    ANSWER,
    END,
    ENDING,
    OTHER,
    SOUND,
    SPELLING,
    SPLIT,
    START,
    TOOL,
    RouterModel,
    describe_call,
)

_ENOUGH_EXAMPLES = 60  # a label with fewer has each repeated, lest the thousands of negatives drown it
_SAME_REQUEST = 0.72  # cosine
_JOINED = 2500
_MOST_UNSPLIT = 7000


@dataclass(frozen=True)
class _Row:
    example: Example
    analysis: Analysis
    sound: Features
    spelling: Features | None


def fit(toolbox: Toolbox, examples: Sequence[Example], embed: Callable[[Sequence[str]], Floats]) -> RouterModel:
    rng = random.Random(0)
    analyze = Analyzer(toolbox)
    contexts = sorted({_context(example)[-1] for example in examples if example.after})
    written = [example for example in examples if example.label != SEQUENCE]
    written += augment.fragments(toolbox, rng)
    analysed = [(example, analyze(read(example.plain))) for example in written]
    meanings = embed([bare_text(analysis) for _, analysis in analysed])
    foreign = _not_covered(analysed, meanings, toolbox)
    analysed, meanings = list(compress(analysed, foreign)), meanings[foreign]

    def row(example: Example, analysis: Analysis, meaning: Floats | None = None) -> _Row:
        # An example that states no context holds in any, or the model would lean on the context alone.
        context = [c for c in _context(example) if c in contexts] or [c for c in contexts if rng.random() < 0.12]
        sound = by_sound(analysis, context)
        return _Row(example, analysis, sound, None if meaning is None else by_spelling(analysis, sound, meaning))

    originals = [row(*pair, meaning) for pair, meaning in zip(analysed, meanings, strict=True)]
    swaps = (augment.swapped_names(example, analysis, toolbox, rng) for example, analysis in analysed)
    rows = originals + [row(example, analyze(read(example.text))) for example in swaps if example]

    heads = _experts(TOOL, _balanced(rows), _tool_label)
    heads |= _experts(ANSWER, _answer_rows(originals, rng), _answer_label)
    for tool in toolbox.spoken_tools.values():
        heads |= _argument_heads(tool, [row for row in rows if row.example.label == tool.name])
    sequences = [_marked_shape(example, analyze) for example in examples if example.label == SEQUENCE]
    commands = [row.analysis.shape for row in rows if row.example.label in toolbox.tools and not _has_free_text(row)]
    heads[ENDING] = _endings([*sequences, *(row.analysis.shape for row in originals if row.example.label != DECLINE)])
    sequences = sequences * 2 + list(augment.joined_shapes(commands, min(_JOINED, 10 * len(commands)), rng))
    unsplit = [row.analysis.shape for row in originals if row.example.label not in (APPROVE, REJECT, AMEND)]
    heads[SPLIT] = _splitter(sequences + rng.sample(unsplit, min(len(unsplit), _MOST_UNSPLIT)), rng)
    return RouterModel(heads, contexts)


def _not_covered(analysed: Sequence[tuple[Example, Analysis]], meanings: Floats, toolbox: Toolbox) -> list[bool]:
    """The general examples decline all sorts of requests. Those that these packs do serve must not be learnt."""
    labels = np.array([example.label for example, _ in analysed])
    general = np.array([example.general for example, _ in analysed])
    suspects = np.flatnonzero(general & (labels == DECLINE))
    served = meanings[np.isin(labels, list(toolbox.tools))]
    kept = np.ones(len(labels), bool)
    if len(suspects) and len(served):
        nearest = np.sort(meanings[suspects] @ served.T)[:, -3:].mean(axis=1)
        kept[suspects[nearest > _SAME_REQUEST]] = False
    return list(kept)


def _has_free_text(row: _Row) -> bool:
    """Dictated text may hold anything, so it would teach the splitter nonsense. A short title does not."""
    return any(len(span) > 6 for span in row.example.spans.values())


def _context(example: Example) -> list[str]:
    tool, *words = example.after.split() or [""]
    return describe_call(tool, words) if tool else []


def _balanced(rows: Sequence[_Row]) -> list[_Row]:
    by_label: dict[str, list[_Row]] = {}
    for row in rows:
        by_label.setdefault(_tool_label(row.example), []).append(row)
    return [row for group in by_label.values() for row in group * min(8, -(-_ENOUGH_EXAMPLES // len(group)))]


def _tool_label(example: Example) -> str:
    """With nothing to answer, an answer is not for the assistant."""
    return IGNORE if example.label in (APPROVE, REJECT) else example.label


def _answer_label(example: Example) -> str:
    return example.label if example.label in (APPROVE, REJECT) else OTHER


def _answer_rows(rows: Sequence[_Row], rng: random.Random) -> list[_Row]:
    kept = (APPROVE, REJECT, IGNORE, HESITATE)
    return [
        row
        for row in rows
        if row.example.label in kept or rng.random() < (0.2 if row.example.label == DECLINE else 0.7)
    ]


def _experts(head: str, rows: Sequence[_Row], label: Callable[[Example], str]) -> dict[str, Linear]:
    """One expert hears sound alone and serves all-kana text; the other also reads spelling and meaning."""
    spelled = [(row.spelling, label(row.example)) for row in rows if row.spelling]
    known = {name for _, name in spelled}
    sounded = [(row.sound, name) for row in rows if (name := label(row.example)) in known]
    return {head + SOUND: _fit(sounded), head + SPELLING: _fit(spelled)}


def _fit(pairs: Iterable[tuple[Features, str]], regularization: float = 1.0) -> Linear:
    rows, labels = zip(*pairs, strict=True)
    return Linear.fit(rows, labels, regularization)


def _argument_heads(tool: Tool, rows: Sequence[_Row]) -> dict[str, Linear]:
    heads: dict[str, Linear] = {}
    for name, kind in tool.kinds.items():
        head = f"{tool.name}.{name}"
        given = {row.example.arguments[name] for row in rows if name in row.example.arguments}
        if (isinstance(kind, Choice) and given) or (isinstance(kind, Named) and given == {EARLIER}):
            # A required argument that an example leaves out is unlabelled there, not absent.
            labelled = [row for row in rows if name in row.example.arguments or name not in tool.required]

            def label(example: Example, name: str = name) -> str:
                return json.dumps(example.arguments[name], ensure_ascii=False) if name in example.arguments else ABSENT

            heads |= _experts(head, labelled, label)
        else:
            spans = [tagged for row in rows for tagged in _span_gaps(tool, name, row)]
            if {START, END} <= {tag for _, tag in spans}:
                heads[head] = _fit(spans)
    return heads


def _span_gaps(tool: Tool, name: str, row: _Row) -> list[tuple[Features, str]]:
    """The row's gaps, labelled with where the text argument `name` starts and ends."""
    example, analysis = row.example, row.analysis
    texts = [n for n in tool.kinds if type(tool.kind(n, example.arguments)) is Text]
    if name not in texts or isinstance(tool.kinds[name], Utterance):
        return []
    span = example.spans.get(name) or example.arguments.get(name) or (name == texts[0] and example.spans.get(""))
    start = analysis.phrase.text.find(read(str(span)).text) if span else -1
    tags = {}
    if start >= 0:
        tags = {_gap_at(analysis, start + len(read(str(span)).text)): END, _gap_at(analysis, start): START}
    return [(at_gap(analysis.shape, gap), tags.get(gap, OTHER)) for gap in gaps(analysis.shape)]


def _gap_at(analysis: Analysis, offset: int) -> int:
    offsets = analysis.phrase.offsets
    return next(gap for gap in gaps(analysis.shape) if offsets[analysis.starts[gap]] >= offset)


def _marked_shape(example: Example, analyze: Analyzer) -> str:
    pieces = re.split(f"([{NEW_COMMAND}{CORRECTION}])", example.text)
    return "".join(piece if i % 2 else analyze(read(piece)).shape for i, piece in enumerate(pieces))


def _endings(marked_shapes: Sequence[str]) -> Linear:
    """Tells the ends of utterances from the pauses inside them."""
    rows = []
    for shape in (re.sub(f"[{NEW_COMMAND}{CORRECTION}]", "", marked).strip(PAUSE) for marked in marked_shapes):
        rows += [(at_ending(shape[:i]), OTHER) for i, symbol in enumerate(shape) if symbol == PAUSE]
        rows.append((at_ending(shape), END))
    return _fit(rows)


def _splitter(marked_shapes: Sequence[str], rng: random.Random) -> Linear:
    rows = []
    for marked in marked_shapes:
        if rng.random() < 0.2:  # recognizers drop punctuation
            marked = marked.replace(PAUSE, "")
        shape, marks = "", {}
        for symbol in marked:
            if symbol in (NEW_COMMAND, CORRECTION):
                marks[len(shape)] = symbol
            else:
                shape += symbol
        for gap in gaps(shape)[1:-1]:
            tempting = shape[gap - 1] in (PAUSE, NUMBER) or max(shape[gap - 1 : gap + 1]) >= "\ue000"
            near_mark = any(abs(gap - mark) <= 3 for mark in marks)
            if gap in marks or tempting or rng.random() < (0.6 if near_mark else 0.25):
                rows.append((at_gap(shape, gap), marks.get(gap, OTHER)))
    return _fit(rows, regularization=0.7)
