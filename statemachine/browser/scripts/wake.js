// The early wake: a long poll that ends when the page is worth reading again.

/** Resolves early when a probe would find something else. It wakes the reader and decides nothing. */
api.wait = (ms) => new Promise((resolve) => {
  const { signs = [], rows, layout, anchor } = view;
  const before = JSON.stringify(view.seen);
  const watched = layout && either(layout.signs, layout.page_signs);
  let delay = 15;
  let pending = null;
  const finish = (changed) => {
    observer.disconnect();
    clearTimeout(pending);
    clearTimeout(limit);
    resolve(changed);
  };
  const live = (sign) => sign.isConnected && sign.matches(watched) && shown(sign);
  const check = () => {
    pending = null;
    // While a sign stays, the answer cannot have ended, whatever else a spinner or a stream changes.
    if (signs.length) return (rows[0].isConnected && signs.some(live)) || finish(true);
    delay = Math.min(delay * 2, 500);
    return JSON.stringify(api.probe(anchor)) === before || finish(true);
  };
  const observer = new MutationObserver(() => (pending ??= setTimeout(check, delay)));
  const limit = setTimeout(finish, ms, false);
  api.endWait?.();
  api.endWait = () => finish(false);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: !signs.length });
  pending = setTimeout(check, delay);
});
