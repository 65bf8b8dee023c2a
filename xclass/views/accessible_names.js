// Names for the controls and pictures that ipywidgets leaves unnamed. It is loaded before panel.js.

// Each rule gives the elements to name, their container, and the container's descendant whose text is the name.
const NAMING_RULES = [
  [".noUi-handle", ".widget-slider", ".widget-label"],
  ["img.widget-image", ".xc-card", ".xc-head b"],
  [".xc-field input:not([type=checkbox])", ".xc-field", ".widget-html"],
];

function addAccessibleNames() {
  for (const [selector, containerSelector, nameSelector] of NAMING_RULES) {
    for (const element of document.querySelectorAll(`.xc-card ${selector}:not([aria-label])`)) {
      const name = element.closest(containerSelector).querySelector(nameSelector)?.textContent.trim();
      if (name) element.ariaLabel = name;
    }
  }
}

/** Name each element shortly after it is added to the page. */
function maintainAccessibleNames() {
  let timer;
  const scheduleNaming = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      addAccessibleNames();
    }, 200);
  };
  new MutationObserver(scheduleNaming).observe(document.body, { childList: true, subtree: true });
  scheduleNaming();
}
