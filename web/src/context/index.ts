import { Engine } from './engine';
import { InspectionContext } from './inspection';
import { Trail } from './trail';

export type { Cursor, Selection, Values, ViewParam } from './inspection';

export const engine = new Engine();
export const trail = new Trail();
export const inspection = new InspectionContext(engine, trail);
