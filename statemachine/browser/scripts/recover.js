// What is not in the DOM: the unmounted lines of long code blocks, closed sections, the source of diagrams,
// and generated files.

const DRAWN_FENCE = /^(?<margin>[ \t>]*)(?<marks>`{3,}|~{3,})(?<language>mermaid|vega(?:-lite)?)[ \t]*\n(?<body>[^]*?)\n[ \t>]*\k<marks>/gim;

function inAnswer(selector) {
  const all = selector ? (view.blocks ?? []).flatMap((block) => [...block.querySelectorAll(selector)]) : [];
  return all.filter((element) => !view.layout.answer.drop.some((drop) => element.closest(drop)));
}

const folded = () => inAnswer(view.layout?.markdown.fold).filter((button) => button.ariaExpanded !== "true");
const diagrams = () => inAnswer(view.layout?.markdown.diagram);

function gapped() {
  const { code } = view.layout?.markdown ?? {};
  const gaps = inAnswer(code?.gap);
  const outermost = (element) => {
    const above = element.parentElement.closest(code.block);
    return above ? outermost(above) : element;
  };
  return [...new Set(gaps.map(outermost))];
}

/** Clicks `control` and returns what intercept.js caught the page doing, or null. */
function intercepted(control, limit) {
  return new Promise((resolve) => {
    const caught = ({ detail }) => resolve(JSON.parse(detail));
    document.addEventListener("lastword:caught", caught, { once: true, signal: AbortSignal.timeout(limit) });
    setTimeout(resolve, limit, null);
    // The hook answers by cancelling. Without it the click would reach the user's clipboard.
    if (document.dispatchEvent(new Event("lastword:arm", { cancelable: true }))) resolve(null);
    else control.click();
  });
}

async function byCopy(block, code) {
  const button = code.copy_button && block.querySelector(code.copy_button);
  const text = button && (await intercepted(button, 1000))?.text?.replace(/\r\n/g, "\n").replace(/\n$/, "");
  if (!text || !code.line) return text;
  const lines = text.split("\n");
  const mounted = [...block.querySelectorAll(code.line)].map(lineText);
  const agrees = lines.length >= mounted.length && mounted.every((line) => text.includes(line.slice(0, 200)));
  return agrees && text.length > mounted.join("\n").length ? text : null;
}

/** Brings each gap into view, and joins the lines where two windows overlap in position and text. */
async function byScrolling(block, code, giveUpAt) {
  if (!code.line) return null;
  const body = bodyOf(block, code);
  const scrollers = [];
  for (let box = body; box; box = box.parentElement) if (box.scrollHeight > box.clientHeight) scrollers.push([box, box.scrollTop]);
  const run = () => [...body.querySelectorAll(either(code.line, code.gap))].map((element) => ({
    element,
    gap: element.matches(code.gap),
    text: lineText(element),
    top: element.getBoundingClientRect().top - body.getBoundingClientRect().top,
  }));
  const lines = [];
  try {
    body.scrollIntoView({ block: "start", behavior: "instant" });
    for (let stuck = 0; stuck < 6 && performance.now() < giveUpAt;) {
      await drawn(300);
      const parts = run();
      if (parts.some((part) => part.gap && part.element.closest(code.line))) return null;
      const last = lines.at(-1);
      const near = (part) => Math.abs(part.top - last.top) < part.element.offsetHeight / 2;
      const joint = last ? parts.findIndex((part) => !part.gap && part.text === last.text && (part.element === last.element || near(part))) : -1;
      const rest = last && joint < 0 ? [{ gap: true }] : parts.slice(joint + 1);
      const end = rest.findIndex((part) => part.gap);
      lines.push(...(end < 0 ? rest : rest.slice(0, end)));
      if (end < 0) return lines.map((line) => line.text).join("\n");
      stuck = end === 0 ? stuck + 1 : 0;
      lines.at(-1)?.element.scrollIntoView({ block: "start", behavior: "instant" });
    }
    return null;
  } finally {
    for (const [box, top] of scrollers) box.scrollTop = top;
    await drawn(300);
  }
}

/** Pairs the drawings, in order, with the copied answer's diagram fences that the page does not show as text. */
async function copyDiagrams(drawings) {
  const button = view.rows.map((row) => find(row, view.layout.markdown.copy_button)).findLast(Boolean);
  const copied = (button && (await intercepted(button, 1000))?.text) ?? "";
  const asText = inAnswer(view.layout.markdown.code.block).map((block) => mountedCode(block, view.layout.markdown.code));
  const sources = [...copied.replace(/\r\n/g, "\n").matchAll(DRAWN_FENCE)].map(({ groups: { margin, language, body } }) => ({
    text: body.split("\n").map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)).join("\n"),
    language,
    method: "copy",
  })).filter(({ text }) => !asText.some((shownText) => shownText.includes(text)));
  drawings.forEach((drawing, index) => recovered.set(drawing, sources.length === drawings.length ? sources[index] : null));
}

api.recover = async (seconds) => {
  const giveUpAt = performance.now() + seconds * 1000;
  const closed = folded();
  closed.forEach((button) => button.click());
  if (closed.length) await drawn();
  if (diagrams().length) await copyDiagrams(diagrams());
  for (const block of gapped()) {
    const { code } = view.layout.markdown;
    const copied = await byCopy(block, code);
    const text = copied || (await byScrolling(block, code, giveUpAt));
    if (text) recovered.set(block, { text, method: copied ? "copy" : "scroll" });
    else recovered.delete(block);
  }
};

api.prepare = async (anchor) => {
  await drawn();
  api.probe(anchor);
  return { gaps: gapped().length + folded().length + diagrams().length };
};

/** The address and name of a generated image or file. */
api.mediaSource = async (index) => {
  const element = view.media[index];
  if (element.tagName === "IMG") return { url: element.currentSrc || element.src, name: "" };
  if (/^(https?|blob|data):/.test(element.href ?? "")) return { url: element.href, name: element.download || textOf(element) };
  return intercepted(element, 4000);
};

api.download = async (url) => {
  const response = await fetch(url, { credentials: "same-origin" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  await new Promise((resolve) => (reader.onloadend = resolve));
  return reader.result;
};
