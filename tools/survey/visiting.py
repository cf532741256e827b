"""The tools that start, name, resume, finish and delete visits. The homeowner's details stay on the device."""

import shutil

from voice_agent.api import PROPOSED, UNDOABLE, Context, Impossible, Pack, Reply

from .estimating import keeping
from .estimating.showing import warning
from .reading import missing
from .sheet import Sheet
from .visit import Visit

_ANOTHER_HOUSE = dict.fromkeys(("category", "product", "_cards", "_plans"))


def declare(pack: Pack, sheet: Sheet) -> None:
    def stored(context: Context, id: int) -> Visit:
        visit = Visit(context, sheet, str(id))
        if not visit.exists:
            raise Impossible("その現場は、ありません。")
        return visit

    @pack.tool("新しい現場の調査を始める", effects=PROPOSED, reach="device")
    def start_visit(context: Context, name: str = "") -> Reply:
        Visit.new(context, sheet).begin(name=name)
        first = sheet.room_choice.name(sheet.route[0])
        proposal = f"新しい現場{f'、{name}' if name else ''}の調査を始めます。"
        return Reply(f"始めます。{first}です。", proposal=proposal, focus=_ANOTHER_HOUSE)

    @pack.tool("この現場の調査を終了する", effects=PROPOSED)
    def finish_visit(context: Context) -> Reply:
        visit = Visit(context, sheet)
        if visit.is_deleted or visit.about["finished"]:
            raise Impossible("この現場の調査は、すでに終了しています。")
        visit.close_history()
        visit.describe(finished=context.now.date().isoformat())
        keeping.freeze(visit)
        proposal = f"{missing(visit)}{warning(visit, keeping.load(visit))}調査を終了します。"
        return Reply("調査を終了しました。お疲れさまでした。", proposal=proposal, change="調査の終了")

    @pack.tool("終了した調査や、前の日の調査を再開する", effects=UNDOABLE)
    def reopen_visit(context: Context) -> Reply:
        visit = Visit(context, sheet)
        if not visit.exists:
            raise Impossible("再開する現場が、ありません。")
        visit.reopen()
        return Reply(f"調査を再開します。{visit.room.name}です。", change="調査の再開")

    @pack.tool("お客様の情報を入れる", effects=UNDOABLE, reach="touch")
    def name_visit(context: Context, name: str = "", address: str = "", phone: str = "", new: bool = False) -> Reply:
        visit, details = (
            Visit(context, sheet),
            {"name": name.strip(), "address": address.strip(), "phone": phone.strip()},
        )
        if new or visit.is_deleted:
            Visit.new(context, sheet).begin(**details)
            return Reply(
                f"新しい現場です。{sheet.room_choice.name(sheet.route[0])}から、始めます。", focus=_ANOTHER_HOUSE
            )
        if visit.about["finished"]:
            raise Impossible("終了した現場です。先に、調査を再開してください。")
        visit.describe(**details)
        return Reply("保存しました。", change="現場の情報")

    @pack.tool("現場を開く", effects=UNDOABLE, reach="touch")
    def resume_visit(context: Context, id: int) -> Reply:
        visit = stored(context, id)
        visit.resume()
        text = "終了した現場です。" if visit.about["finished"] else f"{visit.room.name}から、続けます。"
        return Reply(text, focus=_ANOTHER_HOUSE)

    @pack.tool("現場を削除する", effects=PROPOSED, reach="touch")
    def delete_visit(context: Context, id: int) -> Reply:
        visit = stored(context, id)
        proposal = f"{visit.about['date']}の現場、{id}番を、写真ごと削除します。元には戻せません。"
        card = {"title": visit.title}
        visit.erase()
        if not context.rehearsal:
            shutil.rmtree(visit.photo_folder, ignore_errors=True)
        return Reply("削除しました。", proposal=proposal, focus=_ANOTHER_HOUSE, card=card)


def announce(sheet: Sheet, context: Context) -> Reply | None:
    visit = Visit(context, sheet)
    if visit.is_deleted and context.focus.get("_told_of_deletion") != visit.id:
        return Reply(
            "この現場は、ほかの端末で削除されました。", focus={"_told_of_deletion": visit.id, **_ANOTHER_HOUSE}
        )
    return None
