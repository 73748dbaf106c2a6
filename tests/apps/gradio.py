"""Install and run Gradio's ChatInterface in front of the scripted backend."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apps.support import free_port, installed, make_venv, pip_install, serving, venv_program

VERSION = "6.34.0"

APP = """
import json, sys
import gradio, httpx

def respond(message, history):
    body = {"model": "scripted-small", "stream": True, "messages": [{"role": "user", "content": message}]}
    url, text = f"{sys.argv[1]}/chat/completions", ""
    with httpx.stream("POST", url, json=body, timeout=None, trust_env=False) as reply:
        reply.raise_for_status()
        for line in reply.iter_lines():
            if line.startswith("data: {"):
                text += json.loads(line[6:])["choices"][0]["delta"].get("content", "")
                yield text

chat = gradio.ChatInterface(respond, concurrency_limit=None, analytics_enabled=False)
chat.launch(server_name="127.0.0.1", server_port=int(sys.argv[2]), share=False, ssr_mode=False)
"""
SETTINGS = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


@contextmanager
def running(backend_url: str, scratch: Path) -> Iterator[str]:
    """Yield the URL of a chat whose log is in `scratch`."""
    python = venv_program(installed(f"gradio-{VERSION}", _build), "python")
    port = free_port()
    with serving([python, "-c", APP, backend_url, str(port)], port, scratch, SETTINGS, health="/") as url:
        yield url


def _build(venv: Path) -> None:
    make_venv(venv)
    pip_install(venv, f"gradio=={VERSION}")
