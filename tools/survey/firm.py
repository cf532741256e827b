"""The firm's details and rates: the sheet's, under whatever was changed on the office's page."""

from typing import Any

from voice_agent.api import Records

from .sheet import Rates, Sheet, overlaid

_FIRM = "survey.firm", "rates"


def firm_rates(records: Records, sheet: Sheet) -> Rates:
    changed = records.get(*_FIRM)
    return Rates.model_validate(overlaid(sheet.estimate.model_dump(), changed)) if changed else sheet.estimate


def save_rates(records: Records, sheet: Sheet, rates: Rates) -> None:
    """Only what differs is kept, so that survey.toml still decides the rest."""
    records.load(_FIRM[0], [(_FIRM[1], _differences(sheet.estimate.model_dump(), rates.model_dump()))])


def _differences(base: dict[str, Any], changed: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _differences(base[key], value) if isinstance(base.get(key), dict) else value
        for key, value in changed.items()
        if value != base.get(key)
    }
