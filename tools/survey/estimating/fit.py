"""Whether a product fits what was measured. What has not been measured rules nothing out."""

from collections.abc import Iterator
from typing import NamedTuple

from ...catalog import Product
from ..rooms import Room
from ..visit import Visit
from .plan import HOME

_TAPE_ERROR = 20
_FLOOR_DRAIN, _REMODEL_DRAIN, _WALL_DRAIN, _DRAIN_PLAY = [200], [305, 540], [120], 10
_GAS = {"city": "都市ガス", "lp": "LPガス"}
_USUAL_HEIGHT = {"unit_bath": 2000, "vanity": 1900, "kitchen": 2100}  # where the list gives none
_KITCHEN_UNITS = ("キッチン本体", "流し台", "本体", "ミニキッチン")


class Space(NamedTuple):
    """What the tape says of one fixture's place."""

    sides: tuple[int, ...] = ()  # a bath's, the shorter first
    is_tiled: bool = False
    width: int = 0  # of the present vanity or kitchen
    wall: int = 0  # the room's, which only limits it
    ceiling: int = 0
    drain: str = ""
    offset: int = 0
    heater: int = 0
    gas: str = ""

    @classmethod
    def of(cls, visit: Visit, category: str, room: Room) -> Space:
        said = visit.values(room.key)
        sides, ceiling = (
            sorted(said[field] for field in ("width", "depth") if field in said),
            said.get("ceiling_height", 0),
        )
        if category == "unit_bath":
            is_tiled = said.get("bath_type") == "conventional"
            if len(sides) < 2 and "bath_size" in said:  # the tape beats a size code, side by side
                coded = [100 * side for side in divmod(said["bath_size"], 100)]
                other = max(coded, key=lambda side: abs(side - sides[0])) if sides else 0
                sides, is_tiled = sorted([*sides, other]) if sides else coded, is_tiled and bool(sides)
            return cls(tuple(sides), is_tiled, ceiling=ceiling)
        if category == "vanity":
            return cls(width=said.get("vanity_width", 0), wall=said.get("width", 0), ceiling=ceiling)
        if category == "kitchen":
            units = (
                e for e in visit.entries(room.key) if e.name.head in _KITCHEN_UNITS and e.name.what in ("幅", "長さ")
            )
            width = next((entry.value for entry in units if isinstance(entry.value, int)), 0)
            return cls(width=width, wall=sides[-1] if len(sides) > 1 else said.get("width", 0), ceiling=ceiling)
        if category == "toilet":
            return cls(drain=said.get("drain_type", ""), offset=said.get("drain_offset", 0))
        return cls(heater=said.get("heater_size", 0), gas=_GAS.get(said.get("gas_type", ""), ""))

    @property
    def limits_size(self) -> bool:
        return bool(self.sides or self.width or self.wall or self.heater)

    def obstacle(self, product: Product) -> str | None:
        """Why it cannot be installed, as a sentence."""
        return next(self._obstacles(product), None)

    def misfit(self, product: Product) -> str | None:
        """An obstacle, or a reason for which it is quoted only when asked for."""
        size = product.sizes[0] if product.sizes else self.heater
        smaller = f"{size}号で、今の{self.heater}号より小さくなります。" if size < self.heater else None
        return self.obstacle(product) or smaller

    def caution(self, product: Product) -> str | None:
        """What stands beside its price."""
        is_unknown = self.limits_size and not product.sizes
        return self.misfit(product) or ("サイズが価格表になく、合うかどうかは未確認です。" if is_unknown else None)

    def _obstacles(self, product: Product) -> Iterator[str]:
        sizes, room = product.sizes, self.width or self.wall
        # An existing unit is measured inside, so its clearance is there already and is not taken off twice.
        spare = product.clearance if self.is_tiled else -_TAPE_ERROR
        if any(have < need + spare for have, need in zip(self.sides, sizes, strict=False)):
            needed = "×".join(str(side + max(0, spare)) for side in sizes)
            yield f"{needed}が必要で、{'×'.join(map(str, self.sides))}には入りません。"
        if room and sizes and sizes[0] > room + _TAPE_ERROR:
            yield f"幅{sizes[0]}で、{room}には入りません。"
        height = next(iter(product.size(r"高さ(\d+)")), _USUAL_HEIGHT.get(product.category, 0))
        if 0 < self.ceiling < height - _TAPE_ERROR:
            yield f"高さ{height}が必要で、天井高{self.ceiling}には入りません。"
        made_for = set(_GAS.values()) & set(product.features)
        if self.gas and made_for and self.gas not in made_for:
            yield f"{made_for.pop()}用で、{self.gas}には使えません。"
        yield from self._of_the_drain(product)

    def _of_the_drain(self, product: Product) -> Iterator[str]:
        is_for_a_wall = "壁排水" in product.features
        is_in_the_wall = self.drain == "wall" or (
            not self.drain and 0 < self.offset < _FLOOR_DRAIN[0] - 3 * _DRAIN_PLAY
        )
        if (self.drain or self.offset) and is_for_a_wall != is_in_the_wall:
            yield "壁排水用で、床排水には合いません。" if is_for_a_wall else "床排水用で、壁排水には合いません。"
        usual = _WALL_DRAIN if is_for_a_wall else _REMODEL_DRAIN if "リモデル" in product.features else _FLOOR_DRAIN
        reach = product.size(r"排水芯(\d+)(?:~(\d+))?") or usual
        play = _DRAIN_PLAY * (len(reach) == 1)
        if self.offset and not reach[0] - play <= self.offset <= reach[-1] + play:
            measure = "排水の高さ" if is_for_a_wall else "排水芯"
            yield f"{measure}{'から'.join(map(str, reach))}用で、{self.offset}には合いません。"


def room_for(visit: Visit, category: str) -> Room:
    """The one that the surveyor is in, if it holds such a fixture."""
    return visit.room if visit.room.kind == HOME[category] else visit.rooms.all[HOME[category]]


def misfit_here(visit: Visit, product: Product) -> str | None:
    category = product.category
    return Space.of(visit, category, room_for(visit, category)).misfit(product) if category in HOME else None
