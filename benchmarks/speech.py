"""How well, how fast and in how much memory `deskhand read` transcribes.

    python benchmarks/speech.py MODEL_FOLDER [--minutes 10 60] [--json]

The speech is synthetic. `spoken/en.opus` is `en.txt` in Piper's voice en_US-john-medium.
`spoken/zh.opus` is `zh.txt` by eSpeak NG. `--samples` takes a folder with your own, under the same names.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import wave
from contextlib import suppress
from pathlib import Path

import psutil

from deskhand.core.speech import BYTES_A_SECOND, RATE
from deskhand.documents.sound import stretch


def distance(said: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for n, one in enumerate(said, 1):
        above, row = row, [n]
        for m, other in enumerate(heard):
            row.append(min(above[m] + (one != other), above[m + 1] + 1, row[m] + 1))
    return row[-1]


def units(text: str) -> list[str]:
    """Words and Chinese characters, without case or punctuation."""
    return re.findall(r"[\u4e00-\u9fff]|[a-z0-9']+", text.lower())


def samples(file: Path) -> bytes:
    with file.open("rb") as opened:
        return stretch(file.name, opened, 0, 3600)[0]


def transcribe(file: Path, model: Path, language: str) -> tuple[str, dict[str, float]]:
    """The words, and what it cost in all its processes, from their start."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        Path(home, "settings.toml").write_text(f"[speech]\nmodel = '{model}'\nlanguage = '{language}'")
        began, peak, used = time.monotonic(), 0, {}
        process = psutil.Popen(
            [sys.executable, "-m", "deskhand", "read", str(file)],
            env=os.environ | {"DESKHAND_HOME": home, "OMP_NUM_THREADS": "1"},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                used |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.1)
        output.seek(0)
        printed = output.read()
    if process.returncode:
        sys.exit(printed)
    cost = {"seconds": time.monotonic() - began, "cpu_seconds": sum(used.values()), "peak_mb": peak / 1e6}
    words = " ".join(re.findall(r"^\[[\d:]+\] (.*)", printed, re.MULTILINE))
    return words, {name: round(value, 1) for name, value in cost.items()}


def accuracy(folder: Path, language: str, model: Path, told: bool) -> dict[str, object]:
    said = units((folder / f"{language}.txt").read_text("utf-8"))
    heard, cost = transcribe(file := folder / f"{language}.opus", model, language if told else "auto")
    return {
        "sample": language,
        "sound_seconds": round(len(samples(file)) / BYTES_A_SECOND),
        "words_or_characters": len(said),
        "error_rate": round(distance(said, units(heard)) / len(said), 3),
        **cost,
    }


def endurance(folder: Path, minutes: int, model: Path) -> dict[str, object]:
    """The English sample at the start of every fifth minute."""
    period = samples(folder / "en.opus")[: 300 * BYTES_A_SECOND].ljust(300 * BYTES_A_SECOND, b"\0")
    with tempfile.TemporaryDirectory() as scratch:
        with wave.open(file := os.path.join(scratch, "long.wav"), "wb") as writer:
            writer.setparams((1, 2, RATE, 0, "NONE", ""))
            for _ in range(minutes // 5):
                writer.writeframes(period)
        return {
            "sample": "long",
            "sound_seconds": minutes // 5 * 300,
            **transcribe(Path(file), model, "auto")[1],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path, help="scripts/whisper.py makes one")
    parser.add_argument("--minutes", type=int, nargs="*", default=[10, 60], help="of the long recordings")
    parser.add_argument("--samples", type=Path, default=Path(__file__).with_name("spoken"))
    parser.add_argument("--name-language", action="store_true", help="in place of detecting it")
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    model = given.model.resolve()
    rows = [accuracy(given.samples, language, model, given.name_language) for language in ("en", "zh")]
    rows += [endurance(given.samples, minutes, model) for minutes in given.minutes]
    lines = ("  ".join(f"{name} {value}" for name, value in row.items()) for row in rows)
    print(json.dumps(rows) if given.json else "\n".join(lines))


if __name__ == "__main__":
    main()
