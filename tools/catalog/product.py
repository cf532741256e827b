"""A product, and the kinds that there are."""

import datetime
import re

from pydantic import BaseModel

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
    },
    ask="どの設備ですか？",
)  # fmt: skip
OTHER = "other"  # taps, parts and the like: found by name or model number only
GRADES, MIDDLE_GRADE = range(1, 6), 3
_USUAL = {"1616", "幅750"}
_SPECIAL = {"リモデル", "壁排水"}


class Product(BaseModel, frozen=True):
    """What a price list does not say is None, and is never taken for zero."""

    model: str
    name: str
    category: str
    grade: int = MIDDLE_GRADE
    features: tuple[str, ...] = ()
    list_price: int | None = None  # yen before tax
    price_note: str = "生産終了"  # why there is no list price
    rate: int | None = None  # the purchase rate, in hundredths of a percent; for the office's eyes only
    stock: int | None = None
    lead_days: int | None = None
    parts_until: datetime.date | None = None
    successor: str | None = None
    clearance: int = 70  # millimetres that a unit bath needs beyond its inside size

    @property
    def discontinued(self) -> bool:
        return self.list_price is None and self.price_note == "生産終了"

    @property
    def oddness(self) -> int:
        """0 for the size and type that most houses take."""
        sized = self.category in ("unit_bath", "vanity")
        return int((sized and _USUAL.isdisjoint(self.features)) or not _SPECIAL.isdisjoint(self.features))

    def size(self, pattern: str) -> list[int]:
        """The numbers in the first feature that matches."""
        match = next(filter(None, (re.fullmatch(pattern, feature) for feature in self.features)), None)
        return [int(group) for group in match.groups()] if match else []
