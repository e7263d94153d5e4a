// What the pages gain from JavaScript: completions, keys, removal of broken pictures, and Back that reloads.

const box = document.querySelector("#q");

function offerCompletions(form) {
  const list = Object.assign(document.createElement("ul"), { id: "completions", className: "completions" });
  Object.assign(list, { role: "listbox", ariaLabel: "Completions", hidden: true });
  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  box.setAttribute("aria-controls", list.id);
  form.append(list);
  let typed = box.value;
  let chosen = -1; // what was typed
  let pending;

  function option(text, index) {
    const item = Object.assign(document.createElement("li"), { id: `completion-${index}`, role: "option" });
    const shared = text.toLowerCase().startsWith(typed.toLowerCase()) ? typed.length : 0;
    item.append(text.slice(0, shared), Object.assign(document.createElement("b"), { textContent: text.slice(shared) }));
    item.onclick = () => {
      box.value = text;
      form.requestSubmit();
    };
    return item;
  }

  function show(completions) {
    pending?.abort(); // a late answer must not open the list again
    list.replaceChildren(...completions.map(option));
    list.hidden = !completions.length;
    box.ariaExpanded = String(!list.hidden);
    box.removeAttribute("aria-activedescendant");
    chosen = -1;
  }

  function step(by) {
    const places = list.children.length + 1;
    chosen = ((chosen + 1 + by + places) % places) - 1;
    [...list.children].forEach((item, index) => (item.ariaSelected = String(index === chosen)));
    box.value = list.children[chosen]?.textContent ?? typed;
    box.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
  }

  box.addEventListener("input", async () => {
    typed = box.value;
    if (!typed.trim()) return show([]);
    pending?.abort();
    const { signal } = (pending = new AbortController());
    try {
      // The page's address may hold a password, which fetch() refuses and `location.origin` leaves out.
      const url = new URL(`${form.dataset.suggest}?${new URLSearchParams({ q: typed })}`, location.origin + location.pathname);
      const answer = await fetch(url, { signal });
      show(answer.ok ? (await answer.json())[1] : []);
    } catch {
      if (!signal.aborted) show([]);
    }
  });
  box.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") {
      if (list.hidden) box.blur();
      else box.value = typed;
      show([]);
    } else if (by) {
      event.preventDefault();
      if (!list.hidden) step(by);
      else if (by > 0) moveFocus(1);
    }
  });
  box.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the box
}

function moveFocus(by) {
  const stops = [box, ...document.querySelectorAll("[data-result]")];
  const at = stops.findIndex((stop) => stop.closest("li")?.contains(document.activeElement));
  const next = stops[Math.max(at, 0) + by];
  next?.focus({ preventScroll: true });
  (next?.closest("li") ?? next)?.scrollIntoView({ block: "nearest" });
}

function obeyKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const onResult = event.target.matches("[data-result]"); // elsewhere the arrows still scroll
  const action = {
    "/": () => (box.focus(), box.select()),
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    n: () => document.querySelector("a[rel=next]")?.click(),
    p: () => document.querySelector("a[rel=prev]")?.click(),
    ...(onResult && { ArrowDown: () => moveFocus(1), ArrowUp: () => moveFocus(-1) }),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

if (box) {
  offerCompletions(box.form);
  document.addEventListener("keydown", obeyKey);
}

for (const picture of document.querySelectorAll(".pictures img, article img")) {
  const drop = () => (picture.closest("li") ?? picture).remove();
  picture.addEventListener("error", drop);
  if (picture.complete && !picture.naturalWidth) picture.decode().catch(drop); // it failed before this script ran
}

// Choosing a result on /browse loads a new page, which would lose the place in the list.
const list = document.querySelector(".choices .scroller");
const current = list?.querySelector("li:has([aria-current])");
if (current) list.scrollTop = current.offsetTop - list.offsetTop - list.clientHeight / 3;

// Back loads the page again, since its text may have been blocked meanwhile, so the reader's place is saved here.
// It is saved as an element and its offset, because pictures that load lazily change the distance from the top.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const scrollers = [document.documentElement, ...all(".scroller")].filter(
  (each) => each === document.documentElement || getComputedStyle(each).overflowY === "auto",
);
const blocksOf = (scroller) => all("header, main :is(p, li, h2, h3, h4, h5, h6, summary)", scroller);
const topOf = (element) => element.getBoundingClientRect().top;

function savePlace() {
  const positions = scrollers.map((scroller) => {
    const blocks = blocksOf(scroller);
    const edge = Math.max(topOf(scroller), 0);
    const index = blocks.findIndex((block) => block.checkVisibility?.() !== false && block.getBoundingClientRect().bottom > edge);
    return scroller.scrollTop && index >= 0 ? [index, topOf(blocks[index])] : [];
  });
  const open = all("details").map((details) => details.open);
  const focused = all("[data-result]").indexOf(document.activeElement);
  sessionStorage.setItem(location.href, JSON.stringify({ positions, open, focused }));
}

function restorePlace({ positions, open, focused }) {
  all("details").forEach((details, index) => (details.open = open[index] ?? details.open));
  all("[data-result]")[focused]?.focus({ preventScroll: true });
  scrollers.forEach((scroller, at) => {
    const [index, top] = positions[at] ?? [];
    const block = blocksOf(scroller)[index];
    scroller.scrollTop = block ? scroller.scrollTop + topOf(block) - top : 0;
  });
}

// The back-forward cache keeps a page whatever its headers say, so a page is hidden as it is left.
addEventListener("pagehide", () => {
  try {
    if (!document.body.hidden) savePlace();
  } finally {
    document.body.hidden = true;
  }
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
const place = isReturn && JSON.parse(sessionStorage.getItem(location.href));
history.scrollRestoration = "manual";
if (place) restorePlace(place);
// A stored copy with no section to open at opens at its first mark.
else if (document.querySelector(".pane#here")) document.querySelector("article mark")?.scrollIntoView({ block: "nearest" });
