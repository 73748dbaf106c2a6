// What ChatGPT's two signed-in layouts share, and its signed-out page.
// The signed-out composer is from a saved page of 2026-09-28. The rest is from dated reports, in markup that is a guess.

import { choice, hasContent, submit, textarea } from "../composer.js";
import { h } from "../dom.js";
import { markdown } from "../markdown.js";
import { page, set, t } from "../state.js";
import { button, dialog, frame, icon, notice, press, sidebar, stop, textButton } from "../widgets.js";

export const EFFORTS = ["Instant", "Medium", "High", "Extra High", "Pro"];

const prefix = (url) => url.pathname.match(/^\/g\/[^/]+/)?.[0] ?? "";

export const provisional = (marker) => (url) => `${prefix(url)}/c/${marker}${crypto.randomUUID()}${url.search}`;

export const researchFrame = (part) => frame("deep-research.web-sandbox.oaiusercontent.com", part, "Deep research");

export const products = () =>
  h(".row[role=radiogroup]", [false, true].map((work) =>
    h("button[role=radio]", { "aria-checked": `${choice("work_mode") === work}`, onclick: () => set({ chosen: { ...page.chosen, work_mode: work } }) },
      work ? "Work" : "Chat")));

export const statusLines = (turn) => [
  turn.interrupted && h(".text-chatgpt-recovery[role=status]", "Connection interrupted. Waiting for the complete answer"),
  notice(turn),
  turn.cutOff && textButton("Continue generating", press(turn, "continue")),
];

function guestTurn(turn) {
  return [
    h(".bubble[data-message-role=user]", { key: turn.id }, turn.prompt),
    h("[data-message-role=assistant]", { key: turn.id, "data-message-streaming": turn.signs.busy, "data-message-complete": turn.signs.bar },
      turn.texts.map((part) => h("[data-assistant-markdown]", markdown(part.blocks)))),
  ];
}

function guestApp(turns) {
  const send = h("button[type=submit][data-composer-submit][data-send-label=Send message][data-stop-label=Stop generating]", {
    "aria-label": t(page.answering ? "Stop generating" : "Send message"),
    "aria-disabled": !page.answering && !hasContent() && "true",
    onclick: page.answering && stop,
  }, icon());
  return [
    sidebar(textButton("Log in")),
    h("main",
      h(".scroller", h("div", turns.map((turn) => turn.view))),
      h("form.composer[data-logged-out][data-mobile-composer]", { onsubmit: submit },
        textarea("textarea#mobile-composer-prompt[name=prompt][data-mobile-composer-prompt][aria-label=Chat with ChatGPT]"),
        h(".row", button("", "Add files and more"), h(".slot", send)))),
  ];
}

export const chatgpt = ({ app, turn, rateLimitDialog = "div", ...layout }) => ({
  name: "ChatGPT",
  effort: "Medium",
  hasWorkMode: true,
  preparePath: "/backend-api/f/conversation/prepare",
  resumePath: "/backend-api/f/conversation/resume",
  filesPath: "/backend-api/files",
  copiesItems: true,
  address: (url, { conversation }) => `${prefix(url)}/c/${conversation}`,
  app: (turns, last) => (page.options.signed_out ? guestApp(turns) : app(turns, last)),
  turn: (shown) => (shown.guest ? guestTurn(shown) : turn(shown)),
  dialogs: {
    rate_limited: () => dialog(rateLimitDialog, "rate_limited", "Too many requests", "You’re making requests too quickly. Wait a few minutes.", "Got it"),
    consent: () => dialog("div", "consent", "Allow ChatGPT to use Notes?", "The app will see this chat.", "Deny", "Allow"),
  },
  ...layout,
});
