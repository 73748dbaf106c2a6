"""How each site spells an answer on the wire.

The markers are spelt as in recordings and public reports. Where a shape is a guess, a comment says so.
"""

import base64
import json
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal
from urllib.parse import parse_qs

from .conversation import Json, Turn
from .wire_format import SECRET, compact, envelope, event, field, nested, pack, read_field, utf8

End = Literal["good", "cut", "error", "limit", "stopped"]
Records = list[bytes]
_TROUBLE = ("error", "limit")


def _end_of(state: Json) -> End | None:
    """An `error` step shows on the page only: its stream has neither a good end nor an error."""
    ends: dict[str, End] = {"done": state.get("end", "good"), "stopped": "stopped"}
    return ends.get(state.get("status", "running"))


class Dialect:
    """Spells one stream of one turn. A record is an event of an HTTP body, or a frame of a socket."""

    content_type: ClassVar[str] = "text/event-stream"
    preamble: ClassVar[bytes] = b""  # Begins each HTTP body.
    recess: ClassVar[bytes] = b""  # Ends a standing GET that the page should open again.

    def __init__(self, turn: Turn, *, with_id: bool) -> None:
        self.turn = turn
        self.reply: str = turn.state["replyId"]
        self.conversation = turn.send.conversation if with_id else None
        self._parts = 0
        self._spoke = False

    @staticmethod
    def prompt(request: bytes) -> str:
        raise NotImplementedError

    @classmethod
    def saved(cls, turns: Sequence[Turn]) -> Json:
        """A conversation as its page loads it. The shapes are from undated public code."""
        raise NotImplementedError

    def identity(self) -> Records:
        return []

    def opening(self) -> Records:
        return []

    def tool(self) -> Records:
        return []

    def launch(self) -> Records:
        return []

    def text(self, piece: str) -> Records:
        raise NotImplementedError

    def ending(self, end: End) -> Records:
        raise NotImplementedError

    def drawing(self, packed: str) -> bytes:
        """What the practice page draws from, in an event that a listener would pass over."""
        raise NotImplementedError

    def trailer(self) -> Records:
        return []

    def as_frame(self, record: bytes) -> bytes:
        return record

    def spell(self, delta: Json) -> Iterator[bytes]:
        """The records for one change of the turn."""
        for index, part in enumerate(delta["parts"]):
            if part and part["kind"] == "text" and part["source"]:
                yield from self.text(part["source"])
                self._spoke = True
            elif part and part["kind"] == "tool" and index >= self._parts:
                yield from self.tool()
            elif part and part.get("running") and index >= self._parts:
                yield from self.launch()
        self._parts = len(delta["parts"])
        if end := _end_of(delta["state"]):
            yield from self.ending(end)
        yield self.drawing(pack({"turn": self.turn.id, **delta}))
        if delta["state"].get("status", "running") != "running":
            yield from self.trailer()

    def _named(self, key: str) -> Json:
        return {key: self.conversation} if self.conversation else {}


