// An audio worklet: passes the microphone on as 16-bit samples, 20 ms at a time.
registerProcessor("capture", class extends AudioWorkletProcessor {
  size = Math.round(sampleRate / 50);
  block = new Int16Array(this.size + 1); // the first slot is the message's header
  filled = 0;

  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.block[++this.filled] = Math.max(-1, Math.min(1, sample)) * 32767;
      if (this.filled === this.size) {
        this.port.postMessage(this.block, [this.block.buffer]);
        this.block = new Int16Array(this.size + 1);
        this.filled = 0;
      }
    }
    return true;
  }
});
