import type { NotebookPanel } from "@jupyterlab/notebook";
import { Debouncer } from "@lumino/polling";

import { getSource } from "./cells";

const SAVE_DELAY_MS = 1000;

/** Save the reader's edits promptly, and treat new outputs as no change, because every opening regenerates them. */
export function saveEditsOnly(panel: NotebookPanel): void {
  const { context } = panel;
  const serializeCells = () =>
    JSON.stringify(panel.content.widgets.map((cell) => [cell.model.type, getSource(cell), cell.model.metadata.tags]));
  let savedCells = serializeCells();
  let savingCells = savedCells;
  const saver = new Debouncer(() => (context.model.dirty ? context.save() : undefined), SAVE_DELAY_MS);
  const updateDirtyFlag = () => {
    if (!panel.isDisposed) context.model.dirty = serializeCells() !== savedCells;
  };
  // The flag cannot be changed from within the transaction that set it.
  context.model.stateChanged.connect(() => queueMicrotask(updateDirtyFlag), panel);
  context.model.contentChanged.connect(() => {
    queueMicrotask(updateDirtyFlag);
    saver.invoke().catch(() => undefined); // JupyterLab reports a failed save in a dialog
  }, panel);
  context.saveState.connect((_, state) => {
    if (state === "started") savingCells = serializeCells();
    if (state === "completed") savedCells = savingCells;
    updateDirtyFlag();
  }, panel);
  panel.disposed.connect(() => saver.dispose());
  updateDirtyFlag();
}
