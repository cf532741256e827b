"""Fits the router's heads from examples."""

import json
import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, pairwise

import numpy as np

from voice_agent.agent.arguments import Choice, Label, Named, Text, Utterance, ValueOf
from voice_agent.agent.examples import CORRECTION, EARLIER, NEW_COMMAND, Example
from voice_agent.agent.labels import AMEND, ANSWERS, DECLINE, HESITATE, IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Tool
from voice_agent.japanese.phrase import PAUSE, read
from voice_agent.japanese.words import find_words
from voice_agent.routing import augment
from voice_agent.routing.analysis import NUMBER, Analysis, Analyzer
from voice_agent.routing.binding import numeric_arguments
from voice_agent.routing.features import Features, at_ending, at_gap, bare_text, by_sound, by_spelling, gaps
from voice_agent.routing.habits import learn_habits, share_habits
from voice_agent.routing.likeness import portray
from voice_agent.routing.linear import Floats, Linear
from voice_agent.routing.model import (
    ABSENT,
    ANSWER,
    DICTATING,
    END,
    ENDING,
    OTHER,
    SOUND,
    SPELLING,
    SPLIT,
    START,
    TOOL,
    UNLISTED,
    RouterModel,
    describe_call,
)

_ENOUGH_EXAMPLES = 60  # a label with fewer has each repeated, lest the thousands of negatives drown it
_SAME_REQUEST = 0.72  # cosine
_MOST_COMMANDS_AMONG_ANSWERS = 6000
_SEVERAL = "several"  # as an example's `after`: it is a whole sequence, which teaches no arguments


@dataclass(frozen=True)
class Row:
    example: Example
    analysis: Analysis
    sound: Features
    spelling: Features | None


def fit(toolbox: Toolbox, examples: Sequence[Example], embed: Callable[[Sequence[str]], Floats]) -> RouterModel:
    rng = random.Random(0)
    analyze = Analyzer(toolbox)
    contexts = sorted({context_of(example)[-1] for example in examples if example.after})
    written = [piece for example in examples for piece in example.pieces if piece.label]
    written += [whole for example in examples if (whole := _as_a_whole(example, toolbox))]
    written += augment.fragments(toolbox, rng)
    analysed = [(example, analyze(read(example.plain))) for example in written]
    meanings = embed([bare_text(analysis) for _, analysis in analysed])
    foreign = _not_covered(analysed, meanings, toolbox)
    analysed, meanings = list(compress(analysed, foreign)), meanings[foreign]

    def row(example: Example, analysis: Analysis, meaning: Floats | None = None) -> Row:
        # An example that states no context holds in any, or the model would lean on the context alone.
        context = [c for c in context_of(example) if c in contexts] or [c for c in contexts if rng.random() < 0.12]
        sound = by_sound(analysis, context)
        return Row(example, analysis, sound, None if meaning is None else by_spelling(analysis, sound, meaning))

    originals = [row(*pair, meaning) for pair, meaning in zip(analysed, meanings, strict=True)]
    swaps = (augment.swapped_names(example, analysis, toolbox, rng) for example, analysis in analysed)
    rows = originals + [row(example, analyze(read(example.text))) for example in swaps if example]

    heads = _experts(TOOL, _balanced(rows), lambda example: tool_label(example, toolbox))
    heads |= _experts(ANSWER, _answer_rows(originals, rng), _answer_label)
    single = [row for row in rows if row.example.after != _SEVERAL]
    words, habits = {}, {}
    for name, tool in toolbox.spoken_tools.items():
        its = [row for row in single if row.example.label == name]
        heads |= _argument_heads(tool, its)
        habits[name] = learn_habits(
            tool, [(row.example, row.analysis) for row in its] if numeric_arguments(tool) else []
        )
        words[name] = {word for row in its for word in words_outside_marks(row)}
    share_habits(habits)
    sequences = [_marked_shape(example, analyze) for example in examples if _has_cuts(example)]
    unsplit = [row.analysis.shape for row in originals if not _has_cuts(row.example) and row.example.after != _SEVERAL]
    heads[ENDING] = _endings([*sequences, *unsplit])
    if sequences:
        heads[SPLIT] = _splitter(sequences + rng.sample(unsplit, min(len(unsplit), 2 * len(sequences) + 200)), rng)
    labelled = [(*pair, meaning) for pair, meaning in zip(analysed, meanings, strict=True) if pair[0].after != _SEVERAL]
    return RouterModel(heads, contexts, words, habits, portray(toolbox, labelled, analyze, embed))


def _has_cuts(example: Example) -> bool:
    return len(example.pieces) > 1 or any(mark.argument == CORRECTION for mark in example.pieces[0].marks)


def _as_a_whole(example: Example, toolbox: Toolbox) -> Example | None:
    """Several commands in a breath are no side talk. They count as the longest of them."""
    longest = max(example.pieces, key=lambda piece: len(piece.plain))
    if len(example.pieces) == 1 or longest.label not in toolbox.tools:
        return None
    return Example(example.plain, longest.label, longest.arguments, after=_SEVERAL)


