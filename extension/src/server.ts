/** The endpoints of xclass/lab_extension/handlers.py. The Python dataclasses define the fields. */

import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";

export interface Chapter {
  number: number;
  title: string;
  paths: Record<string, string>;
}

export interface Contents {
  parts: Record<string, Chapter[]>;
  extras: string[];
  labels: Record<string, string>;
}

/** A step of the study plan. `section` is a section's number if the step is to read it, and otherwise empty. */
export interface PlanStep {
  label: string;
  path: string;
  section: string;
}

/** `step` is the next step of any kind, and `reading` is the next section to read. */
export interface PlanState {
  status: string;
  step: PlanStep;
  reading: PlanStep | null;
}

export interface Progress {
  plan: PlanState | null;
  chapters: Record<number, { exercise_count: number; mastered_count: number; due_count: number }>;
  error: string;
}

export interface CellInspection {
  is_boilerplate: boolean;
  is_widget: boolean;
  is_independent: boolean;
  static_outputs: Record<string, string>[] | null;
  definitions: string;
}

export interface NotebookInspection {
  is_original: boolean;
  setup: string;
  cells: CellInspection[];
}

/** The top of the viewport is `offset` pixels below the top of the cell with id `cellId`. */
export interface Position {
  cellId: string;
  offset: number;
}

export interface Positions {
  positions: Record<string, Position | undefined>;
  last_read: string | null;
}

async function requestJson<T>(endpoint: string, body?: object, keepalive = false): Promise<T> {
  const settings = ServerConnection.makeSettings();
  const init = body ? { method: "POST", body: JSON.stringify(body), keepalive } : {};
  const response = await ServerConnection.makeRequest(
    URLExt.join(settings.baseUrl, "xclass", endpoint),
    init,
    settings,
  );
  if (!response.ok) throw await ServerConnection.ResponseError.create(response);
  return response.json();
}

export const fetchContents = () => requestJson<Contents>("contents");
export const fetchProgress = () => requestJson<Progress>("progress");
export const markSectionRead = (section: string) => requestJson<Progress>("progress", { section });
export const fetchPositions = () => requestJson<Positions>("positions");
export const inspectSources = (sources: string[]) => requestJson<NotebookInspection>("inspection", { sources });
export const storePosition = (path: string, position: Position) =>
  requestJson<Positions>("positions", { path, position }, true);
