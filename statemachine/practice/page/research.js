// Modes, the panel of documents, and archiving, as the skins share them.

import { h } from "./dom.js";
import { report } from "./network.js";
import { change, page, set, t } from "./state.js";

const dead = (name) => page.options.dead_controls.includes(name);
const QUERIES = { "temporary-chat": "temporary", incognito: "temporary" };
const asked = [...new URLSearchParams(location.search).keys()].map((key) => QUERIES[key]).filter((name) => name && !dead(name));

export const modes = new Set([...page.options.modes_on, ...asked]);
export const offered = (name) => !page.options.absent_modes.includes(name);

export const toggle = (name) => () => {
  if (!dead(name) && !modes.delete(name)) modes.add(name);
  set({ menu: null });
};

export const modeItem = (name, label, role = "menuitemcheckbox") =>
  offered(name) && h("div", { key: name, role, "aria-checked": role !== "menuitem" && `${modes.has(name)}`, onclick: toggle(name) }, t(label));

export const archiveItem = () => {
  const onclick = () => {
    if (!dead("archive")) report(page.turns.at(-1), "archive");
    set({ menu: null, toast: dead("archive") ? null : "Chat archived" });
  };
  return offered("archive") && h("[role=menuitem]", { onclick }, "Archive");
};

const finished = () => page.turns.flatMap((turn) => turn.parts).filter((part) => part.kind === "elsewhere" && !part.running);

/** The document in the one panel. `opensReports`: the newest report opens by itself, unless the panel has been used. */
export function inPanel({ opensReports = false } = {}) {
  const newest = opensReports && page.panel === undefined && finished().findLast((part) => part.place === "research");
  if (newest) show(newest.file);
  return finished().find((part) => part.file === page.panel);
}

export function show(file) {
  page.panel = file;
  page.turns.forEach((turn) => change(turn));
}

export const opener = (part) => () => dead("card") || show(page.panel === part.file ? null : part.file);

/** The distinct citations of a document's blocks, as [address, name]. */
export function citations(blocks) {
  const found = (node) => (typeof node === "string" ? [] : node[0] === "cite" ? [[node[1].href, node[2]]] : node.slice(2).flatMap(found));
  return [...new Map(blocks.flatMap(found))];
}
