"""Undo, for any pack that wants it. Packs that are combined share the one tool."""

from dataclasses import replace

from voice_agent.api import UNDOABLE, Context, Impossible, Pack

_EXAMPLES = (
    "元に戻して",
    "今の操作を取り消して",
    "さっきの変更を戻して",
    "取り消し",
    "今のなし",
    "もとにもどしといて",
    "アンドゥ",
)


def undo(context: Context) -> str:
    reverted, overtaken = context.records.journal.undo()
    if not (reverted or overtaken):
        raise Impossible("取り消すものがありません。")
    left = f"{'、'.join(overtaken)}は、そのあと変更されているため、そのままにします。" * bool(overtaken)
    return f"{'、'.join(reverted)}を、取り消しました。" * bool(reverted) + left


def declare(pack: Pack) -> None:
    pack.tool("直前の変更を取り消す", effects=replace(UNDOABLE, undoes=True), examples=_EXAMPLES)(undo)
