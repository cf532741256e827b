// Editing the record and the visits by touch.
import { button, field, fill, form, h } from "/static/dom.js";
import { Dialog } from "./dialog.js";

const MOST_LISTED = 50;
const INPUTS = {
  code: { autocapitalize: "characters", pattern: "[A-Za-z0-9#\\-\\/\\(\\)Ａ-Ｚａ-ｚ０-９＃－／（） ]{1,40}", title: "英数字で入力してください" },
  text: { maxlength: 500 },
  thing: { maxlength: 400 },
  number: { inputmode: "decimal", pattern: "-?[0-9０-９]{1,6}([.．][0-9０-９]+)?", title: "数字で入力してください" },
  month: { placeholder: "2009-05", pattern: "[0-9]{4}(-[0-9]{2})?", title: "2009-05 か 2009 の形で入力してください" },
};
const NUMBER = { inputmode: "numeric", pattern: "[0-9０-９]{1,5}", title: "整数で入力してください" };

const source = ({ heard, at }) => at && h("small", null, `${at.slice(5, 16).replace("-", "/").replace("T", " ")}　${heard ? `「${heard}」` : "画面から入力"}`);

export class Dialogs extends Dialog {
  value(entry, room) {
    const where = { field: entry.key, room: room.argument }, several = Array.isArray(entry.value);
    const unit = entry.kind === "number" && entry.unit !== "号" ? { unit: entry.unit } : {};
    const typed = ({ value }) => {
      const narrow = value.normalize("NFKC");
      if (entry.kind === "thing") return this.submit("record", { field: "note", room: room.argument, thing: entry.key, value: `${entry.name}、${value}` });
      value = { text: value, code: narrow.toUpperCase().replaceAll(" ", ""), month: narrow }[entry.kind] ?? Number(narrow);
      return this.submit("record", { ...where, value, ...unit });
    };
    const choices = Object.entries(entry.choices).map(([value, name]) => this.button(name, "record", { ...where, value }, "primary"));
    const input = { name: "value", required: "", autofocus: "", value: !several && entry.value, ...(INPUTS[entry.kind] ?? NUMBER) };
    const about = { room: room.argument, thing: entry.thing };
    this.open(entry.name,
      choices.length ? h("div.row", null, choices) : form(typed, field(entry.unit === "mm" ? "ミリ" : entry.unit || "内容", input), h("button.primary", null, "記録する")),
      several
        ? entry.value.map((item, index) => h("div.listed", null, h("span", null, item, source(entry.sources[index])), this.button("消す", "erase", { ...where, item }, "danger")))
        : entry.value != null && [source(entry.sources[0]), this.button("記録を消す", "erase", where, "danger")],
      entry.needed && entry.value == null && entry.thing && this.button(`${entry.thing}なし`, "record_absence", about),
      entry.settled && !room.is_left_out && this.button(`「${entry.settled}」を取りやめる`, "take_in", about));
  }

  newEntry(room) {
    const save = ({ name, value }) => this.submit("record", { field: name.trim().toUpperCase(), value: Number(value.normalize("NFKC")), room: room.argument });
    this.open("ほかの寸法", form(save,
      field("何の、どの寸法", { name: "name", required: "", autofocus: "", maxlength: 60, placeholder: "浴槽の深さ" }),
      field("ミリ", { name: "value", required: "", ...NUMBER }), h("button.primary", null, "記録する")));
  }

  room(current) {
    const go = ({ name }) => this.submit("navigate", { action: "goto", room: name.trim().toUpperCase() });
    this.open("部屋",
      form(go, field("ほかの部屋へ", { name: "name", required: "", autofocus: "", maxlength: 30, placeholder: "2階のトイレ" }), h("button.primary", null, "移動する")),
      current.is_left_out
        ? this.button(`${current.name}を対象に戻す`, "take_in", { room: current.argument })
        : this.button(`${current.name}は対象外`, "leave_out", { room: current.argument }));
  }

  #details(title, visit, isNew) {
    const inputs = [["お名前", "name"], ["ご住所", "address"], ["お電話", "phone"]].map(([label, name]) =>
      field(label, { name, value: visit[name], maxlength: 100, type: name === "phone" ? "tel" : "text" }));
    const save = (details) => this.submit("name_visit", { ...details, new: isNew });
    this.open(title, form(save, inputs, h("small", null, "お客様の情報は、外部へ送られません。"), h("button.primary", null, "保存する")));
  }

  async visits(current) {
    const visits = await (await fetch("export/list")).json(), list = h("div.stack");
    const show = (words) => fill(list, visits
      .filter((visit) => `${visit.name} ${visit.address} ${visit.date}`.includes(words))
      .slice(0, MOST_LISTED)
      .map((visit) => h("div.listed", null,
        this.button([visit.name || `現場${visit.id}`, h("small", null, `${visit.date}・${visit.finished ? "終了" : "調査中"}`)],
          "resume_visit", { id: Number(visit.id) }, visit.id === current.id ? "primary" : ""),
        this.button("削除", "delete_visit", { id: Number(visit.id) }, "danger"))));
    show("");
    this.open(current.title,
      h("div.row", null, button("お客様の情報", () => this.#details("お客様の情報", current, false)), current.finished ? this.button("調査を再開", "reopen_visit") : this.button("調査を終了", "finish_visit")),
      button("＋ 新しい現場", () => this.#details("新しい現場", {}, true)),
      h("h2", null, "これまでの現場"),
      visits.length > 5 && h("input", { type: "search", placeholder: "名前、住所、日付で探す", oninput: ({ target }) => show(target.value) }),
      list);
  }
}
