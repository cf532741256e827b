"""A year and month, as on a maker's plate."""

import re

from voice_agent.japanese.calendar_words import ERA, MONTH, era_year, number
from voice_agent.japanese.phrase import Phrase

_ERA_YEAR = re.compile(rf"{ERA}ねん")
# H2.3 may be a height, so the short form needs to be the whole answer or to be called a date.
_SHORT = re.compile(rf"{ERA}[./](?P<month>1[0-2]|0?[1-9])(?![0-9A-Z]|めえ|せんち|みり)")
_IS_A_DATE = re.compile(
    r"せえぞお|ねん(?:しき|げつ)|[0-9](?:せえ|がつ)|れえわ|へえせえ|しょおわ|^(?:R|H[0-9]{2})[0-9./]+(?:です)?、?$"
)


def find_month(phrase: Phrase, years: list[tuple[int, int, int]]) -> str | None:
    """YYYY-MM, or YYYY when no month is said. `years` holds the phrase's numbers, each with its span."""
    sound = phrase.sound
    if _IS_A_DATE.search(sound) and (short := _SHORT.search(sound)):
        return f"{era_year(short['era'], short['era_year'])}-{int(short['month']):02}"
    eras = [(era_year(era["era"], era["era_year"]), era.end()) for era in _ERA_YEAR.finditer(sound)]
    western = [(value, end) for value, _, end in years if 1950 <= value <= 2100]
    if not eras and not western:
        return None
    year, end = (eras or western)[-1]
    month = number(["", *re.findall(MONTH, sound[end:])][-1])  # the last, which corrects any other
    return f"{year}-{month:02}" if 1 <= month <= 12 else str(year)
