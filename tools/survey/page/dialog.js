// The page's one dialog. Each ends in a call to the same tools that speech uses.
import { $, button, fill, h } from "/static/dom.js";

export class Dialog {
  constructor(assistant) {
    this.assistant = assistant;
  }

  open(title, ...children) {
    fill($("dialog"), h("div.stack", null, h("h2", null, title), children, button("閉じる", () => $("dialog").close())));
    $("dialog").close();
    $("dialog").showModal();
  }

  // A form stays open until its call has gone through, so that nothing typed is lost and no failure is missed.
  async submit(tool, args) {
    const opened = $("dialog").firstChild, turn = await this.assistant.call(tool, args);
    if (turn && turn.outcome !== "failed" && $("dialog").firstChild === opened) $("dialog").close();
    return turn;
  }

  button(label, tool, args, style) {
    return button(label, () => ($("dialog").close(), this.assistant.call(tool, args)), style);
  }
}
