// A recipe as boxes: what each shows, and how large it is.
import type { MorphOperation } from '../../api/types';
import { STACK, takesMore } from '../nodes';
import { describeParam } from '../params/rules';
import type { Operand, Recipe, RecipeNode, Socket } from '../recipe';

/** The name of the box that stands for the morph itself. No input or node has it. */
export const RESULT = '';

/** In pixels at full size. The style sheet takes them from here. */
export const SIZES = { width: 184, head: 26, row: 20, padding: 4 };

export interface Point {
  x: number;
  y: number;
}

/** A line in a box. One with a slot has a socket, where the wire from a name ends. */
export interface Row {
  text: string;
  value?: string;
  slot?: Socket['slot'];
  from?: string;
  /** The socket must be connected, and is not. */
  isLacking?: boolean;
  /** A gradient, drawn in place of the value. */
  points?: number[];
}

export interface Box {
  name: string;
  kind: 'input' | 'node' | 'result';
  title: string;
  /** Stands faintly after the title. */
  aside: string;
  rows: Row[];
}

/** What the boxes say beyond the recipe. */
interface Knowledge {
  operationOf: (id: string) => MorphOperation | undefined;
  linesOfInput: (name: string) => string[];
  linesOfResult: string[];
}

function describeOperand({ layers, params = {} }: Operand, operation: MorphOperation | undefined): string {
  if (operation?.id === STACK) {
    return layers ? `layers ${layers[0]}–${layers[1] - 1}` : 'all layers';
  }
  const given = operation?.params.flatMap(({ name }) => (params[name] === undefined ? [] : [params[name]])) ?? [];
  return given.map(describeParam).join(' · ');
}

/** A box has room for a few words, which should be those that tell one scope from another. */
function shortScope(scope: string): string {
  return scope.replaceAll(/model\["([^"]+?)(?:\.weight)?"\]/g, '$1').replaceAll(/address like "\/([^"]+)\/\*"/g, '$1');
}

function rowsOf(node: RecipeNode, operation: MorphOperation | undefined): Row[] {
  const rows: Row[] = [];
  if (node.base) {
    rows.push({ slot: 'base', from: node.base, text: node.base, value: 'base' });
  } else if (operation?.base) {
    rows.push({ slot: 'base', text: 'base', isLacking: operation.base === 'required' });
  }
  for (const [slot, operand] of node.of.entries()) {
    rows.push({ slot, from: operand.from, text: operand.from, value: describeOperand(operand, operation) });
  }
  if (operation && takesMore(operation, node)) {
    const isLacking = node.of.length < operation.least;
    rows.push({ slot: node.of.length, text: isLacking ? 'operand' : 'one more', isLacking });
  }
  for (const [text, param] of Object.entries(node.params ?? {})) {
    const isGradient = Array.isArray(param) && param.length > 1 && param.every((each) => typeof each === 'number');
    rows.push({ text, value: describeParam(param), points: isGradient ? param : undefined });
  }
  if (node.where) {
    rows.push({ text: 'in', value: shortScope(node.where) });
  }
  return rows;
}

export function boxesOf(recipe: Recipe, { operationOf, linesOfInput, linesOfResult }: Knowledge): Box[] {
  const plain = (lines: string[]) => lines.map((text) => ({ text }));
  const inputs = Object.keys(recipe.inputs).map((name): Box => {
    return { name, kind: 'input', title: name, aside: 'input', rows: plain(linesOfInput(name)) };
  });
  const nodes = Object.entries(recipe.nodes).map(([name, node]): Box => {
    const operation = operationOf(node.op);
    const title = operation?.title ?? node.op;
    const words = name === node.op ? { title, aside: '' } : { title: name, aside: title };
    return { name, kind: 'node', ...words, rows: rowsOf(node, operation) };
  });
  const rows = [{ slot: 0, from: recipe.result, text: recipe.result }, ...plain(linesOfResult)];
  return [...inputs, ...nodes, { name: RESULT, kind: 'result', title: 'Result', aside: recipe.name ?? '', rows }];
}

export function heightOf({ rows }: Box): number {
  return SIZES.head + rows.length * SIZES.row + 2 * SIZES.padding;
}

export function sourcesOfBox({ rows }: Box): string[] {
  return rows.flatMap(({ from }) => from ?? []);
}

/** Where wires leave the box at a place. */
export function outletAt({ x, y }: Point): Point {
  return { x: x + SIZES.width, y: y + SIZES.head / 2 };
}

/** Where the wire to a row ends. */
export function inletAt({ x, y }: Point, row: number): Point {
  return { x, y: y + SIZES.head + SIZES.padding + (row + 0.5) * SIZES.row };
}

/** A curve that leaves and arrives level. */
export function wirePath(from: Point, to: Point): string {
  const reach = Math.max(24, Math.abs(to.x - from.x) / 2);
  return `M${from.x} ${from.y}C${from.x + reach} ${from.y} ${to.x - reach} ${to.y} ${to.x} ${to.y}`;
}
