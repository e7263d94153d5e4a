// The launcher and the dialog. Whatever comes from the server is only ever set as text.

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function lens() {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", "M18 10.5a7.5 7.5 0 1 1-15 0 7.5 7.5 0 0 1 15 0M16 16l5 5");
  svg.append(path);
  return svg;
}

const menu = (ariaLabel, choices) =>
  make("select", { ariaLabel, hidden: true }, choices.map(([label, value = ""]) => new Option(label, value)));
const daysAgo = (days) => new Date(Date.now() - days * 864e5).toISOString().slice(0, 10);

const name = gettext("Search");
const shortcut = /Mac|iP/.test(navigator.platform) ? "⌘ K" : gettext("Ctrl K");
const launcher = make("button", { className: "launcher", ariaHasPopup: "dialog", lang: language }, lens(), name, make("kbd", {}, shortcut));
const box = make("input", { role: "combobox", ariaLabel: name, ariaExpanded: "false", placeholder: name, autocomplete: "off", spellcheck: false });
const close = make("button", { className: "close", type: "button" }, gettext("Close"));
const form = make("form", {}, lens(), box, close);
const offer = make("button", { hidden: true }); // another reading of the query
const period = menu(gettext("Date"), [
  [gettext("Any time")],
  [gettext("Past week"), daysAgo(7)],
  [gettext("Past month"), daysAgo(31)],
  [gettext("Past year"), daysAgo(365)],
]);
const order = menu(gettext("Sort"), [[gettext("Best first")], [gettext("Newest first"), "date"]]);
const list = make("div", { id: "results", role: "listbox", ariaLabel: gettext("Results"), hidden: true });
const status = make("div", { role: "status" });
// A token opens the API, but a link cannot carry it to the search page.
const everything = options.token ? make("button", {}, gettext("More results")) : make("a", {}, gettext("Open the search page"));
const dialog = make(
  "dialog",
  { ariaLabel: name, lang: language },
  form,
  make("div", { className: "bar" }, period, order, offer),
  list,
  make("div", { className: "bar" }, status, everything),
);
box.setAttribute("aria-controls", list.id);
