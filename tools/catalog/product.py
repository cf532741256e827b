"""A product, the kinds that there are, and a firm's usual work."""

import datetime
import re
from dataclasses import dataclass

from voice_agent.api import Choice

CATEGORIES = Choice.of(
    {
        "unit_bath": [
            "ユニットバス", "システムバス", "お風呂", "風呂", "浴室", "浴槽", "UB", "ユービー", "バスタブ", "湯船",
        ],
        "vanity": ["洗面台", "洗面化粧台", "化粧台", "洗面", "シャンプードレッサー"],
        "toilet": ["トイレ", "便器", "便座", "便所", "ウォシュレット"],
        "water_heater": [
            "給湯器", "給湯機", "湯沸かし器", "ボイラー", "エコジョーズ", "エコキュート", "風呂釜", "給湯",
        ],
        "kitchen": ["キッチン", "システムキッチン", "台所", "流し台"],
    },
    ask="どの設備ですか？",
)  # fmt: skip
OTHER = "other"  # an option or a part
GRADES, MIDDLE_GRADE = range(1, 6), 3
_USUAL = {"unit_bath": "1616", "vanity": "幅750", "kitchen": "幅2550"}
_SPECIAL = {"リモデル", "壁排水"}


@dataclass(frozen=True, slots=True)  # a list may hold 600,000
class Product:
    """What a price list does not say is None, and is never taken for zero. Sums are yen before tax."""

    model: str
    name: str
    category: str
    grade: int = MIDDLE_GRADE
    features: tuple[str, ...] = ()
    list_price: int | None = None
    price_note: str = "生産終了"  # why there is no list price
    rate: int | None = None  # the purchase rate, in hundredths of a percent; for the office's eyes only
    cost: int | None = None  # the same, where the list gives a sum
    sale_price: int | None = None  # the firm's own, in place of one from the rates
    labour: int | None = None
    goes_with: str = ""  # for an option or a part, its fixture's category
    is_doubtful: bool = False  # it may be no whole fixture, so it is quoted only when named
    stock: int | None = None
    lead_days: int | None = None
    parts_until: datetime.date | None = None
    successor: str | None = None
    clearance: int = 70  # millimetres that a unit bath needs beyond its inside size

    @property
    def price(self) -> int | None:
        """What it is ranked by. With none, it cannot be quoted."""
        return self.list_price or self.sale_price

    @property
    def discontinued(self) -> bool:
        return self.price is None and self.price_note == "生産終了"

    @property
    def oddness(self) -> int:
        """0 for the size and type that most houses take."""
        usual = _USUAL.get(self.category)
        return int((usual is not None and usual not in self.features) or not _SPECIAL.isdisjoint(self.features))

    def size(self, pattern: str) -> list[int]:
        """The numbers in the first feature that matches."""
        match = next(filter(None, (re.fullmatch(pattern, feature) for feature in self.features)), None)
        return [int(group) for group in match.groups() if group] if match else []

    @property
    def sizes(self) -> list[int]:
        """A bath's two sides, the shorter first; a heater's 号; or a width."""
        if self.category == "unit_bath":
            return self.size(r"(\d{3,4})×(\d{4})") or [100 * side for side in self.size(r"(\d\d)(\d\d)")]
        return self.size(r"(\d+)号" if self.category == "water_heater" else r"幅(\d+)")

    @property
    def fitting(self) -> tuple[str, ...]:
        """The features that decide where it fits."""
        return tuple(feature for feature in self.features if _FITTING.fullmatch(feature))


_FITTING = re.compile(r"\d{4}|\d+×\d+|(幅|高さ|排水芯)[\d~]+|\d+号|リモデル|[床壁]排水|都市ガス|LPガス")


@dataclass(frozen=True, slots=True)
class WorkItem:
    name: str
    price: int  # yen before tax, for one unit
    unit: str = "式"
    trade: str = ""  # the heading that it stands under in an estimate
    cost: int | None = None
