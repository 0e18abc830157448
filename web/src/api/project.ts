import { exchange, get } from './client';
import type { Located, Outcome, Project, ProjectEdit, RelinkRequest, SaveRequest, Spot } from './types';

/** The routes of the open project. */
export const projectApi = {
  state: (): Promise<Project> => get('project', {}),
  /** An empty path is the untitled project. */
  open: (ref: string, signal?: AbortSignal): Promise<Project> => exchange('project/open', { ref }, signal),
  edit: (edit: ProjectEdit): Promise<Project> => exchange('project/edit', edit),
  save: (request: SaveRequest): Promise<Outcome> => exchange('project/save', request),
  discard: (): Promise<Project> => exchange('project/discard', {}),
  relink: (request: RelinkRequest): Promise<Outcome> => exchange('project/relink', request),
  locate: (spot: Spot, signal?: AbortSignal): Promise<Located> => exchange('project/locate', spot, signal),
};
