"""`eval`: scores case files."""

import hashlib
import json
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from rich.progress import track

from voice_agent.cli.display import err
from voice_agent.cli.eval_display import show_findings
from voice_agent.errors import UserError
from voice_agent.evaluation.cases import Selection, check_cases, is_blind
from voice_agent.evaluation.conditions import Condition
from voice_agent.evaluation.gates import Baseline, Thresholds, changes
from voice_agent.evaluation.report import Findings
from voice_agent.evaluation.run import Run
from voice_agent.evaluation.runner import Runner
from voice_agent.evaluation.summary import Summary
from voice_agent.evaluation.visits import Line, VisitSummary, is_visit, read_visit
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings, varied

THRESHOLD_MISSED = 1


def run(settings: Settings, options: Namespace) -> int:
    runtime = Runtime(settings)
    thresholds = _thresholds(options)
    baseline = Baseline.read(options.baseline) if options.baseline else None
    rival = Runtime(varied(settings, options.against)) if options.against else None
    condition = _condition(options)
    _check_outputs(options)
    last_run = settings.cache / "evals" / f"last-{_name_for(options.cases)}.json"
    selection = _selection(settings, options, last_run)
    if selection.ids == set():
        err.print("Nothing failed last time.")
        return 0
    scripts = {file: read_visit(file) for file in options.cases if is_visit(file)}
    files = [file for file in options.cases if file not in scripts]
    count = check_cases(files, selection, runtime.load) if files else 0
    main = Run(Runner(runtime, use_cache=not options.fresh), files, selection, condition, options.repeat)
    runs = [main]

    def score(this: Run, label: str, results: TextIO | None = None) -> Summary:
        runs.append(this)
        summary = Summary(label)
        scored = this.results(lambda done: err.print(f"Resumed after {done:,} cases.", style="dim"))
        for result in track(scored, label, count, console=err, transient=True, refresh_per_second=2):
            summary.add(result)
            if results:
                line = {"id": result.case.id, "turn": result.turn.model_dump(), "passed": result.passed}
                results.write(json.dumps(line | {"blame": result.blame}, ensure_ascii=False) + "\n")
            if options.json and this is main:
                print(result.turn.model_dump_json())
        return summary

    with ExitStack() as stack:
        results = stack.enter_context(options.results.open("w", encoding="utf-8")) if options.results else None
        findings = Findings(score(main, "accuracy", results), condition)
    if rival:
        findings.rival = score(
            replace(main, runner=Runner(rival, use_cache=not options.fresh)), " ".join(options.against)
        )
    sweep = {snr: replace(main, condition=replace(condition, snr=snr)) for snr in sorted(options.sweep)}
    findings.sweep = [(snr, score(noisy, f"{snr:g} dB")) for snr, noisy in sweep.items()]
    findings.visits = _score_visits(scripts, main.runner, settings.pack, condition, options)
    findings.missed_gates = list(thresholds.missed(findings.summary))
    findings.missed_gates += [gate for scored in findings.visits.values() for gate in thresholds.visits.missed(scored)]
    if baseline and files:
        if not baseline.cases.keys() & findings.summary.passed.keys():
            raise UserError(f"The baseline {options.baseline} has none of these cases.")
        findings.baseline = changes(baseline.cases, findings.summary.passed)
        if len(findings.baseline.lost) > options.allow_lost:
            findings.missed_gates.append(f"{len(findings.baseline.lost)} of the baseline's passes were lost")
    _write(findings, options, last_run)
    for finished in runs:
        finished.finish()
    show_findings(findings, to_stderr=options.json)
    return THRESHOLD_MISSED if findings.missed_gates else 0


def _score_visits(
    scripts: dict[Path, list[Line]], runner: Runner, pack: str, condition: Condition, options: Namespace
) -> dict[str, VisitSummary]:
    """Typed, spoken and blind visits are never scored as one."""
    summaries: dict[str, VisitSummary] = {}
    for file, script in track(scripts.items(), "visits", console=err, transient=True, disable=not scripts):
        turns, stored = runner.visit(script, pack, condition, typed=options.typed, speak=options.speak)
        has_clips = any(line.audio for line in script)
        how = "typed" if options.typed else "spoken" if has_clips else "synthetic speech" if options.speak else "typed"
        summaries.setdefault(how + ", blind" * is_blind(file), VisitSummary()).add(file, script, turns, stored)
        for turn in turns if options.json else ():
            print(turn.model_dump_json())
    return summaries


def _thresholds(options: Namespace) -> Thresholds:
    thresholds = Thresholds.read(options.thresholds) if options.thresholds else Thresholds()
    if options.min_accuracy is not None:
        thresholds.min_accuracy = options.min_accuracy
    thresholds.tags = thresholds.tags | dict(options.min_tag)
    return thresholds


def _condition(options: Namespace) -> Condition:
    if (options.sweep or options.snr is not None) and not options.noise:
        raise UserError("--snr and --sweep need --noise FILE.")
    condition = Condition(options.room, options.noise, Condition.snr if options.snr is None else options.snr)
    condition.check()
    return condition


def _selection(settings: Settings, options: Namespace, last_run: Path) -> Selection:
    failed = None
    if options.failed:
        if not last_run.is_file():
            raise UserError("--failed needs an earlier run of the same case files.")
        failed = {name for name, passed in Baseline.read(last_run).cases.items() if not passed}
    tags = {tag for tags in options.tag for tag in tags.split(",")}
    return Selection(settings.pack, "set_pack" in options, tags, failed, options.typed, options.every)


def _name_for(files: list[Path]) -> str:
    return hashlib.sha256(repr(sorted(file.resolve() for file in files)).encode()).hexdigest()[:16]


def _check_outputs(options: Namespace) -> None:
    """Before the run, which may be long."""
    inputs = {file.resolve() for file in (*options.cases, options.thresholds, options.noise, options.room) if file}
    for path in filter(None, (options.results, options.report, options.junit, options.html, options.save_baseline)):
        if path.resolve() in inputs:
            raise UserError(f"The output {path} would overwrite an input.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("a").close()
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from error


def _write(findings: Findings, options: Namespace, last_run: Path) -> None:
    def baseline() -> str:
        return Baseline(cases=findings.summary.passed).model_dump_json(indent=0) + "\n"

    forms = [(options.report, findings.json), (options.junit, findings.junit), (options.html, findings.html)]
    for path, form in [*forms, (options.save_baseline, baseline), (last_run, baseline)]:
        try:
            if path:
                path.write_text(form(), encoding="utf-8")
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from error
