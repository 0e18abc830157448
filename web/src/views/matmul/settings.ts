// The MatMul view's part of the URL, and its commands.
import { inspection } from '../../context';
import { Choice, settingCommands } from '../../shell/choice';
import { type Pick, parsePick } from '../../space/matmul/cube';

const pickParam = inspection.viewParam('sum');
export const fromParam = inspection.viewParam('inputs', 'model');

export const grouping = new Choice(
  'products',
  'Products',
  [
    { value: 'own', label: 'Selection', tip: 'The products of what is selected.' },
    { value: 'layer', label: 'Layer', tip: 'Every projection of its layer, chained.' },
    { value: 'scores', label: 'Scores', tip: 'Each head’s queries against its keys, for the same inputs.' },
    { value: 'qk', label: 'QK', tip: 'Each head’s query weights against its key weights: what attends to what.' },
    { value: 'ov', label: 'OV', tip: 'Each head’s value weights through its output weights: what it copies.' },
  ],
  pickParam,
);

export const edges = new Choice('edges', 'Edges', [
  { value: 'compact', label: 'Compact', tip: 'An edge goes by the fourth root of its length, so that all three show.' },
  { value: 'true', label: 'To scale', tip: 'Cells are square, and a cube’s volume is its multiply-adds.' },
]);

export function currentPick(): Pick | undefined {
  return parsePick(pickParam.value);
}

export function setPick({ product, row, col }: Pick): void {
  pickParam.set(`${product},${row},${col}`);
}

const register = settingCommands('MatMul');
register('matmul', grouping, {
  own: 'Show the products of the selection',
  layer: 'Show the products of the whole layer',
  scores: 'Show each head’s attention scores',
  qk: 'Show each head’s query-key weights',
  ov: 'Show each head’s value-output weights',
});
register('matmul', edges, { compact: 'Draw products compactly', true: 'Draw products to scale' });
