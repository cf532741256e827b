"""Tells a whole fixture from an option, a part or work. Words, size and price all count."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import median

from ..product import OTHER, Product

_FAMILIES = {
    "unit_bath": (
        "ユニットバス|システムバス|バスルーム|バスユニット|浴室|風呂(?!給|釜)|(?<![A-Z])[US]B(?![A-Z-])|バス(?!ケ)"
    ),
    "vanity": "洗面|化粧台|ドレッサー",
    "toilet": "トイレ|便器|(?<![A-Z])WC(?![A-Z])|お手洗|衛生陶器|衛生器具|タンクレス",
    "water_heater": "給湯|湯沸|ボイラー?|エコジョーズ|エコキュート|風呂釜|ふろがま|熱源機",
    "kitchen": "キッチン|流し台|台所|厨房",
}
_FAMILY = re.compile("|".join(f"(?P<{family}>{words})" for family, words in _FAMILIES.items()))
_FIXTURE = re.compile(
    "(ユニットバス|システムバス|バスルーム|(?:バス|浴室|洗面)ユニット|化粧台|洗面台|ドレッサー|便器|トイレ|タンクレス|給湯[器機]|給湯専用|熱源機|エコキュート"
    "|エコジョーズ|キッチン|流し台)(本体|セット|一式)?(?![ァ-ー一-鿿の]|.{0,3}(?<!専)用)"
)
_MARKED = re.compile(
    "オプション|部品|部材|別売品?|補修|交換用|パーツ|アクセサリ|[付附]属品|周辺|関連|消耗|金物|(?<![A-Z-])OP(?![A-Z0-9])"
)
_MARKED_IN_REMARKS = re.compile(r"(^| )[※(]?(オプション品?|.{0,3}部[品材]|別売品?|消耗品)($|[ )(、・/])")
_PART = re.compile(
    "(リモコン|手[すス][りリ]|手摺|バー|紙巻き?器|ホルダー|リング|タオル掛け?|便座|ウォシュレット|水栓(金具)?|蛇口|フタ|ふた|蓋|タンク(?!レス|式|セット)"
    "|手洗い?器|キャビネット|収納|庫|戸棚|[棚枠扉]|(?<!面)鏡|ミラー|照明|パネル|ドア|[折引開]き?戸|乾燥機|暖房機?|換気扇|テレビ|フード|コンロ"
    "|ヒーター|食洗機|浄水器|カップボード|カバー|アダプター?|アジャスター|ソケット|フランジ|トラップ|ホース|バルブ|タップ|パッキン"
    "|ヘッド|カートリッジ|フィルター|コード|金具|据置台|架台|排気筒|カウンター|ボウル|シンク|浴槽|防水パン|加工|変更|追加|キット|中和器|温水器|ユニット(?![バ]))"
    "(?![一-鿿](?<![部一本単]))(?!.{0,3}(付|込|一体|な[しレ]|無|別|仕様|対応|レス|タイプ|型))"
)
_FOR_A_FIXTURE = re.compile(
    f"({'|'.join(_FAMILIES.values())}|\\d{{4}}|\\d号)[台器機]?用|(便器|タンク|本体|下台|鏡|ミラー)(のみ|単体|単品|部)"
)
_AFTER_THE_SERIES = re.compile(r"[ (]|(?<=[ぁ-ん]{3})(?=[ァ-ヶ])")
_FOR_A_SERIES = re.compile("(?!.*(マンション|アパート|ガス|リフォーム|リモデル|プロパン))[ぁ-ー]{3,}専?用")
_FURNITURE = re.compile("(カップボード|戸棚|収納|庫|キャビネット)( |$)")
_WORK = re.compile("工事|施工|作業|労務|経費|工賃|手間")
_A_JOB = re.compile(
    r"(工事|[費代料]|処分|撤去|解体|養生|張り?替え?|貼り?替え?|取り?付け?|交換|補修|増設|移設|手間)( ?\(.*\))?( |$)"
)
# List prices under which nothing is a whole fixture of its kind.
_LEAST_PRICE = {"unit_bath": 250_000, "vanity": 30_000, "toilet": 45_000, "water_heater": 45_000, "kitchen": 120_000}


@lru_cache(maxsize=4096)
def family_in(text: str) -> str:
    """The category of the last fixture that it names, unless it lists several."""
    found = [str(match.lastgroup) for match in _FAMILY.finditer(text.upper())]
    return "" if not found or (len(set(found)) > 1 and re.search("[・、&]", text)) else found[-1]


@lru_cache(maxsize=4096)
def _heads_parts(heading: str) -> bool:
    """トイレ(部材) does. トイレ・部材 may head either."""
    items = re.split("[・、&]|および|及び", heading.upper())
    return all(_MARKED.search(item) or (_PART.search(item) and not _FIXTURE.search(item[-5:])) for item in items)


def is_work(name: str, model: str, headings: Sequence[str]) -> bool:
    """`headings` are the row's categories, its section and its sheet's name, the nearest first."""
    bare = (re.sub(r"\(.*", "", heading) for heading in headings)
    under_work = any(_WORK.search(heading) and not re.search("込|別", heading) for heading in bare if len(heading) < 14)
    return (under_work or not model) and bool(
        _A_JOB.search(name) or (under_work and not (model and _FIXTURE.search(name)))
    )


def family_of(name: str, headings: Sequence[str]) -> str:
    named = _FIXTURE.search(name)
    return next(filter(None, map(family_in, [*([named[0]] if named else []), *headings[:-1], name, headings[-1]])), "")


def sorted_out(product: Product, headings: Sequence[str], remarks: str) -> Product:
    """On the row's own evidence. Its `category` is so far only the family that it belongs to."""
    name, price = product.name.upper(), product.price
    if product.category == OTHER:
        return product
    telling = next((h for h in headings if h and (_heads_parts(h) or family_in(h) or "本体" in h)), "")
    is_marked = (telling and _heads_parts(telling)) or _MARKED_IN_REMARKS.search(remarks)
    lead = _AFTER_THE_SERIES.split(name)[0]
    first_part = _PART.search(_FIXTURE.sub(" ", name if lead.endswith("用") else lead))
    is_a_heater = product.category == "water_heater" and "温水器" in name
    is_named_so = (
        _MARKED.search(name)
        or _FOR_A_FIXTURE.search(name)
        or (first_part and not (is_a_heater or _FIXTURE.search(name, first_part.end())))
    )
    is_named_so = is_named_so or "-OP" in product.model or _FOR_A_SERIES.fullmatch(lead)
    least = _LEAST_PRICE[product.category]
    if is_marked or is_named_so or (price and price < least and (_PART.search(name) or price < least / 2)):
        return as_kind(product, OTHER)
    is_incomplete = re.search("(便器|タンク|下台)のみ|タンク別", remarks)
    return replace(product, is_doubtful=True) if is_incomplete or (price and price < least) else product


def as_kind(product: Product, kind: str) -> Product:
    family = product.goes_with or product.category
    return replace(product, category=kind, goes_with=family * (kind == OTHER != family), is_doubtful=False)


def odd_ones(fixtures: Sequence[Product]) -> list[Product]:
    """Among one category's: those that lack the size which the others have, or cost far less than they do."""
    sized = [product.price for product in fixtures if product.fitting and product.price]
    usual = median(sized or [product.price for product in fixtures if product.price] or [0])
    # Most lists say nothing of an ordinary toilet's drain.
    are_sized = len(sized) >= max(2, len(fixtures) / 3) and (
        fixtures[0].category != "toilet" or any("排水芯200" in each.fitting for each in fixtures)
    )

    def is_odd(product: Product) -> bool:
        sounds_like_a_part, price = _PART.search(product.name), product.price or usual
        if _FIXTURE.search(product.name):
            return not product.fitting and price < usual * (0.5 if sounds_like_a_part else 0.25)
        if product.fitting:
            return bool(_FURNITURE.search(product.name) or (sounds_like_a_part and price < usual / 2))
        return are_sized or bool(sounds_like_a_part) or price < usual / 4

    return list(filter(is_odd, fixtures))
