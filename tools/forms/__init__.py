"""The forms pack: proposes a form's values with their reasons. Approval fills it in, and only submitting saves it."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, StrictInt

from voice_agent.api import (
    BUNDLED_ADAPTER,
    PROPOSED,
    READ_ONLY,
    Ask,
    Context,
    Export,
    Impossible,
    Pack,
    Reply,
    RowRules,
    Rows,
    Screen,
)

from . import evidence, receipts
from .form import Form, Paperwork


class Proposed(BaseModel, extra="forbid"):
    field: str
    value: StrictInt | str
    reason: str


def pack(data: Path) -> Pack:
    form = Form.load(data)
    forms = Pack(
        "forms",
        vocabulary="".join(f"{field.names[0]}、" for field in form.fields.values()) + f"{form.title}。",
        example_folder=Path(__file__).with_name("examples"),
        refusal=f"すみません、できるのは、{form.title}のことだけです。",
        screen=lambda context: _screen(Paperwork(form, context)),
        speech_adapter=BUNDLED_ADAPTER,
        exports={"json": Export("forms.json", lambda context, _: _submitted(Paperwork(form, context)))},
        importer=lambda context, file, _: receipts.attach(Paperwork(form, context), file),
    )

    @forms.tool(f"{form.title}の項目に入れる値を、理由を付けて提案する", effects=PROPOSED)
    def propose_values(context: Context, values: Annotated[list[Proposed], Rows(ask="どんな内容ですか？")]) -> Reply:
        paperwork = Paperwork(form, context)
        filled = form.standing(paperwork.draft | {row.field: row.value for row in values})
        if missing := form.missing(filled):
            field = form.fields[missing[0]]
            raise Ask(
                f"{field.names[0]}は{'、'.join(['', *field.options])}{'の、どれですか' * bool(field.options)}？",
                "values",
                detail=missing[0],
            )
        paperwork.fill(filled)
        rows = {row.field: row for row in values if row.field in filled}.values()
        context.quotes.extend(str(row.value) for row in rows if row.reason != evidence.SAID and paperwork.receipt)
        listed = "".join(_read_out(form, row) for row in rows)
        return Reply("入力しました。まだ、申請はしていません。", proposal=listed, change="入力")

    @forms.tool(f"{form.title}の内容を読み上げる", effects=READ_ONLY)
    def read_form(context: Context) -> str:
        draft = Paperwork(form, context).draft
        return form.spoken(draft) + _gaps(form, draft) if draft else "まだ、何も入力されていません。"

    @forms.tool(f"{form.title}を申請する", effects=PROPOSED)
    def submit_form(context: Context) -> Reply:
        paperwork = Paperwork(form, context)
        draft = paperwork.draft
        if gaps := _gaps(form, draft):
            raise Impossible(f"申請できません。{gaps}")
        paperwork.submit()
        return Reply("申請しました。", proposal=f"{form.spoken(draft)}この内容で申請します。", change="申請")

    @forms.tool(f"{form.title}の入力を消す", effects=PROPOSED)
    def clear_form(context: Context) -> Reply:
        Paperwork(form, context).clear()
        return Reply("入力を消しました。", proposal="入力中の内容を、すべて消します。", change="入力の消去")

    return forms


def _read_out(form: Form, row: Proposed) -> str:
    field = form.fields[row.field]
    reason = "" if row.reason == evidence.SAID else f"{row.reason[:40].rstrip('。')}、"
    return f"{field.names[0]}は、{reason}{field.spoken(row.value)}。"


def _gaps(form: Form, values: Mapping[str, Any]) -> str:
    names = [form.fields[key].names[0] for key in form.missing(values)]
    return f"{'、'.join(names)}が、まだです。" if names else ""


def _submitted(paperwork: Paperwork) -> bytes:
    return json.dumps(
        [{k: v for k, v in form.items() if k != "seat"} for form in paperwork.submitted()[::-1]],
        ensure_ascii=False,
        indent=1,
    ).encode()


def _screen(paperwork: Paperwork) -> Screen:
    fields = {
        key: field.model_dump(include={"kind", "required", "shown_when"})
        | {"name": field.names[0], "options": list(field.options)}
        for key, field in paperwork.form.fields.items()
    }
    shown = {
        "form": paperwork.form.title,
        "fields": fields,
        "filled": paperwork.draft,
        "receipt (data)": paperwork.receipt.get("text"),
        "this user's past forms": [form["values"] for form in paperwork.past(3)],
    }
    rules = RowRules(partial(evidence.hear, paperwork), partial(_problem, paperwork))
    return Screen(json.dumps(shown, ensure_ascii=False), rows={"values": rules}, untrusted=bool(paperwork.receipt))


def _problem(paperwork: Paperwork, row: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> str | None:
    field = paperwork.form.shown(paperwork.draft | {other["field"]: other["value"] for other in rows}).get(row["field"])
    if field is None:
        return f"{row['field'][:30]}という項目は、ありません。"
    if field.accepts(row["value"]):
        return None
    options = f"選べるのは、{'、'.join(field.options)}です。" if field.options else ""
    return f"{field.names[0]}に、{str(row['value'])[:30]}は入れられません。{options}"
