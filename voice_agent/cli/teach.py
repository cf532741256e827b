"""`teach`: one more example, and what it wins and loses."""

import json
from argparse import Namespace
from collections.abc import Sequence

from rich.progress import track

from voice_agent.agent.conversation import MAX_CHARACTERS
from voice_agent.agent.examples import Example, parse_arguments
from voice_agent.agent.turn import describe_calls
from voice_agent.cli.display import err, out, printable
from voice_agent.errors import UserError
from voice_agent.evaluation.runner import Runner
from voice_agent.evaluation.teaching import as_case, check_lesson, lesson_file, regression_cases, save_lesson
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def parse_lesson(text: str, tool: str, words: Sequence[str]) -> Example:
    """`words` are name=value, or one JSON object."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"An example has at most {MAX_CHARACTERS} characters.")
    try:
        as_json = bool(words) and words[0].lstrip().startswith("{")
        arguments = json.loads(" ".join(words)) if as_json else parse_arguments(list(words))
    except ValueError as error:
        raise UserError(f"Bad arguments: {error}. Give name=value words or one JSON object.") from error
    return Example(text, tool, {name: value for name, value in arguments.items() if value is not None})


def run(settings: Settings, options: Namespace) -> None:
    runtime = Runtime(settings.model_copy(update={"router": "local"}))
    toolbox = runtime.toolbox
    example = parse_lesson(options.text, options.tool, options.arguments)
    check_lesson(example, toolbox)
    own = as_case(example, "this example", toolbox.name)
    cases = [*([own] if own else []), *regression_cases(runtime, options.cases)]
    before = Runner(runtime, routers={toolbox.name: runtime.fit_router(toolbox)})
    after = Runner(runtime, routers={toolbox.name: runtime.fit_router(toolbox, [example])})
    file = lesson_file(runtime, toolbox, example)
    if not options.dry_run:
        save_lesson(example, file)
    changed: dict[bool, list[str]] = {True: [], False: []}
    for case in track(cases, "Comparing", console=err, transient=True):
        result = after.run(case)
        if result.passed != before.run(case).passed:
            changed[result.passed].append(f"{case.id} 「{case.text}」 → {describe_calls(result.turn.calls)}")
        elif case is own and not result.passed:
            err.print(printable(f"It still gives {describe_calls(result.turn.calls)}. Teach more wordings."))
    if options.json:
        print(json.dumps({"cases": len(cases), "won": changed[True], "lost": changed[False]}, ensure_ascii=False))
        return
    for won, lines in changed.items():
        for line in lines:
            out.print(printable(f"{'won ' if won else 'lost'} {line}"), style="green" if won else "red")
    saved = "Nothing was saved." if options.dry_run else f"Saved in {file}; delete its lines there to take it back."
    out.print(f"Won {len(changed[True])} and lost {len(changed[False])} of {len(cases)} cases. {saved}")
