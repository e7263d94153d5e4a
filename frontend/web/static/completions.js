// The search box: completions under it, and links that take along what has been typed in it.

const box = document.querySelector("#q");
const list = document.querySelector("#completions");
let typed = box?.value;
let chosen = -1; // what was typed
let request; // aborts the one under way
let isCurrent = true; // the list is for what was last typed
let stepsWaiting = 0; // presses of Down that came before the list did

function option(text, index) {
  const item = Object.assign(document.createElement("li"), { id: `completion-${index}`, role: "option" });
  const shared = startsAsTyped(text) ? typed.length : 0;
  item.append(text.slice(0, shared), Object.assign(document.createElement("b"), { textContent: text.slice(shared) }));
  item.onclick = () => {
    box.value = text;
    box.form.requestSubmit();
  };
  return item;
}

function startsAsTyped(text) {
  return text.toLowerCase().startsWith(typed.toLowerCase());
}

function show(completions) {
  list.replaceChildren(...completions.map(option));
  list.hidden = !completions.length;
  box.ariaExpanded = String(!list.hidden);
  box.removeAttribute("aria-activedescendant");
  chosen = -1;
}

function close() {
  request?.abort(); // a late answer must not open the list again
  isCurrent = true;
  show([]);
}

function step(by) {
  const places = list.children.length + 1;
  chosen = ((chosen + 1 + by + places) % places) - 1;
  [...list.children].forEach((item, index) => (item.ariaSelected = String(index === chosen)));
  box.value = list.children[chosen]?.textContent ?? typed;
  box.setAttribute("aria-activedescendant", list.children[chosen]?.id ?? "");
}

async function fetchCompletions(signal) {
  // The page's address may hold a password, which fetch() refuses and `location.origin` leaves out.
  const url = new URL(box.form.dataset.suggest, location.origin + location.pathname);
  url.search = new URLSearchParams(new FormData(box.form));
  const answer = await fetch(url, { signal });
  return answer.ok ? (await answer.json())[1] : [];
}

async function complete() {
  typed = box.value;
  if (!typed.trim()) return close();
  request?.abort();
  const { signal } = (request = new AbortController());
  [isCurrent, stepsWaiting] = [false, 0];
  show([...list.children].map((item) => item.textContent).filter(startsAsTyped));
  const completions = await fetchCompletions(signal).catch(() => []);
  if (signal.aborted) return;
  show(completions);
  isCurrent = true;
  if (stepsWaiting && completions.length) step(stepsWaiting);
}

function obeyKey(event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (event.key === "Escape") {
    if (list.hidden) box.blur();
    else box.value = typed;
    close();
  } else if (by) {
    event.preventDefault();
    if (!isCurrent) stepsWaiting = Math.max(stepsWaiting + by, 0);
    else if (!list.hidden) step(by);
    else if (by > 0) document.querySelector("[data-result]")?.focus();
  }
}

function updateLinks() {
  for (const link of document.querySelectorAll("[data-keeps-query]")) {
    const parameters = new URLSearchParams(link.search);
    if ((parameters.get("q") ?? "") === box.value) continue;
    parameters.set("q", box.value);
    for (const name of ["page", "match", "spell", "prefix"]) parameters.delete(name); // they were for the last query
    link.search = parameters;
  }
}

if (box) {
  Object.assign(box, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  box.setAttribute("aria-controls", list.id);
  box.addEventListener("input", complete);
  box.addEventListener("input", updateLinks);
  box.addEventListener("keydown", obeyKey);
  box.addEventListener("blur", close);
  box.addEventListener("blur", updateLinks);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the box
}
