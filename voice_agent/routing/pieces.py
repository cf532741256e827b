"""An utterance, and any piece of it, with all that the models make of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from voice_agent.japanese.phrase import Phrase
from voice_agent.routing.analysis import Analysis, Analyzer
from voice_agent.routing.features import bare_text, by_sound, by_spelling
from voice_agent.routing.likeness import compare
from voice_agent.routing.linear import Floats
from voice_agent.routing.model import DICTATING, TOOL, Evidence, RouterModel
from voice_agent.routing.reader import Structure
from voice_agent.routing.splitting import Span


@dataclass(frozen=True, eq=False)
class Piece:
    analysis: Analysis
    structure: Structure
    evidence: Evidence
    model: RouterModel

    @property
    def phrase(self) -> Phrase:
        return self.analysis.phrase

    @property
    def meaning(self) -> Floats | None:
        return self.evidence.spelling.meaning if self.evidence.spelling else None

    @cached_property
    def likeness(self) -> dict[str, dict[str, float]]:
        """To each tool that has few examples."""
        tools = {name: portrait for name, portrait in self.model.portraits.items() if "=" not in name}
        return compare(tools, self.analysis, self.meaning) if tools else {}

    @cached_property
    def _heads(self) -> dict[str, dict[str, float]]:
        return {}

    def odds(self, head: str = TOOL) -> dict[str, float]:
        """Each label's probability, likeliest first."""
        if head not in self._heads:
            probabilities = self.model.probabilities(head, self.evidence)
            self._heads[head] = dict(sorted(probabilities.items(), key=lambda item: -item[1]))
        return self._heads[head]

    def guess(self, head: str) -> tuple[str, float]:
        return next(iter(self.odds(head).items()))

    @property
    def label(self) -> str:
        return self.guess(TOOL)[0]

    def chance_of(self, tool: str) -> float:
        return self.odds().get(tool, 0) + self.odds().get(tool + DICTATING, 0)


def cut_pieces(
    whole: Analysis,
    structure: Structure,
    spans: Iterable[Span],
    analyze: Analyzer,
    embed: Callable[[Sequence[str]], Floats],
    model: RouterModel,
    context: Sequence[str],
) -> dict[Span, Piece]:
    """All at once, since one batch of embeddings costs little more than one."""
    size = len(whole.phrase.sound)
    analyses = {span: whole if span == (0, size) else analyze(whole.phrase.cut(*span)) for span in dict.fromkeys(spans)}
    spelled = {span: bare_text(analysis) for span, analysis in analyses.items() if analysis.phrase.is_spelled}
    meanings = dict(zip(spelled, embed(list(spelled.values())), strict=True)) if spelled else {}
    pieces = {}
    for span, analysis in analyses.items():
        sound = by_sound(analysis, context)
        spelling = by_spelling(analysis, sound, meanings[span]) if span in meanings else None
        pieces[span] = Piece(analysis, structure.cut(*span), Evidence(sound, spelling), model)
    return pieces
