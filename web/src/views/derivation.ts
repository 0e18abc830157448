// The expressions that views open from a tensor, in words.
import { expressionOf, referenceOf } from '../context/spot';
import { originOf } from './heatmap/color/modes';

interface Derivation {
  title: string;
  /** The reference of the tensor that it comes from. */
  source: string;
}

/** Recognises a correlation, a round trip through a scheme, and the error of one. */
export function derivationOf(address: string): Derivation | undefined {
  const origin = originOf(address);
  if (origin) {
    return { title: origin.mode.label, source: origin.reference };
  }
  const [, operand = '', scheme, minus] = /^(.+)\.quantize\("(\w+)"\)( - \1)?$/.exec(expressionOf(address) ?? '') ?? [];
  const source = referenceOf(operand);
  return source === undefined ? undefined : { title: `${scheme} ${minus ? 'error' : 'values'}`, source };
}
