"""The calls that a statement could be, for the tools that change an estimate's lines."""

import re
from collections.abc import Iterator
from typing import Any

from voice_agent.api import COUNT, MILLIMETRES, YEN, Filer, Filing, Quantity, Statement, read, sound_of

from ..names import parse
from ..snapshot import Snapshot
from . import wording
from .line_tools import ROUNDING_UNITS
from .plan import DISCOUNT, ROUNDING

_LEAST_PRICE = 300  # a smaller bare number is a quantity
_COUNTERS = {
    "本": "本|[ほぼぽ]ん", "枚": "枚|まい", "個": "個|こ|つ",
    "台": "台|だい", "か所": "[かカヶケ箇]所|かしょ", "セット": "セット",
    "式": "式|しき", "人": "人", "日": "日", "回": "回",
    "組": "組", "面": "面", "箱": "箱", "口": "口", "m3": "立米|りゅうべ",
    "袋": "袋", "缶": "缶", "ケース": "ケース", "時間": "時間",
}  # fmt: skip
_COUNTER = re.compile("|".join(f"(?P<u{at}>{words})" for at, words in enumerate(_COUNTERS.values())))
_MEASURES = ("㎡", "人工", "坪", "畳", "帖", "キロ", "日", "時間", "トン", "L")
_A_DISCOUNT = re.compile("(お|の)?(値引き?|割引き?|ねびき|わりびき|割)$")
_A_JOB = re.compile("(ひ|だい|りょお|こおじ|こおかん|かえ|つけ|しょぶん|てっきょ|てま)$")
_POINTS_BACK = re.compile("^.{0,8}(それ|いまの|さっきの(やつ|わ|は|お|ぶん|、))")
_LINE_TOOLS = ("add_line", "change_line")


def filers(visit: Snapshot) -> dict[str, Filer]:
    return {
        "add_line": lambda said: list(_new_line(visit, said)),
        "change_line": lambda said: list(_old_line(visit, said, _figures(said))),
        "remove_line": lambda said: list(_old_line(visit, said, None)),
        "give_discount": _discount,
        "round_total": _rounding,
    }


def _name(said: Statement) -> str:
    return "".join([f"{said.place}の" * bool(said.place), "の".join(said.names)]).removesuffix("の")[:60]


def _numbers(said: Statement) -> list[Quantity]:
    """In the order said, without those that are part of the name."""
    phrase, name = read(said.words), _name(said)
    every = sorted([*said.quantities, *said.other_quantities], key=lambda quantity: quantity.start)
    last = len(phrase.sound)
    return [
        q for q in every if q in said.quantities or phrase.written(min(q.start, last), min(q.end, last)) not in name
    ]


def _prices(said: Statement) -> list[Quantity]:
    numbers = _numbers(said)
    bare = [q for q in numbers if not q.unit and abs(q.value) >= _LEAST_PRICE]
    return [q for q in numbers if q.unit == YEN or (q in bare and q.value >= 10_000)] or bare


def _count(said: Statement, quantity: Quantity) -> tuple[float, str] | None:
    if quantity.unit in (*_MEASURES, MILLIMETRES):
        is_length = quantity.unit == MILLIMETRES
        return (
            (quantity.value / 1000, "m")
            if is_length and quantity.value >= 1000
            else None
            if is_length
            else (quantity.value, quantity.unit)
        )
    phrase = read(said.words)
    start, end = (min(position, len(phrase.sound)) for position in (quantity.start, quantity.end))
    written = phrase.written(start, end)
    counter = (
        _COUNTER.search(written[-3:]) if quantity.unit == COUNT else _COUNTER.match(phrase.text, phrase.offsets[end])
    )
    if counter and counter.lastgroup and quantity.unit in ("", COUNT):
        return quantity.value, list(_COUNTERS)[int(counter.lastgroup[1:])]
    is_in_a_word = re.match("[一-鿿]{2}", phrase.text[phrase.offsets[start] :]) and len(written) == 1  # 三面鏡
    return (quantity.value, "") if not (quantity.unit or is_in_a_word) and quantity in said.quantities else None


def _figures(said: Statement) -> dict[str, Any]:
    """The 1本 of 1本8000円 is no quantity, if there is another."""
    prices = _prices(said)
    counts = [count for q in _numbers(said) if q not in prices and (count := _count(said, q)) and count[0] > 0]
    figures: dict[str, Any] = {"price": abs(round(prices[-1].value))} if prices else {}
    if counts := [count for count in counts if count[0] != 1] or counts:
        quantity, unit = counts[-1]
        is_per_one = quantity == 1 and prices and (said.amends or {}).get("quantity")
        figures |= {} if is_per_one else {"quantity": quantity} | ({"unit": unit} if unit else {})
    return figures


