"""What a row's words say about where it fits, as features in one spelling."""

import re
from collections.abc import Iterator

_DENIED = re.compile(
    r"(リモデル|リトイレ|[床壁]排水|都市ガス|LPG?(ガス)?|プロパン)(は|には)? ?(不可|非対応|対応不可|なし|×|[(:]不可)",
    re.IGNORECASE,
)
_WHAT_IT_SUITS = re.compile(r"[W幅]?\d{3,4}(MM|サイズ|型)?(以上|以下|対応|のみ|専用)")  # an option's, not its own size
_NUMBER = r"(\d{1,4}(?:\.\d+)?) ?(CM|MM|センチ|M)?"
_WIDTH = re.compile(f"(?:(?<![A-Z])W|幅|巾|間口)[ :=]?{_NUMBER}")
_PAIR = re.compile(r"(?<![\dH])(\d{3,4})(?:MM)? ?(?:[×X*] ?[DWL]?|D|奥行き?)(\d{3,4})")
_LONE = re.compile(r"(?<![\dDH.~-])(?<!奥行)(?<!奥行き)(?<!高さ)(\d{2,4})(?![\d.~]|[VWL号用年]|インチ)(CM|センチ)?")
_BATH_CODE = re.compile(r"(?<![\dH×.])(?<!高さ)(1[0-8](?:1[1-9]|2[0-4]))(?![\d×]|MM|用)")
_HEIGHT = re.compile(f"(?:(?<![A-Z])C?H|高さ|天井高|全高)[ :=]?{_NUMBER}")
_TSUBO = {0.5: "1014", 0.75: "1216", 1: "1616", 1.25: "1620", 1.5: "1624"}
_WIDTHS = {"vanity": range(400, 1801), "kitchen": range(900, 3601)}
_OFFSET = re.compile(
    r"(?:排水芯?|芯高?さ?|排水高さ?|リモデル|[床壁])[ :(]*(\d{3})(?:MM)?(?: ?[~〜/-] ?(\d{3}))?|(\d{3}) ?[~〜] ?(\d{3})"
)
_STANDARD_OFFSET = 200


def without_denials(words: str) -> str:
    return _DENIED.sub(" ", words)


def fitting_features(category: str, words: str, model: str) -> list[str]:
    words = re.sub(r"(?<=\d),(?=\d{3})", "", _WHAT_IT_SUITS.sub(" ", without_denials(words).upper()))
    if category == "toilet":
        return list(_drain(words))
    if category == "water_heater":
        gases = {"都市ガス": "都市ガス|1[23]A(?![A-Z0-9])", "LPガス": "プロパン|LPG?(?![A-Z])"}
        found = re.search(r"(?<!\d)(\d\d?) ?号|(?:号数?|能力)\D{0,4}(\d\d)", words)
        sizes = [f"{found[1] or found[2]}号"] if found else []
        return sizes + [gas for gas, its in gases.items() if re.search(its, words)]
    heights = [f"高さ{height}" for found in _HEIGHT.finditer(words) if 1700 <= (height := _millimetres(found)) <= 2600]
    size = _bath(words, model) if category == "unit_bath" else _width(words, _WIDTHS.get(category, range(0)))
    return [size] * bool(size) + heights[:1]


def _millimetres(found: re.Match[str]) -> int:
    number = float(found[1])
    return round(number * (1000 if found[2] == "M" else 10 if found[2] in ("CM", "センチ") or number < 370 else 1))


def _bath(words: str, model: str) -> str:
    if code := _BATH_CODE.search(words):
        return code[1]
    if pair := _PAIR.search(words):
        short, long = sorted(map(int, pair.groups()))
        return f"{short}×{long}" if short % 100 or long % 100 else f"{short // 100}{long // 100}"
    if tsubo := re.search(r"(\d(?:\.\d+)?) ?坪", words.replace("一坪", "1坪")):
        return _TSUBO.get(float(tsubo[1]), "")
    return (
        found[1]
        if (found := re.search(r"(?<!\d)(1116|121[68]|131[78]|1418|161[68]|162[04]|1717|1818)(?!\d)", model))
        else ""
    )


def _width(words: str, plausible: range) -> str:
    named = [_millimetres(found) for found in _WIDTH.finditer(words)]
    named += [int(found[1]) for found in re.finditer(r"(\d{3,4})(?:MM)?[幅巾]", words)]
    paired = [int(found[1]) for found in _PAIR.finditer(words)]
    lone = [width for found in _LONE.finditer(words) if (width := _millimetres(found)) % 50 == 0]
    return next((f"幅{width}" for width in (*named, *paired, *lone) if width in plausible), "")


def _drain(words: str) -> Iterator[str]:
    found = _OFFSET.search(words)
    offsets = sorted(int(group) for group in found.groups() if group) if found else []
    is_for_a_wall = bool(re.search("壁排水|床上排水|壁抜|Pトラップ|(^| )壁( |$|\\d|\\()", words))
    is_adjustable = len(offsets) > 1 and offsets[1] > _STANDARD_OFFSET
    if not is_for_a_wall and (is_adjustable or re.search("リモデル|リトイレ|可変|リフォーム(用|対応|便器)", words)):
        yield "リモデル"
    if is_for_a_wall or offsets or re.search("床|Sトラップ", words):
        yield "壁排水" if is_for_a_wall or (offsets and offsets[-1] < _STANDARD_OFFSET - 30) else "床排水"
    if offsets:
        yield f"排水芯{'~'.join(map(str, offsets))}"
