"""The request witness on plain values, and the shipped vendors' patterns on real recordings."""

import base64
import json
import tracemalloc
from functools import cache
from urllib.parse import quote_plus

import pytest
from helpers.harness import ROOT

from lastword.core.traffic import Patterns, Witness
from lastword.schema.catalog import as_installed, check_files

RECORDS = ROOT.parent / "shared" / "sites" / "network" / "records"
ID = "00000000-0000-4000-8000-000000000100"
PROMPT = 'Why is "snow"\nwhite? 雪 & <ice>'
PATHS = {
    "chatgpt": "/backend-api/f/conversation",
    "claude": f"/api/organizations/o/chat_conversations/{ID}/completion",
    "gemini": "/_/BardChatUi/data/StreamGenerate",
    "grok": "/rest/app-chat/conversations/new",
    "llamacpp": "/v1/chat/completions",
    "openwebui": "/api/chat/completions",
}
TEXT = b"some words of an answer, more than a heartbeat"
# What each site's stream says when it is not a whole answer.
TROUBLES = [
    ("chatgpt", '{"finish_details":{"type":"max_tokens"}}', "cut-short"),
    ("chatgpt", '{"finish_details": {"type": "interrupted"}}', "cut-short"),
    ("chatgpt", '{"message":null,"error":"Too long","error_code":"conversation_too_large"}', "site-error"),
    ("chatgpt", '{"message":null,"error":"Cap","error_code":"model_cap_exceeded"}', "rate-limited"),
    ("claude", '{"delta":{"stop_reason":"max_tokens"}}', "cut-short"),
    ("claude", '{"delta":{"stop_reason":"tool_use_limit"}}', "cut-short"),
    ("claude", '{"message_limit":{"type":"exceeded_limit"}}', "rate-limited"),
    ("gemini", '["type.googleapis.com/a.BardErrorInfo",[1037]]', "rate-limited"),
    ("gemini", '["type.googleapis.com/a.BardErrorInfo",[1013]]', "site-error"),
    ("grok", '{"output":{"stream_error":{"kind":"usage_limit_reached"}}}', "rate-limited"),
    ("grok", '{"type":"response.done","response":{"id":"r","status":"failed"}}', "site-error"),
    ("llamacpp", '{"choices":[{"finish_reason":"length"}]}', "cut-short"),
    ("openwebui", '{"data":{"type":"chat:message:error"}}', "site-error"),
]


NAMED, END = json.dumps({"conversation_id": ID}), '{"type":"message_stream_complete"}'


@cache
def patterns(vendor):
    return check_files(as_installed(ROOT / "vendors" / f"{vendor}.yaml")[:1]).patterns()


def asked(vendor=None, *, socket=False, body=None):
    """A witness that has seen our prompt go out on the connection "ours"."""
    witness = Witness(patterns(vendor) if vendor else Patterns())
    witness.opened("standing", "wss://site/ws", socket=True)
    witness.expect(PROMPT)
    witness.opened("ours", f"https://site{'/ws' if socket else PATHS.get(vendor, '/any')}", socket=socket)
    witness.sent("ours", body or json.dumps({"text": PROMPT}))
    witness.answered("ours")
    return witness


def hear(witness, *chunks, on="ours"):
    for chunk in chunks:
        data = chunk.encode() if isinstance(chunk, str) else chunk
        witness.received(on, len(data), data)
    return witness


@pytest.mark.parametrize(
    "body",
    [
        PROMPT,
        json.dumps([json.dumps([PROMPT])]),
        "f.req=" + quote_plus(json.dumps([None, json.dumps([[PROMPT]])])),
        "data=" + base64.b64encode(b"\x12\x30" + PROMPT.encode()).decode(),
    ],
    ids=["raw", "json twice", "form", "base64"],
)
def test_the_request_is_the_one_that_carries_the_prompt(body):
    assert asked(body=body).facts.request == "open"


def test_other_traffic_is_no_evidence():
    witness = hear(asked(body='{"event": "send_clicked"}'), TEXT, TEXT)
    witness.closed("ours", failed=True)
    assert witness.facts.request is None


