"""Whether a product fits what was measured. What has not been measured rules nothing out."""

from collections.abc import Mapping
from typing import Any

from ..catalog import Product
from .visit import Visit

_STANDARD_DRAIN, _REMODEL_DRAIN = range(190, 211), range(305, 541)
_TAPE_ERROR = 20
_GAS = {"city": "都市ガス", "lp": "LPガス"}
HOME = {"unit_bath": "bath", "vanity": "washroom", "toilet": "toilet", "water_heater": "outside"}


class Fit:
    def __init__(self, visit: Visit) -> None:
        self._measured = {category: visit.values(room) for category, room in HOME.items()}

    def __call__(self, product: Product) -> str | None:
        """Why it does not fit, as a sentence."""
        rule = {"unit_bath": _bath, "vanity": _vanity, "toilet": _toilet, "water_heater": _heater}.get(product.category)
        return rule(product, self._measured[product.category]) if rule else None


def _bath(product: Product, room: Mapping[str, Any]) -> str | None:
    sides = [100 * side for side in product.size(r"(\d\d)(\d\d)")]
    if not sides:
        return None
    # An existing unit is measured inside, so its clearance is there already and is not taken off twice.
    spare = product.clearance if room.get("bath_type") == "conventional" else -_TAPE_ERROR
    space = sorted(room[field] for field in ("width", "depth") if field in room)
    if "bath_size" in room and spare < 0:
        space = [100 * side for side in divmod(room["bath_size"], 100)]
    if all(have >= need + spare for have, need in zip(space, sides, strict=False)):
        return None
    needed = "かける".join(str(side + max(0, spare)) for side in sides)
    return f"{needed}が必要で、{'かける'.join(map(str, space))}には入りません。"


def _vanity(product: Product, room: Mapping[str, Any]) -> str | None:
    space, width = room.get("vanity_width") or room.get("width"), product.size(r"幅(\d+)")
    return f"幅{width[0]}で、{space}には入りません。" if space and width and width[0] > space + _TAPE_ERROR else None


def _toilet(product: Product, room: Mapping[str, Any]) -> str | None:
    for_wall, offset = "壁排水" in product.features, room.get("drain_offset")
    if "drain_type" in room and for_wall != (room["drain_type"] == "wall"):
        return "壁排水用で、床排水には合いません。" if for_wall else "床排水用で、壁排水には合いません。"
    if offset is None or (for_wall and ("drain_type" in room or offset < _STANDARD_DRAIN.start)):
        return None
    reach = _REMODEL_DRAIN if "リモデル" in product.features else _STANDARD_DRAIN
    return None if offset in reach and not for_wall else f"排水芯{offset}には合いません。"


def _heater(product: Product, room: Mapping[str, Any]) -> str | None:
    gas, made_for = _GAS.get(room.get("gas_type", "")), set(_GAS.values()) & set(product.features)
    if gas and made_for and gas not in made_for:
        return f"{made_for.pop()}用で、{gas}には使えません。"
    size = product.size(r"(\d+)号")
    smaller = size and size[0] < room.get("heater_size", 0)
    return f"{size[0]}号で、今の{room['heater_size']}号より小さくなります。" if smaller else None
