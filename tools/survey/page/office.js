// The office's page: the price list, the usual work, and the firm's details.
import { $, button, field, fill, h } from "/static/dom.js";
import { post } from "./office_server.js";
import { connectPriceList } from "./price_list.js";

const WORDS = { company: "会社名", address: "住所", phone: "電話番号", registration: "登録番号（Tと13桁）", period: "工期", payment: "お支払条件" };
const NUMBERS = { margin_points: "掛率への上乗せ（ポイント）", overhead_percent: "諸経費（%）", tax_percent: "消費税（%）", valid_days: "有効期間（日）" };
const FITTING = { purchase_percent: "掛率（%、価格表にないとき）", labour: "工事費（円）", disposal: "撤去処分費（円）" };
const WORK = { trade: "工種", name: "工事名", unit: "単位", price: "単価（税抜）", cost: "原価（税抜）" };

const narrow = (text) => text.normalize("NFKC").replace(/[\s,円¥]/g, "");
const number = (text) => (narrow(text) === "" ? null : Number.isNaN(Number(narrow(text))) ? text : Number(narrow(text)));
const headings = (texts) => h("thead", null, h("tr", null, texts.map((text) => h("th", null, text))));

/** `gather` gives what to send. The box that the server names, by its `name`, is marked. */
function saving(name, gather, ...children) {
  const told = h("p", { role: "status" });
  const tell = (text, style) => Object.assign(told, { textContent: text, className: style });
  const onsubmit = async (event) => {
    event.preventDefault();
    const { elements } = event.target;
    try {
      const { at_fault } = await post(name, JSON.stringify(gather(elements)));
      for (const box of elements) box.removeAttribute("aria-invalid");
      elements[at_fault]?.setAttribute("aria-invalid", "true"), elements[at_fault]?.focus();
      tell(...(at_fault === undefined ? ["保存しました。", "saved"] : ["赤い欄が、空か、形が違うか、重複しています。保存していません。", "notice"]));
    } catch (error) {
      tell(error.message, "notice");
    }
  };
  return h("form", { onsubmit, oninput: () => tell("", "") }, children, h("button.primary", null, "保存する"), told);
}

function firmForm({ rates, kinds }) {
  const read = (elements, labels, as, prefix = "") => Object.fromEntries(Object.keys(labels).map((key) => [key, as(elements[prefix + key].value)]));
  const gather = (elements) => ({
    ...read(elements, WORDS, (text) => text.trim()), ...read(elements, NUMBERS, number),
    registration: narrow(elements.registration.value).replaceAll("-", "").toUpperCase(),
    exclusions: elements.exclusions.value.split("\n").map((line) => line.trim()).filter(Boolean),
    work: Object.fromEntries(Object.keys(rates.work).map((kind) => [kind, read(elements, FITTING, number, `work.${kind}.`)])),
  });
  const fitting = ([kind, work]) => h("tr", null, h("th", null, kinds[kind] ?? kind), Object.entries(FITTING).map(([key, label]) =>
    h("td", null, h("input", { name: `work.${kind}.${key}`, value: work[key], inputmode: "numeric", "aria-label": `${kinds[kind]}の${label}` }))));
  return [h("h2", null, "会社の情報と、見積の条件"), saving("rates", gather,
    h("div.boxes", null, Object.entries({ ...WORDS, ...NUMBERS }).map(([name, label]) => field(label, { name, value: rates[name] }))),
    h("small", null, "商品代は、定価 ×（掛率 ＋ 上乗せ）で、定価を超えません。価格表に売価があれば、それを使います。"),
    h("div.scroll", null, h("table", null, headings(["", ...Object.values(FITTING)]), Object.entries(rates.work).map(fitting))),
    h("label.field", null, "見積に含まないもの（1行に1つ）", h("textarea", { name: "exclusions", rows: 5 }, rates.exclusions.join("\n"))))];
}

function workForm({ work, work_is_sample }) {
  const body = h("tbody");
  const add = (item = {}) => body.appendChild(h("tr", null,
    Object.entries(WORK).map(([key, label]) => h("td", null, h("input", { "data-key": key, value: item[key], "aria-label": label }))),
    h("td", null, button("削除", ({ target }) => target.closest("tr").remove(), "danger"))));
  const gather = () => {
    const rows = [...body.rows].map((row) => [...row.querySelectorAll("input")]);
    for (const box of rows.flat()) box.name = "";
    return rows.filter((boxes) => boxes.some((box) => box.value.trim())).map((boxes, at) => Object.fromEntries(boxes.map((box) => {
      const { key } = box.dataset;
      box.name = `${at}.${key}`;
      return [key, ["price", "cost"].includes(key) ? number(box.value) : box.value.trim() || (key === "unit" ? "式" : "")];
    })));
  };
  const download = async () => h("a", { href: URL.createObjectURL(await post("work.xlsx")), download: "工事単価.xlsx" }).click();
  work.forEach(add);
  return [h("h2", null, "工事単価"),
    h("small", null, "ここにある工事は、「養生費も入れて」「クロス25平米」のように、金額を言わずに見積に入れられます。Excelで直したファイルは、上の「価格表」から取り込めます。"),
    work_is_sample && h("p.notice", null, "今は、架空の見本です。自社の単価に直して、保存してください。"),
    saving("work", gather, h("div.scroll", null, h("table", null, headings([...Object.values(WORK), ""]), body)),
      h("div.row", null, button("＋ 行を足す", () => add().querySelector("input").focus()), button("Excelで書き出す", download)))];
}

async function refresh() {
  const settings = await post("settings");
  $("catalog").textContent = `今の価格表：${settings.catalog}`;
  fill($("work"), workForm(settings));
  return settings;
}

const settings = await refresh();
fill($("firm"), firmForm(settings));
connectPriceList(settings, refresh);
