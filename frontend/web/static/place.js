// Keeps the reader's place. Back loads a page again, since its text may have been blocked meanwhile.
// A place is saved as an element and its offset, because pictures that load lazily change the distance from the top.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const scrollers = [document.documentElement, ...all(".scroller")].filter(
  (each) => each === document.documentElement || getComputedStyle(each).overflowY === "auto",
);
const blocksOf = (scroller) => all("header, main :is(p, li, h2, h3, h4, h5, h6, summary, pre)", scroller);
const topOf = (element) => element.getBoundingClientRect().top;
const items = all("li:has([data-result])");
const choices = document.querySelector(".choices");
let lastItem = items.findIndex((item) => item.querySelector("[aria-current]")); // that was focused or clicked

// A browser that blocks cookies refuses storage too, and the page must work all the same.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
const save = (key, value) => withStorage((storage) => storage.setItem(key, JSON.stringify(value)));
const load = (key) => withStorage((storage) => JSON.parse(storage.getItem(key)));

function savePlace() {
  const positions = scrollers.map((scroller) => {
    const blocks = blocksOf(scroller);
    const edge = Math.max(topOf(scroller), 0);
    const index = blocks.findIndex((block) => block.checkVisibility?.() !== false && block.getBoundingClientRect().bottom > edge);
    return scroller.scrollTop && index >= 0 ? [index, topOf(blocks[index])] : [];
  });
  save(location.href, { positions, open: all("details").map((details) => details.open), lastItem });
  if (choices) save(choices.dataset.list, { top: choices.querySelector(".scroller").scrollTop, lastItem });
}

function restorePositions(positions) {
  scrollers.forEach((scroller, at) => {
    const [index, top] = positions[at] ?? [];
    const block = blocksOf(scroller)[index];
    scroller.scrollTop = block ? scroller.scrollTop + topOf(block) - top : 0;
  });
}

// On /browse each page that is read loads the list beside it again.
function keepList() {
  const saved = load(choices.dataset.list);
  const back = document.querySelector(".back a");
  if (back && saved) choices.querySelector(".scroller").scrollTop = saved.top;
  if (lastItem >= 0) items[lastItem].scrollIntoView({ block: "nearest" });
  else if (back && items[saved?.lastItem]) back.hash = items[(lastItem = saved.lastItem)].id;
}

// A stored copy opens at its section, or else at its first mark.
function showPassage() {
  const section = document.querySelector("article #here");
  if (section) section.scrollIntoView();
  else document.querySelector("article mark")?.scrollIntoView({ block: "nearest" });
}

// Scrolls now, and again after each picture that loads, until the reader moves.
function holdInView(scroll) {
  const held = new AbortController();
  const options = { capture: true, passive: true, signal: held.signal };
  for (const type of ["load", "error"]) document.querySelector("article")?.addEventListener(type, scroll, options);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => held.abort(), options);
  scroll();
}

for (const [index, item] of items.entries()) {
  for (const type of ["focusin", "click"]) item.addEventListener(type, () => (lastItem = index));
}

// The back-forward cache keeps a page whatever its headers say, so a page is hidden as it is left.
addEventListener("pagehide", () => {
  if (!document.body.hidden) savePlace();
  document.body.hidden = true;
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

history.scrollRestoration = "manual";
const place = performance.getEntriesByType("navigation")[0]?.type !== "navigate" && load(location.href);
if (choices) keepList();
if (place) {
  all("details").forEach((details, index) => (details.open = place.open[index] ?? details.open));
  items[place.lastItem]?.querySelector("[data-result]").focus({ preventScroll: true });
  holdInView(() => restorePositions(place.positions));
} else holdInView(showPassage);
