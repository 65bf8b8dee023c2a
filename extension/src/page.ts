import type { NotebookPanel } from "@jupyterlab/notebook";
import { Debouncer } from "@lumino/polling";
import { Signal } from "@lumino/signaling";
import { Widget } from "@lumino/widgets";

import { getSource, listCodeCells } from "./cells";
import { createElement } from "./dom";
import { ReadingView } from "./reading-view";
import { Runner } from "./runner";
import { saveEditsOnly } from "./saving";
import { ScrollAnchor } from "./scroll-anchor";
import { type Contents, fetchPositions, storePosition } from "./server";

const POSITION_DELAY_MS = 300;

/** One open notebook. A notebook that is the user's own work gets only the Run button and the view toggle. */
export class Page {
  runner?: Runner;
  private initialization?: Promise<void>;
  private anchor?: ScrollAnchor;
  private readonly positionWriter = new Debouncer(() => this.writePosition(), POSITION_DELAY_MS);

  /** `onRead` is called with the path that Continue should open, after each stored position. */
  constructor(
    private readonly panel: NotebookPanel,
    private readonly contents: Contents,
    private readonly onRead: (path: string | null) => void,
  ) {}

  initialize(): Promise<void> {
    return (this.initialization ??= this.setUp());
  }

  /** Scroll to the heading of the section `number`, such as "12.3". With `isResuming`, a position inside it is kept. */
  async showSection(number: string, isResuming: boolean): Promise<void> {
    await this.initialize();
    const cells = this.panel.content.widgets;
    const start = cells.findIndex((cell) => getSource(cell).startsWith(`## ${number} `));
    const index = this.anchor?.cellIndex ?? -1;
    const hasStarted = index >= start || number.endsWith(".1"); // a chapter's opening belongs to its first section
    const isInside = hasStarted && !cells.slice(start + 1, index + 1).some((cell) => /^## /.test(getSource(cell)));
    if (start >= 0 && !(isResuming && isInside)) this.anchor?.moveTo({ cellId: cells[start].model.id, offset: 0 });
  }

  private async setUp(): Promise<void> {
    const { panel } = this;
    const view = new ReadingView(panel);
    view.isEnabled = panel.context.path in this.contents.labels;
    panel.context.pathChanged.connect(() => this.updateLabel(), panel);
    this.updateLabel();

    const [{ positions }] = await Promise.all([fetchPositions(), panel.context.ready]);
    const { is_original, setup, cells } = await view.inspectCode();
    if (panel.isDisposed) return;
    // A set's notebook has no code but the imports and its panel.
    const isSet = setup !== "" && cells.every((cell) => cell.is_boilerplate);
    const isWorkbookPage = panel.context.path in this.contents.labels || is_original || isSet;
    view.isEnabled = isWorkbookPage;
    if (isWorkbookPage) {
      panel.addClass("xc-workbook-page");
      listCodeCells(panel).forEach((cell, index) => cell.toggleClass("xc-pending", !!cells[index]?.is_widget));
      this.anchor = new ScrollAnchor(panel.content, positions[panel.context.path], () => this.schedulePositionWrite());
      saveEditsOnly(panel);
    }
    this.runner = new Runner(panel, () => this.anchor?.cellIndex ?? 0);
    this.addApprovalBanner(this.runner, isWorkbookPage);
    this.update();
  }

  /** Respond to a change of visibility or of the current tab. */
  update(): void {
    this.runner?.update();
    if (this.panel.isVisible) this.schedulePositionWrite();
  }

  async writePosition(): Promise<void> {
    if (this.anchor) this.onRead((await storePosition(this.panel.context.path, this.anchor.position)).last_read);
  }

  private schedulePositionWrite(): void {
    this.positionWriter.invoke().catch(console.warn);
  }

  private updateLabel(): void {
    const { panel } = this;
    if (!(panel.context.path in this.contents.labels)) return;
    Signal.disconnectBetween(panel.title, panel); // otherwise a new label renames the file
    panel.title.label = this.contents.labels[panel.context.path];
  }

  private addApprovalBanner(runner: Runner, isWorkbookPage: boolean): void {
    const { panel } = this;
    const message = "This page did not start by itself. It may have been edited, or have come from someone else.";
    const button = createElement(
      "button",
      { className: "xc-button", onclick: () => runner.approve() },
      "Run this page",
    );
    const banner = new Widget({ node: createElement("div", { className: "xc-banner" }, message, button) });
    const updateBanner = () => {
      if (panel.isDisposed) return;
      const cellCount = listCodeCells(panel).length;
      const isUnrun = runner.executedCount < (isWorkbookPage ? cellCount : Math.min(cellCount, 1));
      panel.node.dataset.xcState = runner.runState;
      banner.setHidden(runner.runState !== "needs-approval" || !isUnrun);
      panel.contentHeader.fit();
    };
    panel.contentHeader.addWidget(banner);
    runner.changed.connect(updateBanner);
    updateBanner();
  }
}
