"""The MCP tools. They only call the API, so a client that goes away takes nothing with it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations
from pydantic import Field

from . import aio
from .errors import LastwordError, SessionError
from .schema.base import suggestion
from .session import Session
from .text import one_line
from .version import VERSION

LONGEST_WAIT = 50  # Clients commonly give up on a call after 60 s, and some after 30.
_PROGRESS_SECONDS = 2
_READ_ONLY = ToolAnnotations(read_only_hint=True)

Id = Annotated[str, Field(description='A session id, a unique prefix of one, or "last".')]


class _Strict(MCPServer[None]):
    """The SDK drops an argument that it does not know, which would send another question than was meant."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> Any:
        for tool in await self.list_tools():
            known = list(tool.input_schema["properties"])
            for stray in sorted(arguments.keys() - known) if tool.name == name else ():
                raise ToolError(f"unknown argument {stray!r}; {suggestion(stray, known)}")
        return await super().call_tool(name, arguments, context)


server = _Strict(
    "lastword",
    version=VERSION,
    log_level="WARNING",
    instructions=(
        "Asks AI chat sites in the user's signed-in browser. Call `send` once, then `wait` until `done` is"
        " true; a strong model can take over an hour. Each send spends the user's quota, so never send"
        " again because a wait ran out. Only `answer` is the answer."
    ),
)


@server.tool()
async def send(
    prompt: str,
    vendor: Annotated[str | None, Field(description="chatgpt, gemini, grok, claude, or another.")] = None,
    model: Annotated[str | None, Field(description="An alias such as pro, or the picker's label.")] = None,
    effort: str | None = None,
    files: Annotated[
        list[str] | None, Field(description="Files, folders, globs and !exclusions. Prefer absolute paths.")
    ] = None,
    follow_up: Annotated[str | None, Field(description="A session in whose conversation to ask.")] = None,
    key: Annotated[str | None, Field(description="A repeat with this key joins the first session.")] = None,
    url: Annotated[str | None, Field(description="A self-hosted app, a project or a conversation.")] = None,
    timeout: Annotated[str | float | None, Field(description='The deadline: seconds, or "90m".')] = None,
) -> dict[str, Any]:
    """Send a prompt to an AI chat site. Returns the session's id at once; collect the answer with `wait`."""
    with _as_tool_error():
        session = await aio.submit(
            prompt,
            vendor=vendor,
            model=model,
            effort=effort,
            files=files or (),
            follow_up=follow_up,
            key=key,
            url=url,
            timeout=timeout,
        )
    return _result(session)


@server.tool(annotations=_READ_ONLY)
async def wait(
    id: Id,
    context: Context[None, Any],
    seconds: Annotated[float, Field(ge=0, description=f"Longer waits are cut to {LONGEST_WAIT}.")] = 25,
) -> dict[str, Any]:
    """Wait for the answer. If `done` is false the session is still running, which is normal: call again."""
    began = time.monotonic()
    with _as_tool_error():
        session = await aio.get(id)
        while not session.done and (left := began + min(seconds, LONGEST_WAIT) - time.monotonic()) > 0.001:
            await context.report_progress(
                time.monotonic() - began, None, f"{session.state}: {session.holding}"
            )
            with suppress(SessionError):
                await aio.wait(session.id, limit=round(min(left, _PROGRESS_SECONDS), 3))
            session = await aio.get(session.id)
        if session.done and session.state != "complete":
            raise SessionError(session)
    result = _result(session)
    return result if session.done else result | {"message": f"still running ({session.holding}); wait again"}


@server.tool(annotations=_READ_ONLY)
async def status(id: Id | None = None) -> dict[str, Any]:
    """One session with its answer, or without `id` the recent sessions without theirs."""
    with _as_tool_error():
        if id is not None:
            return _result(await aio.get(id))
        return {"sessions": [_result(each) | {"answer": None} for each in await aio.sessions()]}


@server.tool()
async def stop(id: Id) -> dict[str, Any]:
    """Press the site's Stop and cancel the session."""
    with _as_tool_error():
        return _result(await aio.stop(id))


def _result(session: Session) -> dict[str, Any]:
    """Without the bulk that an agent has no use for: its own prompt, and text that is not the answer."""
    fields = session.to_json() | {"done": session.done, "prompt": one_line(session.prompt, 200)}
    del fields["partial"]
    return fields


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except LastwordError as error:
        raise ToolError(str(error)) from error
