// On the audio thread, which a hidden tab does not slow down. It passes sound on as 16-bit samples.
registerProcessor(
  "listener",
  class extends AudioWorkletProcessor {
    constructor({ processorOptions }) {
      super();
      this.piece = new Int16Array(processorOptions.samples);
      this.filled = 0;
      this.port.onmessage = () => {
        this.pass(true);
        this.ended = true;
      };
    }

    pass(last) {
      this.port.postMessage({ samples: this.piece.slice(0, this.filled), last });
      this.filled = 0;
    }

    process([[channel]]) {
      if (this.ended) return false;
      for (const sample of channel ?? new Float32Array(128)) {
        this.piece[this.filled++] = Math.max(-1, Math.min(1, sample)) * 0x7fff;
        if (this.filled === this.piece.length) this.pass(false);
      }
      return true;
    }
  },
);
