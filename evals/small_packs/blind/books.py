"""A public library's shelving and returns desk."""

from datetime import date
from typing import Annotated

from pydantic import Field

from voice_agent.api import PROPOSED, READ_ONLY, UNDOABLE, Choice, Code, Context, Date, Example, Pack, Reply

pack = Pack("books", vocabulary="返却ポスト、配架、書庫、取り置き、除籍、水濡れ、児童書、郷土資料。")

BOXES = Choice.of(
    {"entrance": ["正面玄関", "玄関", "正面"], "station": ["駅前", "駅"], "city_hall": ["市役所", "役所"]},
    ask="どこのポストですか？",
)
SECTIONS = Choice.of(
    {
        "fiction": ["小説", "文芸書"],
        "paperback": ["文庫", "文庫本"],
        "children": ["児童書", "児童"],
        "picture": ["絵本"],
        "magazine": ["雑誌"],
        "local": ["郷土資料", "郷土"],
    },
    ask="どの棚ですか？",
)
DAMAGE = Choice.of(
    {
        "wet": ["水濡れ", "濡れ"],
        "torn": ["破れ", "ページ破れ"],
        "marked": ["書き込み", "落書き"],
        "stained": ["汚れ", "シミ"],
    },
    ask="どんな状態ですか？",
)
Box = Annotated[str, BOXES]
Book = Annotated[str, Code(ask="資料番号は？")]
Volumes = Annotated[int, Field(title="冊数(冊)", ge=0, le=999)]


def update(context: Context, book: str, **fields: str) -> None:
    context.records.put("books", book, context.records.get("books", book, {}) | fields)


def tally(context: Context, collection: str, name: str, count: int) -> None:
    key = f"{context.now:%Y-%m-%d}/{name}"
    context.records.put(collection, key, context.records.get(collection, key, 0) + count)


@pack.tool(
    "返却ポストから回収した冊数を記録する",
    effects=UNDOABLE,
    examples=[
        "駅前のポストから42冊回収しました",
        "正面玄関の返却、65冊",
        "市役所のポストは12冊でした",
        "玄関のポストに30冊入ってた",
        "駅の回収分、18冊でつけて",
        "返却ポスト、市役所が7冊",
        "53冊、駅前から戻りました",
        "正面のブックポスト、回収は110冊です",
    ],
)
def collect_returns(context: Context, box: Box, count: Volumes) -> str:
    tally(context, "returns", box, count)
    return f"{BOXES.name(box)}、{count}冊回収。"


@pack.tool(
    "棚に戻した冊数を記録する",
    effects=UNDOABLE,
    examples=[
        "小説を25冊配架しました",
        "絵本40冊、棚に戻した",
        "文庫の配架、32冊",
        "雑誌を8冊並べました",
        "児童書は17冊配架済みです",
        "郷土資料3冊、書架に返しといた",
        "14冊、文芸書の棚に入れました",
        "配架終わり、文庫本が50冊",
    ],
)
def shelve(context: Context, section: Annotated[str, SECTIONS], count: Volumes) -> str:
    tally(context, "shelved", section, count)
    return f"{SECTIONS.name(section)}、{count}冊配架。"


@pack.tool(
    "資料の傷みを記録する",
    effects=UNDOABLE,
    examples=[
        "B1024、水濡れです",
        "資料番号K3310にページ破れがあります",
        "A2081は書き込みあり",
        "C4415、表紙に汚れ",
        "B7702が濡れて返ってきた",
        "K1290、落書きされてる",
        "A5006を破れで登録して",
        "シミがあります、C6138",
    ],
)
def report_damage(context: Context, book: Book, damage: Annotated[str, DAMAGE]) -> str:
    update(context, book, damage=damage)
    return f"{book}、{DAMAGE.name(damage)}。"


@pack.tool(
    "資料を期限まで取り置きにする",
    effects=UNDOABLE,
    examples=[
        "B1024を金曜まで取り置き",
        "A2081、取り置き期限は1月25日",
        "K3310は来週の火曜まで取っておいて",
        "C4415を明日までキープして",
        "予約のB7702、20日まで置いておきます",
        "A5006の取り置きを土曜日まで延ばして",
        "2月3日までK1290を予約棚に",
        "C6138、あさってまで取り置きお願いします",
    ],
)
def hold(context: Context, book: Book, until: Annotated[date, Date(ask="いつまでですか？")]) -> str:
    update(context, book, until=until.isoformat())
    return f"{book}、{until.month}月{until.day}日まで取り置き。"


@pack.tool(
    "資料の状態と取り置きを答える",
    effects=READ_ONLY,
    examples=[
        "B1024の状態を教えて",
        "A2081はどうなってる",
        "K3310って取り置き入ってる？",
        "C4415を調べて",
        "B7702の取り置きはいつまで",
        "A5006に傷みの記録はありますか",
        "K1290の状況確認",
        "C6138は棚に戻していい？",
    ],
)
def look_up(context: Context, book: Book) -> str:
    record = context.records.get("books", book, {})
    facts = []
    if "withdrawn" in record:
        facts.append("除籍済み")
    if "damage" in record:
        facts.append(f"{DAMAGE.name(record['damage'])}あり")
    if "until" in record:
        until = date.fromisoformat(record["until"])
        facts.append(f"{until.month}月{until.day}日まで取り置き")
    return f"{book}は、{'、'.join(facts) or '記録なし'}です。"


LOCKED = ["玄関のポストを施錠しました", "駅前のポスト閉めた", "市役所のポストに鍵をかけました", "正面の投入口を閉鎖"]
OPEN = ["玄関のポストを解錠しました", "駅前のポスト開けた", "市役所のポストの鍵を外しました", "正面の投入口を開放"]


@pack.tool(
    "返却ポストの施錠、解錠を記録する",
    effects=UNDOABLE,
    examples=[Example(t, arguments={"locked": v}) for v, texts in ((True, LOCKED), (False, OPEN)) for t in texts],
)
def lock_box(context: Context, box: Box, locked: bool) -> str:
    context.records.put("locked", box, locked)
    return f"{BOXES.name(box)}のポスト、{'施錠' if locked else '解錠'}。"


@pack.tool(
    "資料を除籍する",
    effects=PROPOSED,
    examples=[
        "B1024を除籍して",
        "A2081は廃棄にします",
        "K3310、除籍でお願いします",
        "C4415を蔵書から外して",
        "B7702はもう直せないので除籍",
        "除籍処理、A5006",
        "K1290を処分しよう",
        "C6138、リサイクル本に回して",
    ],
)
def withdraw(context: Context, book: Book) -> Reply:
    update(context, book, withdrawn=f"{context.now:%Y-%m-%d}")
    return Reply(text=f"{book}を除籍しました。", proposal=f"{book}を除籍します。")


pack.declared_examples += [
    Example(text, "ignore")
    for text in [
        "お昼、先に行ってきますね",
        "貸出カードはお持ちですか",
        "この小説、面白かったですよ",
        "館内ではお静かにお願いします",
        "ブックトラック通ります",
        "今日は返却が多いね",
    ]
]
