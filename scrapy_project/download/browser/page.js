// Runs before a page's own scripts. The crawler calls `orbweb.settle` and then `orbweb.snapshot`.
(() => {
  const FEW_LETTERS = 20;
  const LONGEST_TIMER_MS = 2000;
  const { setTimeout: later, clearTimeout: cancel, requestIdleCallback: whenIdle } = window;
  const timers = new Set();
  let inTimer = false;

  // These outlive a page in its tab.
  if (window === top && location.protocol !== "about:") {
    sessionStorage.clear();
    window.name = "";
  }

  // Peer connections would bypass the crawler, which makes every request for the page.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];

  // A page that has set a short timer is not finished. One that a timer sets is polling, and never ends.
  window.setTimeout = (action, delay, ...rest) => {
    if (typeof action !== "function") return later(action, delay, ...rest);
    const id = later(() => {
      timers.delete(id);
      inTimer = true;
      try {
        action(...rest);
      } finally {
        inTimer = false;
      }
    }, delay);
    if (!inTimer && !(delay > LONGEST_TIMER_MS)) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    cancel(id);
  };

  const shadowRoots = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => (each.shadowRoot ? [each.shadowRoot, ...shadowRoots(each.shadowRoot)] : []));

  // Without digits, so that a clock does not count as a change.
  const wording = () =>
    [document.body, ...shadowRoots(document)].map((root) => root?.innerText ?? root?.textContent ?? "").join("").replace(/[\d\s]/g, "");

  // The page that a URL names: `#/guide?id=intro` and `#/guide#intro` are sections of `#/guide`.
  const routeOf = (hash) => {
    if (!/^#[/!]/.test(hash)) return "";
    const route = hash.slice(1).split("#")[0];
    return (window.$docsify ? route.split("?")[0] : route).replace(/^!?\/?$/, "");
  };

  const settle = async (quietMs) => {
    const before = wording();
    await new Promise((done) => later(done, quietMs));
    // Frameworks queue their rendering as tasks, which a busy machine may not have reached yet.
    const { didTimeout } = await new Promise((done) => whenIdle(done, { timeout: 500 }));
    const after = wording();
    const isQuiet = before === after && !didTimeout && document.readyState === "complete";
    const isPlaceholder = after.length <= FEW_LETTERS && /^$|…|\.\.\.|load|wait|script/i.test(after);
    return { isQuiet, isPlaceholder, isShort: after.length <= FEW_LETTERS, timers: timers.size };
  };

  const snapshot = (routeParameter) => {
    const roots = [document, ...shadowRoots(document)];
    const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
    const [address, route] = [location.href.split("#")[0], routeOf(location.hash)];
    const sections = new Map();
    for (const link of all("a[href]")) {
      if (!/^#[/!]/.test(link.hash)) continue;
      const [target, targetRoute] = [link.href.split("#")[0], routeOf(link.hash)];
      if (target === address && targetRoute === route) {
        const id = link.hash.match(/.(?:#|[?&]\w+=)([^#&=]+)$/)?.[1] ?? "";
        sections.set(id, link.hash.slice(1)).set(URL.parse(`a:?a=${id}`).searchParams.get("a"), link.hash.slice(1));
      }
      // The HTML reader drops fragments, so a route passes through it as a parameter.
      const parameter = `${target.includes("?") ? "&" : "?"}${routeParameter}=${encodeURIComponent(targetRoute)}`;
      link.href = target + (targetRoute ? parameter : "");
    }
    // Where the fragment holds the route, a section can only be opened by the page's own link to it.
    for (const element of /^#[/!]/.test(location.hash) ? all("[id]") : []) {
      if (sections.has(element.id)) element.id = sections.get(element.id);
      else element.removeAttribute("id");
    }
    for (const element of all("noscript, script:not([type='application/ld+json'])")) element.remove();
    const root = document.documentElement;
    const html = root.cloneNode(false).outerHTML.replace("</html>", "") + root.getHTML({ shadowRoots: roots.slice(1) });
    return { url: address + (route && `#${route}`), html: `<!DOCTYPE html>${html}` };
  };

  Object.defineProperty(window, "orbweb", { value: Object.freeze({ settle, snapshot }) });
})();
