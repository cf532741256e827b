"""A vending machine route refiller."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from voice_agent.api import PROPOSED, READ_ONLY, UNDOABLE, Choice, Code, Context, Date, Example, Pack, Reply, Yen

pack = Pack("vending", vocabulary="自販機、補充、集金、庫内温度、微糖、ブラック、緑茶、販売停止、巡回。")

PRODUCTS = Choice.of(
    {
        "black": ["ブラック", "無糖"],
        "low_sugar": ["微糖"],
        "tea": ["緑茶", "お茶"],
        "water": ["水", "天然水"],
        "cola": ["コーラ"],
        "sports": ["スポーツドリンク", "スポドリ"],
        "corn_soup": ["コーンスープ", "コンポタ"],
    },
    ask="どの商品ですか？",
)
STATES = {"selling": "販売中", "stopped": "販売停止", "jammed": "詰まり"}
Machine = Annotated[str, Code(ask="自販機の番号は？")]
Product = Annotated[str, PRODUCTS]


def update(context: Context, machine: str, **fields: object) -> None:
    context.records.put("machines", machine, context.records.get("machines", machine, {}) | fields)


@pack.tool(
    "補充した本数を記録する",
    effects=UNDOABLE,
    examples=[
        "ブラックを20本補充",
        "緑茶、12本入れました",
        "微糖は30本足した",
        "コーラ8本",
        "水を24本補充しました",
        "15本、スポーツドリンクを詰めた",
        "コーンスープの補充は10本です",
        "お茶を6本追加でつけて",
    ],
)
def refill(context: Context, product: Product, count: Annotated[int, Field(title="本数(本)", ge=1, le=200)]) -> str:
    key = f"{context.now:%Y-%m-%d}/{product}"
    context.records.put("refills", key, context.records.get("refills", key, 0) + count)
    return f"{PRODUCTS.name(product)}、{count}本。"


@pack.tool(
    "集金した金額を記録する",
    effects=UNDOABLE,
    examples=[
        "V101、集金18400円",
        "V215の売上は23500円でした",
        "K32から9800円回収",
        "V340、現金1万2000円",
        "K18の金庫、7650円入ってた",
        "集金しました、V122、31000円",
        "4300円をK47の売上でつけて",
        "V408の売上金は2万円です",
    ],
)
def collect_cash(context: Context, machine: Machine, amount: Annotated[int, Yen()]) -> str:
    update(context, machine, cash=amount)
    return f"{machine}、集金{amount}円。"


@pack.tool(
    "庫内の温度を記録する",
    effects=UNDOABLE,
    examples=[
        "V101、庫内温度5度",
        "V215の温度は4.5度です",
        "K32、ホット側55度",
        "V340のコールドは3度だった",
        "K18を測ったら6度",
        "温度チェック、V122、52度",
        "7度でK47の温度をつけて",
        "V408の庫内、2.8度",
    ],
)
def record_temperature(
    context: Context, machine: Machine, celsius: Annotated[float, Field(title="温度(度)", ge=-10, le=80)]
) -> str:
    update(context, machine, celsius=celsius)
    return f"{machine}、{celsius:g}度。"


STATE_EXAMPLES = {
    "selling": ["V101、販売再開しました", "K32は復旧した", "V340、正常に動いてます"],
    "stopped": ["V215を販売停止にして", "K18は故障で止めました", "V122、電源が落ちてる"],
    "jammed": ["V408、商品が詰まってる", "K47でコイン詰まり", "V101は缶が引っかかって出ない"],
}


@pack.tool(
    "自販機の稼働状態を記録する",
    effects=UNDOABLE,
    examples=[Example(t, arguments={"state": state}) for state, texts in STATE_EXAMPLES.items() for t in texts],
)
def set_state(context: Context, machine: Machine, state: Literal["selling", "stopped", "jammed"]) -> str:
    update(context, machine, state=state)
    return f"{machine}、{STATES[state]}。"


@pack.tool(
    "次の巡回日を決める",
    effects=UNDOABLE,
    examples=[
        "V101の次回は金曜",
        "V215、次の巡回は1月25日",
        "K32は明日また来ます",
        "V340の訪問を来週の火曜にして",
        "K18、20日に回る",
        "あさってV122に寄る予定で",
        "V408は土曜日に再訪問",
        "K47の巡回予定、2月3日でお願いします",
    ],
)
def plan_visit(context: Context, machine: Machine, day: Annotated[date, Date(ask="次はいつですか？")]) -> str:
    update(context, machine, visit=day.isoformat())
    return f"{machine}、次は{day.month}月{day.day}日。"


@pack.tool(
    "自販機の状態、前回の集金、次の巡回日を答える",
    effects=READ_ONLY,
    examples=[
        "V101の状態を教えて",
        "V215の前回の売上はいくら",
        "K32の次の巡回はいつ",
        "V340はどうなってる",
        "K18って動いてる？",
        "V122の記録を確認",
        "K47の温度は何度だった",
        "V408の情報を読んで",
    ],
)
def machine_status(context: Context, machine: Machine) -> str:
    record = context.records.get("machines", machine, {})
    facts = []
    if "state" in record:
        facts.append(STATES[record["state"]])
    if "cash" in record:
        facts.append(f"前回の集金は{record['cash']}円")
    if "celsius" in record:
        facts.append(f"温度は{record['celsius']:g}度")
    if "visit" in record:
        day = date.fromisoformat(record["visit"])
        facts.append(f"次は{day.month}月{day.day}日")
    return f"{machine}、{'、'.join(facts) or '記録はありません'}。"


@pack.tool(
    "商品の売価を変更する",
    effects=PROPOSED,
    examples=[
        "コーラを180円に変更して",
        "水の値段を120円にする",
        "ブラック、140円に値上げ",
        "緑茶を150円に値下げして",
        "微糖の売価は130円でお願いします",
        "価格変更、スポーツドリンク170円",
        "コーンスープは今日から140円",
        "160円にお茶の価格を直して",
    ],
)
def change_price(context: Context, product: Product, price: Annotated[int, Yen()]) -> Reply:
    context.records.put("prices", product, price)
    what = f"{PRODUCTS.name(product)}を{price}円に"
    return Reply(text=f"{what}しました。", proposal=f"{what}変更します。")


pack.declared_examples += [
    Example(text, "ignore")
    for text in [
        "すみません、すぐ終わりますんで",
        "道が混んでるなあ",
        "昼はラーメンにするか",
        "台車通ります",
        "コーラは重いから腰にくる",
        "お疲れさまです、入館証お返しします",
    ]
]
