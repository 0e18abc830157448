// A distance on the address grid has a component for each level. Lengths in a scene mean nothing, and are never given.
import { formatCount, formatValue } from '../../ui/format';
import type { GridLevel } from '../../ui/grid';

export interface End {
  levels: readonly GridLevel[];
  value?: number;
}

interface Component {
  label: string;
  text: string;
}

const ORDER: readonly GridLevel['level'][] = [
  'stack',
  'layer',
  'block',
  'expert',
  'role',
  'tensor',
  'matrix',
  'tile row',
  'tile column',
  'row',
  'column',
];

function nameOf(at: GridLevel | undefined): string {
  if (!at) {
    return 'none';
  }
  return at.word || (at.level === 'stack' ? 'main' : formatCount(at.number));
}

function describeStep(from: GridLevel | undefined, to: GridLevel | undefined): string {
  const names = `${nameOf(from)} → ${nameOf(to)}`;
  if (!from?.ordered || !to?.ordered || from.word || to.word) {
    return names;
  }
  const step = to.number - from.number;
  return `${step > 0 ? '+' : '−'}${formatCount(Math.abs(step))} (${names})`;
}

/** The levels at which two places differ, the outermost first, and the change of value between two cells. */
export function distanceBetween(from: End, to: End): Component[] {
  const components: Component[] = ORDER.flatMap((level) => {
    const [start, end] = [from, to].map(({ levels }) => levels.find((each) => each.level === level));
    return start?.number === end?.number ? [] : [{ label: level, text: describeStep(start, end) }];
  });
  if (from.value !== undefined && to.value !== undefined) {
    const change = to.value - from.value;
    components.push({ label: 'value', text: `${change > 0 ? '+' : ''}${formatValue(change, 5)}` });
  }
  return components;
}