@pytest.mark.parametrize(("failed", "result"), [(False, "ended"), (True, "broke")])
def test_a_stream_that_no_pattern_describes_ends_or_breaks(failed, result):
    witness = hear(asked(), TEXT, TEXT)
    witness.closed("ours", failed=failed)
    assert witness.facts.request == result


def test_a_reset_after_a_good_end_is_no_break():
    witness = hear(asked("claude"), '{"type":"message_stop"}')
    witness.closed("ours", failed=True)
    assert witness.facts.request == "ended"


def test_a_hand_off_is_followed_on_a_shared_socket_past_other_chats():
    def frame(conversation, event):
        return json.dumps(
            [{"encoded_item": f"data: {json.dumps(event | {'conversation_id': conversation})}"}]
        )

    witness = hear(asked("chatgpt"), json.dumps({"conversation_id": ID, "type": "stream_handoff"}))
    witness.closed("ours")
    cut, end = {"finish_details": {"type": "max_tokens"}}, {"type": "message_stream_complete"}
    other = ID.replace("100", "999")
    hear(witness, frame(other, cut), frame(other, end), frame(ID, {"v": json.dumps(cut)}), on="standing")
    assert (witness.facts.request, witness.facts.says) == ("open", None)
    hear(witness, frame(ID, cut), frame(ID, end), on="standing")
    assert (witness.facts.request, witness.facts.says) == ("ended", "cut-short")


@pytest.mark.parametrize(("vendor", "event", "reason"), TROUBLES)
def test_trouble_is_heard_wherever_the_stream_is_split(vendor, event, reason):
    for at in range(len(event)):
        assert hear(asked(vendor), event[:at], event[at:]).facts.says == reason


@pytest.mark.parametrize(("vendor", "event", "_"), TROUBLES)
def test_the_same_words_in_a_prompt_or_an_answer_trigger_nothing(vendor, event, _):
    quoted = json.dumps({"text": f'{event} "encoded_item":"{json.dumps(event)}'})
    assert hear(asked(vendor), quoted, json.dumps([quoted])).facts.says is None


def test_a_limit_announced_after_a_good_end_is_about_the_next_prompt():
    stream = '{"stop_reason":"end_turn"}{"message_limit":{"type":"exceeded_limit"}}'
    for at in range(len(stream)):
        facts = hear(asked("claude"), stream[:at], stream[at:]).facts
        assert (facts.request, facts.says) == ("ended", None)


@pytest.mark.skipif(not RECORDS.is_dir(), reason="the recordings are not ours to ship")
@pytest.mark.parametrize(
    "entry",
    json.loads((RECORDS / "index.json").read_bytes()) if RECORDS.is_dir() else [],
    ids=lambda e: e["file"],
)
def test_a_recording_is_understood_wherever_it_is_split(entry):
    data, vendor = (RECORDS / entry["file"]).read_bytes(), entry["file"].partition("-")[0]
    socket, good = ".ws." in entry["file"], entry["expected"]["ended_well"]
    # A socket's frames come whole. Byte by byte, a stream is split at every byte at once.
    splits = [data.splitlines()] if socket else [[data], [data[at : at + 1] for at in range(len(data))]]
    for chunks in splits:
        witness = hear(asked(vendor, socket=socket), *chunks)
        witness.closed("ours")
        facts = witness.facts
        assert (facts.request, facts.says) == ("ended" if good else "unfinished", None)
        assert facts.conversation in (entry["expected"].get("conversation_id") or ID)


