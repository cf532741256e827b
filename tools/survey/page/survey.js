import { Assistant } from "/static/assistant.js";
import { $, answerButtons, button, connectCaptions, fill, h } from "/static/dom.js";
import { Camera } from "./camera.js";
import { Dialogs } from "./dialogs.js";
import { estimateCard, sideBySide } from "./estimate.js";
import { EstimateDialogs } from "./estimate_dialogs.js";
import { plan } from "./plan.js";
import { productCard } from "./shared/products.js";

const LONG_REPLY = 36;
const camera = new Camera($("viewfinder"));
const assistant = new Assistant({ camera: () => camera.shoot() });
const dialogs = new Dialogs(assistant), estimateDialogs = new EstimateDialogs(assistant);
let lastCalls = [], lastCard;

function entryButton(entry, room) {
  const filled = entry.value != null, isNumber = typeof entry.value === "number" && entry.unit;
  const isNew = lastCalls.some((call) => call.status === "done" && call.arguments.field === entry.key);
  const blank = entry.settled || (entry.needed ? (entry.kind === "thing" ? "未確認" : "未計測") : "＋ 追加");
  const value = isNumber ? [h("b", null, entry.value), h("i", null, entry.unit)]
    : entry.kind === "text" && filled ? entry.value.map((note) => h("b.words.note", null, note))
      : h("b.words", null, entry.text || blank);
  const style = [filled || entry.settled ? "filled" : entry.needed ? "missing" : "optional", filled && entry.kind, isNew && "new"];
  return button([h("small", null, entry.name), value], () => dialogs.value(entry, room), style.filter(Boolean).join("."));
}

function roomButton(room, current) {
  const progress = room.is_left_out ? "対象外" : !room.is_touched ? "未着手" : room.missing ? `残り${room.missing}` : "完了 ✓";
  const go = () => assistant.call("navigate", { action: "goto", room: room.argument });
  return button([room.name, h("small", null, progress)], go, room.key === current ? "primary" : "");
}

// What the last turn brought up goes first, so that nobody has to scroll with wet hands.
function attention({ view, proposal, question }) {
  const asked = (tool) => lastCalls.some((call) => call.tool === tool);
  const add = (product) => button("見積に入れる", () => assistant.call("redo_estimate", { change: "add", product: product.model }));
  if (question?.yes_or_no) return h("section.card.stack.proposal", null, answerButtons(assistant));
  return [
    proposal && h("section.card.stack.proposal", null,
      answerButtons(assistant, "これで決定", "やめる"),
      h(proposal.plans ? "p" : "h3", null, proposal.title && `${proposal.title}：`, proposal.text), proposal.plans && sideBySide(proposal.plans)),
    !proposal && asked("compare_plans") && view.plans && h("section.card.stack", null, sideBySide(view.plans.plans)),
    asked("lookup_equipment") && view.products.length > 0 && [
      h("div.products", null, view.products.map((product) =>
        productCard(product, product.misfit ? h("p.notice", null, product.misfit) : product.list_price && add(product)))),
      h("small", null, view.source),
    ],
  ];
}

connectCaptions(assistant, "「幅1650」のように、お話しください。");
assistant.on("turn", (turn) => {
  if (!turn.reply) return;
  lastCalls = turn.calls;
  const bringsCards = turn.outcome !== "done" || turn.calls.some(({ tool }) => ["lookup_equipment", "compare_plans", "navigate"].includes(tool));
  if (bringsCards) document.querySelector("main").scrollTo(0, 0);
});
assistant.on("screen", (screen) => {
  const { view } = screen;
  $("reply").classList.toggle("long", $("reply").textContent.length > LONG_REPLY);
  $("visit").textContent = view.visit.is_deleted ? "削除された現場 ▾" : `${view.visit.title}${view.visit.finished ? "（終了）" : ""} ▾`;
  fill($("attention"), attention(screen));
  if (screen.proposal && screen.card !== lastCard) document.querySelector("main").scrollTo(0, 0);
  lastCard = screen.card;
  const room = view.rooms.find(({ key }) => key === view.room);
  fill($("rooms"), view.rooms.map((each) => roomButton(each, view.room)), button("＋ 部屋", () => dialogs.room(room)));
  fill($("checklist"), view.fields.map((entry) => entryButton(entry, room)),
    button([h("small", null, "ほかの寸法"), h("b.words", null, "＋ 追加")], () => dialogs.newEntry(room), "optional"));
  fill($("plan"), plan(view.fields));
  fill($("photos"), view.photos.map((name) => h("a", { href: `files/${name}`, target: "_blank" }, h("img", { src: `files/${name}`, alt: "写真", loading: "lazy" }))));
  fill($("estimate"), estimateCard(view, assistant, estimateDialogs));
  if (screen.turn?.outcome === "done") document.querySelector("#checklist .new")?.scrollIntoView({ block: "nearest" });
});

fill($("actions"),
  button("取り消し", () => assistant.call("undo")),
  button("写真", () => assistant.call("take_photo")),
  button("測り忘れ", () => assistant.call("read_back", { what: "missing" })),
  button("次へ", () => assistant.call("navigate", { action: "next" })));
$("visit").onclick = () => dialogs.visits(assistant.screen.view.visit);
$("start").onclick = () => assistant.start().then(() => camera.open());
if (assistant.wasStarted) $("start").click();
