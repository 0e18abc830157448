import type { Cell } from '../api/types';

/** What the URL's hash holds: enough to bring the whole view back. */
export interface Place {
  /** A model's reference, or empty for the start page. */
  model: string;
  /** An address, path or stored name, or empty for the whole model. */
  node: string;
  cell?: Cell;
  /** What views keep, by key. */
  params: Readonly<Record<string, string>>;
}

export const startPage: Place = { model: '', node: '', params: {} };

function parseCell(text: string): Cell | undefined {
  const found = /^(?:(\d+),)?(\d+),(\d+)$/.exec(text);
  return found ? { matrix: Number(found[1] ?? 0), row: Number(found[2]), col: Number(found[3]) } : undefined;
}

function formatCell({ matrix, row, col }: Cell): string {
  return matrix === 0 ? `${row},${col}` : `${matrix},${row},${col}`;
}

/** Escapes a value, but for the punctuation that keeps an address readable. */
function encode(value: string): string {
  const escaped = new URLSearchParams({ v: value }).toString().slice('v='.length);
  return escaped.replace(/%(2F|3A|3B|2C|40)/g, decodeURIComponent);
}

export function parsePlace(hash: string): Place {
  const { model = '', node = '', cell = '', ...params } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  return { model, node, cell: parseCell(cell), params };
}

export function formatPlace({ model, node, cell, params }: Place): string {
  const fields = Object.entries({ model, node, cell: cell ? formatCell(cell) : '', ...params });
  const given = fields.filter(([, value]) => value !== '');
  return `#${given.map(([key, value]) => `${encode(key)}=${encode(value)}`).join('&')}`;
}
