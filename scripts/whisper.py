"""Make one of OpenAI's Whisper models into a folder for faster-whisper, and print where that is.

    python scripts/whisper.py [tiny|base|small]

For the tests and the benchmark. CTranslate2's own converter needs PyTorch, and this needs only NumPy.
"""

import json
import os
import shutil
import sys
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

Weights = dict[str, Any]
PAUSES = (2, 10, 30, 60)


def folder_of(size: str) -> Path:
    return Path(__file__).resolve().parents[1] / ".venv" / "whisper" / size


def read_weights(file: Path) -> Weights:
    import numpy as np

    data = np.memmap(file, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    weights = {}
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            values = np.frombuffer(
                data[start + first : start + last], {"F32": "<f4", "F16": "<f2"}[entry["dtype"]]
            )
            weights[name.removeprefix("model.")] = values.reshape(entry["shape"]).astype(np.float32)
    return weights


def fill(spec: Any, weights: Weights) -> None:
    import numpy as np

    def linear(target: Any, *names: str) -> None:
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [weights.get(f"{name}.bias", np.zeros(len(matrices[0]), np.float32)) for name in names]
        target.weight, target.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, *fused: str) -> None:
        for each, letters in zip(target.linear, fused, strict=False):
            linear(each, *(f"{name}.{letter}_proj" for letter in letters))
        linear(target.linear[-1], f"{name}.out_proj")
        norm(target.layer_norm, f"{name}_layer_norm")

    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(half.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]


def download(size: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    for pause in PAUSES:
        try:
            return Path(hf_hub_download(f"openai/whisper-{size}", name))
        except Exception as error:  # Each of its transports has errors of its own.
            print(f"{name} did not come ({error}). Trying again in {pause} s.", file=sys.stderr)
            time.sleep(pause)
    return Path(hf_hub_download(f"openai/whisper-{size}", name))


def convert(size: str, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    fetched = cache(partial(download, size))
    shape, generation = (
        json.loads(fetched(f"{name}.json").read_bytes()) for name in ("config", "generation_config")
    )
    spec = WhisperSpec(
        *(
            shape[f"{side}_{count}"]
            for side in ("encoder", "decoder")
            for count in ("layers", "attention_heads")
        )
    )
    fill(spec, read_weights(fetched("model.safetensors")))
    numbers = Tokenizer.from_file(str(fetched("tokenizer.json"))).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    spec.register_vocabulary(
        tokens + [f"<|{n * 0.02:.2f}|>" for n in range(shape["vocab_size"] - len(tokens))]
    )
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    (draft := target.with_suffix(f".{os.getpid()}")).mkdir(parents=True)
    spec.save(str(draft))
    shutil.copyfile(fetched("tokenizer.json"), draft / "tokenizer.json")
    draft.rename(target)


if __name__ == "__main__":
    chosen = sys.argv[1] if len(sys.argv) > 1 else "tiny"
    if chosen not in ("tiny", "base", "small"):
        sys.exit(__doc__)
    if not folder_of(chosen).exists():
        convert(chosen, folder_of(chosen))
    print(folder_of(chosen))
