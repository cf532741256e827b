"""Whole readings of an utterance: a way to cut it, and a meaning for each clause."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from voice_agent.agent.labels import APPROVE, IGNORE, REJECT
from voice_agent.agent.turn import Decision, Intent
from voice_agent.routing.clauses import Clause, ClauseReader, Spot
from voice_agent.routing.evidence import Row
from voice_agent.routing.pieces import Piece
from voice_agent.routing.splitting import Span, Split


@dataclass(frozen=True)
class Reading:
    rows: Sequence[Row]  # one for the cuts, and one for each clause
    clauses: Sequence[Clause] = ()
    intents: Sequence[Intent] = ()
    score: float = 0.0

    @property
    def answer(self) -> Literal["approve", "reject"] | None:
        label = self.clauses[0].label
        return "approve" if label == APPROVE else "reject" if label == REJECT else None

    @property
    def decision(self) -> Decision:
        return Decision(self.intents, "" if self.intents or self.answer else self.clauses[0].label, self.answer)

    def then(self, clause: Clause, score: float) -> Reading:
        intents = [*self.intents[: len(self.intents) - clause.corrects], *clause.intents]
        row = clause.row | {"after_an_answer": bool(self.clauses and self.answer)}
        return Reading([*self.rows, row], [*self.clauses, clause], intents, self.score + score)


def spots(split: Split, pieces: Mapping[Span, Piece]) -> list[Spot]:
    together = [pieces[attempts[0][0], attempts[-1][1]] for attempts in split.clauses]
    return [
        Spot(
            [pieces[span] for span in attempts],
            together[index],
            [*together[max(index - 1, 0) : index], *together[index + 1 : index + 2]],
            is_first=index == 0,
            is_last=index == len(together) - 1,
        )
        for index, attempts in enumerate(split.clauses)
    ]


def readings(
    split: Split,
    pieces: Mapping[Span, Piece],
    reader: ClauseReader,
    score: Callable[[Sequence[Row]], Sequence[float]],
    width: int,
    margin: float,
) -> list[Reading]:
    """The `width` best by `score`, within `margin` of the best, found a clause at a time."""
    row = {
        "as_cuts": 1,
        "clauses": len(split.clauses) - 1,
        "attempts": sum(map(len, split.clauses)) - len(split.clauses),
    }
    cuts = {**row, "cuts_by_the_reader": max(split.by_the_reader, -20) / 4, "cuts_by_the_pack": split.by_the_pack}
    beam = [Reading([cuts], score=score([cuts])[0])]
    for spot in spots(split, pieces):
        options = [(reading, clause) for reading in beam for clause in _options(reader, spot, reading)]
        longer = [reading.then(clause, 0) for reading, clause in options]
        scores = score([reading.rows[-1] for reading in longer]) if longer else []
        beam = sorted((r.then(c, s) for (r, c), s in zip(options, scores, strict=True)), key=lambda r: -r.score)
        beam = [reading for reading in beam if reading.score > beam[0].score - margin]
        beam = beam[: width * (4 if spot.is_last else 1)]
    return beam


def _options(reader: ClauseReader, spot: Spot, so_far: Reading) -> Iterator[Clause]:
    for label in reader.labels(spot):
        # Whoever turns to someone else has not answered: 「はい、もしもし」. And talk that is all aside needs no cuts.
        is_barred = label == IGNORE and not spot.is_first and (so_far.answer or (spot.is_last and not so_far.intents))
        if not is_barred:
            yield from reader.clauses(spot, label, so_far.intents)
