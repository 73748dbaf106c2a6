// A document in a frame of another site. A report is one frame further down, under its counters.
// The nesting and the order of the labels are from reports of ChatGPT's page. Every element here is a guess.

const TAGS = { tight: "span", cite: "a", fence: "pre", s: "del" };

function build(node) {
  if (typeof node === "string") return node;
  const [type, { href, text, tex }, ...children] = node;
  const element = Object.assign(document.createElement(TAGS[type] ?? type), href && { href });
  element.append(...(text ?? tex ? [text ?? tex] : children.map(build)));
  return element;
}

const line = (text) => ["div", {}, text];
let root = null;

function draw({ place, title, running, blocks }) {
  if (place === "artifact") return document.body.replaceChildren(...blocks.map(build));
  root ??= document.body.appendChild(Object.assign(document.createElement("iframe"), { id: "root", width: "95%" }));
  const top = place === "app" ? [["button", {}, "Play"]]
    : running ? [line(title), line("Research completed studies first, then compare them."), line("Researching…")]
    : [line("Research completed in 8m ·"), line("12"), line("citations ·"), line("40"), line("searches"), line(blocks[0]?.[0] === "h1" ? blocks[0][2] : title)];
  root.contentDocument.body.replaceChildren(...[...top, ...blocks].map(build));
}

for (let running = true; running;) {
  const shown = await (await fetch(`/framed/${location.search.slice(1)}`)).json();
  draw(shown);
  ({ running } = shown);
  await new Promise((resolve) => setTimeout(resolve, 500));
}
