// The estimate, and two plans side by side.
import { button, h, yen } from "/static/dom.js";

const notice = (text) => text && h("p.notice", null, text);
const count = (line) => line.quantity && line.quantity !== 1 && `${line.quantity}${line.unit}${line.price ? ` × ${yen(line.price)}` : ""}`;

export function sideBySide([before, after]) {
  const keys = [...new Set([...before.lines, ...after.lines].map((line) => line.key))];
  const cell = (line) => h("td", null, line
    ? [h("small", null, line.label), line.name, h("small", null, [count(line), yen(line.amount)].filter(Boolean).join("　")), notice(line.misfit)]
    : "なし");
  const rows = keys.map((key) => {
    const [old, now] = [before, after].map((plan) => plan.lines.find((line) => line.key === key));
    return h(`tr.${old?.model !== now?.model || old?.amount !== now?.amount ? "changed" : ""}`, null, cell(old), cell(now));
  });
  rows.sort((a, b) => b.classList.length - a.classList.length); // what changes comes first
  const difference = after.total - before.total;
  return [
    h("div.between", null, h("h2", null, "差額（税込）"), h("p.total", null, (difference < 0 ? "−" : difference ? "＋" : "±") + yen(Math.abs(difference)))),
    h("table.plans", null,
      h("tr", null, h("th", null, before.title), h("th", null, after.title)),
      h("tr.sum", null, h("td", null, yen(before.total)), h("td", null, yen(after.total))),
      rows),
    after.unfilled.map(notice),
  ];
}

export function estimateCard(view, assistant, dialogs) {
  const { estimate, visit } = view;
  const sum = (label, amount) => h("tr.soft", null, h("td", null, label), h("td.amount", null, yen(amount)), h("td"));
  const link = (label, format, more) => h("a.button", { href: `export/${format}?id=${visit.id}`, ...more }, label);
  const row = (line) => h("tr", null,
    h("td", null,
      line.kind === "fixture" && h("small", null, [line.label, ...line.fitting.slice(0, 1)].join(" ")), h("div", null, line.name),
      h("small", null, count(line), line.percent && `${line.percent}%` || null), notice(line.misfit), notice(line.remark)),
    h("td.amount", null, yen(line.amount)),
    h("td.amount", null, button("変更", () => dialogs.line(line))));
  return [
    h("div.between", null, h("h2", null, "概算見積（税込）"), h("p.total", null, yen(estimate.total))),
    estimate.is_sample && notice("架空のサンプルカタログによる金額です"),
    estimate.unfilled.map(notice),
    h("table", null,
      estimate.lines.filter((line) => line.kind !== "discount").map(row),
      sum(`諸経費（${estimate.overhead_percent}%）`, estimate.overhead),
      estimate.lines.filter((line) => line.kind === "discount").map(row),
      sum(`消費税（${estimate.tax_percent}%）`, estimate.tax)),
    h("div.row", null, button("＋ 工事・部材", () => dialogs.newLine(view.usual)), button("＋ 設備", () => dialogs.fixtures(view.categories))),
    h("div.row", null, button("値引き・端数", () => dialogs.discount()), button("プラン比較", () => assistant.call("compare_plans"))),
    visit.exists && h("div.row", null, link("見積書", "html", { target: "_blank" }), link("Excel", "xlsx", { download: "" }), link("JSON", "json", { download: "" })),
    h("a.soft", { href: "office.html", target: "_blank" }, "事務所の設定（価格表、工事単価、会社情報）"),
  ];
}
