"""A tatami and shoji maker's workshop."""

from datetime import date, time
from typing import Annotated

from pydantic import Field

from voice_agent.api import PROPOSED, READ_ONLY, UNDOABLE, Choice, Code, Context, Date, Example, Pack, Reply, Text

pack = Pack("tatami", vocabulary="畳表、畳床、畳縁、障子紙、丈、幅、表替え、框、縫着、伝票、納品。")

MATERIALS = Choice.of(
    {
        "igusa": ["い草表", "い草", "ゴザ"],
        "washi": ["和紙表"],
        "core": ["畳床", "ボード"],
        "border": ["畳縁", "ヘリ"],
        "shoji_paper": ["障子紙"],
    },
    ask="どの材料ですか？",
)
STAGES = Choice.of(
    {
        "collected": ["引き上げ", "引き取り"],
        "stripped": ["剥がし"],
        "sewing": ["縫い", "縫着"],
        "drying": ["乾燥"],
        "finished": ["完成", "仕上がり"],
    },
    ask="どの工程ですか？",
)
Job = Annotated[str, Code(ask="伝票番号は？")]
Material = Annotated[str, MATERIALS]


def update(context: Context, job: str, **fields: object) -> None:
    context.records.put("jobs", job, context.records.get("jobs", job, {}) | fields)


def counted(material: str, count: int) -> str:
    return f"{MATERIALS.name(material)}、{count}{'本' if material in {'border', 'shoji_paper'} else '枚'}"


@pack.tool(
    "畳や障子の丈と幅を記録する",
    effects=UNDOABLE,
    examples=[
        "T101、丈{length:1760}、幅{width:880}",
        "伝票T215は丈が{length:1820ミリ}で幅が{width:910ミリ}",
        "S32の寸法、{length:1750}かける{width:860}",
        "T340、幅{width:875}の丈{length:1755}",
        "S18の障子、高さ{length:180センチ}、横{width:90センチ}",
        "T122を採寸、長さ{length:1910}、幅{width:955}",
        "S47は縦{length:1360}、横{width:680}でした",
        "丈{length:1700}幅{width:850}でT408につけて",
    ],
)
def measure(
    context: Context,
    job: Job,
    length: Annotated[int, Field(title="丈(ミリ)", ge=300, le=2500)],
    width: Annotated[int, Field(title="幅(ミリ)", ge=200, le=1400)],
) -> str:
    sizes = context.records.get("jobs", job, {}).get("sizes", [])
    update(context, job, sizes=[*sizes, [length, width]])
    return f"{job}、丈{length}、幅{width}。"


@pack.tool(
    "材料の在庫数を記録する",
    effects=UNDOABLE,
    examples=[
        "い草表の在庫は24枚",
        "障子紙、残り5本です",
        "畳床があと12枚ある",
        "ヘリは8本残ってる",
        "和紙表を数えたら16枚でした",
        "棚卸し、ボード30枚",
        "ゴザの残りを10枚にしといて",
        "在庫3本、畳縁",
    ],
)
def count_stock(context: Context, material: Material, count: Annotated[int, Field(title="数", ge=0, le=500)]) -> str:
    context.records.put("stock", material, count)
    return f"在庫、{counted(material, count)}。"


@pack.tool(
    "仕事の工程を記録する",
    effects=UNDOABLE,
    examples=[
        "T101、引き上げてきました",
        "T215は剥がしに入ります",
        "T340、いま縫いです",
        "S32を乾燥中にして",
        "S18、完成しました",
        "伝票T122は縫着に回した",
        "T408が仕上がりました",
        "引き取り済み、S47",
    ],
)
def set_stage(context: Context, job: Job, stage: Annotated[str, STAGES]) -> str:
    update(context, job, stage=stage)
    return f"{job}、{STAGES.name(stage)}。"


@pack.tool(
    "納品の日時を決める",
    effects=UNDOABLE,
    examples=[
        "T101の納品は金曜の10時",
        "T215、1月25日に納めます",
        "S32は明日の午後3時に配達",
        "T340の敷き込み、来週の火曜",
        "S18の納期を20日にして",
        "あさっての9時半にT122を届ける",
        "T408は土曜日に持っていく",
        "S47、納品日は2月3日の14時でお願いします",
    ],
)
def set_delivery(
    context: Context, job: Job, day: Annotated[date, Date(ask="納品はいつですか？")], at: time | None = None
) -> str:
    when = f"{day.month}月{day.day}日" + (f"{at.hour}時{f'{at.minute}分' if at.minute else ''}" if at else "")
    update(context, job, day=day.isoformat(), when=when)
    return f"{job}、納品は{when}。"


@pack.tool(
    "仕事の工程、寸法、納期を答える",
    effects=READ_ONLY,
    examples=[
        "T101はどこまで進んでる",
        "T215の納品はいつ",
        "S32の寸法を教えて",
        "T340の状況は",
        "S18ってもうできてる？",
        "伝票T122を確認したい",
        "T408の内容を読んで",
        "S47はどうなってますか",
    ],
)
def job_status(context: Context, job: Job) -> str:
    record = context.records.get("jobs", job, {})
    facts = [f"丈{length}、幅{width}" for length, width in record.get("sizes", [])]
    if "stage" in record:
        facts.append(f"工程は{STAGES.name(record['stage'])}")
    if "when" in record:
        facts.append(f"納品は{record['when']}")
    return f"{job}、{'。'.join(facts) or '記録はありません'}。"


@pack.tool(
    "作業メモを残す",
    effects=UNDOABLE,
    examples=[
        "メモ、{敷居側に隙間あり}",
        "{桟が一本折れている}とメモして",
        "メモしといて、{家具の移動が必要}",
        "{包丁を研ぎに出す}って書いといて",
        "覚え書き、{駐車場は裏手}",
        "メモお願い、{床下が湿っている}",
        "{お客さんは午前中留守}、とメモ",
        "備考に{柱の欠き込みあり}と残して",
    ],
)
def note(context: Context, text: Annotated[str, Text()]) -> str:
    context.records.put("notes", f"{len(context.records.items('notes')):05}", text)
    return f"メモ、{text}。"


RUSH = ["い草表を20枚、至急で発注", "障子紙5本、急ぎで頼んで", "特急でボードを12枚取り寄せて", "ヘリ4本、大至急注文"]
USUAL = [
    "畳床を10枚発注して",
    "和紙表16枚、通常便で注文",
    "畳縁を6本、急がないので頼んどいて",
    "問屋にゴザ30枚お願いして",
]


@pack.tool(
    "材料を問屋に発注する",
    effects=PROPOSED,
    examples=[Example(t, arguments={"rush": v}) for v, texts in ((True, RUSH), (False, USUAL)) for t in texts],
)
def order_material(
    context: Context, material: Material, count: Annotated[int, Field(title="数", ge=1, le=200)], rush: bool = False
) -> Reply:
    key = f"{len(context.records.items('orders')):05}"
    context.records.put("orders", key, {"material": material, "count": count, "rush": rush})
    what = f"{counted(material, count)}を{'至急で' if rush else ''}"
    return Reply(text=f"{what}発注しました。", proposal=f"{what}発注します。")


pack.declared_examples += [
    Example(text, "ignore")
    for text in [
        "そろそろ一服しようか",
        "そっちの端、持ってくれ",
        "新しいい草はいい匂いだね",
        "軽トラの鍵どこやった",
        "毎度どうも、お世話になってます",
        "今日は糊の乾きが悪いな",
    ]
]
