"""A call in words, and the questions about it, for a tool that does not word them itself."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from voice_agent.agent.arguments import (
    Choice,
    Code,
    Date,
    Days,
    Kind,
    Label,
    Length,
    Minutes,
    Number,
    Place,
    Structured,
    Time,
    Utterance,
    ValueOf,
    Yen,
)
from voice_agent.agent.reply import Reply
from voice_agent.agent.tool import Tool
from voice_agent.japanese.spoken import WEEKDAYS
from voice_agent.japanese.units import in_japanese, unit_in_name

ASK_APPROVAL = "よろしいですか？"
_OWN_UNITS = ((Length, "ミリ"), (Yen, "円"), (Minutes, "分"), (Days, "日"))
_USUAL_QUESTIONS = ((Date, "日にちは、いつですか？"), (Time, "何時ですか？"), (Code, "番号は、何ですか？"))
# For an argument with no title, by the last word of its name.
_USUAL_TITLES = {
    "quantity": "数量", "qty": "数量", "count": "数",
    "number": "番号", "amount": "金額", "price": "値段", "code": "コード",
    "item": "品目", "name": "名前", "date": "日付",
    "time": "時刻", "minutes": "時間", "weight": "重さ", "temperature": "温度",
}  # fmt: skip


def spoken_values(tool: Tool, arguments: Mapping[str, Any]) -> str:
    """The values, as the assistant says them."""
    kinds = ((tool.kind(name, arguments), value) for name, value in arguments.items())
    said = [(kind, value) for kind, value in kinds if not isinstance(kind, Structured)]
    said.sort(key=lambda item: (not isinstance(item[0], Place), not (type(item[0]) is Label and not item[0].options)))
    return "、".join(kind.name(value) if isinstance(kind, Choice) else str(value) for kind, value in said)


def _title_of(tool: Tool, name: str) -> str:
    kind = tool.kinds[name]
    asked = re.fullmatch(r"(\w{1,8}?)(?:は[、？?].*|を教えて.*)", kind.ask)
    return kind.title or (asked[1] if asked else _USUAL_TITLES.get(name.rpartition("_")[2], ""))


def described(tool: Tool, arguments: Mapping[str, Any]) -> str:
    """The call, for a tool that does not word it: its description, and each value with its label and unit."""
    return "、".join(filter(None, [tool.description, *(_labelled(tool, name, arguments) for name in arguments)]))


def change_name(tool: Tool, arguments: Mapping[str, Any], reply: Reply) -> str:
    """What a change is called when it is taken back."""
    return reply.change or _quoted(reply) or described(tool, arguments)


def _quoted(reply: Reply) -> str:
    """Nothing, unless it is one sentence."""
    sentence = re.fullmatch("([^。？]+)。?", reply.text)
    return f"「{sentence[1]}」" if sentence else ""


def _labelled(tool: Tool, name: str, arguments: Mapping[str, Any]) -> str:
    kind, value = tool.kind(name, arguments), arguments[name]
    if isinstance(kind, Choice) and _is_named(kind, value):
        return kind.name(value)
    if isinstance(kind, Structured | Utterance):
        return ""
    unit = _unit(kind, name) if isinstance(kind, Number) else ""
    label = _title_of(tool, name) or name.replace("_", " ") * (not unit and isinstance(kind, Number | Choice))
    return f"{label}は" * bool(label) + _in_words(kind, value) + unit


def _in_words(kind: Kind | None, value: Any) -> str:
    if isinstance(kind, Date):
        day = date.fromisoformat(value)
        return f"{day.month}月{day.day}日{WEEKDAYS[day.weekday()]}曜"
    if isinstance(value, bool):
        return "はい" if value else "いいえ"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def question_for(tool: Tool, name: str) -> str:
    """What asks for a missing argument."""
    kind = tool.kinds[name]
    if title := _title_of(tool, name):
        word = "いくら" if isinstance(kind, Yen) else "いくつ" if isinstance(kind, Number) else "何"
        return f"{title}は、{'いつ' if isinstance(kind, Date | Time) else word}ですか？"
    usual = (question for sort, question in _USUAL_QUESTIONS if isinstance(kind, sort))
    return next(usual, f"「{tool.description}」ですね。もう少し詳しく教えてください。")


def question_of_doubt(tool: Tool, arguments: Mapping[str, Any], doubtful: str, reply: Reply) -> str:
    """Values that do not explain themselves, such as a bare number or a bool, are put in the tool's own sentence."""
    if isinstance(tool.kinds[doubtful], Date):
        day = date.fromisoformat(arguments[doubtful])
        return f"日にちが、はっきりしません。{day.month}月{day.day}日ですか？"
    has_a_field = any(isinstance(kind, ValueOf) for kind in tool.kinds.values())
    if has_a_field or all(_is_named(tool.kinds[name], value) for name, value in arguments.items()):
        return f"{spoken_values(tool, arguments)}、ですか？"
    if tool.effects.needs_approval:  # the whole is read out next
        return f"{_labelled(tool, doubtful, arguments)}、ですか？"
    if reply.proposal:
        return reply.proposal + ASK_APPROVAL
    if quoted := _quoted(reply):
        return f"{quoted}として、よろしいですか？"
    return f"{described(tool, arguments)}。{ASK_APPROVAL}"


def _is_named(kind: Kind | None, value: Any) -> bool:
    return isinstance(kind, Choice) and bool(
        (option := kind.option(value)) and (option.names or isinstance(kind, Label))
    )


def _unit(kind: Number, name: str) -> str:
    own = next((unit for sort, unit in _OWN_UNITS if isinstance(kind, sort)), "")
    return kind.unit or own or in_japanese(unit_in_name(name))
