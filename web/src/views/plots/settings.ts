// The 1D views' part of the URL.
import { inspection, type ViewParam } from '../../context';
import { selectedMatrix } from '../../context/matrix';
import { Choice } from '../../shell/choice';
import { formatRange, type Range } from '../../ui/chart/scale';

export function setZoom(param: ViewParam, range: Range | undefined, log = false): void {
  param.set(range && formatRange(range, log));
}

/** The heatmap's matrix of a stack. */
export const matrixParam = inspection.viewParam('matrix');

export function chosenMatrix(matrices: number, usual = 0): number {
  const matrix = Number(matrixParam.value ?? selectedMatrix(usual));
  return Number.isInteger(matrix) && matrix >= 0 && matrix < matrices ? matrix : usual;
}

export const distributionZoom = inspection.viewParam('domain');
export const counted = new Choice(
  'of',
  'Values',
  [
    { value: 'signed', label: 'Signed', tip: 'The values as they are, along a linear axis.' },
    { value: 'magnitudes', label: 'Log magnitude', tip: '|w| along a logarithmic axis, which has no place for zeros.' },
  ],
  distributionZoom,
);
export const countAxis = new Choice('heights', 'Counts', [
  { value: 'log', label: 'Log counts', tip: 'Shows the tails. Normal values make a parabola.' },
  { value: 'linear', label: 'Linear', tip: 'Shows where most values lie.' },
]);

export const signalZoom = inspection.viewParam('stretch');
export const lineParam = inspection.viewParam('line');
export const deltaLines = new Choice('lines', 'Lines', [
  { value: 'sides', label: 'A, B and Δ', tip: 'Both sides, above their change.' },
  { value: 'delta', label: 'Δ alone' },
]);

export const profileZoom = inspection.viewParam('places', 'model');
export const metricParam = inspection.viewParam('metric', 'model');
export const hiddenRolesParam = inspection.viewParam('without', 'model');
export const over = new Choice(
  'over',
  'Over',
  [
    { value: 'layers', label: 'Layers' },
    { value: 'experts', label: 'Experts' },
  ],
  profileZoom,
);
export const kinds = new Choice('kinds', 'Tensors', [
  { value: 'matrices', label: 'Matrices', tip: 'Tensors with two axes or more.' },
  { value: 'vectors', label: 'Vectors', tip: 'Biases, the gains of norms, and the like.' },
  { value: 'all', label: 'All' },
]);
export const profileAxis = new Choice('axis', 'Axis', [
  { value: 'linear', label: 'Linear' },
  { value: 'log', label: 'Log', tip: 'Leaves out figures that are not above zero.' },
]);

export const spectrumZoom = inspection.viewParam('ranksShown');
export const topParam = inspection.viewParam('top', 'model');
export const sigmaAxis = new Choice('sigma', 'Singular values', [
  { value: 'log', label: 'Log σ' },
  { value: 'linear', label: 'Linear σ' },
]);
export const rankAxis = new Choice(
  'ranks',
  'Ranks',
  [
    { value: 'linear', label: 'Linear rank' },
    { value: 'log', label: 'Log rank', tip: 'With log σ, a power law is a straight line.' },
  ],
  spectrumZoom,
);
