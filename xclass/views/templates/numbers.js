// Shared by the sheet and the key: selects the variant of each exercise that a name gets.

const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];

// Splits on the same characters as Python's str.split.
const collapseWhitespace = (text) => text.split(/[\p{White_Space}\x1c-\x1f]+/u).filter(Boolean).join(" ");
const cleanName = (name) => collapseWhitespace(name.normalize("NFC"));

// The same hash as Assignment.variant_of.
function computeVariant(variantName, exerciseId) {
  const name = cleanName(variantName);
  let hash = settings.variants[0];
  if (!name) return hash;
  for (const character of `${name.toUpperCase().toLowerCase()}/${exerciseId}`) {
    hash = (hash * hash + character.codePointAt(0)) % 67108859;
  }
  return settings.variants[hash % settings.variants.length];
}

function getExercises(variantName) {
  return queryAll(".exercise").filter(({ dataset }) =>
    dataset.variants.split(" ").includes(String(computeVariant(variantName, dataset.id))),
  );
}

function showExercises(exercises) {
  for (const exercise of queryAll(".exercise")) exercise.hidden = !exercises.includes(exercise);
  updateScrollRegions();
}

// A keyboard can scroll an element only if the element takes the focus.
function updateScrollRegions() {
  const regions = queryAll("section:not([hidden]) :is(p, li, pre, table, span, math)").map((element) => [
    element,
    element.scrollWidth > element.clientWidth && getComputedStyle(element).overflowX === "auto",
  ]);
  for (const [element, isScrollable] of regions) {
    if (isScrollable) element.setAttribute("tabindex", "0");
    else element.removeAttribute("tabindex");
  }
}

addEventListener("resize", updateScrollRegions);
addEventListener("toggle", updateScrollRegions, true);
addEventListener("beforeprint", () => queryAll("details").forEach((details) => (details.open = true)));
