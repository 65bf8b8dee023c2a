// Lists the entries of search-index.js in which every word of the query starts a word, best first.

const MAX_RESULT_COUNT = 40;
const EXCERPT_LENGTH = 180;
const WEIGHTS_BY_KIND = { Term: 1, Section: 1, Formulas: 0.7, Exercise: 0.4 };
const field = document.getElementById("query");

/** Return a pattern for `words` in sequence. Punctuation between them and a plural "s" are ignored. */
function createPattern(words) {
  const stems = words.map((word) => word.replace(/(?<=\p{L}{3})s$/iu, "").replaceAll(".", "\\."));
  const end = words.at(-1)?.length === 1 ? "(?![\\p{L}\\d])" : ""; // the "t" of "t test" is a whole word
  return new RegExp(`(?<![\\p{L}\\d])${stems.join("s?[^\\p{L}\\d]+")}${end}`, "giu");
}

function scoreEntry([kind, , title, text], patterns, phrase) {
  const scorePattern = (pattern) => 20 * !!title.match(pattern) + Math.min(10, text.match(pattern)?.length ?? 0);
  const scores = patterns.map(scorePattern);
  if (scores.includes(0)) return 0;
  const isExactName = title.split("; ").some((name) => name.match(phrase)?.[0].length >= name.length - 1);
  return WEIGHTS_BY_KIND[kind] * scores.reduce((sum, score) => sum + score, scorePattern(phrase) + 100 * isExactName);
}

function createResult([kind, href, title, text], patterns) {
  const index = patterns.map((pattern) => text.search(pattern)).find((each) => each >= 0) ?? 0;
  const start = text.lastIndexOf(" ", index - EXCERPT_LENGTH / 3) + 1;
  const end = start + EXCERPT_LENGTH;
  const item = document.createElement("li");
  item.append(
    Object.assign(document.createElement("span"), { className: "muted", textContent: `${kind} ` }),
    Object.assign(document.createElement("a"), { href, textContent: title }),
    Object.assign(document.createElement("p"), {
      textContent: `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`,
    }),
  );
  return item;
}

function showResults() {
  const words = field.value.match(/\d+\.\d+|[\p{L}\d]+/gu) ?? [];
  const [patterns, phrase] = [words.map((word) => createPattern([word])), createPattern(words)];
  const entries = words.length ? searchEntries : [];
  const matches = entries.map((entry) => [scoreEntry(entry, patterns, phrase), entry]).filter(([score]) => score);
  const best = matches.sort(([first], [second]) => second - first).slice(0, MAX_RESULT_COUNT);
  const items = best.map(([, entry]) => createResult(entry, [phrase, ...patterns]));
  document.getElementById("results").replaceChildren(...items);
  const limit = matches.length > best.length ? `. These are the best ${best.length}.` : "";
  document.getElementById("result-count").textContent = words.length ? `${matches.length} found${limit}` : "";
}

field.addEventListener("input", showResults);
addEventListener("pageshow", showResults); // the browser restores the query on Back
