// The answer as clean HTML. Code and TeX travel beside it as tokens, so no converter can alter them.

const BACKSLASH = "\ufdd2";
const SPACER = "\ufdd3"; // A line to delete: the converter leaves no blank one before a quote.
const KEPT = /^(p|h[1-6]|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|strong|b|em|i|del|s|hr|br|div|section|dl|dt|dd|details|summary|figure|figcaption|caption)$/;
// Content that is not text: an exchange that shows one of these is not empty.
const EMBEDDED = "iframe, embed, object, video, audio[controls], canvas, svg:has(text, foreignObject)";
const recovered = new WeakMap(); // Code block or diagram -> its whole text, and how that was had.

const entities = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

const MARKUP = /\\(?=[!-/:-@[-`{-~])|`|~(?=~)|<(?=[a-zA-Z/!?])|\](?=\()|&(?=#?\w+;)/gu;
const STARS = /(?<=\S)\*|\*(?=\S)/gu;
const LOW_LINES = /(?<![\p{L}\p{N}_])_+(?=[^\s_])|(?<=[^\s_])_+(?![\p{L}\p{N}_])/gu;

/** Escapes only what would otherwise be read as Markdown. A mark of emphasis needs a partner in `around`. */
function literal(text, around = () => text) {
  const escape = (marks) => [...marks].map((mark) => BACKSLASH + (mark === "\\" ? BACKSLASH : mark)).join("");
  const paired = (marks) => text.search(marks) >= 0 && around().match(marks)?.length > 1;
  const risky = [MARKUP, ...[STARS, LOW_LINES].filter(paired)].map((marks) => marks.source);
  return entities(text.replace(/[\ufdd0-\ufdd3]/g, "").replace(new RegExp(risky.join("|"), "gu"), escape));
}

/** The text of a node's paragraph, with a star for any emphasis that we will write there. */
function paragraphOf(node) {
  const block = node.parentElement.closest("p, li, td, th, div") ?? node.parentElement;
  return block.textContent + (block.querySelector("em, i, strong, b") ? " *x" : "");
}

const bodyOf = (block, code) => block.querySelector(code.body) ?? block;

function rawText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("button, svg")) return "";
  return node.tagName === "BR" ? "\n" : [...node.childNodes].map(rawText).join("");
}

const lineText = (line) => rawText(line).replace(/\n$/, "");

function mountedCode(block, code) {
  const lines = code.line ? [...block.querySelectorAll(code.line)] : [];
  return lines.length ? lines.map(lineText).join("\n") : lineText(bodyOf(block, code));
}

function languageOf(block, code) {
  const named = find(block, '[data-language], [class*="language-"]') ?? block.parentElement.closest('[class*="language-"]');
  const declared = named?.getAttribute("data-language") ?? named?.className.match(/(?:^|\s)language-(\S+)/)?.[1];
  const body = bodyOf(block, code);
  const header = () => pieces(block, either(FURNITURE, code.body, "mat-icon, [aria-hidden=true]"), 60).map((piece) => piece.trim()).find(Boolean);
  const name = (declared ?? (body === block ? "" : header()) ?? "").toLowerCase();
  return /^[\w+#.-]+$/.test(name) && !code.unlabelled.some((label) => label.toLowerCase() === name) ? name : "";
}

function serialise(blocks, { answer, markdown }) {
  const { code } = markdown;
  const skip = either(FURNITURE, answer.drop);
  const tokens = [];
  let gaps = 0;
  const token = (fields) => `\ufdd0${tokens.push(fields) - 1}\ufdd1`;
  const children = (element) => [...element.childNodes].map(html).join("");

  function fence(block) {
    const gap = code.gap && block.querySelector(code.gap);
    const whole = gap && recovered.get(block);
    gaps += gap && !whole ? 1 : 0;
    const text = whole?.text ?? mountedCode(block, code);
    return `<p>${token({ kind: "fence", text, language: languageOf(block, code), method: whole?.method })}</p>`;
  }

  function diagram(drawing) {
    const source = recovered.get(drawing);
    gaps += source ? 0 : 1;
    return source ? `<p>${token({ kind: "fence", ...source })}</p>` : "";
  }

  function math(element) {
    const source = is(element, markdown.math?.selector) && element.getAttribute(markdown.math.attribute);
    const tex = source || element.querySelector('annotation[encoding="application/x-tex"]')?.textContent;
    if (!tex) return children(element.querySelector(".katex-mathml") ?? element);
    const display = find(element, either(markdown.display_math, '.katex-display, math[display="block"]'));
    const cell = element.closest("td, th");
    const mark = token({ kind: display && !cell ? "display" : "math", text: tex.trim(), cell: Boolean(cell) });
    return display && !cell ? `<p>${mark}</p>` : mark;
  }

  function link(element) {
    const href = element.getAttribute("href");
    if (!href || /^(#|javascript:)/i.test(href)) return children(element);
    const name = () => literal(pieces(element, skip, 200).join("").replace(/\s*\+\d+\s*$/, "").trim());
    const label = is(element, markdown.citation) ? name() : children(element);
    return `<a href="${entities(href.startsWith("/") ? element.href : href)}">${label}</a>`;
  }

  function html(node) {
    if (node.nodeType === Node.TEXT_NODE) return literal(node.data.toWellFormed(), () => paragraphOf(node));
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    if (node.matches('input[type="checkbox"], [role="checkbox"]')) {
      return `<input type="checkbox"${node.checked || node.ariaChecked === "true" ? " checked" : ""}>`;
    }
    if (node.matches(markdown.diagram)) return diagram(node);
    if (is(node, markdown.image)) return [...node.querySelectorAll("img")].map(html).join("");
    if (is(node, markdown.fold)) {
      gaps += node.ariaExpanded === "true" ? 0 : 1;
      return `<p>${literal(textOf(node))}</p>`;
    }
    if (node.matches(skip) || node.style?.display === "none") return "";
    if (node.matches(code.block)) {
      const drawing = !find(node, code.body) && node.querySelector(markdown.diagram);
      return drawing ? diagram(drawing) : fence(node);
    }
    if (node.matches(either(markdown.math?.selector, ".katex-display, .katex, math"))) return math(node);
    if (node.matches(either("code, kbd", markdown.inline_code))) {
      return token({ kind: "code", text: rawText(node), cell: Boolean(node.closest("td, th")) });
    }
    if (node.tagName === "A") return link(node);
    if (node.tagName === "IMG") {
      const linkable = /^https?:/.test(node.src) && node.alt && !is(node, answer.images);
      return linkable ? `<img src="${entities(node.src)}" alt="${entities(node.alt)}">` : "";
    }
    if (node.matches("sup, sub") && !node.querySelector("a")) {
      return `&#60;${node.localName}&#62;${children(node)}&#60;/${node.localName}&#62;`;
    }
    if (node.matches('sup:has(a[href^="#"])')) return `[^${literal(node.textContent.trim())}]`;
    if (node.matches("[data-footnotes]")) {
      const notes = [...node.querySelectorAll("ol > li")];
      return notes.map((note, index) => `<p>[^${index + 1}]: ${tight(note).replace(/\s*↩\ufe0e?\d*/g, "")}</p>`).join("");
    }
    const tag = Object.keys(markdown.tags).find((name) => node.matches(markdown.tags[name])) ?? node.localName;
    if (!KEPT.test(tag)) return node.localName.includes("-") && node.querySelector("p, table, pre") ? `<div>${children(node)}</div>` : children(node);
    if (tag === "br") return "<br>";
    if (tag === "hr") return "<div><hr></div>";
    if (tag === "blockquote") return `${node.matches("li > :first-child, blockquote *") ? "" : `<p>${SPACER}</p>`}<div><${tag}>${children(node)}</${tag}></div>`;
    if (tag === "li") return `<li>${tight(node)}</li>`;
    if (tag === "th" || tag === "td") return cell(node, tag);
    return `<${tag}${tag === "ol" && node.start >= 0 && node.start !== 1 ? ` start="${node.start}"` : ""}>${children(node)}</${tag}>`;
  }

  /** Sites wrap every list item in a paragraph; only one with several is a loose item. */
  function tight(item) {
    const [first, second] = item.querySelectorAll(":scope > p, :scope > div > p");
    const unwrapped = (parent) => [...parent.childNodes].map(part).join("").trim();
    const part = (child) => (!second && child.contains(first ?? null) && !child.matches(either(skip, code.block)) ? unwrapped(child) : html(child));
    return unwrapped(item);
  }

  function cell(element, tag) {
    const heading = element.parentElement === element.closest("table")?.rows[0];
    const align = heading && (element.style.textAlign || element.getAttribute("align"));
    const content = tight(element).replaceAll("<br>", "&#60;br&#62;");
    return `<${tag}>${content.replace(/<\/?div>/g, " ").trim()}${align ? token({ kind: "align", text: align }) : ""}</${tag}>`;
  }

  return { html: blocks.map((block) => `<div>${children(block)}</div>`).join(""), tokens, gaps };
}

/** A probe and the answer, in one step, so that the text belongs to the digest. */
api.extract = (anchor) => {
  const seen = api.probe(anchor);
  return seen.exchange ? { ...seen, answer: serialise(view.blocks, view.layout) } : seen;
};

/** The text so far, cheaply, in case the conversation is lost. */
api.partial = () => {
  const skip = either(FURNITURE, view.layout.answer.drop);
  const parts = view.blocks.flatMap((block) => [...block.childNodes]).filter((node) => !node.matches?.(skip));
  const text = (node) => (node.matches?.("ul, ol") ? [...node.children].map((item) => item.textContent.trim()).join("\n") : node.textContent.trim());
  return parts.map(text).filter(Boolean).join("\n\n").toWellFormed();
};
