"""A visit's estimate as stored, brought up to date with what has been measured since."""

import datetime

from ..visit import Visit
from .places import Place, places
from .plan import Estimate

_NOW, _EARLIER = "estimate", "earlier_estimate"
_NOTHING = repr((False, []))  # of a place that is not in the job, and not measured


def blank(visit: Visit, date: datetime.date) -> Estimate:
    rates = visit.rates
    return Estimate(lines={}, overhead_percent=rates.overhead_percent, tax_percent=rates.tax_percent, date=date)


def load(visit: Visit) -> Estimate:
    stored = visit.get(_NOW)
    day = datetime.date.fromisoformat(visit.about["date"])
    plan = Estimate.model_validate(stored) if stored else blank(visit, day).but(followed={})
    if (followed := plan.followed) is None:
        return plan
    for place in places(visit):
        if followed.get(place.key, _NOTHING) != _measured(place):
            plan = _following(plan, place)
    return _up_to_date(visit, plan)


def _measured(place: Place) -> str:
    return repr((place.is_in_the_job, [item for item in place.space._asdict().items() if item[1]]))


def _up_to_date(visit: Visit, plan: Estimate) -> Estimate:
    return plan.but(followed={place.key: _measured(place) for place in places(visit)})


def _following(plan: Estimate, place: Place) -> Estimate:
    """What nobody chose gives way to what fits, or to nothing."""
    line = plan.lines.get(place.key)
    was_asked_for = place.category == "water_heater" and (line or place.key in plan.unfilled)
    if (line and line.chosen_by != "tape") or place.key in plan.declined:
        return plan
    if not (place.is_in_the_job or was_asked_for):
        return plan.having(without=place.key)
    product = place.best(place.fitting)
    if product is None:
        plan, is_sold = plan.having(without=place.key), bool(place.visit.catalog.on_sale(place.category))
        return plan.but(unfilled=plan.unfilled | {place.key: place.label}) if is_sold or line else plan
    return plan if line and line.product.model == product.model else plan.having(place.line(product, "tape", line))


def is_stored(visit: Visit) -> bool:
    return visit.get(_NOW) is not None


def earlier(visit: Visit) -> Estimate | None:
    return Estimate.model_validate(stored) if (stored := visit.get(_EARLIER)) else None


def save(visit: Visit, plan: Estimate) -> None:
    if not is_stored(visit):
        freeze(visit)  # or undo would bring back an estimate with no prices of its own
    visit.put(_EARLIER, load(visit).model_dump(mode="json"))
    visit.put(_NOW, _up_to_date(visit, plan).but(date=visit.context.now.date()).model_dump(mode="json"))


def freeze(visit: Visit) -> None:
    """From now on its prices stand, whatever happens to the catalogue or the rates."""
    stored, plan = visit.get(_NOW), load(visit)
    if not stored or Estimate.model_validate(stored).lines != plan.lines:
        visit.keep(_NOW, plan.model_dump(mode="json"))
