// The microphone and the speaker.
const REPLY_RATE = 16000, ECHO_TAIL = 0.35, RETRY_MS = 2000;
// Noise suppression makes Whisper worse.
const MICROPHONE = { echoCancellation: true, noiseSuppression: false, autoGainControl: false, channelCount: 1 };

export class Sound {
  problem = "";
  #context; #stream; #source; #capture; #opening = false; #playing = new Set(); #endsAt = -1;

  constructor({ onBlock, onChange }) {
    Object.assign(this, { onBlock, onChange });
  }

  get started() { return Boolean(this.#context); }
  get rate() { return this.#context?.sampleRate; }
  get speaking() { return this.#playing.size > 0; }
  get listening() { return Boolean(this.#stream?.active) && this.#context.state === "running"; }

  async start() {
    if (!navigator.mediaDevices) return this.#report("マイクを使うには、HTTPS で開いてください");
    if (!this.#context) {
      this.#context = new AudioContext({ latencyHint: "interactive" });
      this.#context.onstatechange = this.onChange;
      setInterval(() => this.listening || this.start(), RETRY_MS); // after a lock, or a microphone unplugged
    }
    this.#context.resume();
    if (this.#stream?.active || this.#opening) return;
    this.#opening = true;
    try {
      await this.#open();
      this.#report("");
    } catch (error) {
      this.#report(error.name === "NotAllowedError" ? "マイクの使用を許可してください" : "マイクが見つかりません");
    }
    this.#opening = false;
  }

  async #open() {
    const context = this.#context;
    if (!this.#capture) {
      await context.audioWorklet.addModule("/static/capture.js");
      this.#capture = new AudioWorkletNode(context, "capture");
      this.#capture.port.onmessage = ({ data }) => {
        data[0] = context.currentTime < this.#endsAt + ECHO_TAIL ? 1 : 0;
        this.onBlock(data);
      };
      this.#capture.connect(context.destination);
    }
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: MICROPHONE });
    this.#stream.getTracks()[0].onended = () => this.#report("マイクが外れました");
    this.#source?.disconnect();
    this.#source = context.createMediaStreamSource(this.#stream);
    this.#source.connect(this.#capture);
    context.resume(); // a page that holds the microphone may play without a tap
  }

  #report(problem) {
    this.problem = problem;
    this.onChange();
  }

  play(pcm) {
    this.#queue(Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768));
  }

  // Tells someone who is not looking that nothing is being heard.
  warn() {
    const tone = (_, i) => 0.3 * Math.sin((2 * Math.PI * (i < 3200 ? 660 : 440) * i) / REPLY_RATE);
    this.#queue(Float32Array.from({ length: 6400 }, tone));
  }

  #queue(samples) {
    const context = this.#context;
    if (context?.state !== "running" || !samples.length) return;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: REPLY_RATE });
    buffer.copyToChannel(samples, 0);
    const clause = new AudioBufferSourceNode(context, { buffer }), at = Math.max(context.currentTime, this.#endsAt);
    clause.connect(context.destination);
    clause.onended = () => this.#playing.delete(clause) && this.onChange();
    clause.start(at);
    this.#playing.add(clause);
    this.#endsAt = at + buffer.duration;
    this.onChange();
  }

  stop() {
    this.#playing.forEach((clause) => clause.stop());
    this.#endsAt = Math.min(this.#endsAt, this.#context?.currentTime ?? -1);
  }
}
