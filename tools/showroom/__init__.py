"""The showroom pack: an unattended kiosk that answers from the catalogue and the showroom's own facts."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from voice_agent.api import (
    BUNDLED_ADAPTER,
    READ_ONLY,
    WEEKDAYS,
    Ask,
    Choice,
    Context,
    Option,
    Pack,
    Reply,
    Screen,
    Signal,
    Utterance,
    Web,
    sound_of,
    spoken_time,
    yen,
)

from ..catalog import CATEGORIES, PAGE_PARTS, Catalog
from ..catalog.lookup import CATEGORY_NAMES, PRICE_COVERS, Lookup, Shown, card
from . import booking, staff
from .facts import load_facts
from .state import Calling, Hold, Stage, is_waiting

_HERE = Path(__file__).parent
_OTHER_PLACES = {
    "restroom": ["お手洗い", "化粧室"],
    "kids_room": ["キッズルーム", "キッズスペース", "キッズコーナー"],
    "reception": ["受付", "フロント"],
    "exit": ["出口", "出入口"],
    "parking": ["駐車場", "パーキング"],
}
PLACES = Choice([*CATEGORIES.options, *(Option(key, names) for key, names in _OTHER_PLACES.items())])
_TOPICS = {
    "hours": ["営業時間", "開いている時間"],
    "holidays": ["定休日", "お休み", "休館日"],
    "warranty": ["保証", "アフターサービス"],
    "payment": ["支払い", "お支払い", "支払い方法", "ローン"],
    "construction_period": ["工期", "工事期間", "工事の日数"],
    "subsidy": ["補助金", "助成金"],
}
TOPICS = Choice([Option(key, names) for key, names in _TOPICS.items()])
_DONT_KNOW = "申し訳ありません、ここでは、わかりません。スタッフにお尋ねください。"


def _view(context: Context) -> dict[str, Any]:
    facts, catalog = load_facts(context.folder).facts, Catalog(context.records)
    show = context.state(Stage)
    place = next((its for key, its in facts.places.items() if key == show.place), None)
    return {
        "name": facts.name,
        "products": [card(p) for p in map(catalog.by_model, show.models) if p],
        "categories": CATEGORY_NAMES,
        "as_table": show.as_table,
        "source": f"定価は税抜きです。{PRICE_COVERS}{catalog.citation}",
        "fact": show.fact or None,
        "map": place and {"rows": facts.map.split(), "way": facts.way_to(place), "goal": place.mark},
        "places": {key: place.model_dump() for key, place in facts.places.items()},
        "booking": context.state(Hold).when or None,
        "calling": bool(context.state(Calling).id),
        "today": context.now.date().isoformat(),
        "hours": [f"{facts.opens:%H:%M}", f"{facts.closes:%H:%M}"],
    }


def _staff_view(context: Context) -> dict[str, Any]:
    bookings = booking.Bookings(context).for_staff()
    return {"calls": staff.recent_calls(context), "bookings": bookings, "mistake": load_facts(context.folder).mistake}


def _tidy(context: Context, is_a_purge: bool) -> None:
    staff.forget_words(context, all_of_them=is_a_purge)
    booking.forget_past(context)


pack = Pack(
    "showroom",
    vocabulary="ユニットバス、洗面台、給湯器、定休日、補助金、見学の予約。",
    example_folder=_HERE / "examples",
    refusal="すみません、それは、わかりません。商品と館内のご案内、見学のご予約ができます。",
    screen=lambda context: Screen(f"表示中: {context.state(Stage)}"),
    speech_adapter=BUNDLED_ADAPTER,
    tidy=_tidy,
    undo=False,  # the last change may be another visitor's
    web=Web(
        _HERE / "page",
        _view,
        _staff_view,
        ("answer_call", "cancel_booking"),
        shared=PAGE_PARTS,
        announce=staff.announce,
        is_waiting=is_waiting,
    ),
)
booking.declare(pack)
staff.declare(pack)


@pack.tool("商品の特徴や値段、在庫、納期を調べる", effects=READ_ONLY)
def lookup_equipment(
    context: Context, category: Annotated[str | None, CATEGORIES] = None, query: Annotated[str, Utterance()] = ""
) -> Reply:
    lookup = Lookup(Catalog(context.records), context, offers=2, price_note=PRICE_COVERS)
    reply = lookup.answer(query, category)
    stages = [Stage(state.cards) for state in reply.states if isinstance(state, Shown)]
    place = {"place": reply.focus["category"]} if stages else {}
    return replace(reply, focus={**reply.focus, **place}, states=[*reply.states, *stages])


@pack.tool("商品を比べる", effects=READ_ONLY)
def compare_products(context: Context, category: Annotated[str | None, CATEGORIES] = None) -> Reply:
    if category is None:
        raise Ask("どの設備を比べますか？", "category")
    catalog = Catalog(context.records)
    shelf = sorted((p for p in catalog.on_sale(category) if p.list_price), key=lambda product: product.oddness)
    usual = {product.grade: product for product in reversed(shelf)}
    if shown := next((product for product in shelf if product.model == context.focus.get("product")), None):
        usual[shown.grade] = shown
    grades = sorted(usual)
    if len(grades) < 2:
        return Reply(f"比べられる{CATEGORIES.name(category)}が、ありません。", signals=Signal.UNANSWERED)
    middle = shown.grade if shown and shown.grade in grades[1:-1] else grades[len(grades) // 2]
    products = [usual[grade] for grade in sorted({grades[0], middle, grades[-1]})]
    low, high = products[0], products[-1]
    extras = "、".join(
        [feature for feature in high.features if feature not in low.features and not feature[-1].isdigit()][:2]
    )
    text = (
        f"{low.name}は{yen(low.list_price or 0)}、"
        f"{high.name}は{f'{extras}付きで、' if extras else ''}{yen(high.list_price or 0)}です。"
        f"{PRICE_COVERS}表をご覧ください。{catalog.citation}"
    )
    show = Stage([product.model for product in products], as_table=True)
    return Reply(text, focus={"category": category, "place": category}, states=[show])


@pack.tool("館内の場所を案内する", effects=READ_ONLY)
def show_directions(
    context: Context, place: Annotated[str | None, PLACES] = None, query: Annotated[str, Utterance()] = ""
) -> Reply:
    if place is None:
        either = "といれ" in sound_of(query)
        raise Ask("トイレの展示と、お手洗いの、どちらですか？" if either else "どちらへ、ご案内しますか？", "place")
    known = {str(key): value for key, value in load_facts(context.folder).facts.places.items()}.get(place)
    if known is None:
        return Reply(_DONT_KNOW, signals=Signal.UNANSWERED)
    about = {"category": place} if CATEGORIES.option(place) else {}
    return Reply(
        f"{known.name}は、{known.way}地図をご覧ください。", focus={**about, "place": place}, states=[Stage(place=place)]
    )


@pack.tool("営業時間や保証、支払いなどを案内する", effects=READ_ONLY)
def showroom_info(context: Context, topic: Annotated[str, TOPICS]) -> Reply:
    facts, today = load_facts(context.folder).facts, context.now.date()
    weekdays = "と".join(f"{WEEKDAYS[day]}曜日" for day in facts.closed_weekdays)
    dates = "、".join(
        f"{day.month}月{day.day}日" for day in sorted(facts.closed_dates) if 0 <= (day - today).days <= 45
    )
    texts = {
        "hours": f"営業時間は、{spoken_time(facts.opens)}から{spoken_time(facts.closes)}までです。",
        "holidays": (f"定休日は、{weekdays}です。" if weekdays else "定休日は、ありません。")
        + f"{dates}も、お休みです。" * bool(dates),
    }
    text = {**texts, **{str(name): fact for name, fact in facts.facts.items()}}.get(topic)
    if not text:
        return Reply(_DONT_KNOW, signals=Signal.UNANSWERED)
    return Reply(text + facts.citation, states=[Stage(fact=text)])


@pack.tool("もう一度言う", effects=READ_ONLY)
def repeat(context: Context, manner: Literal["again", "slower", "louder"] = "again") -> Reply:
    text = context.last_reply or "いらっしゃいませ。ご用件をどうぞ。"
    return Reply(
        text, signals=Signal.REPEATS | {"slower": Signal.SLOWER, "louder": Signal.LOUDER}.get(manner, Signal.NONE)
    )


@pack.tool("使い方を説明する", effects=READ_ONLY)
def help() -> Reply:
    return Reply(
        "商品、館内の場所、営業時間や保証のご案内と、見学のご予約ができます。スタッフも呼べます。",
        states=[Stage()],
    )


@pack.tool("案内を終える", effects=READ_ONLY)
def goodbye() -> Reply:
    return Reply("ありがとうございました。", signals=Signal.ENDS_CONVERSATION)
