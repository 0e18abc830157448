import type { Detail } from '../../api/types';
import { isPair } from '../../compare/pair';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { WhatIfView } from './WhatIfView';

/** An error that was opened from the table is for looking at, and not for quantising again. */
export function isRoundTrip({ node }: Detail): boolean {
  return expressionOf(node.address)?.includes('.quantize(') ?? false;
}

/** Nobody quantises Δ. A side's own values, or an expression, can still be tried. */
function isChange({ node, tensor }: Detail): boolean {
  return isPair() && (!tensor || node.match !== undefined);
}

export const whatIfView: View = {
  id: 'whatif',
  title: 'What if',
  dimension: '2D',
  applies: (detail) => !isRoundTrip(detail) && !isChange(detail),
  needsValues: true,
  Component: WhatIfView,
};
