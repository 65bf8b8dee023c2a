import type { Contents } from "./server";

const WORKBOOK_LINK = /(?:^|\/)([\w-]+\.ipynb)(?:#(\d+\.\d+)-.*)?$/;
const SECTION_MENTION = /\bsections? ((\d+)\.\d+)/i;

/**
 * Open links to the workbook's sections, and any link to the workbook from a card, with `openPath`.
 * JupyterLab would reload the page for a card's link, and would scroll to a section before the cells have settled.
 */
export function followWorkbookLinks(
  contents: Contents,
  openPath: (path: string, section?: string, isResuming?: boolean) => void,
): void {
  const handleClick = (event: MouseEvent) => {
    const link = event.target instanceof Element ? event.target.closest(".jp-Notebook a") : null;
    const href = link?.getAttribute("href")?.replace(/\?[^#]*/, "") ?? "";
    const [, name, anchoredSection] = WORKBOOK_LINK.exec(href) ?? [];
    // A link with no anchor may name a section of its chapter in its text.
    const [, namedSection, chapter] = SECTION_MENTION.exec(link?.textContent ?? "") ?? [];
    const section = anchoredSection ?? (parseInt(name) === Number(chapter) ? namedSection : undefined);
    const directory = section ? "notebooks" : link?.closest(".xc-card") && href.split("/").at(-2);
    if (!(`${directory}/${name}` in contents.labels) || (/^https?:/.test(href) && !href.startsWith(location.origin))) return;
    event.preventDefault();
    event.stopPropagation();
    openPath(`${directory}/${name}`, section, link?.matches(".xc-continue-link"));
  };
  addEventListener("click", handleClick, true);
}