class ChatGPT(Dialect):
    _DETAILS: ClassVar[dict[End | None, Json]] = {
        "good": {"type": "stop", "stop_tokens": [200002]},
        "cut": {"type": "max_tokens"},
        "stopped": {"type": "interrupted"},
    }

    @staticmethod
    def prompt(request: bytes) -> str:
        return "".join(json.loads(request)["messages"][0]["content"]["parts"])

    @classmethod
    def saved(cls, turns: Sequence[Turn]) -> Json:
        messages = []
        for turn in turns:
            spelling, details = cls(turn, with_id=False), cls._DETAILS.get(_end_of(turn.state))
            metadata = {"finish_details": details} if details else {}
            messages += [
                spelling._message("user", turn.send.prompt, id=turn.id),
                spelling._message("assistant", turn.send.answer, id=spelling.reply, metadata=metadata),
            ]
        return {"mapping": {each["message"]["id"]: {"message": each["message"]} for each in messages}}

    def identity(self) -> Records:
        token = self._typed("resume_conversation_token", kind="topic", token=SECRET)
        return [event('"v1"', "delta_encoding"), token]

    def opening(self) -> Records:
        user = self._message("user", self.turn.send.prompt, id=self.turn.id)
        hidden = {"is_visually_hidden_from_conversation": True}
        system = self._message("system", "", end_turn=True, metadata=hidden)
        return [self._delta(p="", o="add", v=user, c=0), self._delta(v=system, c=1)]

    def tool(self) -> Records:
        metadata = {"finish_details": {"type": "stop", "stop_tokens": [200012]}, "is_complete": True}
        call = self._message("assistant", "", end_turn=False, metadata=metadata, recipient="web.run")
        self._spoke = False
        return [self._delta(p="", o="add", v=call)]

    def text(self, piece: str) -> Records:
        if self._spoke:
            return [self._delta(o="patch", v=[{"p": "/message/content/parts/0", "o": "append", "v": piece}])]
        first = self._message("assistant", piece, id=self.reply, status="in_progress", channel="final")
        return [self._delta(p="", o="add", v=first)]

    def ending(self, end: End) -> Records:
        if end in _TROUBLE:  # A guess at the event; its two keys and the codes are known.
            code = "model_cap_exceeded" if end == "limit" else "conversation_too_large"
            trouble = {"error": "Something went wrong.", "error_code": code}
            return [event(compact({"message": None, **self._named("conversation_id"), **trouble}))]
        details = self._DETAILS[end]
        changes = [
            {"p": "/message/status", "o": "replace", "v": "finished_successfully"},
            {"p": "/message/end_turn", "o": "replace", "v": end == "good"},
            {"p": "/message/metadata", "o": "append", "v": {"finish_details": details, "is_complete": True}},
        ]
        return [self._delta(o="patch", v=changes), self._typed("message_stream_complete")]

    def drawing(self, packed: str) -> bytes:
        return event(compact({"type": "practice", "data": packed}))

    def trailer(self) -> Records:
        return [event("[DONE]")]

    def as_frame(self, record: bytes) -> bytes:
        item = {"type": "stream-item", "stream_item_id": str(uuid.uuid4()), "encoded_item": record.decode()}
        stream = {"type": "conversation-turn-stream", "payload": item}
        return utf8(compact([{"type": "message", "topic_id": topic(self.turn), "payload": stream}]))

    def _typed(self, type: str, **fields: Any) -> bytes:
        return event(compact({"type": type, **fields, **self._named("conversation_id")}))

    def _delta(self, **fields: Any) -> bytes:
        return event(compact(fields, ascii=True), "delta")

    def _message(self, role: str, text: str, **fields: Any) -> Json:
        message: Json = {
            "id": f"{role}-{self.reply}",
            "author": {"role": role, "name": None, "metadata": {}},
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "end_turn": None,
            "metadata": {},
            "recipient": "all",
            "channel": None,
        }
        healthy = {"error": None, "error_code": None}
        return {"message": message | fields, **self._named("conversation_id"), **healthy}


class Claude(Dialect):
    """The conversation's id is only in the request's address."""

    @staticmethod
    def prompt(request: bytes) -> str:
        return str(json.loads(request)["prompt"])

    @classmethod
    def saved(cls, turns: Sequence[Turn]) -> Json:
        reasons: dict[End | None, str] = {"good": "end_turn", "cut": "max_tokens", "stopped": "user_canceled"}
        messages: list[Json] = []
        for turn in turns:
            reason = reasons.get(_end_of(turn.state))
            messages += [
                {"uuid": turn.id, "text": turn.send.prompt, "sender": "human"},
                {"text": turn.send.answer, "sender": "assistant", "stop_reason": reason},
            ]
        return {"chat_messages": messages}

    def opening(self) -> Records:
        message: Json = {"type": "message", "role": "assistant", "uuid": self.reply, "content": []}
        message |= {"stop_reason": None, "request_id": SECRET}
        return [
            self._event("message_start", message=message),
            self._event("content_block_start", index=0, content_block={"type": "text", "text": ""}),
        ]

    def launch(self) -> Records:
        call = {"type": "tool_use", "name": "launch_extended_search_task"}
        return [self._event("content_block_start", index=1, content_block=call)]

    def text(self, piece: str) -> Records:
        return [self._event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})]

    def ending(self, end: End) -> Records:
        if end == "stopped":
            return []
        limit = {"type": "exceeded_limit" if end in _TROUBLE else "within_limit", "resetsAt": None}
        if end in _TROUBLE:
            return [self._event("message_limit", message_limit=limit)]
        delta = {"stop_reason": "max_tokens" if end == "cut" else "end_turn", "stop_sequence": None}
        return [
            self._event("content_block_stop", index=0),
            self._event("message_delta", delta=delta),
            self._event("message_limit", message_limit=limit),
            self._event("message_stop"),
        ]

    def drawing(self, packed: str) -> bytes:
        return self._event("ping", data=packed)

    def _event(self, type: str, **fields: Any) -> bytes:
        text = compact({"type": type, **fields})
        return event(f"{text[:-1]}{' ' * (len(text) % 7)}}}", type)


