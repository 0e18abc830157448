import type { QueryColumn, QueryRow } from '../../api/types';

const negativeNumber = /^-\d[\d.,]*(e[-+]?\d+)?%?$/i;

/** A spreadsheet takes what begins with =, +, - or @ for a formula, unless an apostrophe comes first. */
function field(text: string, numeric: boolean): string {
  const isFormula = /^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) && !(numeric && negativeNumber.test(text));
  const inert = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function toCsv(columns: readonly QueryColumn[], rows: readonly QueryRow[]): string {
  const head = columns.map(({ id }) => field(id, false));
  const body = rows.map(({ cells }) => cells.map((cell, place) => field(cell, columns[place]?.numeric ?? false)));
  return [head, ...body].map((fields) => `${fields.join(',')}\n`).join('');
}
