"""Trains the weighing of transcripts on Whisper's own mishearings of synthetic speech. Needs PyTorch.

python -m training.train_hearing HEARD.jsonl OUT.npz [--voices VOICE.htsvoice... --count N]

With --voices, it first adds that many clips' transcripts to HEARD.jsonl, at about one a second.
"""

import argparse
import json
import random
from dataclasses import astuple
from itertools import islice
from pathlib import Path

import numpy as np

from training import acoustics, corpus
from training.oracle import Lesson
from training.scripts import lines
from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.turn import Intent
from voice_agent.audio import RATE, is_noisy
from voice_agent.evaluation.runner import CASE_CLOCK
from voice_agent.listening.hearing import Circumstances, Hearing, evidence
from voice_agent.routing.choosing import Chooser
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.speech.transcript import Transcript

_PACKS = ("survey",) * 8 + ("showroom", "calendar")


def listen(runtime: Runtime, file: Path, voices: list[str], count: int, seed: int) -> None:
    rng, choice = np.random.default_rng(seed), random.Random(seed)
    scripts = {pack: lines(corpus.toolbox_of(pack), choice) for pack in _PACKS}
    recognizer = runtime.recognizer(runtime.load(_PACKS[0]))
    with file.open("a", encoding="utf-8") as heard:
        for pack in islice(iter(lambda: choice.choice(_PACKS), None), count):
            line = next(scripts[pack])
            clip = acoustics.as_a_clip(acoustics.speak(line.spoken, choice.choice(voices), rng), rng)
            clip = acoustics.in_some_place(clip, rng, []) if rng.random() < 0.7 else clip
            passes = [
                [astuple(t) for t in recognizer.recognize(clip, "", careful=careful)] for careful in (False, True)
            ]
            row = {"pack": pack, "text": line.written, "seconds": len(clip) / RATE, "noisy": is_noisy(clip)}
            print(json.dumps(row | {"passes": passes}, ensure_ascii=False), file=heard, flush=True)


def lessons(runtime: Runtime, row: dict) -> list[Lesson]:
    """The right meaning is that of the words as they were written. One lesson for each pass."""
    toolbox, (first, careful) = runtime.load(row["pack"]), ([Transcript(*t) for t in each] for each in row["passes"])
    with Environment.scratch(lambda: CASE_CLOCK) as environment:
        conversation = Conversation(toolbox, runtime.router(toolbox), environment)
        if row["pack"] == "survey" and row["text"][:1].isdigit() and len(row["text"]) < 8:
            conversation.tap(Intent("record", {"field": "棚の幅"}))  # so that a bare number is an answer
        meaning = Chooser(toolbox.tools).meaning
        truth = meaning(conversation.decide(row["text"]))
        transcripts = first[:1] + [other for other in careful if first and other.text != first[0].text]
        decisions = [conversation.decide(transcript.text[:200]) for transcript in transcripts]
        hearings = [Hearing(t, d, conversation.would_ask(d)) for t, d in zip(transcripts, decisions, strict=True)]
        circumstances = Circumstances(row["seconds"], row["noisy"], conversation.awaits_answer)
    made = []
    for some in (hearings[:1], hearings) if hearings else ():
        right = [meaning(hearing.decision) == truth for hearing in some]
        made.append(
            Lesson(row["text"], [[each] for each in evidence(some, circumstances, toolbox)], [*right, not any(right)])
        )
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("heard", type=Path)
    parser.add_argument("out", type=Path, nargs="?")
    parser.add_argument("--voices", nargs="+")
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    runtime = Runtime(Settings(router="local", threads=1, data=Path(__file__).parent))
    if options.voices:
        listen(runtime, options.heard, options.voices, options.count, options.seed)
    if options.out:
        from training import ranking

        rows = map(json.loads, options.heard.read_text(encoding="utf-8").splitlines())
        every = [lesson for row in rows for lesson in lessons(runtime, row)]
        checked = len(every) // 8
        ranking.fit(every[checked:], options.out, hidden=16, members=4, epochs=20)
        print(len(every), ranking.calibration(every[:checked], options.out))


if __name__ == "__main__":
    main()
