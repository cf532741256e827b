"""The tools that start, name, resume, finish and delete visits. The homeowner's details stay on the device."""

import shutil
from dataclasses import dataclass, replace

from voice_agent.api import PROPOSED, UNDOABLE, Context, Impossible, Pack, Reply

from ..catalog.lookup import Shown
from .estimating import keeping
from .estimating.showing import Comparison, warning
from .reading import missing
from .sheet import Sheet
from .visit import Visit


@dataclass(frozen=True)
class Deletion:
    visit: str = ""  # the one that this device has been told of


def _in_another_house(reply: Reply) -> Reply:
    return replace(reply, focus={"category": None, "product": None}, states=[*reply.states, Shown(), Comparison()])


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
        return _in_another_house(Reply(f"始めます。{first}です。", proposal=proposal))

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
            return _in_another_house(Reply(f"新しい現場です。{sheet.room_choice.name(sheet.route[0])}から、始めます。"))
        if visit.about["finished"]:
            raise Impossible("終了した現場です。先に、調査を再開してください。")
        visit.describe(**details)
        return Reply("保存しました。", change="現場の情報")

    @pack.tool("現場を開く", effects=UNDOABLE, reach="touch")
    def resume_visit(context: Context, id: int) -> Reply:
        visit = stored(context, id)
        visit.resume()
        text = "終了した現場です。" if visit.about["finished"] else f"{visit.room.name}から、続けます。"
        return _in_another_house(Reply(text))

    @pack.tool("現場を削除する", effects=PROPOSED, reach="touch")
    def delete_visit(context: Context, id: int) -> Reply:
        visit = stored(context, id)
        proposal = f"{visit.about['date']}の現場、{id}番を、写真ごと削除します。元には戻せません。"
        card = {"title": visit.title}
        visit.erase()
        if not context.rehearsal:
            shutil.rmtree(visit.photo_folder, ignore_errors=True)
        return _in_another_house(Reply("削除しました。", proposal=proposal, card=card))


def announce(sheet: Sheet, context: Context) -> Reply | None:
    visit = Visit(context, sheet)
    if visit.is_deleted and context.state(Deletion).visit != visit.id:
        return _in_another_house(Reply("この現場は、ほかの端末で削除されました。", states=[Deletion(visit.id)]))
    return None
