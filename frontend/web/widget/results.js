// The list of results, and the one that is chosen in it.

const MOST_ALTERNATES = 6;
let rows = [];
let chosen = 0;

function marked({ snippet, highlights }) {
  const points = [...snippet]; // the offsets count code points
  const cuts = [0, ...highlights.flat(), points.length];
  return cuts.slice(1).map((end, index) => {
    const text = points.slice(cuts[index], end).join("");
    return index % 2 ? make("mark", {}, text) : text;
  });
}

function row(url, className, ...children) {
  const href = /^https?:\/\//i.test(url) ? url : !options.token && address("browse", { url });
  return make("a", { role: "option", className, ...(href && { href }) }, ...children);
}

function rowsOf(hit) {
  const { sections = [], alternates = [], missing, date } = hit;
  const url = hit.section_url ?? hit.url;
  const day = date && new Date(date).toLocaleDateString(column ? language : "en-GB", { dateStyle: "long", timeZone: "UTC" });
  return [
    row(
      url,
      "",
      make("b", {}, hit.title || hit.display_url),
      make("small", {}, hit.section ? `› ${hit.section}` : hit.display_url.replace(/^https?:\/\//, "")),
      make("span", {}, day && `${day} · `, marked(hit)),
      missing && [gettext("Missing:"), " ", make("s", {}, missing.join(" "))],
    ),
    ...sections.filter((each) => each.url !== url).map((each) => row(each.url, "section", `› ${each.title}`)),
    ...alternates.slice(0, MOST_ALTERNATES).map((each) => row(each.url, "alternate", each.label)),
  ];
}

function choose(index, scrolls) {
  chosen = index;
  rows.forEach((item, at) => (item.ariaSelected = at === index));
  box.setAttribute("aria-activedescendant", rows[index]?.id ?? "");
  if (scrolls) rows[index]?.scrollIntoView({ block: "nearest" });
}

function show(hits, message, selected = chosen) {
  const group = (ariaLabel, members) => (members.length ? [make("div", { role: "group", ariaLabel }, members.flatMap(rowsOf))] : []);
  list.replaceChildren(
    ...group(gettext("Recommended"), hits.filter((hit) => hit.recommended)),
    ...hits.filter((hit) => !hit.recommended && !hit.related).flatMap(rowsOf),
    ...group(gettext("Related pages"), hits.filter((hit) => hit.related)),
  );
  rows = [...list.querySelectorAll("a")];
  rows.forEach((item, index) => Object.assign(item, { id: `result-${index}`, onpointermove: () => choose(index) }));
  Object.assign(list, { hidden: !hits.length, scrollTop: 0, ariaBusy: false });
  box.ariaExpanded = !list.hidden;
  status.textContent = message;
  offer.hidden = true;
  everything.hidden = Boolean(options.token);
  choose(hits.length ? Math.min(selected, rows.length - 1) : selected, true);
}
