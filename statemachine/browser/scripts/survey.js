// What our exchange shows that was not read, and is not known to be the site's own.

const SURVEY_FINDINGS = 20;

function frameName(frame) {
  const address = frame.getAttribute("src") ?? frame.getAttribute("data") ?? "";
  return URL.canParse(address, location.href) && address ? new URL(address, location.href).host : "";
}

/** Buttons are controls, but one that words go on after is part of a sentence. */
function inSentence(button) {
  const after = button.nextSibling?.nodeType === Node.TEXT_NODE ? button.nextSibling.data : "";
  return /^,?\s*\p{Ll}/u.test(after) && /\p{L}/u.test(textOf(button));
}

/** Each finding is {kind, text}, and the kinds are frame, drawing, image and text. */
function survey(rows, blocks, { answer, markdown, turns, ignore }, read) {
  const found = [];
  const note = (kind, text = "") => {
    if (found.filter((each) => each.kind === kind).length < SURVEY_FINDINGS) found.push({ kind, text: text.trim().slice(0, 200).toWellFormed() });
  };
  const foreign = either(turns.user, ignore, answer.chrome, "script, style, template, noscript");
  // No words here are answer, but a frame or a drawing can be.
  const wordless = either(FURNITURE, answer.drop, answer.after, answer.block, CONTROLS, "time");
  const dropped = (element) => closest(element, either(foreign, answer.drop, answer.after));
  const saved = new Set([...read].filter((element) => element.localName === "img").map((image) => image.src));
  const ours = new Set(blocks);

  /** `place` is "answer" in a block, "aside" where words are known to be no answer, and else "around". */
  function visit(node, place) {
    if (node.nodeType === Node.TEXT_NODE && place === "around" && /[\p{L}\p{N}]/u.test(node.data)) note("text", node.data);
    if (node.nodeType !== Node.ELEMENT_NODE || read.has(node) || node.matches(foreign)) return;
    if (unseen(node)) return;
    if (node.matches(FRAMES)) return void (noLarger(node, 2) || note("frame", frameName(node)));
    if (node.matches(markdown.diagram) || isDrawing(node, false)) return note("drawing");
    if (place === "around" && node.matches(FORMULAS)) return note("text", node.textContent);
    if (node.localName === "img" && !saved.has(node.src) && !dropped(node) && isPicture(node)) note("image", node.alt);
    if (place === "answer" && node.localName === "button" && !dropped(node) && inSentence(node)) note("text", textOf(node));
    if (node.localName === "svg") return;
    const fileCard = () => place === "around" && [...node.children].some((child) => read.has(child) && is(child, answer.files));
    const inner = ours.has(node) ? "answer" : node.matches(wordless) || fileCard() ? "aside" : place;
    const closed = node.localName === "details" && !node.open;
    for (const child of childrenOf(node)) if (!closed || child.localName === "summary") visit(child, inner);
  }

  // The prompt's own row, and a page that has no exchange, hold nothing of the answer.
  const answers = (row, index) => blocks.some((block) => within(block, row))
    || (row !== document.body && !(index === 0 && rows.length > 1 && find(row, turns.user)));
  rows.filter(answers).forEach((row) => visit(row, "around"));
  return found;
}
