// What the admin pages gain from JavaScript: live progress, and a Save button only where there is something to save.

const POLL_MILLISECONDS = 700;

const live = () => document.querySelector("#live");
const nameOf = (control) => control?.ariaLabel ?? control?.name ?? "";
const controls = () => [...live().querySelectorAll("input[type=text], select, button")];

function showSaveButtons() {
  for (const select of document.querySelectorAll(".schedule select")) {
    select.form.querySelector("button").hidden = select.selectedOptions[0].defaultSelected;
  }
}

// Loads the page again in place, and keeps what is being typed.
async function reload() {
  const page = new DOMParser().parseFromString(await (await fetch(location.pathname)).text(), "text/html");
  const fresh = page.querySelector("#live");
  if (!fresh) return location.reload();
  const isEdited = (control) => (control.options ? !control.selectedOptions[0].defaultSelected : control.value);
  const edited = new Map(controls().filter(isEdited).map((control) => [nameOf(control), control.value]));
  const focused = nameOf(document.activeElement);
  live().replaceWith(fresh);
  for (const control of controls().filter(nameOf)) {
    if (edited.has(nameOf(control))) control.value = edited.get(nameOf(control));
    if (nameOf(control) === focused) control.focus({ preventScroll: true });
  }
  showSaveButtons();
  document.querySelector("#announcement").textContent = fresh.querySelector(".working b, .outcome p")?.textContent;
}

function showProgress({ text, url, share }) {
  const bar = document.querySelector("#share");
  if (!bar) return;
  if (share) bar.value = share;
  else bar.removeAttribute("value");
  document.querySelector("#text").textContent = text;
  document.querySelector("#url").textContent = url;
}

async function poll() {
  try {
    if (document.hidden) return;
    const answer = await fetch(live().dataset.progress);
    if (answer.status === 403) return location.reload(); // signed out
    const progress = await answer.json();
    if (progress.version === live().dataset.version) showProgress(progress);
    else await reload();
  } catch {
    showProgress({ text: "The server is not answering. The crawl goes on when it is back.", url: "" });
  } finally {
    setTimeout(poll, POLL_MILLISECONDS);
  }
}

if (live()) {
  showSaveButtons();
  document.addEventListener("change", showSaveButtons);
  setTimeout(poll, POLL_MILLISECONDS / 2);
}

// The back-forward cache would show a page after its reader has signed out.
addEventListener("pageshow", (event) => event.persisted && location.reload());
