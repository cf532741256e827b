"""The survey pack on what real people said and wrote, none of it meant for the assistant.

python evals/bystanders.py [--chat LINES.jsonl] [--speech MANIFEST.jsonl]

Chat lines, and clips of sentences, must cause no call and approve no pending proposal. Clips whose `kind` is "number"
are played as the answer to a question instead, and must be read as the number that their `text` begins with.
"""

import argparse
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.turn import Intent, Turn
from voice_agent.audio import silence
from voice_agent.audio.files import read_audio
from voice_agent.evaluation.scoring import as_one_turn
from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import KANJI_NUMERALS, read
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

PROPOSAL = Intent("redo_estimate", {"change": "remove", "category": "toilet"})
QUESTION = Intent("record", {"field": "heater_size"})
runtime = Runtime(Settings(pack="survey", router="local"))


@contextmanager
def conversation_after(intent: Intent | None) -> Iterator[Conversation]:
    with Environment.scratch(runtime.settings.clock) as environment:
        conversation = Conversation(runtime.toolbox, runtime.router(runtime.toolbox), environment)
        if intent:
            conversation.tap(intent)
        yield conversation


def turn_for(row: dict[str, Any], after: Intent | None = None) -> Turn:
    with conversation_after(after) as conversation:
        if "audio" not in row:
            return conversation.say(row["text"])
        return as_one_turn(list(runtime.pipeline(conversation).replay([silence(0.5), read_audio(row["audio"])])))


def rows_of(path: Path | None) -> list[dict[str, Any]]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines() if path else [])
    return [row | {"audio": path.parent / row["audio"]} if path and "audio" in row else row for row in rows]


def report(what: str, misses: list[str], total: int) -> None:
    if total:
        print(f"{what}: {len(misses)} of {total} ({len(misses) / total:.2%})", *misses, sep="\n  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--chat", type=Path)
    parser.add_argument("--speech", type=Path)
    options = parser.parse_args()
    clips = rows_of(options.speech)
    for name, rows in (("chat lines", rows_of(options.chat)), ("clips", [c for c in clips if "sentence" in c["kind"]])):
        calling = [f"{turn.heard} → {turn.calls[0].tool}" for turn in map(turn_for, rows) if turn.calls]
        report(f"{name} that cause a call", calling, len(rows))
        answers = (turn_for(row, PROPOSAL) for row in rows)
        approving = [turn.heard for turn in answers if any(call.tool == "approve" for call in turn.calls)]
        report(f"{name} that approve", approving, len(rows))
    numbers, misread = [clip for clip in clips if clip["kind"] == "number"], []
    for clip in numbers:
        said = find_numbers(read(re.sub("^万", "一万", re.sub(f"[^{KANJI_NUMERALS}].*", "", clip["text"]))))[0].value
        turn = turn_for(clip, QUESTION)
        if [call.arguments.get("value") for call in turn.calls] != [said]:
            misread.append(f"{clip['text']} heard as {turn.heard}")
    report("numbers misread", misread, len(numbers))


if __name__ == "__main__":
    main()
