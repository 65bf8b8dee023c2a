import { ILabShell, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { Debouncer } from "@lumino/polling";

import { ContentsPanel } from "./contents-panel";
import { suppressNotebookShortcuts } from "./keyboard";
import { followWorkbookLinks } from "./links";
import { Page } from "./page";
import { fetchContents, fetchPositions, type PlanStep } from "./server";

const KEEP_ALIVE_INTERVAL_MS = 60_000; // well within the server's idle timeout
const PROGRESS_DELAY_MS = 400;

/** Keep the kernel of each console, and of each notebook that needs it, from the server's idle timeout. */
function keepKernelsAlive(shell: ILabShell, pages: Map<NotebookPanel, Page>): void {
  for (const widget of shell.widgets("main")) {
    if (widget instanceof NotebookPanel && !pages.get(widget)?.runner?.needsKernel) continue;
    const kernel = (widget as Partial<Pick<NotebookPanel, "sessionContext">>).sessionContext?.session?.kernel;
    if (kernel?.status === "idle") kernel.requestExecute({ code: "", silent: true });
  }
}

async function activate(app: JupyterFrontEnd, shell: ILabShell, tracker: INotebookTracker): Promise<void> {
  suppressNotebookShortcuts();
  const [contents, { last_read }] = await Promise.all([fetchContents(), fetchPositions()]);
  const pages = new Map<NotebookPanel, Page>();
  const openPath = async (path: string, section?: string, isResuming = false) => {
    const panel: NotebookPanel = await app.commands.execute("docmanager:open", { path });
    if (section) await ensurePage(panel).showSection(section, isResuming); // the tracker reports a new panel later
    return panel;
  };
  const openStep = async ({ path, section }: PlanStep) => {
    const panel = await openPath(path, section, true);
    panel.node.querySelector<HTMLElement>(".xc-plan-advance")?.click(); // it may be showing an earlier step
  };
  followWorkbookLinks(contents, openPath);
  const contentsPanel = new ContentsPanel(contents, openPath, openStep, () => shell.activateById("filebrowser"));
  contentsPanel.setLastRead(last_read);
  shell.add(contentsPanel, "left", { rank: 0 });
  void app.restored.then(() => shell.activateById(contentsPanel.id));

  const progressLoader = new Debouncer(() => contentsPanel.refreshProgress().catch(console.warn), PROGRESS_DELAY_MS);
  const ensurePage = (panel: NotebookPanel): Page => pages.get(panel) ?? addPage(panel);
  const addPage = (panel: NotebookPanel) => {
    const page = new Page(panel, contents, (path) => contentsPanel.setLastRead(path));
    pages.set(panel, page);
    panel.disposed.connect(() => pages.delete(panel));
    // A card that records an answer also updates a widget.
    panel.sessionContext.iopubMessage.connect((_, { header }) => {
      if (header.msg_type === "comm_msg") void progressLoader.invoke();
    });
    void page.initialize();
    return page;
  };
  tracker.forEach(ensurePage);
  tracker.widgetAdded.connect((_, panel) => ensurePage(panel));

  const updatePages = () => {
    pages.forEach((page) => page.update());
    const { currentWidget } = shell;
    contentsPanel.setCurrentPath(currentWidget instanceof NotebookPanel ? currentWidget.context.path : undefined);
  };
  // The plan's kernel is not told of what other kernels and the server record.
  const refreshPlan = () => shell.currentWidget?.node.querySelector<HTMLElement>(".xc-plan-refresh")?.click();
  shell.currentChanged.connect(refreshPlan);
  shell.currentChanged.connect(updatePages);
  shell.layoutModified.connect(updatePages);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return void (tracker.currentWidget && pages.get(tracker.currentWidget)?.writePosition());
    // A frozen browser tab misses the shutdown of its kernels.
    app.serviceManager.sessions.refreshRunning().catch(console.warn);
    void progressLoader.invoke();
    refreshPlan();
    updatePages();
  });
  setInterval(() => {
    keepKernelsAlive(shell, pages);
    if (!document.hidden) void progressLoader.invoke(); // exercises fall due with time
  }, KEEP_ALIVE_INTERVAL_MS);
  void contentsPanel.refreshProgress();
}

export default {
  id: "xclass-lab:plugin",
  description: "Opens the xclass workbook like a book.",
  autoStart: true,
  requires: [ILabShell, INotebookTracker],
  activate,
} satisfies JupyterFrontEndPlugin<void>;
