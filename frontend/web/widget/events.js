// Opens and closes the dialog, takes its keys, and keeps it in the page.

const host = make("orbweb-search");
let isPressedOutside;

function open() {
  if (!dialog.open) {
    dialog.showModal();
    search();
  }
  box.select();
}

function obeyKey(event) {
  const { key = "", code, type } = event;
  // On a keyboard with another script, K is known by its place.
  const isK = /^[ -~]$/.test(key) ? key.toLowerCase() === "k" : code === "KeyK";
  const isShortcut = isK && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey;
  if (!dialog.open && !isShortcut) return;
  event.stopImmediatePropagation(); // the site's own shortcuts cannot see that this is a text box
  if (type !== "keydown" || event.isComposing) return;
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (isShortcut) {
    event.preventDefault();
    if (dialog.open) dialog.close();
    else open();
  } else if (by && rows.length && !host.shadowRoot.activeElement?.matches("select")) {
    event.preventDefault();
    do choose((chosen + by + rows.length) % rows.length, true);
    while (rows[chosen].className === "alternate"); // Tab reaches those
  }
}

// A site that moves between pages without loading them may replace the body, or all that is in it.
function attach() {
  launcher.hidden = Boolean(document.querySelector("[data-orbweb]"));
  if (host.isConnected || !document.body) return;
  dialog.close();
  document.body.append(host);
}

launcher.onclick = open;
close.onclick = () => dialog.close();
box.oninput = () => search({}, 0);
period.onchange = order.onchange = () => search(changes, 0);
if (options.token) everything.onclick = () => (box.focus(), search({ ...changes, limit: (changes.limit ?? PAGE_SIZE) + PAGE_SIZE }, rows.length));
list.onclick = (event) => {
  if (!event.target.closest("a")) return;
  if (SERVED.countsSearches) ask("api/opened", { q: box.value, prefix: 1 }, { method: "POST", keepalive: true }).catch(() => {});
  dialog.close();
};
form.onsubmit = async (event) => {
  event.preventDefault();
  await searching; // Enter may come before the answer does
  if (rows.length) rows[chosen].click();
  else search();
};
// Only the backdrop is the dialog itself. A drag from the box that ends there is a click on it too.
dialog.onpointerdown = (event) => (isPressedOutside = event.target === dialog);
dialog.onclick = (event) => {
  if (isPressedOutside && event.target === dialog) dialog.close();
};
dialog.onclose = () => dialog.open || forget(); // the event comes late, and it may be open again
addEventListener("pagehide", forget);
addEventListener("pageshow", () => dialog.open && search());
for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, obeyKey, true);
addEventListener("click", (event) => {
  if (!event.target.closest?.("[data-orbweb]")) return;
  event.preventDefault();
  open();
});

const sheet = new CSSStyleSheet(); // unlike a <style>, this is allowed under the site's own strict CSP
const scheme = ["light", "dark"].includes(options.theme) ? options.theme : "light dark";
sheet.replaceSync(`${SERVED.style}.launcher,dialog{color-scheme:${scheme}}`);
host.attachShadow({ mode: "open" }).append(launcher, dialog);
host.shadowRoot.adoptedStyleSheets = [sheet];
new MutationObserver(attach).observe(document, { childList: true, subtree: true });
attach();
