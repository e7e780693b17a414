import asyncio
import re
from array import array
from contextlib import closing

import numpy as np
import pytest

from deskhand.core.policy import Policy
from deskhand.core.rules import Rule
from deskhand.core.speech import RATE
from deskhand.host.browser.mixing import LAG, Mixer
from deskhand.host.browser.traffic import Traffic
from deskhand.models.speech.service import wav
from deskhand.settings.folders import Folders
from tests.browser.relay import Relay
from tests.driver import configure, home, outcomes
from tests.scripted import call, say
from tests.sites import Sites
from tests.spoken import patiently

pytestmark = pytest.mark.timeout(600)

# No distortion of the first three gives one of the last two.
CALL, PLAYER, SYNTHESISED, MUTED, WITHHELD = 500, 900, 1300, 1750, 2150
ROOM = """<title>Room</title><button onclick="join()">Join</button><script>
async function join() {
  const [microphone] = (await navigator.mediaDevices.getUserMedia({audio: true})).getTracks();
  await fetch(`/microphone/${microphone.label}`);
  Object.assign(new Audio("/player.wav"), {loop: true}).play();
  Object.assign(new Audio("/muted.wav"), {loop: true, muted: true}).play();
  const context = new AudioContext(), tone = new OscillatorNode(context, {frequency: 1300});
  tone.connect(new GainNode(context, {gain: 0.2})).connect(context.destination);
  tone.start();
  document.body.innerHTML = FRAMES.map(url => `<iframe allow=autoplay src="${url}"></iframe>`).join("");
  for (const junk of [7, {stretch: "a", sound: "?"}, {stretch: "a", sound: "AA=="}]) deskhandHears(junk);
}
</script>"""
IN_A_CALL = """<audio autoplay></audio><script type=module>
const servers = {iceServers: [{urls: "RELAY", username: "user", credential: "password"}]};
const [far, near] = [new RTCPeerConnection(servers), new RTCPeerConnection(servers)];
if (location.search) near.onconnectionstatechange = () => {
  if (near.connectionState == "connected") setTimeout(() => [far, near].forEach(each => each.close()));
};
far.onicecandidate = ({candidate}) => near.addIceCandidate(candidate);
near.onicecandidate = ({candidate}) => far.addIceCandidate(candidate);
near.ontrack = ({track}) => document.querySelector("audio").srcObject = new MediaStream([track]);
const context = new AudioContext(), tone = new OscillatorNode(context, {frequency: 500});
const voice = context.createMediaStreamDestination();
tone.connect(new GainNode(context, {gain: 0.2})).connect(voice);
tone.start();
far.addTrack(voice.stream.getTracks()[0]);
for (const [from, to] of [[far, near], [near, far]]) {
  await from.setLocalDescription();
  await to.setRemoteDescription(from.localDescription);
}
</script>"""


def tone(pitch):
    return wav((6000 * np.sin(2 * np.pi * pitch * np.arange(5 * RATE) / RATE)).astype("<i2").tobytes())


