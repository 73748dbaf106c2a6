"""The request witness: which connection carries the answer, and what became of it.

It is told of a document's connections as they open, receive and close. It decodes no vendor's format, and
keeps only a short tail of each stream. The request's state follows from the last of these events:

    the prompt goes in a request, or on a socket                      open, moved
    answer data comes by another connection                           moved; open if its end can be told
    the vendor's pattern for the end is heard                         ended, for good
    the answer's request closes, and the vendor file describes it     unfinished
    it closes otherwise; the page aborts it                           ended; moved
    it is reset, or a socket closes that was not meant to             broke
    after that, the page reads another stream                         resumed
    another connection fails, and the answer may have been on it      unfinished

A page that loads the conversation is also told how its last reply ended, which may be the only word of a cut.
"""

import base64
import codecs
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urlsplit

from .echo import fold
from .identity import UUID
from .observation import Request
from .reasons import Reason
from .snapshot import Traffic

_TAIL = 2000  # A pattern must fit in this many characters.
_HEARTBEAT = 32  # A chunk of at most this many bytes is no part of an answer.
_MARKED = 4000  # The ids at the start of our traffic mark it on connections that other chats share.
_ID = re.compile(UUID)
_ANY_WAY = (None, Request.ENDED, Request.MOVED)  # In these, the answer may be coming by any connection.


@dataclass(frozen=True, slots=True)
class Patterns:
    request: str | None = None
    begin: Sequence[str] = ()
    conversation: Sequence[str] = ()
    end: Sequence[str] = ()
    troubles: Mapping[Reason, Sequence[str]] = field(default_factory=dict)
    research: Sequence[str] = ()
    saved: str | None = None
    conversation_at: Callable[[str], str | None] = lambda _address: None

    def is_saved(self, url: str, conversation: str | None) -> bool:
        """Whether `url` brings that conversation's latest messages. Older ones come from a longer path."""
        return bool(self.saved and conversation and urlsplit(url).path.endswith(f"/{conversation}"))


@dataclass(slots=True)
class _Connection:
    path: str
    socket: bool
    standing: bool  # it was open before the prompt went
    own: bool = False  # it carried the prompt
    saved: bool = False  # it brings the conversation as the site keeps it
    answered: bool = False
    chunks: int = 0  # that may be answer
    read: bool = False  # we had their bytes, and so would have heard an end
    unmarked: bool = False  # it has brought data that cannot be told from another chat's
    tail: str = ""
    decoder: codecs.IncrementalDecoder = field(
        default_factory=lambda: codecs.getincrementaldecoder("utf-8")("replace")
    )


