import { Assistant } from "/static/assistant.js";
import { $, answerButtons, button, connectCaptions, fill, h } from "/static/dom.js";
import * as stages from "./stages.js";

const LONG_REPLY = 44, TOUCH_INTERVAL_MS = 2000, CONTACT_IDLE_MS = 20_000;
const assistant = new Assistant();
let shown = null, touchedAt = 0, idleTimer, contactTimer;

function stageFor({ view, question }) {
  if (view.booking) return stages.contact;
  if (question?.tool === "book_visit") return stages.slot;
  if (question?.argument === "place") return stages.places;
  if (question?.argument === "category") return (...given) => stages.fixtures(...given, question.tool);
  if (view.map) return stages.directions;
  if (view.products.length) return stages.products;
  return view.fact ? stages.topics : stages.welcome;
}

function show(stage) {
  // A form is left alone while someone may be typing in it.
  if (stage !== shown || stage !== stages.contact) fill($("stage"), stage(assistant.screen.view, assistant));
  shown = stage;
  // Nobody approves what is not in front of them.
  if (assistant.screen.proposal && Object.values(stages).includes(stage)) fill($("answers"));
}

// A name and a phone number are never left for the next visitor, whether or not the server can be reached.
function clearContactForm() {
  if (shown === stages.contact) fill($("stage"), stages.contact(assistant.screen.view, assistant));
}

connectCaptions(assistant, "いらっしゃいませ。ご用件をお話しください。");
assistant.on("screen", (screen) => {
  $("name").textContent = screen.view.name;
  $("reply").classList.toggle("long", $("reply").textContent.length > LONG_REPLY);
  document.body.classList.toggle("large", screen.large);
  const awaitsAnswer = screen.question ? screen.question.yes_or_no : screen.proposal;
  fill($("answers"), awaitsAnswer && answerButtons(assistant));
  show(screen.proposal ? () => h("p.card.fact", null, screen.proposal.text) : stageFor(screen));
});

// The server clears a conversation. This clears a menu that was opened without one, and a page that lost its server.
function clearIfAbandoned() {
  if (!assistant.screen || (assistant.screen.turn && assistant.status !== "offline")) return;
  fill($("heard"));
  fill($("answers"));
  show(stages.welcome);
}

function touched() {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(clearIfAbandoned, 60_000);
  clearTimeout(contactTimer);
  contactTimer = setTimeout(clearContactForm, CONTACT_IDLE_MS);
  if (Date.now() < touchedAt + TOUCH_INTERVAL_MS) return;
  touchedAt = Date.now();
  assistant.touched();
  assistant.start();
}

fill($("menu"),
  button("商品", () => show(stages.fixtures)),
  button("館内の地図", () => show(stages.places)),
  button("営業・保証", () => show(stages.topics)),
  button("見学の予約", () => show(assistant.screen.view.booking ? stages.contact : stages.slot)),
  button("もう一回", () => assistant.call("repeat")),
  button("ゆっくり", () => assistant.call("repeat", { manner: "slower" })),
  button("大きく", () => assistant.call("repeat", { manner: "louder" })),
  button("終わる", () => assistant.call("goodbye")),
  button("スタッフ", () => assistant.call("call_staff"), "primary"));
assistant.on("turn", (turn) => turn.calls.some(({ tool }) => tool === "goodbye") && show(stages.welcome));
assistant.on("turn", (turn) => turn.heard && turn.reply && clearContactForm());
assistant.on("command", ({ tool }) => tool !== "give_contact" && clearContactForm());
for (const name of ["pointerdown", "input"]) document.addEventListener(name, touched);
assistant.start();
