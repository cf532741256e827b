"""Values for a form, on the device, each with its reason: the talk, a receipt, past forms or today's date."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from voice_agent.api import Names, find_moments, find_numbers, find_yen, read

from .form import Field, Paperwork

SAID, RECEIPT, PAST, TODAY = "お話から", "領収書から", "前回と同じ", "今日の日付"
_ENDING = re.compile("(?:で|に)?(?:す|お願い.*|して.*|しといて|変え.*|変更.*|直して.*)?$")
_TOTAL = re.compile(
    r"(?:合\s*計|総額|領収金額|請求金?額|TOTAL)[^\d\n]{0,12}\n?[^\d\n]{0,3}(\d[\d,]{0,12})", re.IGNORECASE
)


def hear(paperwork: Paperwork, text: str, asked: str, earlier: list[Any]) -> list[dict[str, Any]]:
    """`asked` is the field that a question was about, and `earlier` what was gathered before it."""
    found = {row["field"]: (row["value"], row["reason"]) for row in earlier if row["reason"] == SAID}
    said = dict(_said(paperwork, text, asked))
    if asked and not said:
        return []
    found |= {key: (value, SAID) for key, value in said.items()}
    for source, reason in ((_on_receipt, RECEIPT), (_as_before, PAST), (_today, TODAY)):
        known = paperwork.draft | {key: value for key, (value, _) in found.items()}
        found |= {key: (value, reason) for key, value in source(paperwork, known) if key not in known}
    standing = paperwork.form.standing(paperwork.draft | {key: value for key, (value, _) in found.items()})
    return [{"field": key, "value": found[key][0], "reason": found[key][1]} for key in standing if key in found]


def _said(paperwork: Paperwork, text: str, asked: str) -> Iterator[tuple[str, Any]]:
    phrase, fields = read(text), paperwork.form.fields
    if asked in fields and fields[asked].kind == "text":
        yield asked, _named_text(fields[asked], phrase.text) or _ENDING.sub("", phrase.text.strip("。、 "))
        return
    dates = find_moments(phrase, paperwork.context.now, past=True).dates
    numbers = [n for n in find_numbers(phrase, [(date.start, date.end) for date in dates]) if n.certain]
    for key, field in fields.items():
        value: Any = None
        if field.kind == "date":
            value = dates[-1].value.isoformat() if dates and dates[-1].value else None
        elif field.kind == "yen":
            bare = [int(n.value) for n in numbers if asked == key or n.value >= 100]
            value = next(reversed([amount.value for amount in find_yen(phrase, numbers)] or bare), None)
        elif field.kind == "choice":
            value = _option(field, text)
        else:
            used = Names(
                (form["values"][key], form["values"][key]) for form in paperwork.past() if key in form["values"]
            )
            value = _named_text(field, phrase.text) or next((m.value for m in used.find(phrase) if m.exact), None)
        if value:
            yield key, value


def _option(field: Field, text: str) -> str | None:
    found = Names((name, option) for option, names in field.options.items() for name in (option, *names)).find(
        read(text)
    )
    return next((mention.value for mention in reversed(found) if mention.exact), None)


def _named_text(field: Field, text: str) -> str | None:
    named = re.search(f"(?:{'|'.join(map(re.escape, field.names))})(?:は|を|が|[、 :])、?([^、。]+)", text)
    return _ENDING.sub("", named[1].strip()) if named else None


def _on_receipt(paperwork: Paperwork, known: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    text = unicodedata.normalize("NFKC", paperwork.receipt.get("text", ""))
    date = re.search(r"(20\d\d)\s*[年/.-]\s*(\d\d?)\s*[月/.-]\s*(\d\d?)", text)
    total = _TOTAL.search(text)
    heading = (
        line.strip()
        for line in text.splitlines()
        if not re.search(r"領\s*収|レシート|様|\d{3}|^\W*$|(?i:receipt)", line)
    )
    for key, field in paperwork.form.fields.items() if text else ():
        if field.kind == "date" and date:
            yield key, "{}-{:0>2}-{:0>2}".format(*date.groups())
        elif field.kind == "yen" and total:
            yield key, int(total[1].replace(",", ""))
        elif value := _option(field, text[:500]) if field.options else field.heads_receipt and next(heading, None):
            yield key, value


def _as_before(paperwork: Paperwork, known: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """From the user's latest form that agrees with everything chosen or named so far."""
    fields = paperwork.form.fields
    telling = {key: value for key, value in known.items() if fields[key].kind in ("choice", "text")}
    alike = (
        form["values"] for form in paperwork.past() if all(form["values"].get(k, v) == v for k, v in telling.items())
    )
    for key, value in next(alike, {}).items() if telling else ():
        if key in fields and (fields[key].from_past or fields[key].kind == "choice"):
            yield key, value


def _today(paperwork: Paperwork, known: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    return (
        (key, paperwork.context.now.date().isoformat())
        for key, field in paperwork.form.fields.items()
        if field.default_today
    )
