"""A program that holds a Whisper model, and transcribes one piece of sound after another.

A request is a line with a number of bytes and a language, and then those bytes. The answer is a line of JSON.
"""

import json
import os
import sys
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.vad import VadOptions, get_speech_timestamps

from deskhand.core.speech import RATE

_SURE = 0.8
_MOST_THREADS = 8


class Whisper(WhisperModel):  # type: ignore[misc]
    _encoded: Any = None

    def encode(self, features: Any) -> Any:
        """Most of the work, which would otherwise be done once for the language and again for the words."""
        encoded, self._encoded = self._encoded, None
        return super().encode(features) if encoded is None else encoded

    def hear(self, sound: bytes, language: str) -> list[dict[str, object]]:
        samples = np.frombuffer(sound, "<i2").astype(np.float32) / 32768
        # Given noise or music, Whisper makes up words.
        if not (spoken := get_speech_timestamps(samples.copy(), VadOptions(min_speech_duration_ms=100))):
            return []
        start, end = spoken[0]["start"], spoken[-1]["end"]
        segments, _ = self.transcribe(
            samples[start:end],
            self._language(samples[start:end]) if language == "auto" else language,
            temperature=(0, 0.4),
            condition_on_previous_text=False,
        )
        return [
            {"start": start / RATE + each.start, "end": start / RATE + each.end, "text": each.text}
            for each in segments
        ]

    def _language(self, samples: Any) -> str:
        """From a few words it guesses wildly, so in doubt it has only two to choose from."""
        if not self.model.is_multilingual:
            return "en"
        self._encoded = super().encode(pad_or_trim(self.feature_extractor(samples)[..., :-1]))
        odds = {token[2:-2]: chance for token, chance in self.model.detect_language(self._encoded)[0]}
        return str(max(odds if max(odds.values()) >= _SURE else ("en", "zh"), key=odds.__getitem__))


def main() -> None:
    ctranslate2.set_random_seed(0)  # Second tries are sampled, and should come out the same each time.
    threads = int(os.environ.get("OMP_NUM_THREADS") or min(max((os.cpu_count() or 1) // 2, 1), _MOST_THREADS))
    model = Whisper(
        sys.argv[1], device="cpu", compute_type="int8", cpu_threads=threads, local_files_only=True
    )
    while request := sys.stdin.buffer.readline().decode():
        size, language = request.split()
        print(json.dumps(model.hear(sys.stdin.buffer.read(int(size)), language)), flush=True)


if __name__ == "__main__":
    main()
