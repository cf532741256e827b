"""How like a few examples an utterance is. A classifier learns little from eight, so the ranker is shown them too."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voice_agent.agent.arguments import Choice
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Tool
from voice_agent.japanese.phrase import PAUSE, read
from voice_agent.japanese.units import dimension_of
from voice_agent.japanese.words import is_negated
from voice_agent.routing.analysis import Analysis, Analyzer, is_slot
from voice_agent.routing.linear import Floats

FEW_EXAMPLES = 40
_SHARPNESS = 14.0  # of cosines, as log odds
_WRITTEN = re.compile("[一-鿿]+|[ァ-ー]{2,}")
Labelled = tuple[Example, Analysis, Floats]


@dataclass
class Portrait:
    """What a tool's, or an option's, examples have in common."""

    meanings: list[list[float]]
    cues: dict[str, float]  # for each run of sounds or kanji, how much it speaks for this and for nothing else
    traits: dict[str, float]  # the share of the examples that have each
    bare: float = 0  # the share that have no telling cue
    centre: Sequence[float] = ()  # of its own and its rivals' meanings, which is the trade that they share
    direction: Sequence[float] = ()  # from there, towards it and away from its rivals

    def __post_init__(self) -> None:
        arrays = (np.array(each, np.float32) for each in (self.meanings, self.centre, self.direction))
        self._vectors, self._centre, self._direction = arrays

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def cosines(self, meaning: Floats) -> Floats:
        return np.sort(self._vectors @ meaning)[::-1]

    def lean(self, meaning: Floats) -> float:
        """About 1 for one of its examples, and 0 for a rival's."""
        apart = meaning - self._centre
        return float(apart @ self._direction / (np.linalg.norm(apart) + 1e-6))

    def cue(self, cues: Iterable[str]) -> tuple[float, float]:
        """The strongest, and all together."""
        strengths = [self.cues.get(cue, 0) for cue in cues]
        return max(strengths, default=0), math.log1p(sum(strengths))


def cues_in(analysis: Analysis) -> set[str]:
    words = "".join(PAUSE if is_slot(symbol) else symbol for symbol in analysis.shape).split(PAUSE)
    cues = {word[at : at + size] for word in words for size in (2, 3, 4) for at in range(len(word) - size + 1)}
    text, offsets = list(analysis.phrase.text), analysis.phrase.offsets
    for start, end in analysis.masked:
        text[offsets[start] : offsets[end]] = " " * (offsets[end] - offsets[start])
    runs = _WRITTEN.findall("".join(text))
    return cues | {
        run[at : at + size] for run in runs for size in (1 + (run < "一"), 2) for at in range(len(run) - size + 1)
    }


def traits_of(analysis: Analysis) -> dict[str, set[str]]:
    """By sort."""
    lettered = [code.code for code in analysis.codes if not code.code.isdigit()]
    return {
        "numbers": {f"#{min(len(analysis.quantities), 3)}"},
        "units": {f"unit {dimension_of(quantity)}" for quantity in analysis.quantities},
        "codes": {"code " + re.sub(r"\d", "9", re.sub("[A-Z]", "A", code.replace("-", ""))) for code in lettered}
        or {"no code"},
        "names": {f"name {key}" for key, found in analysis.mentions.items() if any(m.exact for m in found)}
        or {"no name"},
        "negated": {f"negated {is_negated(analysis.phrase)}"},
    }


def _directions(groups: Mapping[str, Sequence[tuple[Analysis, Floats]]]) -> tuple[list[float], dict[str, list[float]]]:
    """Ridge regression, which from so few examples does better than the nearest of them."""
    meanings = np.array([meaning for its in groups.values() for _, meaning in its])
    apart = meanings - meanings.mean(axis=0)
    apart /= np.linalg.norm(apart, axis=1, keepdims=True) + 1e-6
    members = np.repeat(np.eye(len(groups)), list(map(len, groups.values())), axis=0)
    weights = np.linalg.solve(apart.T @ apart + np.eye(apart.shape[1]), apart.T @ members)
    return meanings.mean(axis=0).round(4).tolist(), dict(zip(groups, weights.T.round(4).tolist(), strict=True))


