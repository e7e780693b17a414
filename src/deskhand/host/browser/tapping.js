// In each frame of a meeting's tab, before the page's own scripts: pass on what the frame plays.
(() => {
  const tell = (news) => globalThis.deskhandHears(news).catch(() => {});
  const { connect, disconnect } = AudioNode.prototype;
  let context, mix, stretch;

  function mixer() {
    if (mix) return mix;
    context = new AudioContext({ sampleRate: 16000 });
    // A worklet would be a script from elsewhere, which the page's own policy may forbid.
    mix = context.createScriptProcessor(16384, 1, 1);
    mix.onaudioprocess = ({ inputBuffer }) => {
      const samples = Int16Array.from(inputBuffer.getChannelData(0), (x) => Math.max(-1, Math.min(1, x)) * 32767);
      stretch = samples.some(Boolean) && (stretch || Math.random().toString(36));
      if (!stretch) return;
      const bytes = Array.from(new Uint8Array(samples.buffer), (x) => String.fromCharCode(x));
      tell({ stretch, sound: btoa(bytes.join("")) });
    };
    connect.call(mix, context.destination);
    return mix;
  }

  function source(stream, into) {
    const node = context.createMediaStreamSource(stream);
    connect.call(node, into);
    return node;
  }

  const players = new Map();
  function follow(element, player) {
    if (element.paused || element.ended || (!element.srcObject && !element.currentSrc)) {
      disconnect.call(player.gain);
      return players.delete(element);
    }
    player.gain.gain.value = element.muted ? 0 : element.volume;
    let stream = element.srcObject;
    try {
      if (!(stream instanceof MediaStream)) stream = player.captured ??= element.captureStream();
    } catch {
      return; // The browser keeps another site's media, and protected media, from any script.
    }
    const tracks = stream.getAudioTracks();
    for (const track of tracks) {
      if (!player.sources.has(track)) player.sources.set(track, source(new MediaStream([track]), player.gain));
    }
    for (const [track, node] of player.sources) {
      if (!tracks.includes(track) && player.sources.delete(track)) disconnect.call(node);
    }
  }

  function notice(element) {
    if (!(element instanceof HTMLMediaElement)) return;
    if (!players.has(element)) {
      const into = mixer();
      players.set(element, { gain: context.createGain(), sources: new Map() });
      connect.call(players.get(element).gain, into);
    }
    follow(element, players.get(element));
  }

  // The events of an element that is outside the document never reach the window.
  const onPlaying = ({ target }) => notice(target);
  const watch = (element) => element.addEventListener("playing", onPlaying);
  addEventListener("playing", onPlaying, true);
  const media = HTMLMediaElement.prototype;
  media.play = new Proxy(media.play, { apply: (play, element) => (watch(element), play.call(element)) });
  for (const name of ["src", "srcObject"]) {
    const { get, set } = Object.getOwnPropertyDescriptor(media, name);
    Object.defineProperty(media, name, {
      get,
      set(value) {
        watch(this);
        set.call(this, value);
      },
    });
  }

  const outlets = new WeakMap();
  function outlet(speakers) {
    if (!outlets.has(speakers)) {
      const into = mixer();
      const copy = speakers.context.createMediaStreamDestination();
      outlets.set(speakers, [copy, source(copy.stream, into)]);
    }
    return outlets.get(speakers)[0];
  }
  const isSpeakers = (to) => to instanceof AudioDestinationNode && to.context instanceof AudioContext;
  AudioNode.prototype.connect = function (to, ...rest) {
    if (isSpeakers(to)) connect.call(this, outlet(to), rest[0]);
    return connect.call(this, to, ...rest);
  };
  AudioNode.prototype.disconnect = function (...given) {
    disconnect.apply(this, given);
    if (outlets.has(given[0])) disconnect.call(this, outlet(given[0]));
  };

  const calls = new Set();
  function tellOfCalls() {
    for (const call of calls) if (call.connectionState === "closed") calls.delete(call);
    const talks = (call) => call.connectionState === "connected" && call.getReceivers().length;
    if ([...calls].some(talks)) tell({ connected: true });
  }
  const peer = RTCPeerConnection.prototype;
  peer.setLocalDescription = new Proxy(peer.setLocalDescription, {
    async apply(set, call, given) {
      calls.add(call);
      call.addEventListener("connectionstatechange", tellOfCalls);
      await tell({ relays: call.getConfiguration().iceServers.flatMap(({ urls }) => urls) });
      return set.apply(call, given);
    },
  });

  setInterval(() => {
    if (context?.state === "suspended") context.resume();
    for (const [element, player] of players) follow(element, player);
    tellOfCalls();
  }, 500);

  // Many meetings let nobody in without a microphone. This one is silent, and there is no camera.
  if (globalThis.MediaDevices) {
    MediaDevices.prototype.getUserMedia = async (wanted) => {
      if (wanted?.video) throw new DOMException("Requested device not found", "NotFoundError");
      mixer();
      return context.createMediaStreamDestination().stream;
    };
  }
})();
