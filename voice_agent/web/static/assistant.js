// A page's link to its seat on the server. It reconnects by itself, and no tap is carried out twice.
import { Sound } from "./sound.js";

const OPENED_ELSEWHERE = 4000, PHOTO = 2, MOST_UNSENT_BYTES = 500_000, RETRY_MS = 1000;
const STATUS = {
  off: "マイクはオフです", listening: "お話しください", hearing: "聞いています", thinking: "考えています",
  speaking: "話しています", muted: "聞き取り停止中", offline: "接続しています", replaced: "別の画面で使用中です",
};

export class Assistant extends EventTarget {
  screen = null;
  #socket; #boot; #rate; #heard = "listening"; #replaced = false; #unconfirmed = new Map(); #awaited = new Map(); #wakeLock;
  // A phone keeps its seat when the tab is closed; tabs on the server's own machine each have one.
  #memory = ["127.0.0.1", "localhost"].includes(location.hostname) ? sessionStorage : localStorage;

  /** Events: screen, turn, command, status, level. `camera` gives a JPEG blob, or null. */
  constructor({ camera = async () => null } = {}) {
    super();
    this.camera = camera;
    this.sound = new Sound({ onBlock: (block) => this.#stream(block), onChange: () => this.#emit("status") });
    document.addEventListener("visibilitychange", () => document.hidden || (this.sound.started && this.start()));
    this.#connect();
  }

  get wasStarted() { return Boolean(sessionStorage.started); }

  get status() {
    if (this.#replaced) return "replaced";
    if (!this.#connected) return "offline";
    if (this.sound.speaking) return "speaking";
    if (!this.sound.listening) return "off";
    return this.screen?.muted ? "muted" : this.#heard;
  }

  get statusText() { return (this.status === "off" && this.sound.problem) || STATUS[this.status]; }
  get #connected() { return this.#socket.readyState === WebSocket.OPEN; }

  on(name, listener) { this.addEventListener(name, ({ detail }) => listener(detail)); }
  say(text) { this.#command({ type: "say", text }); }
  /** Resolves to the turn that the call led to, or to null if the connection was lost first. */
  call(tool, args = {}) { return this.#command({ type: "call", tool, arguments: args }); }
  answer(answer) { this.#command({ type: "answer", answer, card: this.screen.card }); }
  mute(muted) { this.#command({ type: "mute", muted }); }
  touched() { this.#send({ type: "activity" }); }

  async start() {
    sessionStorage.started = "yes";
    if (this.#replaced) this.#connect();
    await this.sound.start();
    if (this.#wakeLock?.released !== false) this.#wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
  }

  #emit(name, detail) { this.dispatchEvent(new CustomEvent(name, { detail })); }

  #connect() {
    const url = new URL("socket", location), key = `seat ${location.pathname}`;
    url.protocol = url.protocol.replace("http", "ws");
    url.search = new URLSearchParams({ seat: this.#memory[key] ?? "", name: new URL(location).searchParams.get("name") ?? "" });
    this.#replaced = false;
    this.#socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
    this.#socket.onmessage = ({ data }) => {
      if (typeof data !== "string") return this.sound.play(data);
      const message = JSON.parse(data);
      if (message.type === "hello") this.#memory[key] = message.seat;
      this.#receive(message);
    };
    this.#socket.onclose = ({ code }) => {
      if (this.#rate) this.sound.warn();
      for (const [id, resolve] of this.#awaited) {
        if (this.#unconfirmed.get(id)?.boot || !this.#unconfirmed.has(id)) resolve(null);
      }
      [this.#replaced, this.#rate] = [code === OPENED_ELSEWHERE, null];
      if (!this.#replaced) setTimeout(() => this.#connect(), RETRY_MS);
      this.#emit("status");
    };
  }

  async #receive(message) {
    switch (message.type) {
      case "hello":
        // A restarted server cannot tell whether it did what was sent before; the screen shows what it did.
        for (const [id, pending] of this.#unconfirmed) {
          if (pending.boot && pending.boot !== message.boot) this.#unconfirmed.delete(id);
        }
        this.#boot = message.boot;
        this.#unconfirmed.forEach((pending) => this.#deliver(pending));
        break;
      case "received": return this.#unconfirmed.delete(message.id);
      case "status": this.#heard = message.status; break;
      case "stop": return this.sound.stop();
      case "turn":
        this.#awaited.get(message.id)?.(message.turn);
        this.#awaited.delete(message.id);
        return this.#emit("turn", message.turn);
      case "screen": this.#emit("screen", (this.screen = message)); break;
      case "photo": return this.#socket.send(new Blob([Uint8Array.of(PHOTO, 0), (await this.camera()) ?? ""]));
    }
    this.#emit("status");
  }

  #command(command) {
    const pending = { command: { ...command, id: crypto.getRandomValues(new Uint32Array(3)).join("-") } };
    this.#unconfirmed.set(pending.command.id, pending);
    this.#deliver(pending);
    this.#emit("command", command);
    return new Promise((resolve) => this.#awaited.set(pending.command.id, resolve));
  }

  #deliver(pending) {
    if (this.#send(pending.command)) pending.boot = this.#boot;
  }

  #send(message) {
    if (this.#connected) this.#socket.send(JSON.stringify(message));
    return this.#connected;
  }

  #stream(block) {
    this.#emit("level", block.reduce((peak, sample) => Math.max(peak, sample), 0) / 32768);
    if (!this.#connected) return;
    if (this.#socket.bufferedAmount > MOST_UNSENT_BYTES) return this.#socket.close();
    if (this.#rate !== this.sound.rate) this.#send({ type: "microphone", rate: (this.#rate = this.sound.rate) });
    this.#socket.send(block);
  }
}