def pitches(id):
    """Those that stand out in some tenth of a second."""
    sound = (home() / "recordings" / id / "sound.pcm").read_bytes()
    tenths = np.frombuffer(sound[: len(sound) // 3200 * 3200], "<i2").reshape(-1, 1600)
    levels = abs(np.fft.rfft(tenths * np.hanning(1600))).max(axis=0, initial=0) / 400
    return {each for each in (CALL, PLAYER, SYNTHESISED, MUTED, WITHHELD) if levels[each // 10] > 2500}


@pytest.fixture
def room():
    with (
        closing(Sites()) as site,
        closing(Sites()) as calls,
        closing(Sites()) as secret,
        closing(Relay()) as relay,
    ):
        site.serve("/", ROOM.replace("FRAMES", str([f"{calls.url}/", f"{secret.url}/"])))
        calls.serve("/", IN_A_CALL.replace("RELAY", relay.url))
        calls.serve("/lobby", "<a href=/?hang-up>Join</a>")
        secret.serve("/", "<audio autoplay loop src=/tone.wav></audio>")
        for where, name, pitch in (
            (site, "player", PLAYER),
            (site, "muted", MUTED),
            (secret, "tone", WITHHELD),
        ):
            where.serve(f"/{name}.wav", tone(pitch), "audio/wav")
        site.rules = f"[[rules]]\ndecision = 'deny'\nsite = '127.0.0.1:{secret.port}'\nonly = 'model'\n"
        site.secret, site.calls = secret, calls
        yield site


def attend(model, url):
    model.summary = say("Tones.")
    model.script(
        call("start_recording", url=url),
        lambda _: call(
            "browser_act", action="click", ref=re.search(r'"Join".*?ref=(\w+)', model.results()[0])[1]
        ),
        lambda _: call("get_recording", id=model.results()[0].split()[1]),
        say("Done."),
    )


def test_a_meeting_link_is_joined_and_all_that_it_plays_is_recorded(room, speech_service, serve, model):
    configure(speech_service.settings + room.rules)
    server = serve()
    attend(model, room.url)
    task = server.run(access="full")
    assert task["waiting"]["high_risk"]
    assert room.seen == []

    server.post(f"/tasks/{task['id']}/approve")
    id = patiently(lambda: server.get(f"/tasks/{task['id']}")["waiting"])["recording"]
    patiently(lambda: pitches(id) >= {CALL, PLAYER, SYNTHESISED} and "/tone.wav" in room.secret.targets())
    server.post(f"/recordings/{id}/stop")

    patiently(lambda: server.get(f"/tasks/{task['id']}")["state"] == "completed")
    assert pitches(id) == {CALL, PLAYER, SYNTHESISED}
    assert "/microphone/MediaStreamAudioDestinationNode" in room.targets()


async def test_with_no_server_the_command_stays_until_the_call_hangs_up(
    room, speech_service, desk, model, monkeypatch
):
    monkeypatch.setattr("deskhand.host.browser.tapping.HUNG_UP_SECONDS", 1)
    attend(model, f"{room.calls.url}/lobby")
    task = await desk.approve(await desk.run())
    assert task.waiting["effects"][0]["control"] == "Join"

    task = await desk.approve(task, for_task=True)

    assert task.state == "completed"
    assert "The meeting's page hung up" in model.results()[2]


async def test_a_site_that_a_rule_closes_is_not_joined(room, desk, model):
    configure(f"[[rules]]\ndecision = 'deny'\nsite = '127.0.0.1:{room.port}'")
    model.script(call("start_recording", url=room.url), say("I cannot."))

    assert outcomes(await desk.run(access="full")) == ["denied"]
    assert room.seen == []


async def test_a_call_reaches_no_private_address_unless_a_rule_opens_it_and_never_deskhands_own(room):
    opened, private, own = room.port, room.calls.port, room.secret.port
    folders = Folders.find()
    folders.server_address.parent.mkdir(exist_ok=True)
    folders.server_address.write_text(f"http://127.0.0.1:{own}")
    rules = tuple(Rule("allow", "host", f"127.0.0.1:{port}") for port in (opened, own))
    traffic = Traffic(folders, Policy("full", rules))
    proxy = int(re.search(r":(\d+);", traffic.listen())[1])

    async def admits(host, port):
        reader, writer = await asyncio.open_connection("127.0.0.1", proxy)
        with closing(writer):
            writer.write(f"CONNECT {host}:{port} HTTP/1.1\r\n\r\n".encode())
            return b" 200 " in await reader.readline()

    assert not await admits("127.0.0.1", opened)
    traffic.calls.append({"localhost"})
    assert await admits("127.0.0.1", opened)
    for host in ("127.0.0.1", "localhost"):
        assert not await admits(host, private)
        assert not await admits(host, own)
    await traffic.close()


def test_frames_are_mixed_and_late_pieces_leave_no_gap():
    mixer, second = Mixer(), lambda level: array("h", [level] * RATE)
    mixer.add("a", second(20_000), now=2 * RATE)
    mixer.add("b", second(20_000), now=2 * RATE)
    mixer.add("a", second(5), now=4 * RATE)
    track = mixer.take(7 * RATE - LAG)
    mixer.add("a", second(9), now=7 * RATE)

    assert list(array("h", track + mixer.take())[::RATE]) == [0, 32767, 5, 0, 0, 0, 9]