def _portraits(
    groups: Mapping[str, Sequence[tuple[Analysis, Floats]]], background: Counter[str]
) -> dict[str, Portrait]:
    """`background` is the share of other talk that holds each cue."""
    cues = {name: [cues_in(analysis) for analysis, _ in its] for name, its in groups.items()}
    shares = {
        name: {cue: n / len(its) for cue, n in Counter(c for each in its for c in each).items()}
        for name, its in cues.items()
    }
    portraits, (centre, directions) = {}, _directions(groups)
    for name, its in groups.items():
        strengths = {}
        for cue, share in shares[name].items():
            elsewhere = sum(other.get(cue, 0) for other in shares.values()) - share + 8 * background[cue]
            weight = 1 if cue[0] >= "一" or len(cue) > 2 else 0.5
            strengths[cue] = round(weight * math.sqrt(share) * (share / (share + elsewhere)) ** 2, 3)
        once = 1.01 / math.sqrt(len(its))
        bare = sum(max((strengths[cue] for cue in each), default=0) <= once for each in cues[name]) / len(its)
        traits = Counter(trait for analysis, _ in its for sort in traits_of(analysis).values() for trait in sort)
        meanings = [meaning.round(4).tolist() for _, meaning in its]
        telling = {cue: strength for cue, strength in strengths.items() if strength > 0.02}
        portraits[name] = Portrait(
            meanings, telling, {trait: n / len(its) for trait, n in traits.items()}, bare, centre, directions[name]
        )
    return portraits


def portray(
    toolbox: Toolbox, examples: Sequence[Labelled], analyze: Analyzer, embed: Callable[[Sequence[str]], Floats]
) -> dict[str, Portrait]:
    """Of each tool with few examples, by its name; and of each of its options, as tool.argument=value."""
    by_label: dict[str, list[Labelled]] = {}
    for labelled in examples:
        if labelled[0].label in toolbox.spoken_tools or (labelled[0].label == IGNORE and not labelled[0].general):
            by_label.setdefault(labelled[0].label, []).append(labelled)
    few = {label: its for label, its in by_label.items() if len(its) < FEW_EXAMPLES}
    if not few.keys() - {IGNORE}:
        return {}
    others = [analysis for example, analysis, _ in examples if example.label not in few]
    others = others[:: 1 + len(others) // 3000]
    background = Counter(
        {cue: n / len(others) for cue, n in Counter(c for each in others for c in cues_in(each)).items()}
    )
    portraits = _portraits({label: [each[1:] for each in its] for label, its in few.items()}, background)
    for label in few.keys() - {IGNORE}:
        portraits |= _of_options(toolbox.tools[label], few[label], analyze, embed, background)
    return portraits


def _of_options(
    tool: Tool,
    examples: Sequence[Labelled],
    analyze: Analyzer,
    embed: Callable[[Sequence[str]], Floats],
    background: Counter[str],
) -> dict[str, Portrait]:
    portraits: dict[str, Portrait] = {}
    for name, kind in tool.kinds.items():
        groups = {}
        for option in kind.options if type(kind) is Choice and len(kind.options) < FEW_EXAMPLES else ():
            names = list(option.names) or [str(option.value).replace("_", " ")]
            its = [(analyze(read(word)), meaning) for word, meaning in zip(names, embed(names), strict=True)]
            its += [each[1:] for each in examples if each[0].arguments.get(name) == option.value]
            groups[option_key(tool, name, option.value)] = its
        portraits |= _portraits(groups, background) if groups else {}
    return portraits


def option_key(tool: Tool, argument: str, value: object) -> str:
    return f"{tool.name}.{argument}={value}"


def compare(
    portraits: Mapping[str, Portrait], analysis: Analysis, meaning: Floats | None
) -> dict[str, dict[str, float]]:
    """For each of these rivals, its likeness on its own and against the best of the others."""
    cues, traits = cues_in(analysis), traits_of(analysis)
    rows: dict[str, dict[str, float]] = {}
    for name, portrait in portraits.items():
        strongest, together = portrait.cue(cues)
        rows[name] = {"cue": strongest, "cues": together}
        rows[name] |= {
            f"same_{sort}": min((portrait.traits.get(t, 0) for t in its), default=0.5) for sort, its in traits.items()
        }
        if meaning is not None:
            cosines = portrait.cosines(meaning)
            rows[name] |= {"nearest": float(cosines[0]), "near": float(cosines[:3].mean())}
            rows[name] |= {"lean": (lean := portrait.lean(meaning)), "overall": lean + together / 2}
    total = sum(math.exp(_SHARPNESS * row.get("near", 0)) for row in rows.values())
    for name, row in list(rows.items()):
        rivals = [other for other_name, other in rows.items() if other_name != name]
        leads = {
            f"{key}_lead": row[key] - max((r[key] for r in rivals), default=0)
            for key in ("cue", "cues", "nearest", "near", "lean", "overall")
            if key in row
        }
        share = {"near_share": math.exp(_SHARPNESS * row["near"]) / total} if "near" in row else {}
        rows[name] = row | leads | share | {"bare": portraits[name].bare}
    return rows
