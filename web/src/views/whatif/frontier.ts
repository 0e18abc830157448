export interface Trade {
  bits: number;
  error: number;
}

/** The trades that none beats on both room and error, from the fewest bits up. */
export function frontierOf<T extends Trade>(trades: readonly T[]): T[] {
  const frontier: T[] = [];
  for (const trade of trades.toSorted((a, b) => a.bits - b.bits || a.error - b.error)) {
    if (trade.error < (frontier.at(-1)?.error ?? Infinity)) {
      frontier.push(trade);
    }
  }
  return frontier;
}
