"""Undo, for any pack that wants it. Packs that are combined share the one tool."""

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
    undone = context.records.undo()
    if not undone:
        raise Impossible("取り消すものがありません。")
    return f"{'、'.join(undone)}を、取り消しました。"


def declare(pack: Pack) -> None:
    pack.tool("直前の変更を取り消す", effects=UNDOABLE, examples=_EXAMPLES)(undo)