class ClaudeTimeline(Dialect):
    content_type = "application/connect+proto"
    recess = envelope(b'{"metadata":{"Stream-Close-Reason":["cadence"]}}', flag=2)
    _REASONS: ClassVar = {"good": 1, "cut": 2, "stopped": 10, "error": 11, "limit": 11}

    @staticmethod
    def prompt(request: bytes) -> str:
        return read_field(request[5:], "2.3").decode()  # A guess at the field inside 2.

    def identity(self) -> Records:
        return [envelope(nested("1.1.2", field(1, self.conversation or ""), field(3, 2)))]

    def text(self, piece: str) -> Records:
        return [envelope(nested("1.2.2", piece))]

    def ending(self, end: End) -> Records:
        reply = field(3, field(1, self.reply), field(6, 1), field(7, self._REASONS[end]))
        return [envelope(nested("1.1", nested("2.3", 5 if end in _TROUBLE else 1), reply))]

    def drawing(self, packed: str) -> bytes:
        return envelope(field(15, packed))


class Gemini(Dialect):
    """Has no way to say that an answer was cut or stopped."""

    content_type = "application/json; charset=utf-8"
    preamble = b")]}'\n\n"
    _whole, _said = "", 0

    @staticmethod
    def prompt(request: bytes) -> str:
        return str(json.loads(json.loads(parse_qs(request.decode())["f.req"][0])[1])[0][0])

    def identity(self) -> Records:
        return [self._result({"18": f"r_{self.reply}", "21": [SECRET], "44": True})]

    def text(self, piece: str) -> Records:
        self._whole += piece
        # The site sends the whole text each time, which a long answer cannot afford at every change.
        if self._said > 8000 and len(self._whole) < 1.5 * self._said:
            return []
        self._said = len(self._whole)
        return [self._candidate(finished=False)]

    def ending(self, end: End) -> Records:
        if end in _TROUBLE:
            return [self._error(1037 if end == "limit" else 1013)]
        return [self._candidate(finished=True), self._error(1096)]  # That code follows good answers too.

    def drawing(self, packed: str) -> bytes:
        return self._result({"26": packed, "44": True})

    def trailer(self) -> Records:
        return [
            self._line([["di", 100], ["af.httprm", 100, "-1", 4]]),
            self._line([["e", 22, None, None, 1]]),
        ]

    def _candidate(self, *, finished: bool) -> bytes:
        candidate = [f"rc_{self.reply}", [self._whole], *[None] * 6, [2 if finished else 1], "en"]
        return self._result(None, None, [candidate], [f"{SECRET} Street"])

    def _result(self, *fields: Any) -> bytes:
        ids = [self.conversation and f"c_{self.conversation}", f"r_{self.reply}"]
        inner = compact([None, ids, *fields])
        for sign in "<=>":
            inner = inner.replace(sign, f"\\u{ord(sign):04x}")
        return self._line([["wrb.fr", None, inner]])

    def _error(self, code: int) -> bytes:
        info = ["type.googleapis.com/assistant.boq.bard.application.BardErrorInfo", [code]]
        return self._line([["wrb.fr", None, None, None, None, [8, None, [info]]]])

    def _line(self, value: Any) -> bytes:
        line = compact(value)
        return utf8(f"{len(line.encode('utf-16-le', 'replace')) // 2 + 2}\n{line}\n")


class GeminiChannel(Gemini):
    """How it reports an error is not known, so it only leaves out the final update."""

    content_type = "text/plain; charset=utf-8"
    preamble = b""
    recess = b'15\n[[0,["noop"]]]\n'
    _sequence = 0

    @staticmethod
    def prompt(request: bytes) -> str:
        return read_field(request[5:], "2.3").decode()  # A guess at the field.

    def identity(self) -> Records:
        return [self._candidate(finished=False)]

    def ending(self, end: End) -> Records:
        return [self._candidate(finished=True)] if end in ("good", "cut") else []

    def drawing(self, packed: str) -> bytes:
        return self._item("noop", packed)

    def trailer(self) -> Records:
        return []

    def _candidate(self, *, finished: bool) -> bytes:
        conversation = nested("2.1", f"c_{self.conversation}") if self.conversation else b""
        update = nested("4.4", conversation, nested("5.2.1", self._whole))
        return self._item(base64.b64encode(nested("2.7.1", field(1, int(finished)), update)).decode())

    def _item(self, *content: str) -> bytes:
        self._sequence += 1
        line = compact([[self._sequence, content]])
        return f"{len(line) + 1}\n{line}\n".encode()


