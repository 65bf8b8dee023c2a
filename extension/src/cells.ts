import { type Cell, CodeCell } from "@jupyterlab/cells";
import type { NotebookPanel } from "@jupyterlab/notebook";
import { type Kernel, KernelMessage } from "@jupyterlab/services";

import type { CellInspection } from "./server";

const WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json";
const RENDER_TIMEOUT_MS = 5000;

export function getSource(cell: Cell): string {
  return cell.model.sharedModel.getSource();
}

/** Return the code cells that are not blank. */
export function listCodeCells(panel: NotebookPanel): CodeCell[] {
  return panel.content.widgets.filter((cell): cell is CodeCell => cell instanceof CodeCell && !!getSource(cell).trim());
}

export function hasTag(cell: Cell, tag: string): boolean {
  const tags = cell.model.getMetadata("tags");
  return Array.isArray(tags) && tags.includes(tag);
}

function listBundles({ model: { outputs } }: CodeCell) {
  return Array.from({ length: outputs.length }, (_, index) => outputs.get(index).data);
}

export function hasWidgetOutput(cell: CodeCell): boolean {
  return listBundles(cell).some((bundle) => WIDGET_MIME_TYPE in bundle);
}

/** Return whether `cell` already has the outputs that running it would give. */
export function hasCurrentOutputs(cell: CodeCell, { static_outputs: expected }: CellInspection): boolean {
  const serialize = (bundles: object[]) => JSON.stringify(bundles.map((bundle) => Object.entries(bundle).sort()));
  return expected !== null && serialize(expected) === serialize(listBundles(cell));
}

/**
 * Run `code` as `cell`, and resolve to whether it succeeded. `isAutomatic` tells the kernel that nobody asked for it.
 *
 * Unlike `CodeCell.execute`, this leaves the old outputs until new ones arrive, so the page does not collapse.
 */
export async function executeCell(
  cell: CodeCell,
  code: string,
  kernel: Kernel.IKernelConnection,
  isAutomatic: boolean,
) {
  const { model, outputArea } = cell;
  const metadata = { cellId: model.id, xclass_automatic: isAutomatic };
  const future = kernel.requestExecute({ code, stop_on_error: false }, false, metadata);
  let isCleared = false;
  const clearOutputs = () => {
    if (isCleared) return;
    isCleared = true;
    outputArea.node.style.minHeight = `${outputArea.node.offsetHeight}px`;
    // The saved outputs may hold anyone's HTML, so they must be gone before the cell is trusted.
    model.outputs.clear();
    model.trusted = true;
    outputArea.node.inert = false;
    cell.removeClass("xc-pending");
  };
  future.registerMessageHook((message) => {
    if (!/^(status|execute_input|comm_)/.test(message.header.msg_type)) clearOutputs();
    return true;
  });
  outputArea.reattachFuture(future);
  model.executionState = "running";
  try {
    const reply: KernelMessage.IExecuteReplyMsg = await future.done;
    clearOutputs();
    model.executionCount = reply.content.execution_count;
    return reply.content.status === "ok";
  } catch {
    return true; // canceled, because the kernel stopped or the user ran the cell
  } finally {
    if (!cell.isDisposed && (outputArea.future ?? future) === future) model.executionState = "idle";
    void releaseHeight(cell);
  }
}

/** Remove the minimum height of the outputs of `cell` once they are rendered. */
async function releaseHeight(cell: CodeCell): Promise<void> {
  const deadline = Date.now() + RENDER_TIMEOUT_MS;
  const node = cell.outputArea?.node;
  const isRendering = () => !cell.isDisposed && hasWidgetOutput(cell) && !node.querySelector(".widget-html-content");
  do await new Promise(requestAnimationFrame);
  while (isRendering() && Date.now() < deadline);
  node?.style.removeProperty("min-height");
}
