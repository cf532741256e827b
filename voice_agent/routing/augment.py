"""More examples from the ones written: other options' names swapped in, corrections and ellipses."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from voice_agent.agent.arguments import Choice, Date, Integer, Option, Time
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import AMEND, LIKEWISE
from voice_agent.agent.pack import Toolbox
from voice_agent.routing.analysis import Analysis, choices

# These only manufacture training data; at run time no phrase is looked up.
EDITING_TERMS = (
    "いや", "いや、", "あ、いや", "あ、違う、", "違う", "違う違う、", "あ、ごめん", "ごめん、", "あ、ちゃう、",
    "ちゃうわ、", "じゃなくて", "じゃなくて、", "じゃなかった", "じゃない、", "やなくて", "ではなくて", "間違えた、",
    "あ、間違い、", "訂正、", "もとい、", "あ、やっぱ", "やっぱり", "あ、待って、", "いや待って、やっぱり",
    "あ、うそ、", "失礼、",
)  # fmt: skip
_AMENDMENTS = (
    "{term}{new}", "{term}{new}だった", "{term}{new}です", "{term}{new}ね", "{term}{new}だ", "{new}に直して",
    "{term}{new}に直して", "{new}の間違い", "{old}じゃなくて{new}", "{old}やなくて{new}や", "今の{new}に訂正",
)  # fmt: skip
_MOMENTS = ("明日", "金曜", "3時", "10時半", "あさっての2時", "45分")
_ELLIPSES = (
    "{new}は？",
    "{new}のほうは？",
    "じゃあ{new}は",
    "{new}も",
    "{new}も同じで",
    "{new}もお願い",
    "{new}はどう？",
)


def swapped_names(example: Example, analysis: Analysis, toolbox: Toolbox, rng: random.Random) -> Example | None:
    """The example with the option that it names replaced by another, so that every name meets every pattern."""
    tool = toolbox.tools.get(example.label)
    if tool is None or example.marks or example.after:
        return None
    text, arguments, edits = analysis.phrase.text, dict(example.arguments), []
    for name, value in example.arguments.items():
        choice, mentions = tool.kinds[name], analysis.mentions.get(name, [])
        if isinstance(choice, Choice) and [(m.value, m.exact) for m in mentions] == [(value, True)]:
            takes = type(next(o.takes for o in choice.options if o.value == value))
            others = [o for o in choice.options if o.names and type(o.takes) is takes]
            other = rng.choice([o for o in others if takes is not Choice or o.value == value])
            arguments[name] = other.value
            offsets = analysis.phrase.offsets
            edits.append((offsets[mentions[0].start], offsets[mentions[0].end], rng.choice(other.names)))
    limit = len(text)
    for start, end, spoken in sorted(edits, reverse=True):
        if end > limit:
            return None
        text, limit = text[:start] + spoken + text[end:], start
    return replace(example, text=text, arguments=arguments) if edits else None


def fragments(toolbox: Toolbox, rng: random.Random) -> Iterator[Example]:
    """Corrections and ellipses made of the packs' own names, which mean nothing without the previous call."""
    named = [options for _, c in choices(toolbox) if len(options := [o for o in c.options if o.names]) > 1]
    kinds = [kind for tool in toolbox.spoken_tools.values() for kind in tool.kinds.values()]
    kinds += [o.takes for _, choice in choices(toolbox) for o in choice.options if o.takes]

    def two_names(options: Sequence[Option]) -> list[str]:
        return [rng.choice(option.names) for option in rng.sample(options, 2)]

    pairs = [two_names(rng.choice(named)) for _ in range(120 if named else 0)]
    for _, new in pairs[:70]:
        yield Example(rng.choice(_ELLIPSES).format(new=new), LIKEWISE)
    if any(isinstance(kind, Integer) for kind in kinds):
        pairs += [[str(rng.randrange(10, 3000, 5)) for _ in range(2)] for _ in range(100)]
    if any(isinstance(kind, Date | Time) for kind in kinds):
        pairs += [rng.sample(_MOMENTS, 2) for _ in range(60)]
        yield from (Example(form.format(new=new), LIKEWISE) for form in _ELLIPSES for new in _MOMENTS[:2])
    for old, new in pairs:
        yield Example(rng.choice(_AMENDMENTS).format(term=rng.choice(EDITING_TERMS), old=old, new=new), AMEND)
