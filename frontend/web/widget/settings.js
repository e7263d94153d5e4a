// The script's address and options, and the visitor's words. The server supplies SERVED and pluralForms.

// A module has no `currentScript`, but a stack trace names its address.
const src = document.currentScript?.src ?? new Error().stack.match(/https?:\S+\/widget\.js[^:\s]*/)[0];
const options = (document.currentScript ?? [...document.scripts].find((tag) => tag.src === src))?.dataset ?? {};
const pageLanguage = () => options.lang ?? document.documentElement.lang; // read each time: a page may switch it

const language =
  [options.lang, SERVED.language, ...navigator.languages, pageLanguage()]
    .map((tag) => tag?.toLowerCase().split(/[-_]/)[0])
    .find((tag) => SERVED.languages.includes(tag)) ?? "en";
const column = SERVED.languages.indexOf(language);
const fill = (message, value) => message.replace(/%\(\w+\)s/, () => value);

// The server puts a message's forms in every language, English first, in place of the first argument.
function gettext(forms, value) {
  return fill(forms[column] || forms[0], value);
}

function ngettext(forms, plural, count) {
  const translation = column && forms[column]?.[+pluralForms(count)[column]];
  return fill(translation || (count === 1 ? forms[0] : plural), count.toLocaleString(language));
}

function address(route, parameters) {
  const given = Object.entries({ ...parameters, site: options.site, lang: pageLanguage() }).filter(([, value]) => value);
  return new URL(`${route}?${new URLSearchParams(given)}`, src).href;
}