def _new_line(visit: Snapshot, said: Statement) -> Iterator[Filing]:
    name, figures, earlier = _name(said), _figures(said), said.amends or {}
    call = {**earlier, **said.arguments, **({"name": name} if name else {}), **figures}
    meant = [target.name for target in wording.targets_in(visit.estimate, said.words)]
    if "name" in earlier and not name and meant and earlier["name"] not in meant:
        return  # it is about another line
    if name and figures and {"name", "price"} <= earlier.keys() and not _is_a_job(visit, name):
        yield Filing([call | {"name": earlier["name"]}], plausible=1, known=1)  # the rest is a reason for the change
    elif "price" in call or not name:
        yield Filing([call], plausible=1 if "price" in call else -1, known=float(bool(name)))
    # A fixture, named by its category or its product, is another tool's.
    elif figures or (wording.without_rooms(visit, name) and not wording.fixtures_named(visit, None, name)):
        is_listed = bool(wording.listed(visit, name))
        yield Filing([call], plausible=1 if is_listed else 0, known=float(is_listed))


def _lines_in(visit: Snapshot, words: str) -> list[wording.Target]:
    found = wording.targets_in(visit.estimate, words)
    return [target for target in found if not wording.is_of_another_room(visit, target.name, words)]


def _is_a_job(visit: Snapshot, name: str) -> bool:
    return bool(parse(name).known or _A_JOB.search(sound_of(name)) or wording.listed(visit, name))


def _old_line(visit: Snapshot, said: Statement, figures: dict[str, Any] | None) -> Iterator[Filing]:
    """With no name, it is the line last spoken of."""
    name, plan = _name(said), visit.estimate
    recent = (
        call["name"] for tool, call in reversed([*said.before, *said.breath]) if tool in _LINE_TOOLS and "name" in call
    )
    found = wording.targets_named(visit, plan, name) if name else []
    found = found or _lines_in(visit, said.words)
    is_a_fixture = bool(found and found[0].line and found[0].line.is_fixture and found[0].kind == "line")
    if is_a_fixture and figures is None:
        return
    name = (
        found[0].name
        if len(found) == 1
        else name or (said.amends or {}).get("name") or next(recent, "") * _names_nothing(said)
    )
    call = {**(said.amends or {}), **said.arguments, **({"name": name} if name else {}), **(figures or {})}
    has_figures = figures is None or bool(call.keys() & {"price", "quantity"})
    yield Filing([call], exists=1 if found else 0, known=float(bool(found)), plausible=1 if has_figures else -1)


def _names_nothing(said: Statement) -> bool:
    """Only figures and a verb, or a word that points back."""
    rest = re.sub(
        "単価|金額|数量|値段|変更|訂正|削除|追加|見積",
        "",
        said.words[: next((m.start() for m in re.finditer(r"\d", said.words)), None)],
    )
    return bool(_POINTS_BACK.match(read(said.words).sound)) or not re.search("[一-鿿ァ-ーA-Z]{2}", rest)


def _discount(said: Statement) -> list[Filing]:
    sound = read(said.words).sound
    shares = [
        q.value * (1 if q.unit == "%" or sound.startswith("ぱ", q.end) else 10)
        for q in _numbers(said)
        if q.unit == "%" or sound.startswith(("わり", "ぱあ"), q.end)
    ]
    prices, earlier = _prices(said), dict(said.amends or {})
    if not (shares or prices):
        return [Filing([earlier], plausible=-1)] if "ねびき" in sound or earlier else []
    figure = {"percent": abs(shares[-1])} if shares else {"amount": abs(round(prices[-1].value))}
    kind = _A_DISCOUNT.sub("", _name(said))
    is_named = len(kind) > 1 and _A_DISCOUNT.search(said.words.partition(kind)[2][:4].rstrip("、でをもはがのに"))
    name = ROUNDING if "はすう" in sound else kind + DISCOUNT if is_named else earlier.get("name")
    return [Filing([{**said.arguments, **figure, **({"name": name} if name else {})}], plausible=1)]


def _rounding(said: Statement) -> list[Filing]:
    """A sum is the unit, the total to reach, or the odd yen to lose."""
    sums = [round(q.value) for q in _numbers(said) if q.unit in ("", YEN) and q.value >= ROUNDING_UNITS[0]]
    if sums and sums[-1] > ROUNDING_UNITS[-1]:
        return [Filing([{"total": sums[-1]}], plausible=1)]
    bare = re.search("(?<!み)(まん|せん|ひゃく)(えん)?(たんい|みまん|いか|のくらい|で|まで)", sound_of(said.words))
    least = sums[-1] if sums else {"まん": 10_000, "せん": 1000, "ひゃく": 100}[bare[1]] if bare else 0
    unit = {"unit": next(unit for unit in ROUNDING_UNITS if unit >= least)} if least else said.amends
    return [Filing([unit or {}], plausible=1)]
