// Asks the server, on every keystroke.

const PAGE_SIZE = 8;
const MOST_RESULTS = 96;
const PATIENCE = 1000; // milliseconds for which the last query's results stay, dimmed
const TIME_OUT = 8000;
let changes = {}; // to the parameters, for the query that is in the box
let request; // aborts the search under way
let searching;

function ask(route, parameters, init) {
  const headers = options.token ? { authorization: `Bearer ${options.token}` } : {};
  return fetch(address(route, parameters), { headers, ...init });
}

function offerChange(label, change) {
  Object.assign(offer, { hidden: false, textContent: label, onclick: () => (box.focus(), search({ ...changes, ...change }, 0)) });
}

function present({ results, total, total_all, corrected }, q) {
  const count = ngettext("%(count)s result", "%(count)s results", total);
  const searched = corrected?.replace(/^((site|after):\S+ )+/, "");
  const note = searched ? ` · ${gettext("Showing results for %(query)s", `“${searched}”`)}` : "";
  show(results, total ? count + note : gettext("No results for “%(query)s”", q));
  if (searched) offerChange(gettext("Search instead for %(query)s", `“${q}”`), { spell: "0" });
  else if (total_all) offerChange(gettext("%(count)s with every word", total_all), { match: "all" });
  if (results.some((hit) => hit.date)) period.hidden = order.hidden = false;
  if (total > results.length && results.length < MOST_RESULTS) everything.hidden = false;
}

async function run({ signal }) {
  const q = box.value;
  const parameters = { q, after: period.value, sort: order.value, prefix: 1, ...changes };
  everything.href = address("search", q.trim() && parameters);
  if (!q.trim()) return show([], gettext("Type to search."));
  list.ariaBusy = true;
  const waiting = setTimeout(() => show([], gettext("Searching…")), PATIENCE);
  const timeOut = AbortSignal.timeout(TIME_OUT);
  try {
    const response = await ask("api/search", { match: "auto", limit: PAGE_SIZE, ...parameters }, { signal: AbortSignal.any([signal, timeOut]) });
    const answer = await response.json();
    if (answer.error) show([], answer.error.message);
    else present(answer, q);
  } catch {
    if (signal.aborted) return;
    if (timeOut.aborted) return show([], gettext("Search is not answering. Press Enter to try again."));
    show([], gettext("Search cannot be reached from this page."));
    console.error(`Orbweb: is the server up, and started with --allow-origin ${location.origin}?`);
  } finally {
    clearTimeout(waiting);
  }
}

function search(changed = changes, selected = chosen) {
  request?.abort();
  [changes, chosen] = [changed, selected];
  searching = run((request = new AbortController()));
}

// Results are never kept while they are out of sight, since a page may be blocked meanwhile.
function forget() {
  request?.abort();
  show([], "");
}
