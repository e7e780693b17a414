"""The path of a meeting: Chromium's fake microphone, the app, the server and Whisper.

    python benchmarks/meeting.py MODEL_FOLDER [--minutes 240]

It plays the English sample of `speech.py` in real time for the word error rate. For the memory, it then
hands the page one long recording as fast as that is stored and transcribed, with speech every 10 minutes.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from array import array
from pathlib import Path

import httpx2
import psutil
from playwright.sync_api import Page, sync_playwright
from speech import distance, samples, units

from deskhand.core.speech import BYTES_A_SECOND
from deskhand.models.speech.service import wav

SPOKEN, TOKEN = Path(__file__).with_name("spoken"), "benchmark"
KEEP_THE_PORT = """window.AudioWorkletNode = class extends AudioWorkletNode {
  constructor(...given) { super(...given); window.port = this.port; }
}"""
HALF_A_MINUTE = """start => {
  for (let n = start; n < start + 30; n++) {
    const samples = new Int16Array(16000);
    samples.set(speech.subarray(n % 600 * 16000, (n % 600 + 1) * 16000));
    port.onmessage({data: {samples}});
  }
}"""


def latest(api: httpx2.Client, field: str, reached: object) -> dict[str, object]:
    """Once that field of the latest recording has got so far."""
    while True:
        for found in api.get("/recordings").json()[:1]:
            if found["failure"]:
                sys.exit(found["failure"])
            if found[field] == reached or (field != "state" and found[field] >= reached):
                return found
        time.sleep(0.1)


def begin(page: Page) -> None:
    page.goto("/recordings")
    page.get_by_role("button", name="Start recording").click()
    page.get_by_role("button", name="Stop recording").wait_for()


def accuracy(page: Page, api: httpx2.Client, seconds: float) -> dict[str, object]:
    begin(page)
    latest(api, "seconds", seconds + 2)
    page.get_by_role("button", name="Stop recording").click()
    stopped, recording = time.monotonic(), latest(api, "state", "done")
    waited = round(time.monotonic() - stopped, 1)
    lines = api.get(f"/recordings/{recording['id']}/transcript").json()["lines"]
    said, heard = units((SPOKEN / "en.txt").read_text("utf-8")), units(" ".join(x["text"] for x in lines))
    return {"words": len(said), "error_rate": round(distance(said, heard) / len(said), 3), "wait_s": waited}


def endurance(page: Page, api: httpx2.Client, server: psutil.Process, minutes: int) -> list[dict[str, int]]:
    begin(page)
    speech = array("h", samples(SPOKEN / "en.opus")[: 25 * BYTES_A_SECOND])
    page.evaluate("text => { window.speech = Int16Array.from(JSON.parse(text)) }", json.dumps([*speech]))
    rows = []
    for second in range(0, minutes * 60, 30):
        page.evaluate(HALF_A_MINUTE, second)
        latest(api, "seconds", second + 30)
        if (minute := (second + 30) / 60) % 60 == 0 or minute in (10, minutes):
            latest(api, "transcribed", second)
            page.request_gc()
            chromium = [each for each in psutil.Process().children(True) if "chrom" in each.name()]
            parts = {"server": [server], "whisper": server.children(True), "chromium": chromium}
            sizes = {name: sum(x.memory_full_info().uss for x in each) for name, each in parts.items()}
            rows.append(
                {"minute": int(minute)} | {f"{name}_mb": size // 10**6 for name, size in sizes.items()}
            )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path, help="scripts/whisper.py makes one")
    parser.add_argument("--minutes", type=int, default=240, help="of the long recording")
    given, sound = parser.parse_args(), samples(SPOKEN / "en.opus")
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        Path(home, "settings.toml").write_text(f"[speech]\nmodel = '{given.model.resolve()}'")
        (microphone := Path(home, "microphone.wav")).write_bytes(wav(bytes(BYTES_A_SECOND) + sound))
        own = {"DESKHAND_HOME": home, "DESKHAND_TOKEN": TOKEN, "DESKHAND_MODEL": "openai-compatible:unused"}
        own |= {"DESKHAND_BASE_URL": "http://model.invalid", "DESKHAND_API_KEY": "unused"}
        server = psutil.Popen(
            [sys.executable, "-m", "deskhand", "serve", "--port", "0"],
            env=os.environ | own | {"OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            text=True,
        )
        try:
            url, headers = server.stdout.readline().split()[1], {"authorization": f"Bearer {TOKEN}"}
            api = httpx2.Client(base_url=f"{url}/api", headers=headers, trust_env=False, timeout=60)
            flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
            flags += [
                "--use-fake-device-for-media-stream",
                f"--use-file-for-fake-audio-capture={microphone}%noloop",
            ]
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
            page = chromium.new_page(base_url=url, locale="en-US", permissions=["microphone"])
            page.add_init_script(f"{KEEP_THE_PORT}; localStorage['deskhand.token'] = '\"{TOKEN}\"'")
            print(json.dumps(accuracy(page, api, len(sound) / BYTES_A_SECOND + 1)), flush=True)
            print(*map(json.dumps, endurance(page, api, server, given.minutes)), sep="\n")
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
