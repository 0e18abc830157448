import { Engine } from './engine';
import { InspectionContext } from './inspection';
import { OpenProject } from './project';
import { Trail } from './trail';

export type { Brush } from './brush';
export type { Pinned, Selection } from './inspection';
export type { SelectOptions } from './move';
export type { ViewParam } from './params';
export type { Region } from './region';
export type { Values } from './remote';

export const engine = new Engine();
export const trail = new Trail();
export const project = new OpenProject();
export const inspection = new InspectionContext(engine, trail, project);

export function hasModel(): boolean {
  return inspection.model.value !== undefined;
}
