"""The on-device router: text → mentions → candidate readings → one ranker → act, ask or stay silent."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from voice_agent.agent.arguments import Text, ValueOf
from voice_agent.agent.labels import HESITATE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Intent, Request
from voice_agent.japanese.phrase import PAUSE, read
from voice_agent.routing import evidence
from voice_agent.routing.analysis import Analysis, Analyzer
from voice_agent.routing.choosing import SURE_ENOUGH_TO_ACT, Chooser
from voice_agent.routing.clauses import ClauseReader, last_calls
from voice_agent.routing.drafting import Drafter
from voice_agent.routing.evidence import Row
from voice_agent.routing.linear import Floats
from voice_agent.routing.model import RouterModel, describe_call
from voice_agent.routing.pieces import Piece, cut_pieces
from voice_agent.routing.reader import CORRECTS, Reader, Structure
from voice_agent.routing.readings import Reading, readings
from voice_agent.routing.slots import SlotFiller
from voice_agent.routing.splitting import Span, Split, splits
from voice_agent.routing.statements import PUNCTUATION

_BEAM, _MARGIN = 2, 5.0


class Candidates(NamedTuple):
    readings: list[Reading]
    none_of_these: Row  # its score is the chance that the right reading was never proposed


class LocalRouter:
    def __init__(
        self,
        toolbox: Toolbox,
        model: RouterModel,
        embed: Callable[[Sequence[str]], Floats],
        reader: Reader,
        rank: Callable[[Sequence[Row]], Sequence[float]],
    ) -> None:
        self._tools, self._model, self._embed = toolbox.spoken_tools, model, embed
        self.analyze, self._read, self._rank = Analyzer(toolbox), reader, rank

    def route(self, request: Request) -> Decision:
        phrase = read(request.text)
        if not phrase.sound.strip(PAUSE):
            return Decision(label=HESITATE)
        analysis = self.analyze(phrase)
        decision = self._dictation(analysis) or self._choose(self.candidates(request, analysis))
        return replace(decision, finished=self._model.finished(analysis.shape))

    def candidates(
        self, request: Request, analysis: Analysis, width: int = _BEAM, margin: float = _MARGIN
    ) -> Candidates:
        structure = self._read(analysis, self.analyze.sorts)
        ways = splits(analysis, structure, self._model)
        pieces, reader = self.prepare(request, analysis, structure, ways)
        found = [reading for split in ways for reading in readings(split, pieces, reader, self._rank, width, margin)]
        words = evidence.of_the_words(pieces[0, len(analysis.phrase.sound)])
        best = max(found, key=lambda reading: reading.rows[0]["cuts_by_the_reader"])
        return Candidates(
            found, words | evidence.of_the_situation(request) | best.rows[0] | {"as_none": 1, "as_cuts": 0}
        )

    def prepare(
        self, request: Request, analysis: Analysis, structure: Structure, ways: Sequence[Split]
    ) -> tuple[dict[Span, Piece], ClauseReader]:
        whole = 0, len(analysis.phrase.sound)
        clauses = [attempts for split in ways for attempts in split.clauses]
        spans = [whole, *(span for attempts in clauses for span in (*attempts, (attempts[0][0], attempts[-1][1])))]
        facts = [
            fact
            for call in last_calls(request, self._tools)[-1:]
            for fact in describe_call(call.tool, [f"{name}={value}" for name, value in call.arguments.items()])
            if fact in self._model.contexts
        ]
        pieces = cut_pieces(analysis, structure, spans, self.analyze, self._embed, self._model, facts)
        return pieces, ClauseReader(self._tools, request, Drafter(request, SlotFiller(request)), pieces[whole])

    def _dictation(self, analysis: Analysis) -> Decision | None:
        """What follows the name of a field that takes text, and a pause, is that text, however it sounds."""
        phrase = analysis.phrase
        for tool in self._tools.values():
            fields = {name: kind.argument for name, kind in tool.kinds.items() if isinstance(kind, ValueOf)}
            for name, field in fields.items():
                for mention in analysis.mentions.get(field, [])[:1]:
                    chosen = {field: mention.value}
                    opens = mention.exact and not mention.start and phrase.sound.startswith(PAUSE, mention.end)
                    text = phrase.written(mention.end, len(phrase.sound)).strip(PUNCTUATION)
                    if opens and text and isinstance(tool.kind(name, chosen), Text):
                        cuts = self._read(analysis, self.analyze.sorts).cuts[: mention.end + 2, CORRECTS]
                        is_taken_back = cuts.max() > SURE_ENOUGH_TO_ACT  # 「メモ、じゃなくて写真」
                        return None if is_taken_back else Decision([Intent(tool.name, chosen | {name: text})])
        return None

    def _choose(self, candidates: Candidates) -> Decision:
        scores = [*(reading.score for reading in candidates.readings), *self._rank([candidates.none_of_these])]
        chooser = Chooser(self._tools, self._model.portraits)
        decisions = [reading.decision for reading in candidates.readings]
        return replace(chooser.choose(decisions, scores)[1], lacking=chooser.chance_of_lacking(decisions, scores))
