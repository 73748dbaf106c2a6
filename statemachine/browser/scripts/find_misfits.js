// Hooks whose loss leaves an answer readable but wrong: reasoning that passes for answer, and headers that pass for text.
// These work on the page itself, and are cheap enough for every answer.

const FindMisfits = (() => {
  const CODE = "pre, .cm-editor";
  const FAINT = 0.72; // Of the contrast of ordinary text.
  let pen = null;

  /** The grey, from 0 to 255, that colours give when laid over each other. A canvas reads every notation. */
  function grey(colours) {
    pen ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    for (const colour of ["white", ...colours]) Object.assign(pen, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const [red, green, blue] = pen.getImageData(0, 0, 1, 1).data;
    return 0.3 * red + 0.59 * green + 0.11 * blue;
  }

  function contrast(element) {
    const dark = getComputedStyle(document.documentElement).colorScheme === "dark" ? ["#121212"] : [];
    const behind = [...dark, ...Snapshots.lineage(element).reverse().map((each) => getComputedStyle(each).backgroundColor)];
    return Math.abs(grey([...behind, getComputedStyle(element).color]) - grey(behind));
  }

  /** Sites draw reasoning and labels in a paler ink than the answer. */
  const fainter = (element, than) => getComputedStyle(element).color !== getComputedStyle(than).color && contrast(element) < FAINT * contrast(than);

  /** The highest element within `block` that holds `inner` and little else. */
  function frameOf(inner, block, kind) {
    const alone = (each) => !each.matches("p, li, ul, ol, blockquote, details") && textOf(each, either(FURNITURE, kind), 60).length < 40
      && all(each, either(kind, "p, li, h1, h2, h3, h4, table, pre")).every((other) => within(other, inner));
    const line = Snapshots.lineage(parentOf(inner), block);
    const end = line.findIndex((each) => !alone(each));
    return [inner, ...line].at(end < 0 ? -1 : end);
  }

  function* reasoning(rows, blocks, { answer }) {
    const last = blocks.at(-1);
    for (const block of blocks.filter((each) => fainter(each, last))) {
      const pale = Snapshots.lineage(block).filter((each) => !within(last, each) && fainter(each, last));
      yield { hook: "answer.drop", elements: pale.reverse() };
    }
    if (!answer.after || blocks.length < 2 || rows.some((row) => find(row, answer.after))) return;
    const branch = Snapshots.lineage(blocks[0]).findLast((each) => !within(last, each));
    for (let next = branch.nextElementSibling; next && !within(last, next); next = next.nextElementSibling) {
      if (!next.matches(either(FURNITURE, answer.drop)) && shown(next) && !find(next, Snapshots.CONTROL) && fainter(next, last)) yield { hook: "answer.after", elements: [next] };
    }
  }

  /** An editor draws an element for each line, and a tall empty one for those that it has not mounted. */
  function* lines(editor, { line, gap }) {
    const body = find(editor, '[contenteditable], [role="textbox"]');
    const rows = [...(body?.children ?? [])].filter((each) => each.localName === "div");
    const [empty, written] = [rows.filter((each) => !each.firstChild && each.offsetHeight > 0), rows.filter((each) => each.firstChild)];
    if (written.length > 1 && !is(written[0], line)) yield { hook: "markdown.code.line", elements: written.slice(0, 1) };
    if (empty.length && !is(empty[0], either(gap, line))) yield { hook: "markdown.code.gap", elements: empty.slice(0, 1) };
  }

  function* headers(block, { answer, markdown }) {
    const unread = either(FURNITURE, answer.drop, answer.chrome);
    const found = (selector) => all(block, selector).filter((each) => !closest(parentOf(each), selector) && !closest(each, unread));
    const headed = (frame, body) => find(frame, Snapshots.CONTROL) && textOf(frame, either(unread, body));
    for (const code of found(CODE)) {
      const frame = frameOf(code, block, CODE);
      if (!closest(code, markdown.code.block) || (!closest(frame, markdown.code.block) && headed(frame, markdown.code.block))) {
        const levels = Snapshots.lineage(code, parentOf(frame)).filter((each) => textOf(each) === textOf(frame));
        yield { hook: "markdown.code.block", elements: levels.reverse() };
      }
    }
    for (const editor of found(".cm-editor")) yield* lines(editor, markdown.code);
    for (const table of found("table")) {
      const beside = Snapshots.lineage(table, frameOf(table, block, "table")).flatMap((each) => [...(each.parentElement?.children ?? [])]);
      for (const bar of beside.filter((each) => !within(table, each) && !each.matches(unread) && shown(each) && headed(each))) yield { hook: "answer.drop", elements: [bar] };
    }
    const mono = (element) => /mono/i.test(getComputedStyle(element).fontFamily);
    const spans = markdown.inline_code && !find(block, markdown.inline_code) ? all(block, ":is(p, li) > span").slice(0, 30) : [];
    for (const span of spans.filter((each) => mono(each) && !mono(parentOf(each)) && !find(each, "code, kbd"))) yield { hook: "markdown.inline_code", elements: [span] };
  }

  /** Each is {hook, elements}: any one of the elements should match that hook, and none does. */
  const inAnswer = (rows, blocks, layout) => [...reasoning(rows, blocks, layout), ...blocks.flatMap((block) => [...headers(block, layout)])];

  /** The first hook that does not fit the answer of the last probe. */
  api.misfit = () => inAnswer(view.rows, view.blocks, view.layout)[0]?.hook;

  return { inAnswer, fainter, frameOf };
})();
