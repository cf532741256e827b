"""An evaluation's findings on the terminal."""

from rich.table import Table

from voice_agent.cli.display import err, out, printable
from voice_agent.evaluation.gates import Changes, changes
from voice_agent.evaluation.report import Findings, explain
from voice_agent.evaluation.summary import Share, Summary
from voice_agent.evaluation.visits import RATES, VisitSummary

_MISSES_SHOWN = 20


def show_findings(findings: Findings, *, to_stderr: bool) -> None:
    console, summary = err if to_stderr else out, findings.summary
    for miss in summary.misses[:_MISSES_SHOWN]:
        console.print(printable(f"✗ {miss.case.id} {explain(miss)}"))
    if (more := summary.blame.total() - min(len(summary.misses), _MISSES_SHOWN)) > 0:
        console.print(f"… and {more} more; --html REPORT shows those that are not blind.", style="dim")
    if summary.accuracy.total:
        console.print(_table(summary, findings.rival))
    misses = [miss for scored in findings.visits.values() for miss in scored.misses]
    for miss_in_a_visit in misses[:_MISSES_SHOWN]:
        console.print(printable(f"✗ {miss_in_a_visit}"))
    if len(misses) > _MISSES_SHOWN:
        console.print(f"… and {len(misses) - _MISSES_SHOWN} more; --html REPORT shows them.", style="dim")
    if findings.visits:
        console.print(_visits_table(findings.visits))
    for snr, noisy in findings.sweep:
        console.print(f"{snr:>5g} dB {'█' * round(30 * noisy.accuracy.rate):<30} {noisy.accuracy}")
    if "synthetic" in summary.by["source"]:
        console.print(f"Condition: {findings.condition}. Synthetic clips do not show accuracy on people's speech.")
    compared: dict[str, Changes | None] = {"Since the baseline": findings.baseline}
    if findings.rival:
        compared[f"With {findings.rival.label}"] = changes(summary.passed, findings.rival.passed)
    for title, changed in compared.items():
        for name, ids in changed._asdict().items() if changed else ():
            console.print(printable(f"{title}, {name} {len(ids)}: {' '.join(ids) or '–'}"))
    for gate in findings.missed_gates:
        console.print(printable(f"Gate missed: {gate}."), style="bold red")


def _visits_table(visits: dict[str, VisitSummary]) -> Table:
    table = Table("", *(f"{scored.visits} visits, {how}" for how, scored in visits.items()), box=None)
    for name in RATES:
        table.add_row(name.replace("_", " "), *(str(scored.rates[name]) for scored in visits.values()))
    return table


def _table(summary: Summary, rival: Summary | None) -> Table:
    table = Table("", summary.label, "95% interval", *([rival.label] if rival else []), box=None)
    sides = [summary, *([rival] if rival else [])]

    def row(name: str, cells: list[object], style: str = "") -> None:
        first = cells[0]
        interval = "{:.0%}–{:.0%}".format(*first.interval) if isinstance(first, Share) and first.total else ""
        table.add_row(printable(name), str(first), interval, *map(str, cells[1:]), style=style)

    for group, shares in summary.by.items():
        for name in sorted(shares) if len(shares) > 1 or group == "source" else ():
            row(f"{group} {name}", [side.by[group][name] for side in sides])
    row("all", [side.accuracy for side in sides], "bold")
    for stage in sorted({stage for side in sides for stage in side.blame}):
        row(f"misses: {stage}", [side.blame[stage] for side in sides])
    for name, share in summary.rates.items():
        if share.count or (share.total and name != "unstable"):
            row(name.replace("_", " "), [side.rates[name] for side in sides])
    if summary.cer.total:
        row("CER by sound", [f"{side.cer.rate:.1%}" for side in sides])
    if any(side.tokens for side in sides):
        row("LLM tokens", [side.tokens for side in sides])
    timings = [side.timings for side in sides]
    for how, stages in timings[0].items():
        for stage in (stage for stage, spans in stages.items() if spans["p95"]):
            spans = [its.get(how, {}).get(stage) for its in timings]
            row(f"{how}: {stage}", ["{median} ms, p95 {p95}".format_map(s) if s else "–" for s in spans], "dim")
    return table
