"""The survey pack: a renovation surveyor's measurements, product questions and estimate."""

from functools import partial
from pathlib import Path

from voice_agent.api import BUNDLED_ADAPTER, Export, Pack, Web

from ..catalog import PAGE_PARTS
from . import exports, measuring, moving, office, reading, view, visiting
from .estimating import fixture_tools, line_tools
from .sheet import load_sheet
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
        speech_adapter=BUNDLED_ADAPTER,
        web=Web(
            _HERE / "page",
            partial(view.view, sheet),
            shared=PAGE_PARTS,
            files="photos",
            announce=partial(visiting.announce, sheet),
            posts={
                "settings": partial(office.settings, sheet),
                "rates": partial(office.set_rates, sheet),
                "work": office.set_work,
                "prices": partial(office.upload, sheet),
                "work.xlsx": office.work_sheet,
            },
        ),
        exports={
            "html": Export(
                "estimate.html", partial(exports.estimate_page, sheet), partial(exports.title, sheet, "見積書")
            ),
            "xlsx": Export(
                "survey.xlsx", partial(exports.office_workbook, sheet), partial(exports.title, sheet, "現地調査")
            ),
            "json": Export(
                "survey.json", partial(exports.office_json, sheet), partial(exports.title, sheet, "現地調査")
            ),
        },
        listing=exports.visit_list,
        stored=partial(exports.stored, sheet),
        terms={
            kind: [word for word, part in vocabulary().words() if part.role == role]
            for kind, role in (("things", "thing"), ("measures", "measure"))
        },
        importer=partial(office.import_file, sheet),
    )
    for tools in (moving, measuring, fixture_tools, line_tools, reading, visiting):
        tools.declare(survey, sheet)
    return survey
