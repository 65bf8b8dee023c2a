import { type Cell, CodeCell } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { Widget } from "@lumino/widgets";

import { getSource, hasTag, listCodeCells } from "./cells";
import { createElement, isInside, isInViewport } from "./dom";
import { inspectSources, type NotebookInspection } from "./server";

const NOTE_TAG = "xc-reader-note";

/** Sets the classes by which the stylesheet hides boilerplate, prompts and the answers to predictions. */
export class ReadingView {
  private boilerplateSources = new Set<string>();
  private readonly revealedCells = new WeakSet<Cell>();
  private readonly toggleButton = createElement("button", { onclick: () => this.toggle() });

  constructor(private readonly panel: NotebookPanel) {
    const noteButton = createElement("button", { onclick: () => this.addNote() }, "Add a note");
    for (const [name, node] of Object.entries({ "xc-add-note": noteButton, "xc-toggle": this.toggleButton })) {
      node.className = `xc-button ${name}`;
      panel.toolbar.addItem(name, new Widget({ node }));
    }
    panel.context.model.cells.changed.connect(() => queueMicrotask(() => this.updateCells()), panel);
    // A double click would replace the text by its Markdown source.
    panel.content.node.parentElement?.addEventListener(
      "dblclick",
      (event) => {
        if (this.isEnabled && isInside(event, `.jp-MarkdownCell:not(.${NOTE_TAG})`)) event.stopPropagation();
      },
      true,
    );
    this.isEnabled = false;
  }

  get isEnabled(): boolean {
    return this.panel.hasClass("xc-reading");
  }

  set isEnabled(isEnabled: boolean) {
    this.panel.toggleClass("xc-reading", isEnabled);
    this.toggleButton.textContent = isEnabled ? "Show everything" : "Reading view";
  }

  /** Classify the code as it stands, and update the cells. */
  async inspectCode(): Promise<NotebookInspection> {
    const cells = listCodeCells(this.panel);
    const sources = cells.map(getSource);
    const inspection = await inspectSources(sources);
    this.boilerplateSources = new Set(sources.filter((_, index) => inspection.cells[index].is_boilerplate));
    this.updateCells();
    return inspection;
  }

  private async toggle(): Promise<void> {
    this.isEnabled = !this.isEnabled;
    if (this.isEnabled) await this.inspectCode();
  }

  private updateCells(): void {
    const cells = this.panel.content.widgets;
    const isConcealed = (cell?: Cell) => !!cell && hasTag(cell, "xc-reveal") && !this.revealedCells.has(cell);
    for (const [index, cell] of cells.entries()) {
      const isHidden = this.boilerplateSources.has(getSource(cell)) && !hasTag(cell, "xc-show-code");
      cell.toggleClass("xc-code-visible", cell instanceof CodeCell && !isHidden);
      cell.toggleClass(NOTE_TAG, hasTag(cell, NOTE_TAG));
      cell.toggleClass("xc-concealed", isConcealed(cell));
      cell.node.querySelector(":scope > .xc-reveal")?.remove();
      if (!isConcealed(cell) || isConcealed(cells[index - 1])) continue;
      const onclick = () => {
        const all = this.panel.content.widgets;
        for (let next = all.indexOf(cell); isConcealed(all[next]); next++) this.revealedCells.add(all[next]);
        this.updateCells();
        cell.node.focus({ preventScroll: true });
      };
      cell.node.append(createElement("button", { className: "xc-button xc-reveal", onclick }, "Show the answer"));
    }
  }

  /** Insert a Markdown cell below the active cell if that is in view, or else below the first cell in view. */
  private addNote(): void {
    const notebook = this.panel.content;
    const cells = notebook.widgets.filter(({ node }) => isInViewport(node, notebook.outerNode));
    const previous = cells.find((cell) => cell === notebook.activeCell) ?? cells[0] ?? notebook.widgets.at(-1);
    let index = notebook.widgets.indexOf(previous) + 1;
    while (previous?.hasClass("xc-concealed") && notebook.widgets[index]?.hasClass("xc-concealed")) index++;
    this.panel.context.model.sharedModel.insertCell(index, { cell_type: "markdown", metadata: { tags: [NOTE_TAG] } });
    notebook.activeCellIndex = index;
    const note = notebook.widgets[index];
    void note.ready.then(() => {
      notebook.mode = "edit";
      note.editor?.focus();
    });
  }
}
