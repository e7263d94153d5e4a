// A picture that cannot be loaded is hidden, and the style sheet shows a sign in its tile.

for (const picture of document.querySelectorAll(".pictures img, article img")) {
  const hide = () => (picture.hidden = true);
  picture.addEventListener("error", hide);
  if (picture.complete && !picture.naturalWidth) picture.decode().catch(hide); // it failed before this script ran
}
