"""The survey pack: a renovation surveyor's measurements, product questions and estimate."""

from functools import partial
from pathlib import Path

from voice_agent.api import Context, Export, Pack, Web

from .. import SPEECH_ADAPTER, undoing
from ..catalog import PAGE_PARTS, Catalog
from . import estimate, exports, extras, measuring, moving, quoting, reading, view, visiting
from .sheet import Sheet, load_sheet
from .visit import Visit
from .vocabulary import vocabulary

_HERE = Path(__file__).parent


def pack(data: Path) -> Pack:
    """A function, since the office's own sheet in the data folder shapes the tools."""
    sheet = load_sheet(data)
    survey = Pack(
        "survey",
        vocabulary="幅1650、奥行き、天井、排水芯、型番、洗面台、給湯器、見積。",
        example_folder=_HERE / "examples",
        demo=_HERE / "demo.flac",
        refusal="すみません、できるのは、調査の記録と、商品と見積のことだけです。",
        screen=partial(view.screen, sheet),
        speech_adapter=SPEECH_ADAPTER,
        web=Web(
            _HERE / "page",
            partial(view.view, sheet),
            shared=PAGE_PARTS,
            files="photos",
            announce=partial(visiting.announce, sheet),
        ),
        exports={
            "html": Export("estimate.html", partial(exports.estimate_page, sheet)),
            "xlsx": Export("survey.xlsx", partial(exports.office_workbook, sheet)),
            "json": Export("survey.json", partial(exports.office_json, sheet)),
            "list": Export("", exports.visit_list),
        },
        stored=partial(exports.stored, sheet),
        terms={
            kind: [word for word, part in vocabulary().words() if part.role == role]
            for kind, role in (("things", "thing"), ("measures", "measure"))
        },
        importer=partial(_import_price_list, sheet),
    )
    for tools in (moving, measuring, quoting, extras, reading, visiting):
        tools.declare(survey, sheet)
    undoing.declare(survey)
    return survey


def _import_price_list(sheet: Sheet, context: Context, file: Path, source: str) -> str:
    from ..catalog.price_list import read_price_list

    prices = read_price_list(file)
    with context.records.all_or_nothing():
        for id in Visit.listed(context):
            estimate.freeze(Visit(context, sheet, id))
        Catalog.replace(context.records, prices.products, source or "自社の価格表", prices.date or context.now.date())
    return prices.report()
