// Tells the log of searches, once, that this search led to a page being opened. It does not say which.

const results = document.querySelector("[data-opened]");
let isReported = false;

function report(event) {
  if (isReported || event.button > 1 || !event.target.closest("[data-result], .section, .source, .alternates a, [data-copy]")) return;
  isReported = true;
  // The page's address may hold a password, which a beacon refuses and `location.origin` leaves out.
  navigator.sendBeacon(new URL(results.dataset.opened, location.origin + location.pathname));
}

for (const type of ["click", "auxclick"]) results.addEventListener(type, report);
