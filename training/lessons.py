"""Plays held-out examples as conversations, and gathers the readings that the router offers for each turn."""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from training import corpus, marking, trades
from training.oracle import LabelledOracle, Lesson, Oracle, before_any_training
from voice_agent.agent.arguments import Choice, Date, Text, Time
from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.examples import Example, parse_arguments
from voice_agent.agent.labels import AMEND, ANSWERS, APPROVE, DECLINE, IGNORE, LIKEWISE
from voice_agent.agent.turn import Intent, Turn
from voice_agent.evaluation.runner import CASE_CLOCK
from voice_agent.japanese.phrase import read
from voice_agent.routing.encoder import SentenceEncoder
from voice_agent.routing.fitted import fitted_model, training_examples
from voice_agent.routing.local import LocalRouter
from voice_agent.routing.reader import Reader
from voice_agent.settings import Settings

_ENDINGS = ("", "", "", "です", "で", "だね", "かな", "でお願いします", "です。", "やな")
_YESES, _BUTS = ("はい、", "はい、", "うん、", "ええ、", "オッケー、", "そうです、"), ("でも", "ただ", "やっぱり", "")
_REQUESTS = ("で", "でお願いします", "でお願い", "でいいです", "でいきましょう")
_FEW, _GENERAL_SCENES = 8, 24


