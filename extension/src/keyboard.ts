import { isInside } from "./dom";

const SUPPRESSION_ATTRIBUTE = "data-lm-suppress-shortcuts";
const CARD_OUTPUT = ".jp-Cell-outputWrapper:has(.xc-card)"; // the target of a click on a disabled card

/**
 * Suppress JupyterLab's shortcuts, except Save, outside editors in the reading view and from a card in any view.
 *
 * A click on a card's text focuses its cell, where "dd" would delete it. So a card owns the keyboard until the next
 * click elsewhere.
 */
export function suppressNotebookShortcuts(): void {
  let isCardActive = false;
  let suppressedTarget: Element | null = null;
  addEventListener("pointerdown", (event) => (isCardActive = isInside(event, CARD_OUTPUT)), true);
  addEventListener("focusin", (event) => (isCardActive ||= isInside(event, ".xc-card")), true);
  addEventListener(
    "keydown",
    (event) => {
      const isSave = (event.ctrlKey || event.metaKey) && event.key === "s";
      const isGuarded = isCardActive || isInside(event, ".xc-card, .xc-reading");
      const isSuppressed = isGuarded && !isSave && !isInside(event, ".cm-editor");
      // Lumino ignores a key if this attribute is between its target and a shortcut's selector.
      suppressedTarget?.removeAttribute(SUPPRESSION_ATTRIBUTE);
      suppressedTarget = isSuppressed && isInside(event, ".jp-Notebook") ? (event.target as Element) : null;
      suppressedTarget?.setAttribute(SUPPRESSION_ATTRIBUTE, "");
    },
    true,
  );
}
