import { type Cell, CodeCell } from "@jupyterlab/cells";
import { NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import type { Kernel, KernelMessage } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";

import { executeCell, getSource, hasCurrentOutputs, hasWidgetOutput, listCodeCells } from "./cells";
import { isInside, isInViewport } from "./dom";
import { type CellInspection, inspectSources } from "./server";

const NATIVE_KERNEL_NAME = "python3"; // the server makes this kernelspec the workbook's own interpreter
const POLL_INTERVAL_MS = 20;
const RETRY_INTERVAL_MS = 500;
const INTERACTION_PAUSE_MS = 1000;

export type RunState = "waiting" | "running" | "live" | "needs-approval";

interface PendingCell extends CellInspection {
  cell: CodeCell;
  source: string;
}

/** What has been run in one kernel process. */
class KernelState {
  runState: RunState = "waiting";
  isStarted = false;
  isApproved = false;
  isSetUp = false;
  /** Whether the process holds the user's own variables or form entries, which a shutdown would lose. */
  hasUserState = false;
  pendingCells: PendingCell[] = [];
  readonly executedCells = new Set<Cell>();
}

const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Keeps a notebook live: runs it when it comes into view, and again whenever its kernel process is replaced.
 *
 * Only a shipped notebook's code runs without `approve()`. Cells are sent one at a time, so that a card's messages
 * wait for at most one cell, and none is sent while the reader is using a card.
 */
export class Runner {
  readonly changed = new Signal<this, void>(this);
  private state = new KernelState();
  private setup = "";
  private lastInteractionTime = 0;
  /** The `header.session` of a kernel process that has announced its shutdown, until another process replaces it. */
  private stoppingSession: string | null = null;
  private hasCrashed = false;

  /** `getReaderIndex` returns the index of the cell at the top of the viewport. */
  constructor(
    private readonly panel: NotebookPanel,
    private readonly getReaderIndex: () => number,
  ) {
    const { sessionContext, node } = panel;
    sessionContext.statusChanged.connect((_, status) => {
      if (status === "autorestarting") this.hasCrashed ||= this.runState === "running";
      if (["restarting", "autorestarting", "terminating", "dead"].includes(status)) this.reset();
    }, panel);
    sessionContext.kernelChanged.connect((_, { oldValue, newValue }) => {
      this.stoppingSession = null;
      if (oldValue && oldValue.id !== newValue?.id) this.reset();
    }, panel);
    sessionContext.sessionChanged.connect((_, { newValue }) => newValue || this.reset(), panel);
    sessionContext.connectionStatusChanged.connect(() => this.update(), panel);
    sessionContext.iopubMessage.connect((_, message) => this.detectShutdown(message), panel);
    NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
      if (notebook === panel.content && cell instanceof CodeCell) this.prepareForUserRun(cell);
    }, panel);
    for (const type of ["pointermove", "pointerdown", "keydown", "input", "click"]) {
      node.addEventListener(type, (event) => this.recordInteraction(event), true);
    }
  }

  get runState(): RunState {
    return this.state.runState;
  }

  get executedCount(): number {
    return this.state.executedCells.size;
  }

  /** Whether the kernel must be kept from the server's idle timeout. */
  get needsKernel(): boolean {
    return this.isInView || this.state.hasUserState;
  }

  private get isInView(): boolean {
    return this.panel.isVisible && !document.hidden;
  }

  private get kernel(): Kernel.IKernelConnection | null {
    return this.panel.sessionContext.session?.kernel ?? null;
  }

  /** Run the code as it stands, at the user's request. */
  approve(): void {
    this.hasCrashed = false;
    this.state.isApproved = this.state.hasUserState = true;
    this.state.isStarted = false;
    this.state.executedCells.clear();
    this.setRunState("waiting");
  }

  /** Disable each widget that has no kernel behind it, and start a run if one is due. */
  update(): void {
    if (this.panel.isDisposed) return;
    const { state } = this;
    const isConnected = this.kernel?.connectionStatus === "connected";
    for (const cell of listCodeCells(this.panel)) {
      cell.outputArea.node.inert = hasWidgetOutput(cell) && !(isConnected && state.executedCells.has(cell));
    }
    if (state.isStarted || !this.isInView) return;
    state.isStarted = true;
    this.runNotebook(state).catch(async (error) => {
      console.warn("xclass: the notebook could not be run, and will be tried again.", error);
      await sleep(4 * RETRY_INTERVAL_MS);
      state.isStarted = false;
      this.update();
    });
  }

  private setRunState(runState: RunState): void {
    this.state.runState = runState;
    this.changed.emit();
    this.update();
  }

  private reset(): void {
    this.state = new KernelState();
    this.setRunState("waiting");
  }

  /** The session list is polled only every few seconds, so a shutdown is detected from the kernel's last message. */
  private detectShutdown({ header }: KernelMessage.IMessage): void {
    if (header.msg_type === "shutdown_reply") {
      this.stoppingSession = header.session;
      this.reset();
    } else if (header.session !== this.stoppingSession) {
      this.stoppingSession = null;
    }
  }

  private recordInteraction(event: Event): void {
    if (!isInside(event, ".xc-card")) return;
    this.lastInteractionTime = Date.now();
    // An exercise stores its answers as they are typed. Other fields, and uploads, exist only in the kernel.
    const isEntry = event.type === "input" || (event.type === "click" && isInside(event, ".widget-upload"));
    if (isEntry && !isInside(event, ".xc-part")) this.state.hasUserState = true;
  }

  private async runNotebook(state: KernelState): Promise<void> {
    const isCanceled = () => state !== this.state || this.panel.isDisposed;
    const cells = listCodeCells(this.panel);
    const sources = cells.map(getSource);
    const inspection = await inspectSources(sources);
    if (isCanceled()) return;
    this.setup = inspection.setup;
    const hasOriginalCode = () =>
      inspection.is_original && JSON.stringify(listCodeCells(this.panel).map(getSource)) === JSON.stringify(sources);
    if (!state.isApproved && (this.hasCrashed || !hasOriginalCode())) return this.setRunState("needs-approval");
    const kernel = await this.waitForKernel(isCanceled);
    if (!kernel) return;
    if (!state.isApproved && kernel.name !== NATIVE_KERNEL_NAME) return this.setRunState("needs-approval");

    state.pendingCells = cells
      .map((cell, index) => ({ cell, source: sources[index], ...inspection.cells[index] }))
      .filter(
        (each) => !state.executedCells.has(each.cell) && (each.definitions || !hasCurrentOutputs(each.cell, each)),
      );
    this.setRunState("running");
    this.sendSetup();
    for (let next; !isCanceled() && (next = this.chooseNextCell());) {
      if (!state.isApproved && !hasOriginalCode()) {
        state.pendingCells = [];
        return this.setRunState("needs-approval");
      }
      const isAwaited = next.is_widget && isInViewport(next.cell.node, this.panel.content.outerNode);
      if (!isAwaited && Date.now() < this.lastInteractionTime + INTERACTION_PAUSE_MS) {
        await sleep(POLL_INTERVAL_MS);
      } else if (!(await this.executePendingCell(next, kernel)) && !inspection.is_original) {
        // Like Run All, stop at an error. Only the boilerplate, which includes the cards, still runs.
        state.pendingCells = state.pendingCells.filter((each) => each.is_boilerplate);
      }
    }
    if (!isCanceled()) this.setRunState("live");
  }

  /** Resolve to a responsive kernel, which is started if there is none, or to null once `isCanceled()`. */
  private async waitForKernel(isCanceled: () => boolean): Promise<Kernel.IKernelConnection | null> {
    const { sessionContext } = this.panel;
    await sessionContext.ready;
    while (!isCanceled()) {
      const { kernel } = this;
      if (!kernel || this.stoppingSession !== null || kernel.status === "dead") {
        await sleep(RETRY_INTERVAL_MS);
        // This rejects if the server is shutting down, and otherwise disposes of a session that has ended.
        await sessionContext.sessionManager.refreshRunning();
        const isAbsent = sessionContext.hasNoKernel && !sessionContext.isTerminating;
        if (isAbsent && !isCanceled()) await sessionContext.startKernel();
      } else if (sessionContext.isReady && kernel.connectionStatus === "connected" && /idle|busy/.test(kernel.status)) {
        return kernel;
      } else {
        await sleep(POLL_INTERVAL_MS);
      }
    }
    return null;
  }

  /** Return the independent widget that is nearest to the reader, or else the first pending cell. */
  private chooseNextCell(): PendingCell | undefined {
    const { pendingCells } = this.state;
    const readerIndex = this.getReaderIndex();
    const getDistance = ({ cell }: PendingCell) => {
      const offset = this.panel.content.widgets.indexOf(cell) - readerIndex;
      return offset < 0 ? -3 * offset : offset; // the reader moves down the page
    };
    const widgets = pendingCells.filter((each) => each.is_independent);
    return widgets.sort((first, second) => getDistance(first) - getDistance(second))[0] ?? pendingCells[0];
  }

  private async executePendingCell(pending: PendingCell, kernel: Kernel.IKernelConnection): Promise<boolean> {
    const { state } = this;
    state.pendingCells = state.pendingCells.filter((each) => each !== pending);
    if (pending.cell.isDisposed) return true;
    if (hasCurrentOutputs(pending.cell, pending)) {
      const future = kernel.requestExecute({ code: pending.definitions, silent: true, stop_on_error: false });
      return future.done.then(Boolean, () => true);
    }
    const isSuccess = await executeCell(pending.cell, pending.source, kernel, !state.isApproved);
    state.executedCells.add(pending.cell);
    this.update();
    return isSuccess;
  }

  private sendSetup(): void {
    if (this.state.isSetUp || !this.setup || this.kernel?.name !== NATIVE_KERNEL_NAME) return;
    this.state.isSetUp = true;
    this.kernel.requestExecute({ code: this.setup, silent: true, stop_on_error: false });
  }

  /** Queue what `cell` depends on. This is called just before JupyterLab sends a cell that the user runs. */
  private prepareForUserRun(cell: CodeCell): void {
    const { state, kernel } = this;
    const { widgets } = this.panel.content;
    this.sendSetup();
    state.pendingCells = state.pendingCells.filter((each) => each.cell !== cell);
    for (const each of state.pendingCells) {
      const isEarlier = widgets.indexOf(each.cell) < widgets.indexOf(cell);
      if (kernel && isEarlier && !each.is_independent) void this.executePendingCell(each, kernel);
    }
    state.hasUserState = true;
    state.executedCells.add(cell);
    cell.removeClass("xc-pending");
    cell.outputArea.node.inert = false;
    this.changed.emit();
  }
}
