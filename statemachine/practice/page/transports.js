// The connections that an answer can come on. Each hands what it receives to `receive`, one change at a time.

import { boot } from "./state.js";
import { unpacker } from "./wire.js";

const SAME_ORIGIN_STREAMS = 3;
const STREAMS_A_SPARE = 5;

// A browser gives each origin six connections across all tabs, so later streams go to spare ports.
function withOrigin(use, lane = 0) {
  return navigator.locks.request(`lane-${lane}`, { ifAvailable: true }, async (lock) => {
    if (!lock) return withOrigin(use, lane + 1);
    if (lane < SAME_ORIGIN_STREAMS) return use("");
    const spare = await fetch(`/practice/spare/${Math.floor((lane - SAME_ORIGIN_STREAMS) / STREAMS_A_SPARE)}`);
    return use(await spare.json());
  });
}

async function viaFetch(url, init, onText, controller) {
  const response = await fetch(url, { ...init, signal: controller.signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; !(chunk = await reader.read()).done; ) onText(chunk.value);
}

const viaXhr = (url, { method, headers = {}, body }, onText, controller) =>
  new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    let seen = 0;
    request.open(method, url);
    for (const header of Object.entries(headers)) request.setRequestHeader(...header);
    request.onprogress = () => {
      const text = request.responseText.slice(seen);
      seen += text.length;
      onText(text);
    };
    request.onload = resolve;
    request.onerror = request.onabort = ({ type }) => reject(new Error(type));
    controller.signal.onabort = () => request.abort();
    request.send(body);
  });

/** Reads the reply to its end, or until `aborts(the latest text)`. */
export const post = ({ path, ...init }, { xhr, receive, aborts }) =>
  withOrigin(async (origin) => {
    const controller = new AbortController();
    const unpack = unpacker(receive);
    let tail = "";
    const onText = (text) => {
      unpack(text);
      if (aborts(tail + text)) controller.abort();
      tail = text.slice(-16);
    };
    await (xhr ? viaXhr : viaFetch)(origin + path, { method: "POST", ...init }, onText, controller).catch((error) => {
      if (!controller.signal.aborted) throw error;
    });
  });

// A line is a standing connection. It has an `id`, the promises `ready` and `ended`, and `close()`.

export function socketLine(receive) {
  const id = crypto.randomUUID();
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${boot.socketPath}&line=${id}`);
  const line = { id, send: (text) => socket.send(text) };
  const unpack = unpacker(receive);
  socket.onmessage = ({ data }) => unpack(data);
  line.ended = new Promise((resolve) => (socket.onclose = () => resolve((line.over = true))));
  line.ready = Promise.race([line.ended, new Promise((resolve) => (socket.onopen = () => resolve((line.wasOpen = true))))]);
  line.close = () => {
    line.over = true;
    socket.close(1000);
  };
  return line;
}

/** A streamed GET, opened again each time that the server ends it. The server keeps what comes in between. */
export function timelineLine(receive) {
  const controller = new AbortController();
  const line = { id: crypto.randomUUID() };
  const unpack = unpacker(receive);
  const onText = (text) => {
    line.wasOpen = true;
    unpack(text);
  };
  line.ended = withOrigin(async (origin) => {
    for (;;) await viaFetch(`${origin}${boot.timelinePath}&line=${line.id}`, {}, onText, controller);
  }).catch(() => (line.over = true));
  line.close = () => {
    line.over = true;
    controller.abort();
  };
  return line;
}
