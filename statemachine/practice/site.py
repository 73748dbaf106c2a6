"""The handle that tests, the demo and the benchmarks hold."""

import ssl
from collections.abc import Iterable
from typing import Any, Self

from .backend import Backend
from .conversation import Load, Send
from .generation import Generation
from .scenario import Scenario, Step
from .server import Server
from .skins import SKINS


class PracticeSite:
    """One scripted chat site on a loopback port. It serves from construction until `close`."""

    def __init__(
        self, skin: str = "chatgpt", port: int = 0, tls: ssl.SSLContext | None = None, **page_options: Any
    ) -> None:
        if skin not in SKINS:
            raise ValueError(f"Unknown skin {skin!r}; choose from {', '.join(SKINS)}")
        self.skin = skin
        self._backend = Backend(skin)
        self._backend.configure(**page_options)
        self._server = Server(self._backend, port, tls)
        self.port = self._server.port
        self.origin = self._backend.origin = self._server.origin
        self.url = self.origin + SKINS[skin].home

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._server.close()
        self._backend.close()

    @property
    def sends(self) -> list[Send]:
        """One live record for each prompt posted, oldest first."""
        return self._backend.sends

    @property
    def loads(self) -> list[Load]:
        """The id and the time of each load of a conversation, refused ones too, oldest first."""
        return self._backend.loads

    def script(self, scenario: str | Scenario | Iterable[Step], when: str | None = None) -> None:
        """Answer prompts that contain `when` this way; with no `when`, those that match nothing else."""
        if isinstance(scenario, str):
            scenario = Scenario.named(scenario)
        self._backend.scripts.append(
            (when, scenario if isinstance(scenario, Scenario) else Scenario(scenario))
        )

    def configure(self, **page_options: Any) -> None:
        """Change page options, on open pages too."""
        self._backend.configure(**page_options)

    def release(self, name: str) -> None:
        """Open the gate of every `wait: name` step, now and from now on."""
        self._backend.release(name)

    def seed(self, exchanges: Iterable[tuple[str, str | Iterable[Step]]]) -> str:
        """Make an existing conversation and return its URL. An answer is Markdown, or steps to play now."""
        backend = self._backend
        conversation = backend.new_id()
        url = backend.url(conversation)
        for prompt, answer in exchanges:
            scenario = Scenario([{"say": answer}] if isinstance(answer, str) else answer)
            turn = backend.add_turn(backend.new_id(), Send(prompt, conversation, url))
            Generation(backend, turn).run(scenario)
        return url
