"""A real chat model on loopback: SmolLM2-Instruct, served by llama.cpp.

    python -m tests.llm.small_model 1.7B

The first run downloads the model and, if `llama-server` is not on PATH, installs llama.cpp from
conda-forge with micromamba. These models prove the protocol; their answers are mostly wrong.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "nl2viz-tests"
START_SECONDS = 300


@contextmanager
def serve(size="135M", most_tokens=80):
    """Yields the base URL."""
    model = quantized_model(size)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [llama_tool("llama-server"), "--model", model, "--jinja", "--seed", "1"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--parallel", "1"]
    # Its threads spin while they wait for one another, which is slow on a busy machine.
    command += ["--ctx-size", "8192", "--predict", str(most_tokens), "--threads", "1"]
    log = CACHE / f"server-{size}.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_until_healthy(server, f"http://127.0.0.1:{port}/health", log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def wait_until_healthy(server, url, log):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(url, timeout=5):
            return
        time.sleep(0.2)
    raise RuntimeError(f"llama-server did not start:\n{log.read_text()}")


def llama_tool(name):
    if found := shutil.which(name):
        return found
    prefix = CACHE / "llama.cpp"
    if not (prefix / "bin" / name).exists():
        if not shutil.which("micromamba"):
            raise RuntimeError("Put llama.cpp's programs, or micromamba, on PATH.")
        install = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*install, "llama.cpp=*=cpu*"], check=True)
    return prefix / "bin" / name


def quantized_model(size):
    from huggingface_hub import snapshot_download

    model = CACHE / f"smollm2-{size}.gguf"
    if not model.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        name = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
        folder = snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"])
        full, partial = CACHE / f"{size}.f16", CACHE / f"{size}.partial"
        convert(Path(folder), full)
        precision = "Q4_K_M" if size == "1.7B" else "Q8_0"
        quantize = [llama_tool("llama-quantize"), full, partial, precision]
        subprocess.run(quantize, check=True, capture_output=True)
        partial.rename(model)
        full.unlink()
    return model


def convert(folder, target):
    import gguf
    import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
    from safetensors import safe_open

    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", "numpy") as tensors:
        for name in tensors.offset_keys():
            weights = tensors.get_tensor(name)
            weights = weights.astype("float32" if weights.ndim == 1 else "float16")
            if count := heads.get(name.split(".")[-2]):
                weights = interleave_rotary(weights, count)
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer, folder):
    import gguf

    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(vocabulary))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave_rotary(weights, heads):
    """GGUF keeps rotary pairs adjacent; the checkpoint keeps them in two halves."""
    rows, columns = weights.shape
    halves = weights.reshape(heads, 2, rows // heads // 2, columns)
    return halves.swapaxes(1, 2).reshape(rows, columns)


if __name__ == "__main__":
    with serve(*sys.argv[1:2], most_tokens=1000) as base_url:
        input(f"Serving at {base_url}. Press Enter to stop.")
