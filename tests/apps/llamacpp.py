"""Install and run a real llama-server with a small real model.

`LASTWORD_TEST_GGUF` names a ready model file. Without it, `MODEL` is downloaded and converted.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from apps.support import (
    CHECKOUT,
    Unavailable,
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
CONVERTER = Path("../shared/sites/self-hosted/to_gguf.py")  # Relative to the checkout.

_DOWNLOAD = """
import sys
from huggingface_hub import snapshot_download
files = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
snapshot_download(sys.argv[1], local_dir=sys.argv[2], allow_patterns=files)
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
def running(scratch: Path) -> Iterator[str]:
    """Yield the URL of a llama-server that logs to `scratch`. Its answers are greedy, up to 200 tokens."""
    program, gguf = install(), model()
    scratch.mkdir(parents=True, exist_ok=True)
    port = free_port()
    address = ["--offline", "--host", "127.0.0.1", "--port", str(port)]
    limits = ["--ctx-size", "2048", "--threads", "1", "--parallel", "1", "--predict", "200", "--temp", "0"]
    with serving([program, "--model", gguf, *address, *limits], port, scratch) as url:
        yield url


def _build_server(prefix: Path) -> None:
    channel = ["--override-channels", "--channel", "conda-forge"]
    run(tool("micromamba"), "create", "--yes", "--prefix", prefix, *channel, f"llama.cpp={BUILD}=cpu*")


def _build_model(folder: Path) -> None:
    converter = CHECKOUT / CONVERTER
    if not converter.is_file():
        raise Unavailable(f"no model: set LASTWORD_TEST_GGUF to a GGUF file ({CONVERTER} is not there)")
    folder.mkdir()
    with TemporaryDirectory(dir=folder) as scratch:
        venv, weights = Path(scratch, "venv"), Path(scratch, "weights")
        make_venv(venv)
        pip_install(venv, "gguf", "huggingface-hub", "numpy")
        python = venv_program(venv, "python")
        run(python, "-c", _DOWNLOAD, MODEL, weights)
        run(python, converter, weights, folder / "smol.gguf")
