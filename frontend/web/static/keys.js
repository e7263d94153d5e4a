// Keys: `/` for the search box, `j` and `k` for results, `n` and `p` for pages.

const box = document.querySelector("#q");

function moveFocus(by) {
  const items = [...document.querySelectorAll("li:has([data-result])")];
  const focused = items.findIndex((item) => item.contains(document.activeElement));
  const at = focused < 0 ? items.findIndex((item) => item.querySelector("[aria-current]")) : focused;
  if (at === 0 && by < 0) return box.focus();
  const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top >= 0) : items[at + by];
  next?.querySelector("[data-result]").focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

// On a keyboard with another script, a key is known by its place.
function latinKey({ key, code }) {
  return /^\p{L}$/u.test(key) && !/\p{Script=Latin}/u.test(key) ? code.replace("Key", "").toLowerCase() : key;
}

function obeyKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  const onResult = event.target.matches("[data-result]"); // elsewhere the arrows still scroll
  const action = {
    "/": () => (box.focus(), box.select()),
    j: () => moveFocus(1),
    k: () => moveFocus(-1),
    n: () => document.querySelector("a[rel=next]")?.click(),
    p: () => document.querySelector("a[rel=prev]")?.click(),
    ...(onResult && { ArrowDown: () => moveFocus(1), ArrowUp: () => moveFocus(-1) }),
  }[latinKey(event)];
  if (!action) return;
  event.preventDefault();
  action();
}

if (box) document.addEventListener("keydown", obeyKey);