class Witness:
    def __init__(self, patterns: Patterns) -> None:
        self._patterns = patterns
        self._open: dict[str, _Connection] = {}
        self._needle: str | None = None
        self._marks: set[str] = set()
        self._heard = 0
        self._hinted = self._begun = self._ended = self._streamed = False
        self._end_heard = False  # also on a resumed stream, where it does not end the request
        self._request: Request | None = None
        self._conversation: str | None = None
        self._said: set[Reason] = set()
        self._lost_socket: str | None = None
        self._active = self._launched = self._accepted = False
        self._refused: Reason | None = None
        self._word = ""
        self._channel: str | None = None  # the path of a standing request that has brought answer data
        self._working: set[str] = set()  # paths that have had a response, unlike a blocked tracker's
        self._doubt = False  # a connection that may have been the answer's has failed
        self._maybe_cut = False  # one has told of a cut, and not said whose
        self._rejoined = ""
        self._last_mark = ""  # in the saved conversation

    def expect(self, prompt: str) -> None:
        """The prompt is about to be sent from this document."""
        self._needle = fold(_unescaped(prompt[:2000]))[:64] or None
        self._word = max(re.findall(r"[^\W_]+", _unescaped(prompt[:2000])), key=len, default="")

    @property
    def used(self) -> bool:
        return self._needle is not None

    def for_next_prompt(self) -> "Witness":
        """One that knows only this document's connections."""
        fresh = Witness(self._patterns)
        fresh._working = self._working
        for id, each in self._open.items():
            fresh._open[id] = _Connection(each.path, each.socket, standing=True, answered=each.answered)
        return fresh

    def rejoin(self, conversation: str) -> None:
        """This document loads a conversation whose prompt went earlier, so any stream may be its answer."""
        self._active, self._marks, self._rejoined = True, set(_ID.findall(conversation)), conversation

    @property
    def expecting(self) -> bool:
        """The prompt may yet go, or go again: pages retry after an error."""
        failed = self._said == {Reason.SITE_ERROR} or (self._refused and not self._accepted)
        return self.used and (bool(failed) or not (self._streamed or self._hinted))

    @property
    def facts(self) -> Traffic:
        says = next((reason for reason in self._patterns.troubles if reason in self._said), None)
        says = says or (None if self._accepted else self._refused)
        cuts = () if self.used or self._ended else self._patterns.troubles.get(Reason.CUT_SHORT, ())
        unsure = self._maybe_cut or (self._doubt and not (self._streamed or self._ended))
        return Traffic(
            request=Request.UNFINISHED if unsure and self._request in _ANY_WAY else self._request,
            prompt_went=self.used and self._request is not None,
            prompt_taken=self._accepted,
            conversation=self._conversation,
            says=says,
            end_heard=self._end_heard,
            last_reply_cut=any(re.search(pattern, self._last_mark) for pattern in cuts),
            launched=self._launched,
        )

    def reads(self, id: str) -> bool:
        """Whether it wants this request's body."""
        return id in self._open and (self._open[id].own or self._open[id].saved)

    def opened(self, id: str, url: str, *, socket: bool = False) -> None:
        saved = not socket and self._patterns.is_saved(url, self._rejoined)
        standing = not (self._active or self.used)
        self._open[id] = _Connection(urlsplit(url).path, socket, standing, saved=saved)

    def joined(self, id: str, *, socket: bool) -> None:
        """A connection that was opened before anybody listened shows by its data, or by its end."""
        self._open.setdefault(id, _Connection("", socket, standing=True, answered=True))
        self._working.add("")

    def sent(self, id: str, body: str) -> None:
        """A request's body, or a frame that the page sent."""
        connection, hint = self._open.get(id), self._patterns.request
        if not (connection and self._needle and self.expecting):
            return
        hinted = bool(hint and re.search(hint, connection.path))
        if hinted:  # It outranks any earlier request that held the prompt.
            for other in self._open.values():
                other.own = False
            self._hinted, self._said = True, set()
            self._accepted = self._ended = self._end_heard = False
        if hinted or (not (self._hinted or self._streamed) and _carries(body, self._needle, self._word)):
            connection.own = self._active = True
            self._accepted |= connection.socket
            self._refused = None
            self._marks |= set(_ID.findall(body[:_MARKED]))
            self._request = Request.MOVED if connection.socket else Request.OPEN
            self._scan(connection, f"{connection.path}\n")

    def answered(self, id: str, status: int = 200) -> None:
        if connection := self._open.get(id):
            connection.answered = True
            self._working.add(connection.path)
            if connection.own and status >= 400:
                self._refused = Reason.RATE_LIMITED if status == 429 else Reason.SITE_ERROR
            self._accepted |= connection.own and status < 400

    def received(self, id: str, size: int, data: bytes = b"") -> None:
        """`data` is left out where nobody reads the stream."""
        connection = self._open.get(id)
        if not (connection and self._active):
            return
        text = connection.decoder.decode(data)
        if connection.saved:
            self._scan_saved(connection, text)
            return
        if not connection.own and self._is_another_chats(text):
            return
        shared = connection.socket and not connection.own and self._marks
        if shared and not any(mark in text for mark in self._marks):
            if not self.used and size > _HEARTBEAT:  # A page that has rejoined knows few of our marks.
                connection.unmarked = True
                cuts = self._patterns.troubles.get(Reason.CUT_SHORT, ())
                self._maybe_cut |= any(re.search(pattern, text) for pattern in cuts)
            return
        if connection.own and self._heard < _MARKED:
            self._heard += len(text)
            self._marks |= set(_ID.findall(connection.tail + text[:_MARKED]))
        if size > _HEARTBEAT and connection.standing and not (connection.socket or self._streamed):
            self._channel = connection.path
        if size > _HEARTBEAT and (connection.own or self._request != Request.OPEN or shared):
            connection.chunks += 1
            connection.read = bool(data)
            self._streamed |= connection.chunks > 1 and connection.own
            self._goes_on(connection)
        self._scan(connection, text)

    def closed(self, id: str, *, failed: bool = False, aborted: bool = False) -> None:
        """`failed`: by a network error. The page's own abort is none, and a socket does not tell."""
        connection = self._open.pop(id, None)
        if not connection or self._ended or self._request in (Request.BROKE, Request.RESUMED):
            if connection and failed and self._request == Request.RESUMED and connection.chunks > 1:
                self._request = Request.BROKE
            return
        channel = connection.path == self._channel and not self._streamed and self._request != Request.OPEN
        self._doubt |= connection.unmarked or (connection.socket and connection.chunks > 0 and not self.used)
        if not (connection.own or connection.chunks > 1 or channel):
            self._doubt |= failed and self._active and connection.path in self._working
            return
        others = [each for each in self._open.values() if each.own and not each.socket]
        rejoined = self._patterns.end and not self.used
        if connection.socket:
            # A standing socket is not meant to close. One made for this answer may well have ended with it.
            self._lost_socket = connection.path
            self._request = Request.BROKE if connection.standing or self._end_is_known else Request.MOVED
        elif failed and (connection.answered or self._hinted):
            self._request = Request.BROKE
        elif connection.own and not others:
            self._refused = Reason.SITE_ERROR if failed else self._refused
            unsure = Request.MOVED if failed or aborted else Request.ENDED
            self._request = Request.UNFINISHED if self._end_is_known else unsure
        elif connection.read and self._request == Request.MOVED and (self._end_is_known or rejoined):
            self._request = Request.UNFINISHED

    def _is_another_chats(self, text: str) -> bool:
        ours = self._conversation or self._rejoined
        named = (re.search(pattern, text) for pattern in self._patterns.conversation)
        return bool(ours) and ours not in text and any(named)

    @property
    def _end_is_known(self) -> bool:
        """The traffic is the kind that the vendor file describes, so a good end would be recognised."""
        return bool(self._patterns.end and (self._begun or self._conversation))

    def _goes_on(self, connection: _Connection) -> None:
        """Answer data may have come by this connection. One that nobody reads may as well be a chat list."""
        if self._ended or (not connection.socket and not connection.own and connection.chunks < 2):
            return
        if not connection.read and self._request in (Request.BROKE, Request.UNFINISHED):
            return
        if connection.read and not connection.own:
            self._doubt = False
        reconnected = connection.socket and self._lost_socket in ("", connection.path)
        if self._request in (Request.BROKE, Request.RESUMED) and not reconnected:
            self._request = Request.RESUMED if not connection.standing else self._request
        elif connection.socket:
            self._request = Request.OPEN if self._end_is_known else Request.MOVED
        elif not connection.own and self._request != Request.OPEN:
            self._request = Request.MOVED

    def _scan_saved(self, connection: _Connection, text: str) -> None:
        window = connection.tail + text
        connection.tail = window[-_TAIL:]
        for mark in re.finditer(self._patterns.saved or "", window):
            self._last_mark = mark[0]

    def _scan(self, connection: _Connection, text: str) -> None:
        window = text if connection.socket else connection.tail + text
        connection.tail = window[-_TAIL:]

        def found(patterns: Sequence[str]) -> re.Match[str] | None:
            return next(filter(None, (re.search(pattern, window) for pattern in patterns)), None)

        if connection.own and not self._conversation and (named := found(self._patterns.conversation)):
            self._conversation = named[1]
            self._marks.add(named[1])
        self._launched |= connection.own and bool(found(self._patterns.research))
        self._begun |= connection.own and bool(found(self._patterns.begin))
        end = found(self._patterns.end)
        for reason, patterns in self._patterns.troubles.items():
            # A limit that is announced after the end is about the next prompt.
            if (trouble := found(patterns)) and not (
                reason == Reason.RATE_LIMITED and (self._ended or (end and end.end() <= trouble.start()))
            ):
                self._said.add(reason)
        self._end_heard |= bool(end)
        if end and self._request != Request.RESUMED:
            self._ended, self._request = True, Request.ENDED


def _carries(body: str, needle: str, word: str) -> bool:
    """Whether the prompt is in `body`: raw, in JSON at any depth, form-encoded or in base64."""
    forms = [body, unquote_plus(body)]
    for run in re.findall(r"[A-Za-z0-9+/_-]{24,}", forms[1])[:8]:
        with suppress(ValueError):
            forms.append(base64.urlsafe_b64decode(run + "==").decode(errors="ignore"))
    # A prompt as short as "Hi" is part of many words. In a binary body, any byte may stand beside it.
    alone = rf"(?<![^\W_]){re.escape(word)}(?![^\W_])|[\x00-\x08\x0e-\x1f]" if len(needle) < 8 else ""
    return any(needle in fold(form) and re.search(alone, form) for form in map(_unescaped, forms))


def _unescaped(text: str) -> str:
    """With the same letters and digits, however often the text was escaped as JSON."""
    text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), text)
    return re.sub(r"\\+[bfnrt]", " ", text)
