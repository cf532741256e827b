import { $, button, fill, h } from "/static/dom.js";

const POLL_MS = 2000;
const audio = new AudioContext();
let drawn = "";

function chime() {
  [880, 660].forEach((frequency, index) => {
    const tone = new OscillatorNode(audio, { frequency }), gain = new GainNode(audio), at = audio.currentTime + index * 0.4;
    gain.gain.setValueAtTime(0.5, at).exponentialRampToValueAtTime(0.001, at + 0.9);
    tone.connect(gain).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 0.9);
  });
}

async function call(tool, args) {
  const answer = await fetch("staff/call", { method: "POST", body: JSON.stringify({ type: "call", id: tool, tool, arguments: args }) });
  const turn = await answer.json();
  await refresh();
  if (turn.outcome === "failed") alert(turn.reply);
}

function table(id, items, cells, style = () => "") {
  const row = (item) => h(`tr.${style(item)}`, null, cells(item).map((cell) => h(cell instanceof Node ? "td.amount" : "td", null, cell)));
  fill($(id), items.length ? h("table", null, items.map(row)) : h("p.soft", null, "ありません"));
}

function draw({ calls, bookings, unanswered }) {
  table("calls", calls, ({ id, at, kiosk, reason, answered }) =>
    [`${at} ${kiosk}`, reason, answered ? h("small", null, "対応済み") : button("向かいます", () => call("answer_call", { id }), "primary")],
  ({ answered }) => (answered ? "" : "waiting"));
  table("bookings", bookings, ({ id, start, when, name, phone, is_past }) => {
    const cancel = () => confirm(`${when}、${name} 様の予約を${is_past ? "消去" : "取り消"}しますか？`) && call("cancel_booking", { start, id });
    return [when + (is_past ? "（終了）" : ""), `${name} 様`, phone, button(is_past ? "消去" : "取消", cancel, "danger")];
  }, ({ is_past }) => (is_past ? "soft" : ""));
  table("unanswered", unanswered, ({ at, heard }) => [at, heard]);
}

function report(problem) {
  $("problem").textContent = problem;
  $("problem").hidden = !problem;
}

async function refresh() {
  try {
    const text = await (await fetch("staff/view")).text(), view = JSON.parse(text);
    const waiting = view.calls.some(({ answered }) => !answered);
    if (text !== drawn) draw(view);
    drawn = text;
    document.title = waiting ? "● 呼び出し中" : "スタッフ用";
    if (waiting && audio.state === "running") chime();
    report(view.mistake && `設定ファイルに誤りがあるため、前の内容で動いています。${view.mistake}`);
  } catch {
    report("案内機のサーバーに、つながりません。呼び出しは届きません。");
  }
}

audio.onstatechange = () => ($("chime").hidden = audio.state === "running");
$("chime").onclick = () => audio.resume().then(chime);
setInterval(refresh, POLL_MS);
refresh();
