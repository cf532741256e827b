"""What a column's heading suggests. Its cells and the office have their say too: see columns.py."""

import re
from functools import lru_cache

IGNORED = "ignored"
ROLES = {
    "model": "品番", "name": "品名", "category": "分類", "price": "定価", "rate": "掛率", "cost": "仕入値",
    "sale": "売価", "labour": "工事費", "size": "サイズ",
    "features": "仕様", "tax": "税区分", "unit": "単位", "grade": "グレード",
    "stock": "在庫", "lead_days": "納期", IGNORED: "使わない",
}  # fmt: skip
MONEY = ("price", "cost", "sale", "labour")
REPEATABLE = ("name", "category", "size", "features", IGNORED)
OUTDATED = re.compile("旧|改[定訂]前|変更前|値上げ?前|前(回|年|期)|従来")
UPDATED = re.compile("新|改[定訂]後|変更後|値上げ?後")
LIST_PRICE = re.compile("定価|上代|小売|標準価|本体価|(カタログ|メーカー?)価|LIST|MSRP")
# In order: the first that matches decides.
_SUGGESTIONS = [
    (role, re.compile(words))
    for role, words in (
        ("tax", "税区分|税種別|^税$|内外税"),
        (IGNORED, (
            "粗利|利益|値入|JAN|^NO\\.?$|連番|レコード|改[定訂]率|^番号$"
            "|^#$|ページ|頁|[新定録用成売]日|日付|[入注]先|問屋|担当|重量|^数量|入数"
            "|送料|運賃|後継|代替|^消費税|税額|税率|^メーカー?名?$|ブランド|^色$|カラー|合計|工事費?込"
        )),
        ("sale", "(販売|売価?|見積|客)(掛|率)"),
        ("rate", "掛|(仕切|仕入|原価|下代|NET|卸|納入).*(率|%)"),
        ("", "率|%"),
        ("cost", "仕切|仕入|原価|下代|NET|ネット|卸|入り?値|納入(価|単)|納価|買値|(貴社|御社|業者|工務店)|COST"),
        ("price", LIST_PRICE.pattern),
        ("sale", (
            "販売(価|単|額)|売価|売り?値|売単価|見積(価|単|額|金)"
            "|提[供示案]|特価|客.*(価|出)|施主|(当社|自社|弊社).*価"
        )),
        ("labour", "(工事|施工|取り?付け?|設置)(費|代|料)|工賃|手間"),
        ("price", "価格|単価|金額|値段|料金|^税[込抜別]|PRICE"),
        ("stock", "在庫|STOCK"),
        ("lead_days", "納期"),
        ("grade", "グレード|ランク"),
        ("category", "分類|カテゴリ|種別|区分|品種|種類|部門|ジャンル|工種|部位|場所|箇所|商品群|CATEGORY"),
        ("model", "品番|型番|型式|形式|型名|形名|(?<!レ)コード|モデル|CD$|(商品|製品)番号|記号|MODEL|SKU|CODE"),
        ("name", (
            "品名|名称|シリーズ|(工事|作業|機種|機器)(名|内容|項目)|^(項目"
            "|アイテム|品目|商品|製品|品物|内容)名?($|[(・/])|NAME|ITEM"
        )),
        ("size", "サイズ|寸法|奥行|間口|^[WDH]($|\\()|幅|巾|高さ|号数|能力|排水|ガス種|坪|SIZE"),
        ("features", "仕様|スペック|規格|特[徴長記]|機能|備考|摘要|メモ|タイプ|説明|状態|状況|注記|詳細"),
        ("unit", "^単位|UNIT"),
    )
]  # fmt: skip


@lru_cache(maxsize=1024)
def suggested_role(heading: str) -> str:
    """Nothing for a heading that says nothing known."""
    text = heading.upper().replace(" ", "")
    return next((role for role, words in _SUGGESTIONS if words.search(text)), "")
