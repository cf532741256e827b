// Changing the estimate by touch.
import { field, form, h } from "/static/dom.js";
import { Dialog } from "./dialog.js";

const YEN = { inputmode: "numeric", pattern: "[0-9０-９,，]{1,11}", title: "円の金額を、数字で入力してください" };
const AMOUNT = { inputmode: "decimal", pattern: "[0-9０-９]{1,5}([.．][0-9０-９]{1,3})?", title: "数字で入力してください" };
const UNITS = ["式", "㎡", "m", "本", "枚", "個", "台", "か所", "人工"];

// A box left empty gives no argument.
const numbers = (boxes) => Object.fromEntries(
  Object.entries(boxes).filter(([, text]) => text).map(([name, text]) => [name, Number(text.normalize("NFKC").replaceAll(",", ""))]));
const choices = (id, values) => h("datalist", { id }, values.map((value) => h("option", { value })));
const check = () => h("button.primary", null, "金額を確かめる");

export class EstimateDialogs extends Dialog {
  fixtures(categories) {
    this.open("設備", Object.entries(categories).map(([category, name]) => h("div.listed", null, h("b", null, name),
      this.button("探す", "lookup_equipment", { category, query: "おすすめ" }),
      this.button("入れる", "redo_estimate", { change: "add", category }))));
  }

  #work(tool, line, ...first) {
    const save = ({ name = line.name, unit, ...boxes }) => this.submit(tool, { name: name.trim().toUpperCase(), unit: unit.trim(), ...numbers(boxes) });
    return form(save, first,
      h("div.row", null,
        field("数量", { name: "quantity", value: line.price === null ? 1 : line.quantity, ...AMOUNT }),
        field("単位", { name: "unit", value: line.price === null ? "式" : line.unit, list: "units", maxlength: 10 })),
      field("単価（円、税抜）", { name: "price", value: line.price ?? line.amount, placeholder: "空欄なら、価格表の単価", ...YEN }),
      choices("units", UNITS), check());
  }

  newLine(usual) {
    const name = field("工事や部材の名前", { name: "name", required: "", autofocus: "", maxlength: 60, list: "usual" });
    this.open("工事・部材を足す", this.#work("add_line", {}, name, choices("usual", usual)));
  }

  discount(line) {
    const save = (boxes) => this.submit("give_discount", { ...numbers(boxes), ...(line && { name: line.name }) });
    this.open(line?.name ?? "値引き・端数",
      form(save, h("div.row", null, field("値引き（円、税抜）", { name: "amount", ...YEN }), field("または ％", { name: "percent", ...AMOUNT })), check()),
      h("div.row", null, this.button("千円未満を切り捨て", "round_total", { unit: 1000 }), this.button("1万円未満を切り捨て", "round_total", { unit: 10000 })),
      line && this.button("見積から外す", "remove_line", { name: line.name }, "danger"));
  }

  line(line) {
    if (line.kind === "discount") return this.discount(line);
    const name = line.kind === "fixture" ? line.label : line.name, remove = this.button("見積から外す", "remove_line", { name }, "danger");
    if (line.kind === "work") return this.open(name, this.#work("change_line", line), remove);
    const change = (label, change) => this.button(label, "redo_estimate", { change, category: line.category, words: line.label });
    const one = (label, of, box, value, kind) => form((boxes) => this.submit("change_line", { name: of, ...numbers(boxes) }),
      h("div.listed.inline", null, field(label, { name: box, value, required: "", ...kind }), h("button", null, "変更")));
    this.open(line.name,
      line.kind === "fixture" && [h("div.row", null, change("グレードを下げる", "cheaper"), change("グレードを上げる", "better")), line.misfit && change("合う商品に替える", "refit")],
      one(line.kind === "fixture" ? "台数" : "個数", name, "quantity", line.quantity, AMOUNT),
      one("商品代（円）", name, "price", line.goods / line.quantity, YEN),
      one("工事費（円）", `${name}の工事費`, "price", line.labour / line.quantity, YEN),
      remove);
  }
}
