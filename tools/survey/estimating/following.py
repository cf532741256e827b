"""What is said when a new value rules out a product that somebody chose."""

from voice_agent.api import Said

from ..rooms import Room
from ..visit import Visit
from . import keeping
from .places import Place
from .plan import HOME, Line
from .revise import Reviser


def chosen_that_fit(visit: Visit, room: Room) -> list[Line]:
    if room.kind not in HOME.values() or not keeping.is_stored(visit):
        return []
    chosen = (line for line in keeping.load(visit).lines.values() if line.is_fixture and line.chosen_by != "tape")
    placed = ((line, Place.of(visit, line)) for line in chosen)
    return [line for line, place in placed if place.room == room and not place.space.misfit(line.product)]


def ruled_out(visit: Visit, fitted: list[Line]) -> tuple[str, Said | None]:
    """The reason, and the call that would put in one that fits."""
    for line in fitted:
        place = Place.of(visit, line)
        if why := place.space.misfit(line.product):
            told = f"見積の{line.product.name}は、{why}"
            if Reviser(visit).substitute(line) is None:
                return f"{told}合う商品は、価格表にありません。", None
            return told, Said("redo_estimate", {"change": "refit", "category": place.category, "words": place.label})
    return "", None
