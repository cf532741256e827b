"""A router that is told what an utterance means. It notes which of the real router's readings were right."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from training.marking import UNKNOWN
from voice_agent.agent.arguments import Code, Date, Kind, Label, Text, Time
from voice_agent.agent.examples import EARLIER, Example
from voice_agent.agent.labels import AMEND, ANSWERS, HESITATE, IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Intent, Request
from voice_agent.japanese.codes import plain_code
from voice_agent.japanese.phrase import read
from voice_agent.routing.choosing import Chooser
from voice_agent.routing.clauses import Clause
from voice_agent.routing.evidence import Row
from voice_agent.routing.local import LocalRouter
from voice_agent.routing.reader import GOES_ON, Reader, Structure
from voice_agent.routing.readings import Reading, spots
from voice_agent.routing.splitting import Split, as_clauses
from voice_agent.routing.training import tool_label

_WIDE_BEAM = 4


@dataclass(frozen=True)
class Lesson:
    text: str
    candidates: list[Sequence[Row]]  # the last is "none of these"
    right: list[bool]
    meanings: Sequence[object] = ()  # for whoever studies the misses; the last is the truth


def before_any_training(rows: Sequence[Row]) -> list[float]:
    """Only decides which readings the ranker gets to learn from."""
    weights = {
        "log_chance": 4,
        "log_sureness": 4,
        "left_numbers": -2,
        "missing": -1,
        "varied_name": -1,
        "plausible_1": 1,
        "like_cue_lead": 2,
        "like_lean_lead": 3,
        "option_named": 2,
        "other_named": -2,
        "numbers_lag": -1,
        "left_codes": -2,
    }
    return [sum(weight * row.get(name, 0) for name, weight in weights.items()) for row in rows]


class Oracle:
    def __init__(self, toolbox: Toolbox, router: LocalRouter, reader: Reader) -> None:
        self._toolbox, self._router, self._reader = toolbox, router, reader
        self._chooser = Chooser(toolbox.tools)
        self.lessons: list[Lesson] = []
        self.understood = False

    def expect(self, example: Example, marks: np.ndarray, *, learns: bool, follows_on: bool = True) -> None:
        """Unless it `follows_on`, the turns before it were chosen at random, and nothing is carried from them."""
        self._example, self._marks, self._learns, self._follows_on = example, marks, learns, follows_on

    def route(self, request: Request) -> Decision:
        analysis = self._router.analyze(read(request.text))
        truth = self._truth(request, analysis)
        self.understood = truth is not None
        if truth is None:
            return Decision(label=IGNORE)
        if self._learns:
            found, none = self._router.candidates(request, analysis, _WIDE_BEAM, math.inf)
            if not self._follows_on:
                found = [r for r in found if not (_leans_on_the_past(r.rows[1]) and r.rows[1].get("as_command"))]
            right = self._right(found, truth)
            text = "".join(f"{turn.heard} → " for turn in request.history[-1:]) + request.text
            meanings = [self._chooser.meaning(reading.decision) for reading in (*found, truth)]
            self.lessons.append(Lesson(text, [*(r.rows for r in found), [none]], [*right, not any(right)], meanings))
        return truth.decision

    def _right(self, found: Sequence[Reading], truth: Reading) -> list[bool]:
        return [self._agrees(reading, truth) for reading in found]

    def _truth(self, request: Request, analysis) -> Reading | None:
        guessed = self._reader(analysis, self._router.analyze.sorts)
        heads = zip((guessed.cuts, guessed.roles, guessed.uses), self._marks.T, strict=False)
        structure = Structure(
            *(
                np.where((marks == UNKNOWN)[:, None], odds, np.eye(odds.shape[1])[marks.clip(0)])
                for odds, marks in heads
            ),
            guessed.moods,
        )
        cuts = {position: cut for position, cut in enumerate(self._marks[:, 0].tolist()) if cut != GOES_ON}
        split = Split(as_clauses(cuts, len(self._marks)), 0, 0)
        if len(split.clauses) != len(self._example.pieces):
            return None
        pieces, reader = self._router.prepare(request, analysis, structure, [split])
        reading, is_waiting = Reading([]), request.awaits_approval or request.question
        for spot, piece in zip(spots(split, pieces), self._example.pieces, strict=True):
            label = piece.label if is_waiting and piece.label in ANSWERS else tool_label(piece, self._toolbox)
            options = [
                clause for clause in reader.clauses(spot, label, reading.intents) if self._is_as_labelled(clause, piece)
            ]
            if not options:
                return None
            reading = reading.then(min(options, key=_strain), 0)
        return reading

    def _is_as_labelled(self, clause: Clause, piece: Example) -> bool:
        if not clause.intents or piece.label not in self._toolbox.tools:
            return not (clause.row.get("missing") and not clause.row.get("as_answer"))
        tool, arguments = self._toolbox.tools[piece.label], clause.intents[0].arguments
        stated = {name: value for name, value in piece.arguments.items() if value != EARLIER}
        carries = any(
            value == EARLIER and isinstance(tool.kinds[name], Label) for name, value in piece.arguments.items()
        )
        if carries != bool(clause.row.get("carried")) and (carries or not (stated or clause.row.get("corrected"))):
            return False
        if carries and clause.row.get("varied_name"):
            return False
        lacks_a_value = piece.spans and clause.row.get("missing")
        return not lacks_a_value and all(
            plain_code(str(arguments.get(n))) == plain_code(str(v)) for n, v in stated.items()
        )

    def _agrees(self, reading: Reading, truth: Reading) -> bool:
        said, meant, chooser = reading.decision, truth.decision, self._chooser
        if said.answer != meant.answer or said.label not in (meant.label, IGNORE * (meant.label == HESITATE) or None):
            return False
        if _carried(reading) != _carried(truth) and chooser.meaning(said) != chooser.meaning(meant):
            return False
        # Notes may be cut anywhere, so long as their words are kept, and none is made of a mere command.
        noted, wanted_words = _noted(reading), _noted(truth)
        if len(wanted_words - noted) > 0.25 * len(wanted_words) or (noted and not wanted_words):
            return False
        calls, wanted = ([i for i in each.intents if not chooser.is_a_note(i)] for each in (said, meant))
        return len(calls) == len(wanted) and all(
            chooser.agree(call, its) and (its.replaces_last or not call.replaces_last or self._only_reads(call))
            for call, its in zip(calls, wanted, strict=True)
        )

    def _only_reads(self, intent: Intent) -> bool:
        return self._toolbox.tools[intent.tool].effects.read_only


class LabelledOracle(Oracle):
    """For examples whose headers give every value. What the router cannot offer is a lesson too: none is right."""

    def _truth(self, request: Request, analysis) -> Reading | None:
        pieces, tools = self._example.pieces, self._toolbox.tools
        is_labelled = self._learns and all(piece.label in (*tools, IGNORE) for piece in pieces)
        calls = (
            [Intent(piece.label, self._typed(piece)) for piece in pieces if piece.label in tools] if is_labelled else []
        )
        self._is_by_label = bool(calls)
        return Reading([], [Clause(calls[0].tool, {}, calls)], calls) if calls else super()._truth(request, analysis)

    def _typed(self, piece: Example) -> dict[str, object]:
        kinds = self._toolbox.tools[piece.label].kinds
        return {name: str(value) if isinstance(kinds[name], Code) else value for name, value in piece.arguments.items()}

    def _right(self, found: Sequence[Reading], truth: Reading) -> list[bool]:
        """Where no reading has every value, one that lacks some and so asks is the best there is."""
        if not self._is_by_label:
            return super()._right(found, truth)
        exact = [self._matches(reading, truth, may_lack=False) for reading in found]
        return exact if any(exact) else [self._matches(reading, truth, may_lack=True) for reading in found]

    def _matches(self, reading: Reading, truth: Reading, *, may_lack: bool) -> bool:
        if (
            reading.answer
            or len(reading.intents) != len(truth.intents)
            or any(i.replaces_last for i in reading.intents)
        ):
            return False
        for said, meant in zip(reading.intents, truth.intents, strict=True):
            kinds = self._toolbox.tools[said.tool].kinds
            mine, its = (
                {
                    n: plain_code(v) if isinstance(v, str) else v
                    for n, v in call.arguments.items()
                    if n in kinds and _is_labelled(kinds[n])
                }
                for call in (said, meant)
            )
            if said.tool != meant.tool or not (mine == its or (may_lack and mine.items() <= its.items())):
                return False
        return True


def _is_labelled(kind: Kind) -> bool:
    return not isinstance(kind, Date | Time | Text)


def _leans_on_the_past(row: Row) -> bool:
    return bool(row.get("carried") or row.get("subject_carried"))


def _carried(reading: Reading) -> int:
    return sum(bool(clause.row.get("carried")) for clause in reading.clauses)


def _noted(reading: Reading) -> set[str]:
    notes = "".join(str(i.arguments.get("value")) for i in reading.intents if i.arguments.get("field") == "note")
    return {notes[at : at + 2] for at in range(len(notes) - 1) if not re.search("[、。]", notes[at : at + 2])}


def _strain(clause: Clause) -> tuple[float, ...]:
    """Of the readings that agree with a label, the plainest is the one that was meant."""
    row = clause.row
    varied = row.get("varied_name", 0) + row.get("varied_value", 0) + row.get("varied_span", 0) + row.get("listed", 0)
    pointed_at = -row.get("recalls_its_value", 0), -row.get("of_the_last_call", 0), row.get("plausible_-1", 0)
    is_amendment = clause.label == AMEND
    varied += row.get("numbers_lag", 0) + row.get("subject_carried", 0) + row.get("other_named", 0)
    varied += row.get("no_option_though_named", 0) + row.get("unnamed_True", 0) * 2
    return (
        row.get("missing", 0) * (not row.get("no_option")),
        varied,
        *(pointed_at if is_amendment else ()),
        row.get("left_moments", 0),
    )
