// The answer's event stream, and the channel that carries options and reports.

import { boot, change, page } from "./state.js";

const SAME_ORIGIN_STREAMS = 3;
const STREAMS_A_SPARE = 5;

let socket;
const unsent = [];

export function connect(onMessage) {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/practice/channel?conversation=${page.conversation ?? ""}`);
  socket.onopen = () => unsent.splice(0).forEach((message) => socket.send(message));
  socket.onmessage = ({ data }) => onMessage(JSON.parse(data));
  socket.onclose = () => setTimeout(connect, 2000, onMessage);
}

export function report(turn, event, at = Date.now()) {
  const message = JSON.stringify({ turn: turn.id, event, at: at / 1000 });
  if (socket.readyState === WebSocket.OPEN) socket.send(message);
  else unsent.push(message);
}

// A browser gives each origin six connections across all tabs, so later streams go to spare ports.
function withOrigin(use, lane = 0) {
  return navigator.locks.request(`lane-${lane}`, { ifAvailable: true }, async (lock) => {
    if (!lock) return withOrigin(use, lane + 1);
    if (lane < SAME_ORIGIN_STREAMS) return use("");
    const spare = await fetch(`/practice/spare/${Math.floor((lane - SAME_ORIGIN_STREAMS) / STREAMS_A_SPARE)}`);
    return use(await spare.json());
  });
}

export function apply(turn, { state, parts }) {
  turn.parts = parts.map((delta, index) => {
    const old = turn.parts[index];
    if (!delta) return old;
    const source = delta.appended ? old.source + delta.source : delta.source;
    return { ...delta, source, blocks: (old?.blocks.slice(0, delta.keep) ?? []).concat(delta.blocks) };
  });
  change(turn, { interrupted: false, ...state });
}

async function read(turn, path, request) {
  await withOrigin(async (origin) => {
    const response = await fetch(origin + path, { method: "POST", body: JSON.stringify(request) });
    if (!response.ok) return;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const events = (rest + chunk.value).split("\n\n");
      rest = events.pop();
      for (const event of events) if (event !== "data: [DONE]") apply(turn, JSON.parse(event.slice(6)));
    }
  }).catch((error) => console.warn("The stream broke:", error));
}

/** Follow a turn to its end, resuming when the stream breaks. With a `request`, post it first. */
export async function follow(turn, request) {
  const resume = () => read(turn, page.skin.resumePath ?? "/practice/resume", { turn: turn.id });
  await (request ? read(turn, boot.answerPath, request) : resume());
  while (turn.status === "running") {
    change(turn, { interrupted: true });
    await new Promise((resolve) => setTimeout(resolve, (turn.resumeAfter ?? 1) * 1000));
    await resume();
  }
}
