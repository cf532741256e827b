"""Turns a quantity into an argument's own unit."""

import re
from decimal import Decimal

from voice_agent.japanese.quantities import COUNT, KILO, MILLIMETRES, NUMBERED, Quantity

# For each dimension, each unit's size and its spellings, in Japanese and as the end of an argument's name.
_DIMENSIONS = {
    "length": {
        1: "mm ミリ ミリメートル millimeter millimetre", 10: "cm センチ センチメートル centimeter centimetre",
        1000: "m メートル メーター meter metre", 10**6: "km キロメートル kilometer kilometre",
    },
    "mass": {
        1: "mg ミリグラム milligram", 1000: "g グラム gram", 10**6: "kg キログラム kilogram", 10**9: "t トン ton tonne",
    },
    "volume": {1: "ml cc ミリリットル シーシー milliliter millilitre", 1000: "l リットル liter litre"},
    "time": {1: "s 秒 sec second", 60: "min 分 minute", 3600: "h 時間 hour"},
    "days": {1: "日 day", 7: "週間 週 week"},
}  # fmt: skip
_UNITS = {
    spelling: (dimension, size)
    for dimension, sizes in _DIMENSIONS.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split()
}
_SAID_LENGTHS = {1: "mm", 10: "cm", 1000: "m"}


def unit_in_name(name: str) -> str:
    """The kg of weight_kg. A lone letter is too short to mean one."""
    word = re.sub("(?<=...)s$", "", name.lower().rpartition("_")[2])
    return word if word in _UNITS and (len(word) > 1 or "_" in name) and word != "min" else ""


def in_japanese(unit: str) -> str:
    dimension, size = _UNITS.get(unit, ("", 0))
    return next(word for word in _DIMENSIONS[dimension][size].split() if not word.isascii()) if size else unit


def said_unit(quantity: Quantity) -> str:
    return _SAID_LENGTHS.get(quantity.scale, MILLIMETRES) if quantity.unit == MILLIMETRES else quantity.unit


def dimension_of(quantity: Quantity) -> str:
    """Or its unit, if that is the only one of its kind."""
    unit = said_unit(quantity)
    return "mass" if unit == KILO else _UNITS.get(unit.lower(), (unit, 0))[0]


def _measure(unit: str, other: str) -> tuple[str, int] | None:
    """キロ and ミリ are short for whichever dimension the other unit has."""
    dimension = _UNITS.get(other.lower(), ("length" if unit != KILO else "mass", 0))[0]
    if unit == KILO and dimension in ("length", "mass"):
        return dimension, 10**6
    if unit == MILLIMETRES and dimension in ("mass", "volume"):
        return dimension, 1
    return _UNITS.get(unit.lower())


def agreement(quantity: Quantity, unit: str) -> int:
    """1 if it can be given in that unit, -1 if it measures something else, and 0 if there is no telling."""
    said = said_unit(quantity)
    mine, its = _measure(said, unit), _measure(unit, said)
    if mine and its:
        return 1 if mine[0] == its[0] else -1
    return 1 if said and said == unit else -1 if NUMBERED in (said, unit) and (mine or its) else 0


def is_foreign(quantity: Quantity, unit: str) -> bool:
    """One of the two units can be converted and the other cannot, as with キロ and 袋."""
    said = said_unit(quantity)
    return bool(unit) and said not in ("", COUNT, unit) and bool(_measure(said, unit)) != bool(_measure(unit, said))


def value_in(quantity: Quantity, unit: str) -> Decimal:
    """As it was said, unless both units are known."""
    said, value = said_unit(quantity), Decimal(str(quantity.value)) / quantity.scale
    mine, its = _measure(said, unit), _measure(unit, said)
    return value * mine[1] / its[1] if mine and its and mine[0] == its[0] else value