class World:
    """A pack, fitted without its held-out examples. With `few`, on as few as a newcomer would write."""

    def __init__(self, pack: str, reader_file: Path, fold: int, *, few: bool = False) -> None:
        self.toolbox = toolbox = corpus.toolbox_of(pack)
        scenes = list(corpus.scenes(pack))
        taught = [example for scene in scenes if not corpus.is_held_out(pack, scene, fold) for example in scene]
        if pack in trades.NAMES:
            taught = [
                example for example in training_examples(toolbox) if not corpus.is_general_held_out(example, fold)
            ]
            spoken = list(corpus.scenes_in(trades.speech_of(pack)))
            general = [s for s in scenes if corpus.is_general_held_out(s[0], fold) and s[0].label != DECLINE]
        self._commands = [example for example in taught if example.label in toolbox.tools and not example.after]
        if few:
            by_tool = ([e for e in self._commands if e.label == name] for name in toolbox.spoken_tools)
            chosen = (random.Random(0).sample(its, min(_FEW, len(its))) for its in by_tool)
            taught = [example for example in taught if example.general] + [e for its in chosen for e in its]
        if pack in trades.NAMES:
            undoing = [[example] for example in toolbox.packs[pack].declared_examples if example.label == "undo"]
            self.scenes = spoken + random.Random(pack).sample(general, _GENERAL_SCENES) + undoing[fold::6]
        else:
            taught += [Example(tool.description, name) for name, tool in toolbox.spoken_tools.items()]
            # The general requests include some that a pack serves, so they are no lesson.
            held_out = (scene for scene in scenes if corpus.is_held_out(pack, scene, fold))
            self.scenes = [scene for scene in held_out if not (scene[0].general and scene[0].label == DECLINE)]
        encoder, reader = SentenceEncoder(Settings().cache, threads=1), Reader(reader_file)
        model = fitted_model(toolbox, taught, encoder, Settings().cache / "training" / f"{pack}-{fold}-{few}")
        self.router = LocalRouter(toolbox, model, encoder.embed, reader, before_any_training)
        self.oracle = (LabelledOracle if pack in trades.NAMES else Oracle)(toolbox, self.router, reader)
        self._asides = [example for example in taught if example.label == IGNORE]
        self._proposals = [e for e in self._commands if toolbox.tools[e.label].effects.needs_approval]

    def lessons(self, scenes: Sequence[corpus.Scene], rng: random.Random) -> list[Lesson]:
        self.oracle.lessons = []
        for scene in scenes:
            in_kana = rng.random() < 0.22
            bare = rng.random() < (0.7 if in_kana else 0.2)
            with self.conversation() as conversation:
                follows_on = len(scene) > 1 or not self._lead_up_to(scene[0], conversation, rng)
                for example in scene:
                    turn = self.say(conversation, example, rng, True, follows_on, in_kana, bare)
            if len(scene) == 1 and len(turn.calls) == 1 and turn.calls[0].arguments and rng.random() < 0.3:
                self._answer_a_question(scene[0], Intent(turn.calls[0].tool, turn.calls[0].arguments), rng)
            if len(scene) == 1 and turn.outcome == "proposed":
                self._answer_with_a_detail(scene[0], rng)
        return self.oracle.lessons

    @contextmanager
    def conversation(self) -> Iterator[Conversation]:
        with Environment.scratch(lambda: CASE_CLOCK) as environment:
            yield Conversation(self.toolbox, self.oracle, environment)

    def say(
        self,
        conversation: Conversation,
        example: Example,
        rng: random.Random,
        learns: bool = False,
        follows_on: bool = True,
        in_kana: bool = False,
        bare: bool = False,
    ) -> Turn:
        marked = marking.mark(example, self.toolbox, self.router.analyze)
        phrase, marks = marking.by_position(
            marking.unpunctuated(marked, rng) or marked if bare else marked, in_kana=in_kana
        )
        self.oracle.expect(example, marks, learns=learns, follows_on=follows_on)
        return conversation.say(phrase.text)

    def _lead_up_to(self, example: Example, conversation: Conversation, rng: random.Random) -> bool:
        """Says something first, at random or because the example needs it. Returns whether it did."""
        label, pool = example.pieces[0].label, self._commands
        if example.after:
            tool, *words = example.after.split()
            pool = [e for e in pool if e.label == tool and parse_arguments(words).items() <= e.arguments.items()]
        elif label in (AMEND, LIKEWISE):
            said = self.router.analyze(read(example.plain))
            pool = [e for e in pool if e.arguments.keys() & said.mentions.keys()] or pool
            pool = [e for e in pool if any(map(str.isdigit, e.plain)) or not said.quantities]
        elif rng.random() < (0.9 if label in ANSWERS else 0.5 if label == IGNORE and len(example.plain) < 20 else 0.12):
            pool = self._proposals
        elif rng.random() < 0.55:
            return False
        elif rng.random() < 0.35:
            pool = self._asides
        turn = self.say(conversation, rng.choice(pool or self._commands), rng)
        if turn.calls and not example.after and label not in (AMEND, LIKEWISE) and rng.random() < 0.25:
            conversation.tap(_spoilt(Intent(turn.calls[-1].tool, turn.calls[-1].arguments), rng))
        return True

    def _answer_with_a_detail(self, example: Example, rng: random.Random) -> None:
        """A yes that repeats one of the proposal's numbers approves it, and a yes with another number amends it."""
        analysis = self.router.analyze(read(example.plain))
        spans = [*analysis.moments, *((quantity.start, quantity.end) for quantity in analysis.quantities)]
        detail = analysis.phrase.written(*rng.choice(spans)) if spans else ""
        other = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1), detail, count=1)
        for label, words in ((APPROVE, detail), (AMEND, rng.choice(_BUTS) + other)) if other != detail else ():
            with self.conversation() as conversation:
                self.say(conversation, example, rng)
                said = Example(rng.choice(_YESES) + words + rng.choice(_REQUESTS), label)
                self.say(conversation, said, rng, learns=True, bare=rng.random() < 0.2)

    def _answer_a_question(self, example: Example, call: Intent, rng: random.Random) -> None:
        """The command is cut in two: one of its values is asked for, and said on its own."""
        tool, name = self.toolbox.tools.get(call.tool), rng.choice(list(call.arguments))
        kind, value = tool and tool.kind(name, call.arguments), call.arguments[name]
        analysis = self.router.analyze(read(example.plain))
        if isinstance(kind, Choice):
            words = kind.name(value)
        elif isinstance(kind, Date | Time):
            words = "".join(analysis.phrase.written(*span) for span in sorted(analysis.moments))
        else:
            words = str(value) + rng.choice(("", "ミリ") if isinstance(value, int) and value < 3000 else ("",))
        with self.conversation() as conversation:
            conversation.tap(replace(call, arguments={n: v for n, v in call.arguments.items() if n != name}))
            question = conversation.state.question
            if question and question.argument == name and words and not (words.isascii() and words.islower()):
                ending = "" if isinstance(kind, Text) else rng.choice(_ENDINGS)
                self.say(conversation, Example(words + ending, AMEND), rng, learns=True, in_kana=rng.random() < 0.2)


def _spoilt(call: Intent, rng: random.Random) -> Intent:
    """So that a question is open: a number is implausible, or an argument is missing."""
    arguments = {name: value // 10 if type(value) is int else value for name, value in call.arguments.items()}
    if arguments and (arguments == call.arguments or rng.random() < 0.4):
        del arguments[rng.choice(list(arguments))]
    return replace(call, arguments=arguments)
