// Pages are built from nodes, never from markup, so whatever was said or imported stays text.
const SVG = new Set(["svg", "g", "path", "rect", "circle", "ellipse", "text", "polyline"]);

export const $ = (id) => document.getElementById(id);
export const yen = (amount) => `${amount < 0 ? "−" : ""}¥${Math.abs(amount).toLocaleString("ja-JP")}`;
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("button.big", { onclick }, "text") */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));
export const button = (label, onclick, style = "") => h(`button.${style}`, { type: "button", onclick }, label);
export const field = (label, attributes) => h("label.field", null, label, h("input", { autocomplete: "off", ...attributes }));

/** `onValues` gives a promise of a turn. If that failed, the form stays as it was typed, and says which box is at fault. */
export function form(onValues, ...children) {
  const problem = h("p.notice", { role: "alert", hidden: "" });
  const onsubmit = async (event) => {
    event.preventDefault();
    const { target } = event, submit = target.querySelector("button:not([type])");
    if (submit.disabled) return;
    submit.disabled = true;
    const turn = await onValues(Object.fromEntries(new FormData(target)));
    submit.disabled = false;
    for (const input of target.elements) input.removeAttribute("aria-invalid");
    problem.hidden = turn && turn.outcome !== "failed";
    const box = turn?.at_fault && (target.elements[turn.at_fault] ?? target.querySelector("input"));
    const label = box && box.closest("label").firstChild.textContent;
    problem.textContent = turn ? (label ? `「${label}」を確かめてください。` : "") + turn.reply : "接続が切れたため、保存できたかわかりません。";
    if (box) box.setAttribute("aria-invalid", "true"), box.focus();
  };
  return h("form", { onsubmit }, children, problem);
}

export function answerButtons(assistant, yes = "はい", no = "いいえ") {
  return h("div.row", null, button(no, () => assistant.answer("reject")), button(yes, () => assistant.answer("approve"), "primary"));
}

/** Drives the elements that every page has: #status, #heard, #reply and, if there is one, the #say form. */
export function connectCaptions(assistant, greeting) {
  const caption = ({ heard = "", reply = greeting, outcome = "" }) => {
    $("heard").textContent = heard;
    $("reply").textContent = reply;
    $("reply").dataset.outcome = outcome;
  };
  assistant.on("screen", ({ turn }) => caption(turn ?? {}));
  assistant.on("turn", (turn) => turn.outcome === "ignored" && turn.heard && fill($("heard"), h("span.aside", null, `（${turn.heard}）`)));
  assistant.on("level", (level) => $("status").style.setProperty("--level", Math.min(1, level * 3).toFixed(1)));
  assistant.on("status", () => {
    document.body.dataset.status = assistant.status;
    $("status").textContent = assistant.statusText;
  });
  $("status").onclick = () => (["off", "replaced"].includes(assistant.status) ? assistant.start() : assistant.mute(!assistant.screen.muted));
  $("say")?.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = new FormData(event.target).get("text").trim();
    if (text) assistant.say(text);
    event.target.reset();
  });
}