class Grok(Dialect):
    """The older transport. Neither has a way to say that an answer was cut."""

    content_type = "application/json"

    @staticmethod
    def prompt(request: bytes) -> str:
        return str(json.loads(request)["message"])

    def identity(self) -> Records:
        return [self._result(conversation=self._named("conversationId"))]

    def text(self, piece: str) -> Records:
        return [self._result(response={"token": piece, "isThinking": False, "messageTag": "final"})]

    def ending(self, end: End) -> Records:
        if end in _TROUBLE:  # A guess at what `error` holds.
            message = "usage_limit_reached" if end == "limit" else "internal_error"
            return [
                utf8(compact({"error": {"code": 8 if end == "limit" else 13, "message": message}}) + "\n")
            ]
        whole = {"responseId": self.reply, "message": self.turn.send.answer, "streamErrors": []}
        return [] if end == "stopped" else [self._result(response={"modelResponse": whole})]

    def drawing(self, packed: str) -> bytes:
        return self._result(practice=packed)

    def _result(self, **fields: Any) -> bytes:
        return utf8(compact({"result": fields}) + "\n")


class Perplexity(Dialect):
    """Only the ending is from reports, and it is the same for a stopped answer. The rest is a guess."""

    @staticmethod
    def prompt(request: bytes) -> str:
        return str(json.loads(request)["query_str"])

    def text(self, piece: str) -> Records:
        return [event(compact({"status": "PENDING", "text": piece}), "message")]

    def ending(self, end: End) -> Records:
        last = {"status": "COMPLETED", "final_sse_message": True}
        return [] if end in _TROUBLE else [event(compact(last), "message")]

    def drawing(self, packed: str) -> bytes:
        return event(compact({"practice": packed}), "message")

    def trailer(self) -> Records:
        return [event("{}", "end_of_stream")]


class GrokSocket(Dialect):
    @staticmethod
    def prompt(request: bytes) -> str:
        return str(json.loads(request)["event"]["item"]["content"][0]["text"])  # A guess at the place.

    def identity(self) -> Records:
        conversation = {**self._named("id"), "object": "realtime.conversation"}
        return [self._event("conversation.attached", conversation=conversation, mode="new")]

    def opening(self) -> Records:
        return [self._event("response.created", response={"id": self.reply, "status": "in_progress"})]

    def tool(self) -> Records:
        return [self._event("response.output_text.done", response_id=self.reply)]

    def text(self, piece: str) -> Records:
        return [self._chunk(piece, "CHANNEL_ASSISTANT_RESPONSE")]

    def ending(self, end: End) -> Records:
        # Guesses: the statuses other than `completed`, and the kind `internal_error`.
        status = "failed" if end in _TROUBLE else "cancelled" if end == "stopped" else "completed"
        error = {"stream_error": {"kind": "usage_limit_reached" if end == "limit" else "internal_error"}}
        trouble = [self._event("response.grok.output", output=error)] if end in _TROUBLE else []
        return [*trouble, self._event("response.done", response={"id": self.reply, "status": status})]

    def drawing(self, packed: str) -> bytes:
        return self._event("practice", data=packed)

    def trailer(self) -> Records:
        return [self._chunk("A heading", "CHANNEL_ASSISTANT_NOTETAKER_HEADER")]

    def _chunk(self, text: str, channel: str) -> bytes:
        return self._event(
            "response.chunk", response_id=self.reply, chunk={"text": {"text": text, "channel": channel}}
        )

    def _event(self, type: str, **fields: Any) -> bytes:
        content = {"type": type, "event_id": f"evt_{self.reply.replace('-', '')}", **fields}
        return utf8(compact({"session_id": self.conversation or "", "event": content}))


def topic(turn: Turn) -> str:
    return f"conversation-turn-{turn.state['replyId']}"


def handoff(turn: Turn) -> Records:
    """Ends a POST whose answer will come on the socket. Only ChatGPT is known to do this."""
    options = [{"type": "subscribe_ws_topic", "topic_id": topic(turn)}]
    return [event(compact({"type": "stream_handoff", "options": options})), event("[DONE]")]
