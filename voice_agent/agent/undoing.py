"""Undo, which every pack with an undoable tool gets."""

from dataclasses import replace

from voice_agent.agent.context import Context
from voice_agent.agent.tool import UNDOABLE, Impossible

DESCRIPTION, EFFECTS = "直前の変更を取り消す", replace(UNDOABLE, undoes=True)
EXAMPLES = (
    "元に戻して",
    "今の操作を取り消して",
    "さっきの変更を戻して",
    "取り消し",
    "今のなし",
    "もとにもどしといて",
    "アンドゥ",
    "今の間違い、取り消して",
    "さっきのキャンセル",
    "あ、今のは消して",
    "ひとつ前の入力をなかったことにして",
    "やっぱり今の取り消しで",
)


def undo(context: Context) -> str:
    reverted, overtaken = context.records.journal.undo()
    if not (reverted or overtaken):
        raise Impossible("取り消すものがありません。")
    left = f"{'、'.join(overtaken)}は、そのあと変更されているため、そのままにします。" * bool(overtaken)
    return f"{'、'.join(reverted)}を、取り消しました。" * bool(reverted) + left


UNDO = undo.__name__
