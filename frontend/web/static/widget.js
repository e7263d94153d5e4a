// Orbweb's search dialog for any site: <script src="https://search.example.edu/widget.js" defer></script>
// Options, as attributes of that tag: data-site, data-lang, data-theme, data-token. Results are only ever set as text.
(() => {
  const { src, dataset: options } = document.currentScript;
  const LIMIT = 8;
  const ALTERNATES = 6;
  const STYLE = `
    :host { all: initial !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    .launcher, dialog {
      --paper: light-dark(#fff, #1b2322); --line: light-dark(#e3e0d7, #364140); --ink: light-dark(#1b2523, #eef2f0);
      --faint: light-dark(#56605e, #a5b1ae); --accent: light-dark(#0d6b63, #6fd6c6);
      --wash: light-dark(#e9f4f1, #17332f); --mark: light-dark(#ffe9a8, #51431a);
      color-scheme: ${["light", "dark"].includes(options.theme) ? options.theme : "light dark"};
      font: 14px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; direction: ltr;
      color: var(--ink); background: var(--paper); border: 1px solid var(--line);
    }
    .launcher {
      position: fixed; z-index: 2147483647; right: 20px; bottom: 20px; display: flex; align-items: center; gap: 8px;
      padding: 9px 14px; border-radius: 12px; box-shadow: 0 4px 18px #0003; font-weight: 500; cursor: pointer;
    }
    svg { flex: none; width: 18px; height: 18px; fill: none; stroke: var(--accent); stroke-width: 2; stroke-linecap: round; }
    kbd, .close { padding: 2px 7px; border: 1px solid var(--line); border-radius: 6px; background: none; color: var(--faint); font: inherit; font-size: 12px; }
    .close { cursor: pointer; }
    dialog { width: min(660px, 100% - 20px); max-width: none; max-height: 78dvh; margin: 10dvh auto auto; padding: 0; border-radius: 16px; box-shadow: 0 24px 70px #0006; }
    dialog[open] { display: flex; flex-direction: column; }
    dialog::backdrop { background: #0c141399; backdrop-filter: blur(2px); }
    form { display: flex; align-items: center; gap: 12px; padding: 0 18px; }
    input { flex: 1; width: 0; padding: 16px 0; border: 0; outline: 0; background: none; color: inherit; font: inherit; font-size: 17px; }
    input::placeholder { color: var(--faint); }
    #results { overflow-y: auto; overscroll-behavior: contain; padding: 8px; border-top: 1px solid var(--line); }
    #results a { display: block; padding: 9px 12px; border-radius: 10px; color: var(--faint); text-decoration: none; overflow-wrap: anywhere; }
    #results [aria-selected="true"] { background: var(--wash); }
    #results .section { padding: 4px 12px 4px 28px; color: var(--accent); font-size: 13px; }
    #results .alternate { display: inline-block; max-width: 80%; margin: 2px 0 6px 12px; padding: 2px 9px; border: 1px solid var(--line); font-size: 12px; }
    #results .alternate + .alternate { margin-left: 5px; }
    .section, .alternate, b, small { display: block; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
    b { color: var(--ink); font-size: 15px; font-weight: 600; }
    small { color: var(--accent); font-size: 12px; }
    span { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; font-size: 13px; }
    mark { background: var(--mark); color: var(--ink); border-radius: 3px; }
    .foot { display: flex; justify-content: space-between; gap: 16px; padding: 10px 18px; border-top: 1px solid var(--line); color: var(--faint); font-size: 13px; }
    .foot a { flex: none; color: var(--accent); }
    @media (max-width: 600px) { dialog { margin-top: 10px; max-height: calc(100dvh - 20px); } }
    @media (hover: none) { kbd { display: none; } }
    @media print { .launcher { display: none; } }`;

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function lens() {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    path.setAttribute("d", "M18 10.5a7.5 7.5 0 1 1-15 0 7.5 7.5 0 0 1 15 0M16 16l5 5");
    svg.append(path);
    return svg;
  }

  function address(route, parameters) {
    const lang = options.lang ?? document.documentElement.lang; // read each time, since a page may switch it
    const all = { ...parameters, ...(options.site && { site: options.site }), ...(lang && { lang }) };
    return new URL(`${route}?${new URLSearchParams(all)}`, src).href;
  }

  const isMac = /Mac|iP/.test(navigator.platform);
  const launcher = make("button", { className: "launcher", ariaHasPopup: "dialog", onclick: open }, lens(), "Search", make("kbd", {}, isMac ? "⌘ K" : "Ctrl K"));
  const box = make("input", { role: "combobox", ariaLabel: "Search", ariaExpanded: "false", placeholder: "Search", autocomplete: "off", spellcheck: false });
  const close = make("button", { className: "close", type: "button", ariaLabel: "Close (Esc)", onclick: () => dialog.close() }, "Esc");
  const form = make("form", {}, lens(), box, close);
  const list = make("div", { id: "results", role: "listbox", ariaLabel: "Results", hidden: true });
  const status = make("div", { role: "status" }, "Type to search.");
  const everything = make("a", { href: address("search", {}) }, "Open the search page");
  const dialog = make("dialog", { ariaLabel: "Search" }, form, list, make("div", { className: "foot" }, status, everything));
  box.setAttribute("aria-controls", list.id);
  let chosen = 0;
  let pending; // aborts the search under way
  let searching = Promise.resolve();

  function open() {
    if (!dialog.open) {
      dialog.showModal();
      searchAgain();
    }
    box.select();
  }

  // Results are never kept while they are out of sight, since a page may be blocked meanwhile.
  function forget() {
    pending?.abort();
    show([], "", chosen);
  }

  function searchAgain() {
    forget();
    startSearch(chosen);
  }

  function startSearch(selected) {
    pending?.abort();
    pending = new AbortController();
    searching = search(box.value, selected, pending.signal);
  }

  function choose(index) {
    chosen = index;
    [...list.children].forEach((item, at) => (item.ariaSelected = String(at === index)));
    box.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function marked({ snippet, highlights }) {
    const points = [...snippet]; // the offsets count code points
    const cuts = [0, ...highlights.flat(), points.length];
    return cuts.slice(1).map((end, index) => {
      const text = points.slice(cuts[index], end).join("");
      return index % 2 ? make("mark", {}, text) : text;
    });
  }

  function option(url, className, ...children) {
    const href = /^https?:\/\//i.test(url) ? url : address("browse", { url });
    return make("a", { role: "option", className, href, onclick: () => dialog.close() }, ...children);
  }

  function rows(hit) {
    const { sections = [], alternates = [] } = hit;
    const url = hit.section_url ?? hit.url;
    const day = hit.date && new Date(hit.date).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
    return [
      option(
        url,
        "",
        make("b", {}, hit.title || hit.display_url),
        make("small", {}, hit.section ? `› ${hit.section}` : hit.display_url.replace(/^https?:\/\//, "")),
        make("span", {}, ...(day ? [make("time", { dateTime: hit.date }, day), " · "] : []), ...marked(hit)),
      ),
      ...sections.filter((each) => each.url !== url).map((each) => option(each.url, "section", `› ${each.title}`)),
      ...alternates.slice(0, ALTERNATES).map((each) => option(each.url, "alternate", each.label)),
    ];
  }

  function show(hits, message, selected = 0) {
    list.replaceChildren(...hits.flatMap(rows));
    [...list.children].forEach((item, index) => Object.assign(item, { id: `result-${index}`, onpointermove: () => choose(index) }));
    list.hidden = !hits.length;
    list.scrollTop = 0;
    box.ariaExpanded = String(!list.hidden);
    status.textContent = message;
    choose(hits.length ? Math.min(selected, list.children.length - 1) : selected);
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  async function search(query, selected, signal) {
    async function ask(q, match = "all") {
      const headers = options.token ? { authorization: `Bearer ${options.token}` } : {};
      const answer = await (await fetch(address("api/search", { q, match, limit: LIMIT }), { headers, signal })).json();
      if (answer.error) throw answer;
      return { ...answer, q, match };
    }
    everything.href = address("search", { q: query });
    if (!query.trim()) return show([], "Type to search.");
    try {
      const exact = await ask(query);
      let found = exact;
      let note = "";
      if (!found.total && /[\p{L}\p{N}_]$/u.test(query)) found = await ask(`${query}*`); // a word half typed
      if (!found.total && exact.suggestion) {
        const corrected = options.site ? exact.suggestion.replace(`site:${options.site} `, "") : exact.suggestion;
        [found, note] = [await ask(corrected), ` for “${corrected}”`];
      }
      if (!found.total) [found, note] = [await ask(query, "any"), " with some of the words"];
      if (!found.total) return show([], `No results for “${query}”.`);
      everything.href = address("search", { q: found.q, match: found.match });
      show(found.results, `${found.total.toLocaleString("en")} result${found.total > 1 ? "s" : ""}${note}`, selected);
    } catch (failure) {
      if (signal.aborted) return;
      show([], failure.error?.message ?? "Search cannot be reached from this page.");
      if (!failure.error) console.error(`Orbweb: is the server up, and started with --allow-origin ${location.origin}?`);
    }
  }

  box.oninput = () => startSearch(0);
  dialog.onclose = () => dialog.open || forget(); // the event comes late, and it may be open again
  addEventListener("pagehide", forget);
  addEventListener("pageshow", () => dialog.open && searchAgain());
  form.onsubmit = async (event) => {
    event.preventDefault();
    await searching; // Enter may come before the answer does
    (list.children[chosen] ?? everything).click();
  };
  dialog.onclick = (event) => {
    if (event.target === dialog) dialog.close(); // only the backdrop is the dialog itself
  };
  dialog.onkeydown = (event) => {
    event.stopPropagation(); // the site's own shortcuts cannot see that this is a text box
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by || event.isComposing || list.hidden) return;
    event.preventDefault();
    do choose((chosen + by + list.children.length) % list.children.length);
    while (list.children[chosen].className === "alternate"); // Tab reaches those
    list.children[chosen].scrollIntoView({ block: "nearest" });
  };

  function install() {
    const host = make("orbweb-search");
    const root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet(); // unlike a <style>, this is allowed under the site's own strict CSP
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    launcher.hidden = Boolean(document.querySelector("[data-orbweb]"));
    root.append(launcher, dialog);
    document.body.append(host);
    document.addEventListener("click", (event) => {
      if (!event.target.closest?.("[data-orbweb]")) return;
      event.preventDefault();
      open();
    });
    const onShortcut = (event) => {
      if (event.key?.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
      event.preventDefault();
      if (dialog.open) dialog.close();
      else open();
    };
    document.addEventListener("keydown", onShortcut, { capture: true });
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", install);
  else install();
})();
