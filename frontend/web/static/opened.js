// Tells the log of searches, once, that this search led to a page being opened. It does not say which.

const results = document.querySelector("[data-opened]");
// The page's address may hold a password, which a beacon refuses and `location.origin` leaves out.
const opened = new URL(results.dataset.opened, location.origin + location.pathname);

function report(event) {
  if (history.state?.isReported || event.button > 1 || !event.target.closest("[data-result], .section, .source, .alternates a, [data-copy]")) return;
  history.replaceState({ isReported: true }, ""); // it outlasts Back
  navigator.sendBeacon(opened);
}

for (const type of ["click", "auxclick"]) results.addEventListener(type, report);
if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") navigator.sendBeacon(new URL(`returned${location.search}`, opened));
