// Colouring only. The engine alone decides what a query means.
import type { Span } from '../api/types';

const patterns = {
  comment: /#[^\n]*/,
  string: /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
  number: /\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+)?[A-Za-z]*/,
  keyword:
    /(?<![\w\])]\.)(?:and|or|not|in|is|like|where|sort|top|select|group|by|as|asc|desc|[Tt]rue|[Ff]alse|null|None)\b/,
  call: /[A-Za-z_]\w*(?=\()/,
  name: /[A-Za-z_]\w*/,
  operator: /\.\.|[-+*/%@<>=!|]+/,
};

type Kind = keyof typeof patterns | 'plain';

const kinds = Object.keys(patterns) as Kind[];
const anyToken = new RegExp([...Object.values(patterns).map(({ source }) => `(${source})`), '[^]'].join('|'), 'gu');

// Each piece is an element, so the rest of a huge pasted query is left plain.
const mostColoured = 4000;

/** A stretch of a query with one look. */
interface Piece {
  kind: Kind;
  text: string;
  isFaulty: boolean;
}

/** Cuts a query into pieces. A fault at its end, where something is missing, gets a space to stand on. */
export function piecesOf(query: string, fault?: Span): Piece[] {
  const from = fault?.from ?? Number.POSITIVE_INFINITY;
  const to = Math.max(fault?.to ?? 0, from + 1);
  const pieces: Piece[] = [];
  const add = (kind: Kind, text: string, isFaulty: boolean): void => {
    const last = pieces.at(-1);
    if (last?.kind === kind && last.isFaulty === isFaulty) {
      last.text += text;
    } else if (text) {
      pieces.push({ kind, text, isFaulty });
    }
  };
  const addToken = (kind: Kind, token: string, offset: number): void => {
    const start = Math.max(0, from - offset);
    const end = Math.max(0, to - offset);
    add(kind, token.slice(0, start), false);
    add(kind, token.slice(start, end), true);
    add(kind, token.slice(end), false);
  };
  for (const found of query.slice(0, mostColoured).matchAll(anyToken)) {
    const [token, ...groups] = found;
    addToken(kinds[groups.findIndex((group) => group !== undefined)] ?? 'plain', token, found.index);
  }
  addToken('plain', query.slice(mostColoured), mostColoured);
  if (fault && from >= query.length) {
    add('plain', ' ', true);
  }
  return pieces;
}

/** Column 7, or in a query of several lines Line 2, column 7. */
export function describePosition(query: string, offset: number): string {
  const lines = query.slice(0, offset).split('\n');
  const column = [...(lines.at(-1) ?? '')].length + 1;
  return query.includes('\n') ? `Line ${lines.length}, column ${column}` : `Column ${column}`;
}
