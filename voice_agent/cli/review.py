"""`logs review`: each likely miss becomes an eval case or a training example, with one key."""

import shlex
import uuid
from argparse import Namespace
from pathlib import Path

from voice_agent.agent.arguments import Choice, Utterance
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import DECLINE, IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Turn, describe_calls
from voice_agent.cli.display import err, out, printable, show
from voice_agent.cli.keys import QUIT, ask_key, ask_line
from voice_agent.cli.teach import parse_lesson
from voice_agent.errors import UserError
from voice_agent.evaluation.cases import Case, Expected, append_case, check_expected
from voice_agent.evaluation.teaching import check_lesson, lesson_file, save_lesson
from voice_agent.evaluation.usage import Step, steps
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.store.log import TurnLog

_KEYS = "[c] eval case  [t] training example  [e] edit the meaning  [n] not a miss  [s] skip  [q] quit"
_MOST_AT_ONCE = 200


def review(log: TurnLog, settings: Settings, options: Namespace) -> None:
    runtime = Runtime(settings)
    likely = [s for s in steps(log.entries(options.last or 10_000)) if not s.entry.reviewed and s.suspicion]
    likely = sorted(likely, key=lambda step: step.suspicion == "matched nothing")[:_MOST_AT_ONCE]
    for number, step in enumerate(likely, 1):
        out.print(f"\n{number} of {len(likely)}: {step.suspicion}", style="dim")
        show(Turn.model_validate(step.entry.turn), as_json=False)
        key = _settle(step, runtime, log, options.cases or runtime.cases_file)
        if key == QUIT:
            return
        if key != "s":
            log.mark_reviewed(step.entry.id)
    err.print("No more likely misses.")


def _settle(step: Step, runtime: Runtime, log: TurnLog, cases: Path) -> str:
    toolbox, heard = runtime.load(step.entry.pack), step.entry.turn["heard"]
    meaning = _likely_meaning(step, toolbox)
    while True:
        out.print(printable(f"  meant: {describe_calls(meaning)}"), style="bold")
        key = ask_key(_KEYS)
        try:
            if key == "e" and (words := shlex.split(ask_line("TOOL name=value…, or ignore: "))):
                lesson = parse_lesson(heard, words[0], words[1:])
                wanted = [] if words[0] in (IGNORE, DECLINE) else [Expected(tool=words[0], arguments=lesson.arguments)]
                check_expected(wanted, toolbox)
                meaning = wanted
            elif key == "c":
                _add_case(step, meaning, log.audio(step.entry.id), cases)
            elif key == "t":
                _add_example(step, meaning, runtime, toolbox)
        except (UserError, ValueError) as error:
            err.print(printable(str(error)), style="red")
            continue
        if key in ("c", "t", "n", "s", QUIT):
            return key


def _likely_meaning(step: Step, toolbox: Toolbox) -> list[Expected]:
    """What the rephrasing led to; nothing, if the turn was undone; else what it led to itself."""
    source = step.following if step.rephrased else None if step.undone else step.entry
    meaning = []
    for call in source.turn["calls"] if source else ():
        kinds = toolbox.tools[call["tool"]].kinds if call["tool"] in toolbox.tools else {}
        arguments = {k: v for k, v in call["arguments"].items() if not isinstance(kinds.get(k), Utterance)}
        meaning.append(Expected(tool=call["tool"], arguments=arguments))
    return meaning


def _add_case(step: Step, meaning: list[Expected], audio: bytes | None, file: Path) -> None:
    entry, name = step.entry, f"log-{uuid.uuid4().hex[:8]}"
    case = Case(
        id=name, pack=entry.pack, before=list(step.before), text=entry.turn["heard"], tags=["log"], expect=meaning
    )
    if audio:
        case.audio = f"clips/{name}.flac"
        try:
            (file.parent / "clips").mkdir(parents=True, exist_ok=True)
            (file.parent / case.audio).write_bytes(audio)
        except OSError as error:
            raise UserError(f"Cannot write the clip beside {file}: {error.strerror}.") from error
    append_case(file, case)
    out.print(f"  Added {name} to {file}", style="green")


def _add_example(step: Step, meaning: list[Expected], runtime: Runtime, toolbox: Toolbox) -> None:
    if len(meaning) > 1:
        raise UserError("An example has one meaning. Press e to give it.")
    turn = step.entry.turn
    example = Example(turn["heard"], DECLINE if turn["outcome"] == "declined" else IGNORE)
    if meaning:
        kinds = toolbox.tools[meaning[0].tool].kinds if meaning[0].tool in toolbox.tools else {}
        learnt = {name: value for name, value in meaning[0].arguments.items() if isinstance(kinds[name], Choice)}
        example = Example(turn["heard"], meaning[0].tool, learnt)
    check_lesson(example, toolbox)
    file = lesson_file(runtime, toolbox, example)
    save_lesson(example, file)
    out.print(f"  Added to {file}; the router refits at its next start.", style="green")
