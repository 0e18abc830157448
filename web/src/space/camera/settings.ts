import { inspection } from '../../context';

export const eyeParam = inspection.viewParam('eye', 'model');
/** "ortho", or absent for perspective. */
export const lensParam = inspection.viewParam('lens', 'model');

export function isOrthographic(): boolean {
  return lensParam.value === 'ortho';
}