def words_outside_marks(row: Row) -> Iterator[str]:
    phrase = row.analysis.phrase
    marked = [range(phrase.position(mark.start), phrase.position(mark.end)) for mark in row.example.marks]
    for word in find_words(phrase) if phrase.is_spelled else ():
        if (word.is_noun or word.is_negation) and not any(word.start in span for span in marked):
            yield word.lemma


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


def context_of(example: Example) -> list[str]:
    tool, *words = example.after.replace(_SEVERAL, "").split() or [""]
    return describe_call(tool, words) if tool else []


def _balanced(rows: Sequence[Row]) -> list[Row]:
    by_label: dict[str, list[Row]] = {}
    for row in rows:
        by_label.setdefault(row.example.label, []).append(row)
    return [row for group in by_label.values() for row in group * min(8, -(-_ENOUGH_EXAMPLES // len(group)))]


def tool_label(example: Example, toolbox: Toolbox) -> str:
    """With nothing to answer, an answer is not for the assistant."""
    tool = toolbox.tools.get(example.label)
    if tool is None:
        return IGNORE if example.label in ANSWERS else example.label
    kinds = (tool.kind(name, example.arguments) for name, kind in tool.kinds.items() if isinstance(kind, ValueOf))
    is_open = any(isinstance(kind, Label) for kind in tool.kinds.values())
    return tool.name + DICTATING * (is_open and any(isinstance(kind, Text) for kind in kinds))


def _answer_label(example: Example) -> str:
    return example.label if example.label in (*ANSWERS, HESITATE) else OTHER


def _answer_rows(rows: Sequence[Row], rng: random.Random) -> list[Row]:
    kept = (*ANSWERS, IGNORE, HESITATE, AMEND)
    share = _MOST_COMMANDS_AMONG_ANSWERS / len(rows)
    return [row for row in rows if row.example.label in kept or rng.random() < share]


def _experts(head: str, rows: Sequence[Row], label: Callable[[Example], str]) -> dict[str, Linear]:
    """One expert hears sound alone and serves all-kana text; the other also reads spelling and meaning."""
    spelled = [(row.spelling, label(row.example)) for row in rows if row.spelling]
    known = {name for _, name in spelled}
    sounded = [(row.sound, name) for row in rows if (name := label(row.example)) in known]
    return {head + SOUND: _fit(sounded), head + SPELLING: _fit(spelled)}


def _fit(pairs: Iterable[tuple[Features, str]], regularization: float = 1.0) -> Linear:
    rows, labels = zip(*pairs, strict=True)
    return Linear.fit(rows, labels, regularization)


def _argument_heads(tool: Tool, rows: Sequence[Row]) -> dict[str, Linear]:
    heads: dict[str, Linear] = {}
    for name, kind in tool.kinds.items():
        head = f"{tool.name}.{name}"
        given = {row.example.arguments[name] for row in rows if name in row.example.arguments}
        if isinstance(kind, Label) and given - {EARLIER}:
            heads |= _label_experts(tool, name, rows)
        elif (type(kind) is Choice and given) or (isinstance(kind, Named) and given == {EARLIER}):
            # A required argument that an example leaves out is unlabelled there, not absent.
            labelled = [row for row in rows if name in row.example.arguments or name not in tool.required]
            heads |= _experts(head, labelled, partial(_argument_label, name))
        elif not (isinstance(kind, ValueOf) and isinstance(tool.kinds[kind.argument], Label)):
            spans = [tagged for row in rows for tagged in span_gaps(tool, name, row)]
            if {START, END} <= {tag for _, tag in spans}:
                heads[head] = _fit(spans)
    return heads


def _argument_label(name: str, example: Example) -> str:
    if name in example.arguments:
        return json.dumps(example.arguments[name], ensure_ascii=False)
    return ABSENT


def _label_experts(tool: Tool, name: str, rows: Sequence[Row]) -> dict[str, Linear]:
    """They learn to tell each option from any other name, so that a new thing is not taken for the nearest."""

    def label(example: Example) -> str:
        return UNLISTED if name in example.spans and name not in example.arguments else _argument_label(name, example)

    unlabelled = (json.dumps(EARLIER), *[ABSENT] * (name in tool.required))
    return _experts(f"{tool.name}.{name}", [row for row in rows if label(row.example) not in unlabelled], label)


def span_gaps(tool: Tool, name: str, row: Row) -> list[tuple[Features, str]]:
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
    def marked(piece: Example) -> str:
        edges = [0, *(mark.start for mark in piece.marks if mark.argument == CORRECTION), len(piece.plain)]
        return CORRECTION.join(analyze(read(piece.plain[start:end])).shape for start, end in pairwise(edges))

    return NEW_COMMAND.join(map(marked, example.pieces))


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
