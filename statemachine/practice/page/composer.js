// The editor, attachments and sending. As in ProseMirror, the text lives in a model that the DOM only shows.

import { h, patch, served } from "./dom.js";
import { follow } from "./network.js";
import { modes } from "./research.js";
import { page, passed, redraw, set } from "./state.js";

const NBSP = "\u00a0";
let prepared = false;

export function setDraft(draft) {
  if (page.options.keep_draft) localStorage.setItem("draft", draft);
  if (draft && !prepared && page.skin.preparePath) fetch(page.skin.preparePath, { method: "POST", body: "{}" });
  prepared = Boolean(draft);
  set({ draft });
}

const showing = new WeakMap();

function paint(element) {
  if (showing.get(element) === page.draft) return;
  showing.set(element, page.draft);
  const lineBreak = h(element.matches(served(".ProseMirror")) ? "br.ProseMirror-trailingBreak" : "br");
  const spaced = (line) => line.replace(/^ | (?= )| $/g, NBSP);
  patch(element, page.draft.split("\n").map((line) => h("p", { class: !page.draft && "placeholder" }, spaced(line) || lineBreak)));
}

function offsetOf(element, node, offset) {
  const range = document.createRange();
  range.setStart(element, 0);
  range.setEnd(node, offset);
  let line = node === element ? element.childNodes[offset] : node;
  while (line && line.parentNode !== element) line = line.parentNode;
  return line ? range.toString().length + [...element.childNodes].indexOf(line) : page.draft.length;
}

function selected(element, range = getSelection().rangeCount && getSelection().getRangeAt(0)) {
  if (!range || !element.contains(range.startContainer) || !element.contains(range.endContainer)) {
    return [page.draft.length, page.draft.length];
  }
  return [offsetOf(element, range.startContainer, range.startOffset), offsetOf(element, range.endContainer, range.endOffset)];
}

function replace(element, [from, to], inserted) {
  let text = inserted.replace(/\r\n?/g, "\n");
  if (text.length > (page.options.paste_limit ?? Infinity)) {
    attach(new File([text], "Pasted text.txt"), text);
    text = "";
  }
  const head = page.draft.slice(0, from) + text;
  setDraft(head + page.draft.slice(to));
  showing.delete(element);
  paint(element);
  const lines = head.split("\n");
  const line = element.children[lines.length - 1];
  getSelection().collapse(line.textContent ? line.firstChild : line, lines.at(-1).length);
}

function onbeforeinput(event) {
  const { inputType, currentTarget: element } = event;
  const breaks = inputType === "insertParagraph" || inputType === "insertLineBreak";
  const deletes = inputType.startsWith("delete");
  if (!event.isTrusted || !(breaks || deletes || inputType === "insertText")) return;
  event.preventDefault();
  const range = deletes && getSelection().isCollapsed ? event.getTargetRanges()[0] : undefined;
  replace(element, selected(element, range), breaks ? "\n" : (event.data ?? ""));
}

// execCommand and input methods edit the DOM first, so the edit is found by comparing.
function oninput({ isTrusted, isComposing, currentTarget: element }) {
  if (!isTrusted || isComposing) return;
  const old = page.draft.replaceAll(NBSP, " ");
  const now = [...element.childNodes].map((line) => line.textContent).join("\n").replaceAll(NBSP, " ");
  const shorter = Math.min(old.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === now[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  if (old !== now) replace(element, [head, old.length - tail], now.slice(head, now.length - tail));
}

function onpaste(event) {
  event.preventDefault();
  const { clipboardData: data, currentTarget: element } = event;
  for (const file of data.files) attach(file);
  replace(element, selected(element), data.getData("text/plain"));
}

function onkeydown(event) {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
}

export const editor = (selector, attrs) =>
  h(`${selector}[contenteditable=true][role=textbox][aria-multiline=true][translate=no]`, {
    ...attrs, paint, onbeforeinput, oninput, onpaste, onkeydown,
  });

export const textarea = (selector, attrs) =>
  h(selector, {
    ...attrs,
    onkeydown,
    oninput: (event) => setDraft(event.target.value),
    paint: (element) => element.value !== page.draft && (element.value = page.draft),
  });

export function fileInput(selector, attrs) {
  const onchange = ({ target }) => {
    for (const file of target.files) attach(file);
    target.value = "";
    set({ menu: null });
  };
  return h(`${selector}[type=file][multiple][hidden]`, { ...attrs, onchange });
}

export const chooseFiles = () => document.querySelector("input[type=file]:not([accept])").click();

let attached = 0;

async function attach(file, pasted) {
  let name = file.name;
  for (let copy = 1; page.attachments.some((other) => other.name === name); copy++) {
    name = file.name.replace(/(\.[^.]*)?$/, `(${copy})$1`);
  }
  const attachment = {
    key: attached++,
    name,
    pasted,
    image: file.type.startsWith("image/"),
    since: performance.now(),
    get ready() {
      const { stuck_uploads: stuck, upload_delay: delay } = page.options;
      return Boolean(this.id) && !stuck.includes(file.name) && passed(this.since, delay);
    },
    remove: () => set({ attachments: page.attachments.filter((other) => other !== attachment) }),
    restore() {
      attachment.remove();
      setDraft(page.draft + pasted);
    },
  };
  set({ attachments: [...page.attachments, attachment] });
  const response = await fetch(`/practice/upload?name=${encodeURIComponent(name)}`, { method: "POST", body: file });
  attachment.id = (await response.json()).id;
  redraw();
}

export const uploading = () => page.attachments.some((attachment) => !attachment.ready);
export const hasContent = () => Boolean(page.draft.trim() || page.attachments.length);
export const choice = (kind) => page.chosen[kind] ?? page.options[kind] ?? page.skin[kind];

export async function submit(event) {
  event.preventDefault();
  const { ignore_submit: ignore } = page.options;
  const ready = page.attachments.filter((attachment) => attachment.ready);
  if (ignore === true || (ignore === "hidden" && document.hidden)) return;
  if (page.answering || page.dialog || page.turns.some((turn) => !turn.status)) return;
  if (!page.draft.trim() && !ready.length) return;
  if (uploading() && page.skin.earlySendError) return set({ toast: page.skin.earlySendError });

  const id = page.skin.newId?.() ?? crypto.randomUUID();
  const turn = { id, parts: [], revision: 0, live: true, sentAt: performance.now() };
  set({ turns: [...page.turns, turn], toast: null, menu: null });
  turn.followed = follow(turn, {
    prompt: page.draft,
    conversation: page.options.signed_out ? null : page.conversation,
    unsaved: page.options.signed_out || modes.has("temporary"),
    modes: [...modes].sort(),
    model: choice("model"),
    effort: choice("effort"),
    work_mode: Boolean(page.skin.hasWorkMode && choice("work_mode")),
    attachments: ready.map((attachment) => attachment.id),
  });
  await turn.followed;
  if (!turn.status) set({ turns: page.turns.filter((other) => other !== turn), toast: "The message was not sent." });
}
