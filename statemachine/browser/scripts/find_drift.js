// What a running session's layout misses, and selectors that would not. It only proposes: core/drift.py decides.
//
// `file` is the layout as its vendor file gives it, and is always tried first. `proven` is the same with the patch that
// earlier sessions left. Each finding is {hook: selector}, where the file's own selector means that the hook holds.

(() => {
  const AFTERWARDS = [/\b(?:regenerate|redo|thumbs?|good|rate|like)\b/, /\bcopy\b/]; // The first are the surer.
  const NAMED = /\b(?:markdown|prose|answer|reply|response|assistant|bot|content|text)\b/;
  const showing = (shot, selector, { ignore }) => Snapshots.showing(shot, selector).filter((element) => !closest(element, ignore));
  const path = (element) => Snapshots.lineage(element).map(Selectors.kind).join(">");

  /** A selector's parts around each `separator` that is outside all brackets. */
  function split(selector, separator) {
    let depth = 0;
    const masked = selector.replace(/"[^"]*"|'[^']*'|\\./g, (text) => "_".repeat(text.length))
      .replace(/[^]/g, (char) => ((depth += "([".includes(char) - ")]".includes(char)) ? "_" : char));
    const cuts = [...masked.matchAll(separator)];
    return [null, ...cuts].map((cut, index) => selector.slice(cut ? cut.index + cut[0].length : 0, cuts[index]?.index).trim());
  }

  /** Each alternative of a selector, as the element that it names and the ancestor that it asks for. */
  const halves = (selector) => split(selector, /,/g).map((each) => split(each, /[\s>]+/g)).filter((parts) => !parts.some((part) => /^[+~]$/.test(part)))
    .map((parts) => ({ scope: parts.length > 1 ? parts[0] : null, last: parts.at(-1) }));

  /** What the part of `answer.block` that still matches says of the answer: where it can be, and selectors to try. */
  function remains(shot, echo, file) {
    const later = (selector) => showing(shot, selector, file).filter((each) => !within(echo, each) && !within(each, echo)
      && Snapshots.box(each).top >= Snapshots.box(echo).top && !closest(each, either(file.answer.drop)) && Snapshots.runsIn(shot, each).length);
    const parts = halves(file.answer.block);
    const scope = parts.find((each) => later(each.scope).length)?.scope;
    if (scope) return { scope, inside: (element) => Boolean(closest(element, scope)), hints: [] };
    const part = parts.find((each) => later(each.last).length);
    if (!part) return { inside: () => true, hints: [] };
    // The file asks for an ancestor because commentary looks the same without one. The answer comes last.
    const found = later(part.last);
    const blocks = part.scope ? found.filter((each) => path(each) === path(found.at(-1))) : found;
    const exact = (selector) => later(`${selector} ${part.last}`).length === blocks.length && blocks.every((each) => closest(each, selector));
    const alike = (selector) => Selectors.specific(selector) && (/^\.[^[]*$/.test(part.scope) || !/^\S*\.[^[]*$/.test(selector)) && split(selector, /[\s>]+/g).length === 1 && !selector.includes(":has(");
    const outer = Snapshots.lineage(parentOf(blocks[0])).filter((each) => !within(echo, each));
    const renamed = part.scope && Selectors.choose(outer, (selector) => alike(selector) && exact(selector), { meaning: /\b(?:assistant|bot|ai|model|answer|response)\b/, scoped: true });
    return { inside: (element) => Boolean(renamed || !part.scope) && blocks.some((block) => within(element, block)), hints: renamed ? [`${renamed} ${part.last}`] : [], sure: true };
  }

  /** Our exchange by its echo. What the file or the ink marks as no answer is not taken for one. */
  function locate(shot, prompt, file, editor, known) {
    const context = { before: Watched.rest.at(-1), editor, old: known.echoes };
    const { echo } = FindTurns.locate(shot, prompt, context) ?? {};
    if (!echo) return null;
    const left = remains(shot, echo, file);
    const ends = Snapshots.select(shot, file.answer.after).filter((each) => Snapshots.box(each).top >= Snapshots.box(echo).top);
    const early = (element) => ends.some((end) => within(element, end) || Snapshots.box(element).top < Snapshots.box(end).top);
    const pale = (element) => FindMisfits.fainter(Snapshots.live(element), editor ? Snapshots.live(editor) : document.body);
    // `chrome` may be written as whatever is not the answer, so it counts only where the block gives no lead.
    const aside = either(file.answer.drop, left.sure || left.scope ? [] : file.answer.chrome, file.answer.files);
    const wanted = (element) => left.inside(element) && !closest(element, aside) && !closest(element, known.errors) && !early(element) && !pale(element);
    const exchange = FindTurns.locate(shot, prompt, { ...context, wanted });
    const { seed } = exchange.answer ?? {};
    // Bare words beside a control are a card or a label, unless the file's own selector leads to them.
    const words = seed && seed.runs.map(({ text }) => text).join("").trim();
    const retry = seed && words.length < 300 && all(seed.element, Snapshots.CONTROL).some((control) => /retry|again/.test(FindComposer.caption(control)));
    const likely = seed && !retry && (seed.prose || seed.rich || left.scope || left.sure || (!find(seed.element, Snapshots.CONTROL) && (words.length > 40 || /[.!?。]$/.test(words) || seed.twin)));
    return { ...exchange, answer: likely ? exchange.answer : null, words, left, wanted, during: [] };
  }

  /** The lowest selector that reads all of the answer, and adds no other text to it. */
  function block(shot, { prompt, answer, left, wanted }, layout, hints) {
    const { seed } = answer;
    const pieces = [...answer.parts, ...answer.others.filter((each) => !each.chrome && path(each.element) === path(seed.element))];
    const rest = answer.others.filter((each) => !pieces.includes(each) && !each.chrome && each.prose && each.reasoning <= seed.reasoning);
    const blocksOf = (selector) => FindTurns.read(shot, prompt, { ...layout, answer: { ...layout.answer, block: selector } })?.blocks ?? [];
    const reads = (blocks, { runs }) => runs.every(({ parent }) => blocks.some((each) => within(parent, each)));
    const size = (passages) => passages.flatMap(({ runs }) => runs).reduce((sum, { text }) => sum + text.length, 0);
    const row = FindTurns.rowOf(seed.element, layout.turns.row);
    const lowest = seed.prose || !seed.rich ? seed.element : parentOf(FindMisfits.frameOf(find(seed.element, "pre, .cm-editor, table") ?? seed.element, row, "pre, .cm-editor, table"));
    const fits = (selector) => {
      const blocks = blocksOf(selector);
      const answers = (each) => pieces.some(({ element }) => within(element, each)) || Snapshots.runsIn(shot, each).length === 0;
      const unread = rest.filter((each) => FindTurns.rowOf(each.element, layout.turns.row) === row && !reads(blocks, each));
      const stray = ({ parent }) => !wanted(parent) && !closest(parent, either(layout.answer.drop)) && !pieces.some(({ element }) => within(parent, element));
      const clean = (each) => answers(each) && !Snapshots.runsIn(shot, each).some(stray);
      return pieces.every((each) => reads(blocks, each)) && blocks.every(clean) && size(unread) < size(pieces);
    };
    const levels = Snapshots.lineage(lowest, parentOf(row));
    const scoped = (selector) => (left.scope && !closest(levels[0], left.scope)?.matches(selector) ? `${left.scope} ${selector}` : selector);
    const at = (level) => Selectors.choose([level], (selector) => Selectors.specific(selector) && !selector.includes(":has(") && blocksOf(selector).includes(level) && fits(selector), { meaning: NAMED, scoped: true });
    const hint = [...hints, ...left.hints].find(fits);
    if (hint) return hint;
    for (const level of levels) {
      const selector = at(level);
      if (selector) return [scoped(selector), selector].find(fits);
    }
    return null;
  }

  /** While there is no answer: just enough for the prompt's own turn. */
  function promptTurn(shot, { echo }, layouts, editor) {
    const holding = (key) => layouts.map(({ turns }) => turns[key]).find((selector) => closest(echo, selector) && !within(editor, closest(echo, selector)));
    const levels = Snapshots.lineage(echo).filter((each) => !within(editor, each) && Snapshots.runsIn(shot, each).length === Snapshots.runsIn(shot, echo).length);
    const alone = (selector) => Selectors.specific(selector) && Snapshots.showing(shot, selector).every((each) => Selectors.kind(each) === Selectors.kind(closest(echo, selector)));
    const user = holding("user") ?? Selectors.choose(levels, alone, { meaning: /\b(?:user|human|query|prompt)\b/ });
    const row = holding("row");
    return { row: row && find(FindTurns.rowOf(echo, row), user) ? row : user, user };
  }

  /** {turns, answer}, the hook for which no selector was found, and the answer's opening. */
  function reading(shot, prompt, file, proven, known) {
    const read = (layout) => FindTurns.read(shot, prompt, layout);
    if (known.reads || read(file)?.text) return { layout: file };
    const [editor] = FindComposer.editors(shot);
    const exchange = locate(shot, prompt, file, editor, known);
    if (!exchange?.answer) {
      const usable = [file, proven].find(read);
      if (usable || !exchange) return { layout: usable };
      const turns = promptTurn(shot, exchange, [file, proven], editor);
      return turns.user ? { layout: { ...file, turns: { ...file.turns, ...turns } } } : { lacking: "turns.user" };
    }
    const writer = new FindTurns.Writer(shot, [exchange], editor, file, proven);
    const turns = writer.turns();
    if (!turns.row || !turns.user) return { lacking: turns.row ? "turns.user" : "turns.row" };
    const layout = { ...file, turns: { ...file.turns, ...turns, order: turns.order ?? "document", prompt: turns.prompt ?? file.turns.prompt, id: turns.id ?? file.turns.id } };
    const selector = read(layout)?.text ? file.answer.block : block(shot, exchange, layout, [proven.answer.block]);
    if (!selector) return { layout, lacking: "answer.block" };
    return { layout: { ...layout, answer: { ...file.answer, block: selector } }, words: selector === file.answer.block ? null : exchange.words };
  }

  /** The file's own value, with a selector added for each misfit. One from `proven` stays while the file's is not seen. */
  function misfits(shot, ours, layout, proven) {
    const [rows, blocks] = [ours.rows, ours.blocks].map((elements) => elements.map(Snapshots.live));
    const value = (from, hook) => hook.split(".").reduce((part, key) => part[key], from);
    const inRows = (selector) => rows.flatMap((row) => all(row, selector));
    const hooks = {};
    let lacking = null;
    for (const hook of ["answer.drop", "answer.after", "markdown.code.block", "markdown.code.line", "markdown.code.gap", "markdown.inline_code"]) {
      const own = [value(layout, hook) ?? []].flat();
      const earlier = [value(proven, hook) ?? []].flat().filter((each) => !own.includes(each));
      const needed = FindMisfits.inAnswer(rows, blocks, layout).filter((each) => each.hook === hook);
      const added = earlier.filter((selector) => needed.length || !inRows(selector).length);
      for (const { elements } of needed) {
        if (elements.some((element) => is(element, either(added)))) continue;
        const like = (each) => elements.some((element) => Selectors.kind(element) === Selectors.kind(each)) && !within(blocks.at(-1), each);
        const fits = (each) => Selectors.specific(each) && inRows(each).every(like);
        const meaning = /\b(?:code|mono|think\w*|thoughts?|reasoning|status|footer)\b/;
        const classes = elements.filter(({ className }) => className).map(({ localName, classList }) => [localName, ...[...classList].map(CSS.escape)].join("."));
        const selector = Selectors.choose(elements, fits, { meaning, scoped: true }) ?? classes.find(fits);
        if (selector) added.push(hook === "answer.drop" ? selector : either(selector, own));
        else if (!/block|inline/.test(hook)) lacking = hook;
      }
      hooks[hook] = hook === "answer.drop" ? [...own, ...added] : added.at(-1) ?? own[0] ?? null;
    }
    return { hooks, lacking };
  }

  /** The control that has taken the place of Send. One that does not say Stop is a sign only, and is never pressed. */
  function atWork(shot, file, proven, editor) {
    const given = [file, proven].map(({ composer }) => composer.stop).find((selector) => showing(shot, selector, file).length);
    if (given) return { "composer.stop": given };
    const rest = Watched.rest;
    const resting = rest.flatMap((each) => FindComposer.editors(each).slice(0, 1).flatMap((old) => FindComposer.beside(each, old))).map(FindComposer.state);
    const fresh = (editor ? FindComposer.beside(shot, editor) : []).filter((control) => !disabled(control) && !resting.includes(FindComposer.state(control)) && !closest(control, proven.turns.row));
    const quiet = (selector) => showing(shot, selector, file).length === 1 && !rest.some((each) => Snapshots.showing(each, selector).length);
    const stop = fresh.find(FindComposer.isStop);
    const named = stop && Selectors.choose([stop], (selector) => quiet(selector) && (rest.length || /stop|abort/i.test(selector)), { meaning: /\b(?:stop|abort|cancel|square)\b/, passing: true });
    if (named) return { "composer.stop": named };
    const others = rest.length ? fresh.filter((control) => control === stop || FindComposer.mightStop(control)) : [];
    const locked = editor?.matches(":disabled, [readonly]") && rest.length ? [editor] : [];
    const sign = Selectors.choose([...others, ...locked].slice(0, 3), quiet, { passing: true });
    return sign ? { sign } : {};
  }

  /** A control below the answer that sites offer only for a whole one. */
  function marker(shot, ours, layout, proven) {
    const marks = (selector) => selector && FindTurns.marks(ours, layout, selector);
    const given = [layout.finished, proven.finished].find(marks);
    if (given) return given;
    const below = (element) => shot.elements.indexOf(element) > shot.elements.indexOf(ours.blocks.at(-1)) && !within(element, ours.blocks.at(-1));
    const controls = all(ours.rows.at(-1), Snapshots.CONTROL).filter((each) => Snapshots.legible(each) && below(each) && textOf(each).length < 16);
    const choose = (words) => Selectors.choose(controls, (selector) => words.test(Selectors.spaced(selector)) && marks(selector), { meaning: words, scoped: true });
    return AFTERWARDS.reduce((found, words) => found ?? choose(words), null);
  }

  /** Words that the probe does not come upon: {below} the answer and outside its rows, and in what floats {over} the page. */
  function unheeded(shot, { rows, blocks }, { turns }) {
    const old = new Set(Watched.rest.flatMap(Snapshots.runs).map(({ text }) => text));
    const answer = Snapshots.box(blocks.at(-1) ?? rows.at(-1));
    const runs = Snapshots.runs(shot).filter(({ parent, text }) => !old.has(text) && !closest(parent, either(turns.row, FindComposer.EDITABLE, "nav, header, a[href]")));
    const under = ({ top, left, right }) => top >= answer.bottom - 4 && top < answer.bottom + 150 && left < answer.right && right > answer.left;
    const floats = (element) => Snapshots.lineage(Snapshots.live(element)).some((each) => getComputedStyle(each).position === "fixed" && each.textContent.length < 400);
    const words = (test) => runs.slice(-200).filter(({ parent }) => test(parent)).map(({ text }) => text).join(" ").slice(0, 600).toWellFormed();
    return { below: words((element) => under(Snapshots.box(element))), over: words(floats), compared: Watched.rest.length > 0 };
  }

  /** `known` is {echoes, reads, errors}: how often the prompt showed before the click, whether the file reads an answer, and a selector. */
  api.findDrift = (prompt, file, proven, known) => {
    const shot = Snapshots.take();
    const { sign = null, ...hooks } = atWork(shot, file, proven, FindComposer.editors(shot)[0]);
    const found = { hooks, sign, echoes: FindTurns.echoes(shot, prompt).length };
    const { layout, lacking = null, words = null } = reading(shot, prompt, file, proven, known);
    const ours = layout && FindTurns.read(shot, prompt, layout);
    if (ours) {
      found.fits = layout === file;
      for (const key of ["row", "user", "prompt", "id", "order"]) hooks[`turns.${key}`] = layout.turns[key] ?? null;
      if (!Snapshots.select(shot, file.detect).length) hooks.detect = layout.turns.row;
    }
    if (ours) Object.assign(found, unheeded(shot, ours, layout));
    if (!ours?.text) return { ...found, lacking, words };
    const misfit = misfits(shot, ours, layout, proven);
    const finished = file.finished && marker(shot, ours, layout, proven);
    Object.assign(hooks, misfit.hooks, { "answer.block": layout.answer.block }, finished && { finished });
    return { ...found, lacking: lacking ?? misfit.lacking, words: words?.slice(0, 600).toWellFormed() ?? null };
  };

  /** The last prompt on the page, by the first selector that finds one. */
  api.lastPrompt = (...selectors) => selectors.flatMap((selector) => all(document, selector).filter(shown).slice(-1)).map((each) => textOf(each))[0];

  /** How many elements show for each selector. */
  api.countShown = (selectors, ignore) => selectors.map((selector) => all(document, selector).filter((element) => shown(element) && !closest(element, ignore)).length);
})();
