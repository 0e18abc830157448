// A recipe and some rows of the table of operations, for tests.
import type { MorphOperation, MorphParam } from '../api/types';
import { emptyRecipe, type Recipe } from './recipe';

function param(name: string, fields: Partial<MorphParam>): MorphParam {
  const plain = { summary: '', perOperand: false, required: false, default: 0, from: 0, to: 1, choices: [] };
  return { name, kind: '', ...plain, ...fields };
}

function operation(id: string, fields: Partial<MorphOperation>): MorphOperation {
  return { id, title: id, group: '', summary: '', base: '', least: 1, most: 1, params: [], random: false, ...fields };
}

const weight = param('weight', { perOperand: true, required: true, default: 0.5 });

export const table = {
  linear: operation('linear', { most: 0, params: [weight] }),
  slerp: operation('slerp', { base: 'required', params: [param('t', { required: true, default: 0.25 })] }),
  ties: operation('ties', { base: 'required', most: 0, params: [weight, param('density', { perOperand: true })] }),
  scale: operation('scale', { params: [param('factor', { required: true, default: 1 })] }),
};

/** base, a and b → merge → halve */
export function sample(): Recipe {
  return {
    ...emptyRecipe(),
    inputs: { base: { model: '/base' }, a: { model: '/a', content: 'sha256:00' }, b: { model: '/b' } },
    nodes: {
      merge: {
        op: 'ties',
        base: 'base',
        of: [
          { from: 'a', params: { weight: 0.3, density: 0.2 } },
          { from: 'b', params: { weight: 0.7 } },
        ],
      },
      halve: { op: 'scale', of: [{ from: 'merge' }], params: { factor: 0.5 } },
    },
    result: 'halve',
  };
}
