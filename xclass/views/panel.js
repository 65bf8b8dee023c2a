// Browser-side behavior of every panel. It is installed once for each page.

/** Make each model that names an `unbuffered_attribute` send every edit at once. See fields.py. */
function disableFieldBuffering(anyModel) {
  let prototype = anyModel;
  while (!Object.hasOwn(prototype, "save_changes")) prototype = Object.getPrototypeOf(prototype);
  const saveBufferedChanges = prototype.save_changes;
  prototype.save_changes = function (callbacks) {
    const attribute = this.get("unbuffered_attribute");
    if (!attribute) return saveBufferedChanges.call(this, callbacks);
    this.send_sync_message(this.serialize({ [attribute]: this.get(attribute) }), callbacks);
  };
}

/** Drop the second click of a double click, whichever button is under the pointer by then. */
function dropSecondClick(event) {
  if (event.detail === 2 && event.target.closest?.(".xc-card button:not(.xc-repeatable)")) event.stopPropagation();
}

/** Treat a click on an option's text as a click on its button, unless the click selects text. */
function selectOption({ target, detail }) {
  if (detail > 1 || target.closest?.("button") || !getSelection().isCollapsed) return;
  const button = target.closest?.(".xc-selectable")?.querySelector("button");
  button?.focus({ preventScroll: true });
  button?.click();
}

/** Hide feedback on an answer as soon as it is edited, because a busy kernel cannot remove it. */
function hideStaleFeedback({ target }) {
  for (const feedback of target.closest?.(".xc-part")?.querySelectorAll("[data-answer]") ?? []) {
    feedback.hidden = feedback.dataset.answer !== target.value;
  }
}

const openTitlesByExam = new WeakMap();

/** Keep a booklet page open on every item of an exam once it is opened on one. */
function rememberOpenDetails({ target }) {
  const exam = target.closest?.(".xc-exam");
  if (!exam) return;
  const getTitle = (details) => details.querySelector("summary").textContent;
  const openTitles = openTitlesByExam.get(exam) ?? new Set();
  if (!openTitlesByExam.has(exam)) {
    openTitlesByExam.set(exam, openTitles);
    new MutationObserver((records) => {
      const added = records.flatMap((record) => [...record.addedNodes]).filter((node) => node instanceof Element);
      for (const details of added.flatMap((node) => [node, ...node.querySelectorAll("details")])) {
        if (details.matches("details") && openTitles.has(getTitle(details))) details.open = true;
      }
    }).observe(exam, { childList: true, subtree: true });
  }
  openTitles[target.open ? "add" : "delete"](getTitle(target));
}

let scrollController;

/** Keep the element with `className` in view while the layout settles, until the user's next input. */
function keepInView(className) {
  scrollController?.abort();
  const { signal } = (scrollController = new AbortController());
  const scroll = () => document.querySelector(`.${className}`)?.scrollIntoView({ block: "nearest" });
  const observer = new ResizeObserver(scroll);
  document.querySelectorAll(".xc-card").forEach((panel) => observer.observe(panel));
  signal.addEventListener("abort", () => observer.disconnect());
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => scrollController.abort(), { capture: true, passive: true, signal });
  }
}

export default {
  async initialize({ model }) {
    model.on("msg:custom", (message) => keepInView(message.class_name));
    const layoutModel = await model.widget_manager.get_model(model.get("layout_id"));
    if (globalThis.xclassPanelScriptInstalled) return;
    globalThis.xclassPanelScriptInstalled = true;
    disableFieldBuffering(layoutModel);
    maintainAccessibleNames();
    addEventListener("click", dropSecondClick, true);
    addEventListener("click", selectOption);
    addEventListener("toggle", rememberOpenDetails, true);
    addEventListener("input", hideStaleFeedback, true);
  },
};
