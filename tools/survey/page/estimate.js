// The estimate, and two plans side by side.
import { button, h, yen } from "/static/dom.js";

export function sideBySide([before, after]) {
  const keys = [...new Set([...before.lines, ...after.lines].map((line) => line.key))];
  const cell = (line) => h("td", null, line ? [h("small", null, line.label), line.name, h("small", null, yen(line.amount))] : "なし");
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
  ];
}

export function estimateCard({ estimate, visit }, assistant, changeLine) {
  const sum = (label, amount) => h("tr.soft", null, h("td", null, label), h("td.amount", null, yen(amount)), h("td"));
  const link = (label, format, more) => h("a.button", { href: `export/${format}?id=${visit.id}`, ...more }, label);
  return [
    h("div.between", null, h("h2", null, "概算見積（税込）"), h("p.total", null, yen(estimate.total))),
    estimate.is_sample && h("p.notice", null, "架空のサンプルカタログによる金額です"),
    h("table", null,
      estimate.lines.map((line) => h("tr", null,
        h("td", null, h("small", null, line.label), h("div", null, line.name), estimate.misfits[line.key] && h("p.notice", null, estimate.misfits[line.key])),
        h("td.amount", null, yen(line.amount)),
        h("td.amount", null, button("変更", () => changeLine(line))))),
      sum(`諸経費（${estimate.overhead_percent}%）`, estimate.overhead),
      sum(`消費税（${estimate.tax_percent}%）`, estimate.tax)),
    h("div.row", null, button("プラン比較", () => assistant.call("compare_plans")), button("商品を探す", () => changeLine(null))),
    visit.exists && h("div.row", null, link("見積書", "html", { target: "_blank" }), link("Excel", "xlsx", { download: "" }), link("JSON", "json", { download: "" })),
  ];
}