def test_memory_stays_flat_on_ten_megabytes():
    witness, chunk = asked("chatgpt"), json.dumps({"v": f"{ID} words " * 2500}).encode()
    hear(witness, chunk)
    tracemalloc.start()
    hear(witness, *[chunk] * (10_000_000 // len(chunk)))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 20_000


def test_a_chat_list_that_loads_after_a_break_does_not_hide_it():
    witness = hear(asked(), TEXT, TEXT)
    witness.closed("ours", failed=True)
    witness.opened("list", "https://site/chats")
    witness.received("list", 5000)
    witness.received("list", 5000)
    assert witness.facts.request == "broke"
    witness.opened("again", "https://site/resume")
    assert hear(witness, TEXT, TEXT, on="again").facts.request == "resumed"


@pytest.mark.parametrize(("status", "reason"), [(429, "rate-limited"), (500, "site-error")])
def test_a_refused_prompt_is_trouble_until_a_retry_is_accepted(status, reason):
    witness = Witness(Patterns())
    witness.expect(PROMPT)
    for name, answer, says in [("first", status, reason), ("retry", 200, None)]:
        witness.opened(name, "https://site/any")
        witness.sent(name, PROMPT)
        witness.answered(name, answer)
        witness.closed(name)
        assert witness.facts.says == says


def test_an_error_that_the_page_retries_is_withdrawn():
    witness = hear(asked("claude"), '{"type":"error","error":{"type":"overloaded_error"}}')
    witness.closed("ours")
    assert witness.facts.says == "site-error"
    witness.opened("again", f"https://site{PATHS['claude']}")
    witness.sent("again", PROMPT)
    assert (witness.facts.request, witness.facts.says) == ("open", None)


def on_a_second_request(witness, *chunks):
    witness.opened("second", "https://site/stream")
    witness.answered("second")
    hear(witness, *chunks, on="second").closed("second")
    return witness.facts.request


@pytest.mark.parametrize("reopened", [True, False])
@pytest.mark.parametrize(("last", "result"), [(TEXT, "unfinished"), (END, "ended")])
def test_any_request_that_brings_the_answer_must_close_with_a_good_end(reopened, last, result):
    witness = Witness(patterns("chatgpt")) if reopened else hear(asked("chatgpt"), NAMED)
    witness.rejoin(ID) if reopened else witness.closed("ours")
    assert on_a_second_request(witness, TEXT, TEXT, last) == result


def test_another_chats_end_on_a_shared_request_does_not_hide_our_reset():
    witness = hear(asked("chatgpt"), NAMED, TEXT)
    assert on_a_second_request(witness, NAMED.replace("100", "999") + END) == "open"
    witness.closed("ours", failed=True)
    assert witness.facts.request == "broke"


def test_a_pattern_for_an_escaped_event_stays_inside_its_string():
    """Otherwise it reads a frame of many items once for each."""
    frame = json.dumps([{"encoded_item": "data: {}", "conversation_id": ID}, {"title": END}])
    assert hear(hear(asked("chatgpt"), NAMED), frame, on="standing").facts.request == "open"


def test_a_socket_made_for_one_answer_may_close_with_it():
    witness = hear(asked(socket=True), TEXT, TEXT)
    witness.closed("ours")
    assert witness.facts.request == "moved"


def test_a_socket_that_was_opened_before_anybody_listened_is_heard_to_break():
    witness = Witness(Patterns())
    witness.expect(PROMPT)
    witness.joined("old", socket=True)
    witness.sent("old", PROMPT)
    witness.closed("old")
    assert witness.facts.request == "broke"


@pytest.mark.parametrize(("body", "request_"), [('{"event":"this"}', None), ('{"text":"\\nHi"}', "open")])
def test_a_short_prompt_must_stand_as_a_word(body, request_):
    witness = Witness(Patterns())
    witness.expect("Hi")
    witness.opened("one", "https://site/any")
    witness.sent("one", body)
    assert witness.facts.request == request_


@pytest.mark.parametrize(("failed", "result"), [(False, "ended"), (True, "broke")])
def test_a_standing_request_that_was_reopened_is_still_the_answers(failed, result):
    witness = Witness(Patterns())
    witness.opened("first", "https://site/timeline")
    witness.expect(PROMPT)
    witness.opened("post", "https://site/send")
    witness.sent("post", PROMPT)
    witness.answered("post")
    witness.received("first", 100)
    witness.closed("post")
    witness.closed("first")
    witness.opened("second", "https://site/timeline")
    witness.answered("second")
    witness.closed("second", failed=failed)
    assert witness.facts.request == result


def with_a_channel():
    witness = Witness(Patterns())
    witness.opened("channel", "https://site/timeline")
    witness.answered("channel")
    return witness


def post(witness):
    witness.expect(PROMPT)
    witness.opened("ours", "https://site/send")
    witness.sent("ours", PROMPT)
    witness.answered("ours")
    return witness


@pytest.mark.parametrize(("chunks", "result"), [([TEXT], "unfinished"), ([TEXT, TEXT], "ended")])
def test_a_reset_beside_our_open_request_counts_unless_that_request_streams_the_answer(chunks, result):
    witness = post(with_a_channel())
    witness.closed("channel", failed=True)
    assert witness.facts.request == "open"
    hear(witness, *chunks).closed("ours")
    assert witness.facts.request == result


@pytest.mark.parametrize(("path", "result"), [("timeline", "unfinished"), ("blocked-tracker", "ended")])
def test_a_reset_before_any_answer_data_counts_on_an_address_that_has_worked(path, result):
    witness = post(with_a_channel())
    witness.closed("ours")
    witness.closed("channel")
    witness.opened("next", f"https://site/{path}")
    witness.closed("next", failed=True)
    assert witness.facts.request == result


def test_a_reset_counts_on_a_page_that_has_rejoined_the_answer():
    witness = with_a_channel()
    witness.rejoin(ID)
    witness.closed("channel", failed=True)
    assert witness.facts.request == "unfinished"


def rejoined_on_a_socket(*frames):
    witness = Witness(patterns("chatgpt"))
    witness.rejoin(ID)
    witness.opened("socket", "wss://site/live", socket=True)
    return hear(witness, *frames, on="socket")


@pytest.mark.parametrize(("frame", "result"), [(ID, "unfinished"), (TEXT, "unfinished"), ("ping", None)])
def test_so_does_the_close_of_a_socket_that_has_brought_more_than_heartbeats(frame, result):
    witness = rejoined_on_a_socket(frame)
    witness.closed("socket")
    assert witness.facts.request == result


@pytest.mark.parametrize(("type", "result"), [("max_tokens", "unfinished"), ("stop", "ended")])
def test_a_cut_in_a_frame_that_may_be_another_chats_only_calls_for_a_check(type, result):
    end = {"type": "message_stream_complete", "conversation_id": ID}
    facts = rejoined_on_a_socket(json.dumps({"finish_details": {"type": type}}), json.dumps(end)).facts
    assert (facts.request, facts.says) == (result, None)


def test_a_reset_counts_for_a_follow_up_in_the_same_document():
    witness = post(post(with_a_channel()).for_next_prompt())
    witness.closed("ours")
    witness.closed("channel", failed=True)
    assert witness.facts.request == "unfinished"


def message(vendor, text, end=None):
    if vendor == "claude":
        return {"text": text, "sender": "assistant", "stop_reason": end}
    return {"author": {}, "content": text, "metadata": {"finish_details": {"type": end}} if end else {}}


@pytest.mark.parametrize(("vendor", "good"), [("chatgpt", "stop"), ("claude", "end_turn")])
def test_only_the_last_message_of_a_loaded_conversation_tells_of_a_cut(vendor, good):
    def told(*messages, path=f"/chats/{ID}?tree=True"):
        body, found = json.dumps(messages).encode(), set()
        for at in range(len(body)):
            witness = Witness(patterns(vendor))
            witness.rejoin(ID)
            witness.opened("load", f"https://site{path}")
            for piece in (body[:at], body[at:]):
                witness.received("load", len(piece), piece)
            found.add(witness.facts.last_reply_cut)
        return found

    cut, whole = message(vendor, "Half", "max_tokens"), message(vendor, "All", good)
    assert told(whole, cut) == {True}
    assert told(cut, whole) == told(cut, message(vendor, "In flight")) == {False}
    assert told(message(vendor, json.dumps(cut))) == told(cut, path=f"/chats/{ID}/older") == {False}
