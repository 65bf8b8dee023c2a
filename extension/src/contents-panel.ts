import { PageConfig } from "@jupyterlab/coreutils";
import { LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";

import { createElement } from "./dom";
import { type Chapter, type Contents, fetchProgress, markSectionRead, type PlanState, type PlanStep, type Progress } from "./server";

const REVIEW_PATH = "exercises/review.ipynb";
const BOOK_ICON = new LabIcon({
  name: "xclass:book",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path class="jp-icon3" fill="#616161"
    d="M2 4h6q2 0 3 2v15q-1-2-3-2H2zM22 4h-6q-2 0-3 2v15q1-2 3-2h6z"/></svg>`,
});

/** The sidebar that lists the workbook, with the learner's progress. */
export class ContentsPanel extends Widget {
  private readonly continueLink = createElement("a", { className: "xc-continue" });
  private readonly planStatus = createElement("p", { className: "xc-plan-status", hidden: true });
  private readonly readButton = createElement("button", { className: "xc-button xc-read", hidden: true });
  private plan: PlanState | null = null;
  private currentPath?: string;
  private isMarkingRead = false;
  private lastReadPath: string | null = null;
  private readonly dueBadge = createElement("span", { className: "xc-due" });
  private readonly summary = createElement("p", { className: "xc-summary" });
  private readonly chapterProgress = new Map<number, HTMLElement>();

  constructor(
    private readonly contents: Contents,
    private readonly openPath: (path: string) => void,
    private readonly openStep: (step: PlanStep) => void,
    showFiles: () => void,
  ) {
    super({ node: createElement("nav", { id: "xc-contents", ariaLabel: "Workbook contents" }) });
    Object.assign(this.title, { icon: BOOK_ICON, caption: "Workbook contents" });
    const extras = contents.extras.map((path) => {
      const link = this.createLink(path, contents.labels[path]);
      if (path === REVIEW_PATH) link.append(this.dueBadge);
      return createElement("li", {}, link);
    });
    const filesItem = createElement("li", {}, createElement("button", { onclick: showFiles }, "Your files"));
    const parts = Object.entries(contents.parts).flatMap(([title, chapters]) => [
      createElement("h2", {}, title),
      createElement("ul", {}, ...chapters.map((chapter) => this.createChapterItem(chapter))),
    ]);
    const extrasList = createElement("ul", { className: "xc-extras" }, ...extras, filesItem);
    this.readButton.onclick = (event) => event.detail < 2 && this.finishSection().catch(console.warn);
    this.node.append(this.continueLink, this.readButton, this.planStatus, this.summary, extrasList, ...parts);
  }

  setLastRead(path: string | null): void {
    this.lastReadPath = path;
    this.updateContinueLink();
  }

  /** Point Continue at the plan's next step, or else at the notebook last read, or else at the first chapter. */
  private updateContinueLink(): void {
    const { plan, lastReadPath } = this;
    const path = plan?.step.path ?? lastReadPath ?? Object.values(this.contents.parts)[0][0].paths.Chapter;
    const [heading, label] = [plan || lastReadPath ? "Continue" : "Begin", plan?.step.label ?? this.contents.labels[path]];
    this.setLinkTarget(this.continueLink, path, plan?.step);
    this.continueLink.title = label;
    // Replacing the children between a press and its release would lose the click.
    if (this.continueLink.textContent !== `${heading} ${label}`) {
      this.continueLink.replaceChildren(createElement("b", {}, heading), " ", label);
    }
    // A section can be marked as read only while its chapter is shown.
    const isShown = plan?.reading && plan.reading.path === this.currentPath;
    const readLabel = isShown ? `I have read ${plan.reading?.section}: continue` : "";
    // The button takes the status's line, so that the links below do not move.
    Object.assign(this.planStatus, { hidden: !plan || isShown, textContent: plan?.status ?? "" });
    Object.assign(this.readButton, { hidden: !isShown, disabled: this.isMarkingRead });
    if (this.readButton.textContent !== readLabel) this.readButton.textContent = readLabel;
  }

  private async finishSection(): Promise<void> {
    if (!this.plan?.reading) return;
    this.readButton.disabled = this.isMarkingRead = true;
    try {
      this.showProgress(await markSectionRead(this.plan.reading.section));
      this.continueLink.click();
    } finally {
      this.isMarkingRead = false;
      this.updateContinueLink();
    }
  }

  setCurrentPath(path: string | undefined): void {
    this.currentPath = path;
    this.updateContinueLink();
    for (const link of this.node.querySelectorAll<HTMLElement>("li a")) {
      link.ariaCurrent = link.dataset.path === path ? "page" : null;
    }
  }

  async refreshProgress(): Promise<void> {
    this.showProgress(await fetchProgress());
  }

  private showProgress({ chapters, plan, error }: Progress): void {
    this.plan = plan;
    this.updateContinueLink();
    const totals = { exercises: 0, mastered: 0, due: 0 };
    for (const [number, element] of this.chapterProgress) {
      element.replaceChildren();
      if (!chapters[number]) continue;
      const { exercise_count: max, mastered_count: value, due_count: dueCount } = chapters[number];
      element.title = `${value} of ${max} exercises mastered, ${dueCount} due for review`;
      element.append(createElement("progress", { max, value, ariaLabel: element.title }), `${value}/${max}`);
      totals.exercises += max;
      totals.mastered += value;
      totals.due += dueCount;
    }
    this.dueBadge.textContent = totals.due ? `${totals.due} due` : "";
    this.summary.textContent = error
      ? `Your progress cannot be shown. ${error} Open Review for what to do.`
      : `${totals.mastered} of ${totals.exercises} exercises mastered`;
  }

  private createChapterItem({ number, title, paths }: Chapter): HTMLElement {
    const { Chapter: chapterPath, ...otherPaths } = paths;
    const heading = this.createLink(chapterPath, createElement("span", {}, `${number}`), " ", title);
    heading.className = "xc-chapter";
    const links = Object.entries(otherPaths).map(([kind, path]) =>
      Object.assign(this.createLink(path, kind), { ariaLabel: this.contents.labels[path] }),
    );
    const progress = createElement("span", { className: "xc-mastery" });
    this.chapterProgress.set(number, progress);
    return createElement("li", {}, heading, createElement("div", {}, ...links, progress));
  }

  private createLink(path: string, ...children: (Node | string)[]): HTMLAnchorElement {
    const link = createElement("a", {}, ...children);
    this.setLinkTarget(link, path);
    return link;
  }

  private setLinkTarget(link: HTMLAnchorElement, path: string, step?: PlanStep): void {
    link.href = PageConfig.getUrl({ treePath: path });
    link.dataset.path = path;
    link.onclick = (event) => {
      event.preventDefault();
      if (step) this.openStep(step);
      else this.openPath(path);
    };
  }
}
