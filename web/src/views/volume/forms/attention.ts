import { firstMatrixOf, groupNameOf, headOf, type Slice } from '../../attention/layout';
import { type Captured, labelsOfSide } from '../../attention/tokens';
import type { Axes } from './axes';
import { MOST_LABELLED } from './signs';

const LONGEST_LABEL = 14;

/** The heads, queries and keys of a slice, for the Tensor Volume. */
export function attentionAxes(captured: Captured, slice: Slice): Axes {
  const { matrices, rows, cols } = captured.tensor.layout;
  const first = firstMatrixOf(captured, slice);
  const tokensOn = (side: 'rows' | 'cols', length: number) => {
    const texts = labelsOfSide(captured, side, first)?.texts ?? [];
    return (place: number) => {
      const characters = [...(texts[place] ?? '')];
      const text = characters.slice(0, LONGEST_LABEL).join('') + (characters.length > LONGEST_LABEL ? '…' : '');
      // Where only some places are named, a token alone would not say where it stands.
      return text && length <= MOST_LABELLED ? text : `${place} ${text}`.trim();
    };
  };
  return {
    shaping: [[matrices], [rows], [cols]],
    names: ['head', 'query', captured.tensor.attention?.crosses ? 'encoder’s key' : 'key'],
    window: [{ start: first, length: slice.heads.length }, slice.queries, slice.keys],
    labels: [
      (matrix) => String(headOf(captured, matrix)),
      tokensOn('rows', slice.queries.length),
      tokensOn('cols', slice.keys.length),
    ],
    groupOf: (matrix) => groupNameOf(captured, headOf(captured, matrix)),
  };
}
