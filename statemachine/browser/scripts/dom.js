// Small readers of the DOM. All scripts here share one scope, in a world that the page cannot reach.

const api = {};
const FURNITURE = "button, svg, script, style, template, noscript, [hidden], .sr-only, .visually-hidden";

const is = (element, selector) => Boolean(selector) && element.matches(selector);
const find = (root, selector) => selector && (root.matches(selector) ? root : root.querySelector(selector));
const all = (root, selector) => (selector ? [...root.querySelectorAll(selector)] : []);
const either = (...selectors) => selectors.flat().filter(Boolean).join(", ");

/** Visits elements in document order, and skips the children of those for which `visit` is false. */
function walk(root, visit) {
  if (visit(root) === false) return;
  for (let child = root.firstElementChild; child; child = child.nextElementSibling) walk(child, visit);
}

/** Rendered at all. Size and opacity prove nothing in a background tab. */
function shown(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const boxless = getComputedStyle(element).display === "contents";
  return boxless && element.parentElement !== null && shown(element.parentElement);
}

/** The pieces of text under `root`, without those in `skip`, up to about `limit` characters. */
function pieces(root, skip, limit) {
  const found = [];
  let room = limit;
  const collect = (node) => {
    for (let child = node.firstChild; child && room > 0; child = child.nextSibling) {
      if (child.nodeType === Node.TEXT_NODE) {
        found.push(child.data.slice(0, room).toWellFormed());
        room -= child.data.trim().length;
      } else if (child.nodeType === Node.ELEMENT_NODE && !child.matches(skip)) {
        collect(child);
        if (/^(P|DIV|BR|LI|H\d)$/.test(child.tagName)) found.push(" ");
      }
    }
  };
  collect(root);
  return found;
}

const textOf = (root, skip = FURNITURE, limit = 600) => pieces(root, skip, limit).join("").replace(/\s+/g, " ").trim();

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Resolves once the page has drawn twice: a tab that was hidden may still show old text. */
const drawn = (limit = 1500) =>
  Promise.race([sleep(limit), new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))]);
