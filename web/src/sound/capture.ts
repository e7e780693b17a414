import { words } from "../words/language";

const t = words({
  insecure: [
    "A browser gives the microphone only to a secure page. Open Deskhand at 127.0.0.1, or by https.",
    "浏览器只允许安全页面使用麦克风。请通过 127.0.0.1 或 https 打开 Deskhand。",
  ],
  refused: [
    "The browser refused the microphone. Allow it for this page, beside the address and in the system's privacy settings, and try again.",
    "浏览器拒绝使用麦克风。请在地址栏旁和系统的隐私设置中允许此页面使用，然后重试。",
  ],
  none: ["No microphone was found. Connect one, and try again.", "未找到麦克风。请连接后重试。"],
  busy: [
    "The microphone could not be opened. Another program may be using it.",
    "无法打开麦克风，可能有其他程序正在使用。",
  ],
  cannotShare: [
    "This browser cannot share a tab's sound. Use Chrome or Edge on a computer.",
    "此浏览器无法共享标签页的声音。请在电脑上使用 Chrome 或 Edge。",
  ],
  notShared: ["Nothing was shared.", "未共享任何内容。"],
  noSound: [
    "That was shared without its sound. Choose a tab or the whole screen, and turn on its audio.",
    "共享的内容不含声音。请选择标签页或整个屏幕，并打开“共享音频”。",
  ],
});

/** Samples a second. They are mono, and 16 bits each. */
export const RATE = 16_000;

export type Capture = {
  /** Mix in another stream. It is ended with the rest. */
  add: (stream: MediaStream) => void;
  /** Passes on what is left, and lets go of every stream. */
  stop: () => Promise<void>;
};

export function release(stream: MediaStream) {
  for (const track of stream.getTracks()) track.stop();
}

/** Throws an error whose message says what to do. */
export async function microphone() {
  if (!isSecureContext || !navigator.mediaDevices) throw new Error(t.insecure);
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: true });
  } catch (error) {
    const { name } = error as DOMException;
    throw new Error(name === "NotAllowedError" ? t.refused : name === "NotFoundError" ? t.none : t.busy);
  }
}

export const canShare = () => Boolean(navigator.mediaDevices?.getDisplayMedia);

/** A tab's or the system's sound. A browser offers it only with a picture, which is never read. */
export async function sharedSound() {
  if (!canShare()) throw new Error(isSecureContext ? t.cannotShare : t.insecure);
  const wanted = { audio: true, video: { frameRate: 1 }, systemAudio: "include" };
  const stream = await navigator.mediaDevices.getDisplayMedia(wanted).catch(() => {
    throw new Error(t.notShared);
  });
  if (stream.getAudioTracks().length) return stream;
  release(stream);
  throw new Error(t.noSound);
}

/** Calls `onPiece` with each second of the stream's sound. Nothing is kept here. */
export async function capture(
  first: MediaStream,
  onPiece: (samples: Int16Array<ArrayBuffer>) => void,
): Promise<Capture> {
  const context = new AudioContext({ sampleRate: RATE });
  const streams = [first];
  const end = () => {
    streams.forEach(release);
    return context.close();
  };
  try {
    await context.audioWorklet.addModule("/listener.js");
    const listener = new AudioWorkletNode(context, "listener", {
      channelCount: 1,
      channelCountMode: "explicit",
      processorOptions: { samples: RATE },
    });
    const flushed = new Promise<void>((done) => {
      listener.port.onmessage = ({ data }) => {
        if (data.samples.length) onPiece(data.samples);
        if (data.last) done();
      };
    });
    // It puts out silence, and a browser may not run a node that leads nowhere.
    listener.connect(context.destination);
    context.createMediaStreamSource(first).connect(listener);
    void context.resume();
    return {
      add(stream) {
        streams.push(stream);
        context.createMediaStreamSource(stream).connect(listener);
      },
      async stop() {
        listener.port.postMessage("stop");
        if (context.state === "running") await flushed;
        await end();
      },
    };
  } catch (error) {
    await end();
    throw error;
  }
}
