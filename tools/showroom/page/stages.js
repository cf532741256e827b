// What the middle of the kiosk's screen can show.
import { button, field, form, h } from "/static/dom.js";
import { floorMap } from "./map.js";
import { GRADES, picture, price, productCard, stock } from "./shared/products.js";

const SAYINGS = ["掃除が楽なトイレは？", "お風呂を比べたい", "キッズルームはどこ？", "見学を予約したい"];
const TOPICS = { hours: "営業時間", holidays: "定休日", warranty: "保証", payment: "お支払い", construction_period: "工事の期間", subsidy: "補助金" };
const MOST_ROWS = 6;

const tap = (assistant, label, tool, args, style) => button(label, () => assistant.call(tool, args), style);

export function fixtures(view, assistant, tool = "lookup_equipment") {
  const query = tool === "lookup_equipment" ? { query: "おすすめ" } : {};
  return h("div.tiles.fixtures", null, Object.entries(view.categories).map(([category, name]) =>
    tap(assistant, [picture({ category }), name], tool, { category, ...query })));
}

export const welcome = (view, assistant) => [
  h("h2", null, "たとえば、こんなふうにお話しください"),
  h("div.tiles.sayings", null, SAYINGS.map((text) => button(`「${text}」`, () => assistant.say(text)))),
  h("h2", null, "画面に触れても、ご覧いただけます"),
  fixtures(view, assistant),
];

export const places = (view, assistant) =>
  h("div.tiles", null, Object.entries(view.places).map(([place, { name }]) => tap(assistant, name, "show_directions", { place })));

export const topics = (view, assistant) => [
  view.fact && h("p.card.fact", null, view.fact),
  h("div.tiles", null, Object.entries(TOPICS).map(([topic, name]) => tap(assistant, name, "showroom_info", { topic }))),
];

export const directions = (view, assistant) =>
  h("div.card", null, floorMap(view.map, view.places, (place) => assistant.call("show_directions", { place })));

function comparison(products) {
  const row = (label, cell) => h("tr", null, h("th", null, label), products.map((product) => h("td", null, cell(product))));
  const differs = (feature) => !products.every((product) => product.features.includes(feature));
  const features = [...new Set(products.toReversed().flatMap((product) => product.features))].filter(differs).slice(0, MOST_ROWS);
  return h("div.card", null, h("table.comparison", null,
    h("thead", null, h("tr", null, h("th"), products.map((product) => h("th", null, picture(product), product.name)))),
    row("定価（税抜）", (product) => h("b", null, price(product))),
    row("グレード", (product) => GRADES[product.grade]),
    features.map((feature) => row(feature, (product) => (product.features.includes(feature) ? h("b.yes", null, "●") : "―"))),
    row("在庫・納期", stock)));
}

export function products(view, assistant) {
  const { category } = view.products[0];
  return [
    view.as_table ? comparison(view.products) : h("div.products", null, view.products.map((product) => productCard(product))),
    !view.as_table && category in view.categories && h("div.row", null,
      tap(assistant, "ほかの商品", "lookup_equipment", { category, query: "ほかの" }),
      tap(assistant, "比べる", "compare_products", { category }),
      tap(assistant, "展示の場所", "show_directions", { place: category })),
    h("small", null, view.source),
  ];
}

export function slot(view, assistant) {
  const time = { name: "time", type: "time", required: "", min: view.hours[0], max: view.hours[1], step: 1800, value: view.hours[0] };
  return h("div.card.narrow", null, form((wanted) => assistant.call("book_visit", wanted),
    h("h2", null, "見学のご予約"),
    h("div.row", null, field("ご希望の日", { name: "date", type: "date", required: "", min: view.today }), field("時刻", time)),
    h("button.primary", null, "空きを確かめる")));
}

export const contact = (view, assistant) => h("div.card.narrow", null, form((details) => assistant.call("give_contact", details),
  h("h2", null, `${view.booking}のご予約`),
  field("お名前", { name: "name", required: "", maxlength: 60 }),
  field("電話番号", { name: "phone", type: "tel", required: "", maxlength: 20 }),
  h("small", null, "声に出さずに、ご入力ください。ご予約の連絡にだけ使います。"),
  h("button.primary", null, "予約を確定する")));
