import type { Notebook } from "@jupyterlab/notebook";

import { isInViewport } from "./dom";
import type { Position } from "./server";

/** Keeps one cell at a fixed offset in the viewport while the cells around it change height. */
export class ScrollAnchor {
  /** The last `scrollTop` that `position` accounts for, or null while the notebook is hidden. */
  private knownScrollTop: number | null = null;

  /** `onMove` is called when the reader moves. Without a `position`, the anchor starts at the top. */
  constructor(
    private readonly notebook: Notebook,
    public position: Position = { cellId: "", offset: 0 },
    private readonly onMove: () => void,
  ) {
    // Until all cells are attached, the anchor may be at the end of the page. There the browser clamps `scrollTop`
    // when anything shrinks, which would look like a move by the reader. This class pads the page.
    notebook.addClass("xc-attaching");
    void Promise.all(notebook.widgets.map((cell) => cell.ready)).then(() => notebook.removeClass("xc-attaching"));
    const observer = new ResizeObserver(() => this.synchronize());
    observer.observe(notebook.viewportNode);
    observer.observe(notebook.outerNode);
    notebook.disposed.connect(() => observer.disconnect());
    notebook.outerNode.addEventListener("scroll", () => this.hasScrolled && this.capturePosition(), { passive: true });
    notebook.outerNode.addEventListener("click", () => this.capturePosition(), true);
  }

  get cellIndex(): number {
    return this.notebook.widgets.findIndex((cell) => cell.model.id === this.position.cellId);
  }

  moveTo(position: Position): void {
    this.position = position;
    this.knownScrollTop = null;
    this.synchronize();
    this.onMove();
  }

  private get hasScrolled(): boolean {
    const { scrollTop, clientHeight } = this.notebook.outerNode;
    return clientHeight > 0 && this.knownScrollTop !== null && Math.abs(scrollTop - this.knownScrollTop) >= 1;
  }

  private measureOffset(node: Element): number {
    return this.notebook.outerNode.getBoundingClientRect().top - node.getBoundingClientRect().top;
  }

  /** Anchor on the cell in view that has the focus, or else on the first one that starts in view. */
  private capturePosition(): void {
    const { outerNode, widgets } = this.notebook;
    const cells = widgets.filter(({ node }) => isInViewport(node, outerNode));
    const cell =
      cells.find(({ node }) => node.contains(document.activeElement)) ??
      cells.find(({ node }) => this.measureOffset(node) <= 0) ??
      cells[0];
    this.knownScrollTop = outerNode.scrollTop;
    if (!cell) return;
    this.position = { cellId: cell.model.id, offset: this.measureOffset(cell.node) };
    this.onMove();
  }

  private synchronize(): void {
    if (this.hasScrolled) return this.capturePosition();
    const { outerNode, widgets } = this.notebook;
    // A cell that is hidden, or not attached yet, has no height. The nearest one above it stands in.
    const cell = widgets.slice(0, this.cellIndex + 1).findLast(({ node }) => node.offsetHeight > 0);
    if (cell) outerNode.scrollTop += this.position.offset - this.measureOffset(cell.node);
    this.knownScrollTop = outerNode.clientHeight > 0 ? outerNode.scrollTop : null;
  }
}
