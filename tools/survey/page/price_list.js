// Upload, preview, correct, confirm.
import { $, button, field, fill, h, yen } from "/static/dom.js";
import { post } from "./office_server.js";

const named = (values) => Object.fromEntries(values.map((value) => [value, value]));
const TAXES = named(["税抜", "税込"]), UNITS = named(["円", "千円", "万円"]);

function select(label, options, chosen, onValue) {
  const entries = Object.entries(chosen in options ? options : { "": chosen || "選んでください", ...options });
  return h("select", { "aria-label": label, onchange: ({ target }) => target.value && onValue(target.value) },
    entries.map(([value, name]) => h("option", { value, selected: value === chosen && "" }, name)));
}

const MONEY = ["定価", "仕入値", "売価"];
const table = (headings, rows) => h("div.scroll", null, h("table", null, h("thead", null, h("tr", null, headings.map((text) => h(MONEY.includes(text) ? "th.amount" : "th", null, text)))), h("tbody", null, rows)));

export function connectPriceList({ roles, kinds }, onTaken) {
  let file, corrections, shown;

  async function send(more) {
    $("preview").setAttribute("aria-busy", "true");
    try {
      shown = await post("prices", file, { corrections, ...more });
      if (shown.is_taken) fill($("preview"), h("p.saved", null, `取り込みました。${counts(shown)}`)), onTaken();
      else fill($("preview"), preview(shown));
    } catch (error) {
      fill($("preview"), h("p.notice", { role: "alert" }, `${error.message}何も取り込んでいません。`), shown && columnTables(shown));
    }
    $("preview").setAttribute("aria-busy", "false");
  }

  const counts = (report) => Object.entries(report.counts).map(([name, count]) => `${name} ${count}件`).join("、");

  function columnRow({ heading, sample, role, tax, unit, why, question }) {
    const say = (key) => (value) => ((corrections.columns[heading] = { ...corrections.columns[heading], [key]: value }), send());
    const said = corrections.columns[heading] ?? {}, isMoney = tax !== null;
    return h(`tr.${question ? "asked" : ""}`, null,
      h("td", null, h("b", null, heading), h("small", null, sample.join(" / "))),
      h("td", null, select(`${heading}の読み方`, roles, said.role ?? (question && role === "ignored" ? "" : role), say("role"))),
      h("td", null, isMoney && select(`${heading}の税`, TAXES, said.tax ?? tax, say("tax"))),
      h("td", null, isMoney && select(`${heading}の単位`, UNITS, said.unit ?? (question.includes("単位") ? "" : unit), say("unit"))),
      h("td", null, question ? h("b", null, question) : h("small", null, why)));
  }

  const columnTables = (report) => report.tables.map(({ sheets, columns }, at) => [
    h("h3", null, report.tables.length > 1 ? `${at + 1}つ目の表の、列の読み方` : "列の読み方", sheets.map((sheet) => `［${sheet}］`)),
    table(["見出しと中身", "読み方", "税", "単位", "理由"], columns.map(columnRow))]);

  function productRow(row) {
    const say = (kind) => ((corrections.kinds[row.model] = kind), send());
    return h(`tr.${row.is_doubtful ? "asked" : ""}`, null,
      h("td", null, select(`${row.model}の種類`, kinds, row.is_doubtful ? "" : row.category, say)),
      h("td", null, row.name, h("small", null, row.model)), h("td", null, row.fitting.join(" ")),
      h("td.amount", null, row.list_price ? yen(row.list_price) : row.price_note),
      [row.cost, row.sale_price].map((amount) => h("td.amount", null, amount && yen(amount))));
  }

  function preview(report) {
    if (report.questions.length) return [h("p.notice", null, "色の付いた列の読み方を、選んでください。次回からは、覚えています。"), columnTables(report)];
    const name = field("価格表の名前（商品の案内で読み上げます）", { name: "name", maxlength: 100, placeholder: "自社の価格表" });
    return [
      columnTables(report),
      h("h3", null, "読み取った行（税抜）"), h("p", null, counts(report)), h("ul.soft", null, report.remarks.map((text) => h("li", null, text))),
      report.rows.length > 0 && table(["種類", "品名", "サイズなど", "定価", "仕入値", "売価"], report.rows.map(productRow)),
      report.work.length > 0 && table(["工事", "単位", "単価"], report.work.map((item) => h("tr", null, h("td", null, item.name), h("td", null, item.unit), h("td", null, yen(item.price))))),
      report.rows.length > 0 && name,
      h("small", null, `今の${[report.rows.length > 0 && "商品", report.work.length > 0 && "工事単価"].filter(Boolean).join("と")}は、すべて置き換わります。作成済みの見積の金額は、変わりません。`),
      button("この内容で取り込む", () => send({ confirmed: true, name: name.lastChild.value }), "primary"),
    ];
  }

  $("file").onclick = ({ target }) => (target.value = ""); // so that the same file, once mended, can be chosen again
  $("file").onchange = ({ target }) => {
    [file, corrections, shown] = [target.files[0], { columns: {}, kinds: {} }, null];
    if (file) send();
  };
}
