import { Engine } from './engine';
import { InspectionContext } from './inspection';
import { OpenProject } from './project';
import { Trail } from './trail';

export type { Brush } from './brush';
export type { Cursor, Pinned, Selection, SelectOptions, Values, ViewParam } from './inspection';
export type { Region } from './region';

export const engine = new Engine();
export const trail = new Trail();
export const project = new OpenProject();
export const inspection = new InspectionContext(engine, trail, project);
