"""The on-device router on MASSIVE ja-JP (Amazon, CC BY 4.0): requests written and labelled by people.

python evals/massive.py TRAIN TEST
    Builds a pack with one tool for each intent in TRAIN, through the public API, and scores it on TEST.
python evals/massive.py --calendar TEST
    Scores the bundled calendar pack, which never saw MASSIVE, on TEST's three calendar intents.

Files are JSON Lines with `utt` (or `text`) and `intent`. One that holds several partitions may be given as both.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.pack import Toolbox
from voice_agent.api import READ_ONLY, Pack
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

CALENDAR = {
    "calendar_set": {"create_event"},
    "calendar_query": {"query_calendar", "find_free_time"},
    "calendar_remove": {"delete_event"},
}


def requests(path: Path, *partitions: str) -> list[tuple[str, str]]:
    """The first of `partitions` that the file has; else all of it."""
    by_partition = defaultdict(list)
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        by_partition[row.get("partition") or row.get("split")].append((row.get("utt") or row["text"], row["intent"]))
    wanted = next((name for name in partitions if name in by_partition), None)
    return by_partition[wanted] if wanted else [pair for pairs in by_partition.values() for pair in pairs]


def intent_pack(train: list[tuple[str, str]]) -> Pack:
    def tool_called(name: str) -> Callable[[], str]:
        def tool() -> str:
            return "はい。"

        tool.__name__ = name
        return tool

    pack = Pack("massive")
    for intent in sorted({intent for _, intent in train}):
        examples = [text for text, label in train if label == intent]
        pack.tool(examples[0], examples=examples, effects=READ_ONLY)(tool_called(intent))
    return pack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path, nargs="?")
    parser.add_argument("test", type=Path)
    parser.add_argument("--calendar", action="store_true")
    options = parser.parse_args()
    if options.calendar == bool(options.train):
        parser.error("give TRAIN TEST, or --calendar TEST")
    runtime, test = Runtime(Settings(router="local")), requests(options.test, "dev", "validation")
    if options.calendar:
        toolbox, test = runtime.load("calendar"), [pair for pair in test if pair[1] in CALENDAR]
    else:
        toolbox = Toolbox([intent_pack(requests(options.train, "train"))])
    started = time.perf_counter()
    router = runtime.router(toolbox)
    fitted, right = time.perf_counter(), 0
    with Environment.scratch(runtime.settings.clock) as environment:
        for text, intent in test:
            called = {call.tool for call in Conversation(toolbox, router, environment).decide(text).intents}
            right += bool(called) and called <= (CALENDAR[intent] if options.calendar else {intent})
    each = 1000 * (time.perf_counter() - fitted) / len(test)
    print(f"{right / len(test):.1%} ({right}/{len(test)}); ready in {fitted - started:.0f} s, {each:.0f} ms a request")


if __name__ == "__main__":
    main()
