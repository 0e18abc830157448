export type Axis = 'rows' | 'cols';

export const AXES: readonly Axis[] = ['rows', 'cols'];
