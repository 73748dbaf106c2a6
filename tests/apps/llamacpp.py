"""Install and run a real llama-server with a small real model.

`LASTWORD_TEST_GGUF` names a ready model file. Without it, `MODEL` is downloaded and converted.
"""

import os
import select
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from apps.support import (
    free_port,
    installed,
    make_venv,
    pip_install,
    run,
    serving,
    tool,
    venv_program,
)

BUILD = "9222"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# Runs in a throwaway environment. llama.cpp's own converter would need torch.
_CONVERT = """
import json, struct, sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

model, source, target = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
snapshot_download(model, local_dir=source, allow_patterns=files)
config = json.loads((source / "config.json").read_bytes())
tokenizer = json.loads((source / "tokenizer.json").read_bytes())
heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

out = gguf.GGUFWriter(target, "llama")
out.add_name(model.split("/")[1])
out.add_block_count(config["num_hidden_layers"])
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_rope_dimension_count(config["hidden_size"] // heads)
out.add_layer_norm_rms_eps(config["rms_norm_eps"])
out.add_file_type(gguf.LlamaFileType.MOSTLY_F16)

ids = tokenizer["model"]["vocab"]
special = {token["id"] for token in tokenizer["added_tokens"]}
kinds = gguf.TokenType
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(sorted(ids, key=ids.get))
out.add_token_types([kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(ids))])
out.add_add_bos_token(False)
gguf.SpecialVocab(source, load_merges=True).add_to_gguf(out)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
raw = (source / "model.safetensors").read_bytes()
body = 8 + struct.unpack("<Q", raw[:8])[0]
for name, tensor in json.loads(raw[8:body]).items():
    if name == "__metadata__":
        continue
    assert tensor["dtype"] == "BF16"
    start, end = (body + offset for offset in tensor["data_offsets"])
    x = (np.frombuffer(raw[start:end], "<u2").astype("<u4") << 16).view("<f4").reshape(tensor["shape"])
    if n := heads if "q_proj" in name else kv_heads if "k_proj" in name else 0:
        # llama.cpp wants the rotary halves interleaved.
        x = x.reshape(n, 2, x.shape[0] // n // 2, -1).swapaxes(1, 2).reshape(x.shape)
    out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), x.astype("f2" if x.ndim == 2 else "f4"))

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
"""


def install() -> Path:
    """Return the `llama-server` program, installing it on first use (about 900 MB)."""
    return installed(f"llama.cpp-{BUILD}", _build_server) / "bin" / "llama-server"


def model() -> Path:
    """Return a GGUF model file, making it on first use (about 270 MB)."""
    if given := os.environ.get("LASTWORD_TEST_GGUF"):
        if not Path(given).is_file():
            raise FileNotFoundError(f"LASTWORD_TEST_GGUF names {given}, which is not a file")
        return Path(given).resolve()
    return installed("smollm2-135m", _build_model) / "smol.gguf"


@contextmanager
def running(scratch: Path, *flags: str) -> Iterator[str]:
    """Yield the URL of a llama-server that logs to `scratch`. Its answers are greedy, up to 120 tokens."""
    program, gguf = install(), model()
    scratch.mkdir(parents=True, exist_ok=True)
    port = free_port()
    address = ["--offline", "--host", "127.0.0.1", "--port", str(port)]
    limits = ["--ctx-size", "2048", "--threads", "1", "--parallel", "1", "--predict", "120", "--temp", "0"]
    with serving([program, "--model", gguf, *address, *limits, *flags], port, scratch) as url:
        yield url


def _build_server(prefix: Path) -> None:
    channel = ["--override-channels", "--channel", "conda-forge"]
    run(tool("micromamba"), "create", "--yes", "--prefix", prefix, *channel, f"llama.cpp={BUILD}=cpu*")


def _build_model(folder: Path) -> None:
    folder.mkdir()
    with TemporaryDirectory(dir=folder) as scratch:
        venv, weights = Path(scratch, "venv"), Path(scratch, "weights")
        make_venv(venv)
        pip_install(venv, "gguf", "huggingface-hub", "numpy")
        run(venv_program(venv, "python"), "-c", _CONVERT, MODEL, weights, folder / "smol.gguf")


@contextmanager
def scripted(server_url: str, backend_url: str) -> Iterator[str]:
    """Yield the URL of the server's page, with its answers coming from the scripted backend."""

    class Relay(BaseRequestHandler):
        def handle(self) -> None:
            head = b""
            while b"\r\n\r\n" not in head and (data := self.request.recv(65536)):
                head += data
            url = backend_url if head.startswith(b"POST /v1/chat/completions ") else server_url
            with suppress(OSError), socket.create_connection(("127.0.0.1", urlsplit(url).port)) as upstream:
                upstream.sendall(head.replace(b"Connection: keep-alive", b"Connection: close", 1))
                other = {self.request: upstream, upstream: self.request}
                while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                    other[source].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()
