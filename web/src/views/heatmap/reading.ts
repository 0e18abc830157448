import { fetchTokens } from '../../api/region';
import type { Token } from '../../api/types';
import type { MatrixSource, Readings } from './data/source';
import type { Subject } from './data/subject';
import type { Place } from './geometry/box';

/** A cell's exact value, and the token of its row or column. */
export interface Value {
  scalar: Readings;
  token: Token | undefined;
}

export function quoteToken({ text }: Token): string {
  return `“${text}”`;
}

/** Reads single values and tokens of one tensor. */
export class Reader {
  constructor(
    private readonly modelId: string,
    private readonly subject: Subject,
  ) {}

  async token(id: number, signal: AbortSignal): Promise<Token | undefined> {
    const { tokens } = await fetchTokens(this.modelId, this.subject.address, { first: id, count: 1 }, signal);
    return tokens[0];
  }

  async value(source: MatrixSource, cell: Place, signal: AbortSignal): Promise<Value> {
    const axis = this.subject.tensor.tokens;
    const [scalar, token] = await Promise.all([
      source.loadScalar(cell, signal),
      // A damaged tokenizer must not hide the value. The ruler reports it.
      axis && this.token(axis === 'rows' ? cell.row : cell.col, signal).catch(() => undefined),
    ]);
    return { scalar, token };
  }
}
