// The rows of the chat list. Each site's hooks are from reports of its page; the wrappers around them are guesses.

import { h } from "./dom.js";
import { boot, moved, page } from "./state.js";

export const titleOf = (prompt) => prompt.trim().split(/\s+/, 8).join(" ").slice(0, 60);

const link = ({ id, prompt }) => h("a", { key: id, href: moved(boot.chat.replace("{id}", id)) }, titleOf(prompt));
const inside = (selector, attrs) => (chat) => h(selector, { key: chat.id, ...attrs?.(chat.id) }, link(chat));

const LISTS = {
  chatgpt: (chats) => chats.map(inside("div", (id) => ({ "data-sidebar-chatgpt-conversation-key": `chatgpt:conversation:${id}` }))),
  "chatgpt-classic": (chats) => h("#history", chats.map(link)),
  claude: (chats) => h("aside", chats.map(inside("div", (id) => ({ "data-row-key": `chat:${id}` })))),
  gemini: (chats) => chats.map(inside("gem-nav-list-item[data-test-id=conversation]")),
  grok: (chats) => chats.map(link),
  perplexity: (chats) => chats.map(link),
};

export const chatRows = () => !page.options.signed_out && page.options.chat_list && LISTS[boot.skin](page.chats);
