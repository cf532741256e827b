"""An evaluation's findings, as JSON, JUnit or one self-contained HTML page."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree

from voice_agent.agent.turn import describe_calls
from voice_agent.evaluation.conditions import Condition
from voice_agent.evaluation.gates import Changes
from voice_agent.evaluation.runner import case_audio
from voice_agent.evaluation.scoring import Verdict
from voice_agent.evaluation.summary import Summary
from voice_agent.evaluation.visits import VisitSummary

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Findings:
    summary: Summary
    condition: Condition
    rival: Summary | None = None  # the second configuration
    sweep: Sequence[tuple[float, Summary]] = ()  # by signal-to-noise ratio, lowest first
    baseline: Changes | None = None
    visits: dict[str, VisitSummary] = field(default_factory=dict)  # by how they were said
    missed_gates: list[str] = field(default_factory=list)

    def json(self) -> str:
        figures = self.summary.figures() | {
            "condition": str(self.condition),
            "against": self.rival.figures() if self.rival else None,
            "sweep": [{"snr": snr, "accuracy": summary.accuracy.figures()} for snr, summary in self.sweep],
            "baseline": self.baseline._asdict() if self.baseline else None,
            "visits": {how: summary.figures() for how, summary in self.visits.items()},
            "missed_gates": self.missed_gates,
            "misses": [miss.model_dump(include={"case", "turn", "blame"}) for miss in self.summary.misses],
        }
        return json.dumps(figures, ensure_ascii=False, indent=1) + "\n"

    def junit(self) -> str:
        passed, misses = self.summary.passed, {miss.case.id: miss for miss in self.summary.misses}
        counts = {"tests": str(len(passed)), "failures": str(sum(not ok for ok in passed.values()))}
        suite = ElementTree.Element("testsuite", counts, name="voice-agent eval")
        for name, ok in passed.items():
            case = ElementTree.SubElement(suite, "testcase", classname="cases", name=name)
            if not ok:
                miss = misses.get(name)
                ElementTree.SubElement(case, "failure", message=explain(miss) if miss else "missed")
        return _NOT_XML.sub(" ", ElementTree.tostring(suite, "unicode", xml_declaration=True)) + "\n"

    def html(self) -> str:
        from jinja2 import Environment, PackageLoader

        pages = Environment(loader=PackageLoader("voice_agent.evaluation", "."), autoescape=True)
        pages.filters |= {"calls": describe_calls, "playable": self._playable, "percent": "{:.1%}".format}
        return pages.get_template("report.html").render(vars(self))

    def _playable(self, miss: Verdict) -> str:
        from voice_agent.audio.files import encode

        return (
            "data:audio/ogg;base64," + base64.b64encode(encode(case_audio(miss.case, self.condition), "OGG")).decode()
        )


def explain(miss: Verdict) -> str:
    if miss.blame == "reply":
        wanted = " and ".join([*miss.case.reply, *(f"not {pattern}" for pattern in miss.case.reply_not)])
        return f"[reply] 「{miss.turn.heard}」 expected {wanted}; got 「{miss.turn.reply}」"
    wanted, got = describe_calls(miss.case.expect or ()), describe_calls(miss.turn.calls)
    return f"[{miss.blame}] 「{miss.turn.heard}」 expected {wanted}; got {got} ({miss.turn.outcome})"
