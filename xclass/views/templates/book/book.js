// The exercises of the static book. Nothing is marked here: each choice looks up a verdict computed at export.

const STORAGE_PREFIX = "xclass-book/";

/** Return the value stored under `key`. A browser that forbids storage has none. */
function loadState(key) {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + key));
  } catch {
    return null;
  }
}

function saveState(key, value) {
  try {
    localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
  } catch {
    // The answer stays on the page.
  }
}

/** Return the status and HTML for the answer in `form`. See `VerdictTable`. */
function findFeedback(form, { sizes, feedback, indexes }) {
  const data = new FormData(form);
  const states = sizes.map((_, name) => data.get(name));
  const isIncomplete = form.querySelector("[type=checkbox]") ? !states.some(Boolean) : states.includes(null);
  if (isIncomplete) return ["unreadable", `<p>Choose ${sizes.length > 1 ? "your answers" : "an option"} first.</p>`];
  return feedback[indexes[states.reduce((index, state, name) => index * sizes[name] + Number(state), 0)]];
}

function setUpPart(form) {
  const [output, table] = [form.querySelector(".feedback"), form.querySelector("script")];
  const showFeedback = () => {
    if (table) [output.dataset.status, output.innerHTML] = findFeedback(form, JSON.parse(table.textContent));
    output.hidden = false;
  };
  const saveAnswer = () => saveState(form.dataset.key, { answer: [...new FormData(form)], isChecked: !output.hidden });
  const saved = loadState(form.dataset.key);
  for (const [name, value] of saved?.answer ?? []) {
    for (const input of form.querySelectorAll(`[name="${name}"]`)) {
      if (input.type === "text") input.value = value;
      else input.checked = input.value === value;
    }
  }
  if (saved?.isChecked) showFeedback();
  form.addEventListener("input", () => {
    if (table) output.hidden = true;
    saveAnswer();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    showFeedback();
    saveAnswer();
  });
}

function setUpExercise(section) {
  const variants = [...section.querySelectorAll(".variant")];
  const showVariant = (index) => variants.forEach((each, other) => (each.hidden = other !== index % variants.length));
  showVariant(loadState(section.id) ?? 0);
  variants.forEach((variant, index) => {
    variant.querySelector(".next-variant")?.addEventListener("click", ({ detail }) => {
      if (detail > 1) return; // the second click of a double click
      showVariant(index + 1);
      saveState(section.id, index + 1);
      section.querySelector(".variant:not([hidden]) .next-variant").focus({ preventScroll: true });
      if (section.getBoundingClientRect().top < 0) section.scrollIntoView();
    });
  });
}

// On a narrow screen, a tap shows a figure at full size.
addEventListener("click", ({ target }) => target.matches("img") && target.classList.toggle("enlarged"));
document.querySelectorAll("form.part").forEach(setUpPart);
document.querySelectorAll(".exercise").forEach(setUpExercise);
