import type { JSX } from 'preact';
import { clamp } from '../../ui/clamp';
import { refusal } from '../actions';
import { Curable } from '../Curable';
import type { Recipe } from '../recipe';
import { draft } from '../state';
import { RESULT, SIZES } from './boxes';
import { camera, places, room } from './scene';

/** In pixels. */
const widths = { least: 200, most: 320 };
const gap = 12;

/** After the box, which leaves its sockets and its sources free, or before it where there is no room. */
function placeBeside(name: string): Record<string, string> {
  const { x, y, zoom } = camera.value;
  const { width, height } = room.value;
  const box = places.value.get(name) ?? places.value.get(RESULT) ?? { x: 0, y: 0 };
  const after = x + (box.x + SIZES.width) * zoom + gap;
  const before = x + box.x * zoom - gap;
  const isAfter = width - after - gap >= Math.min(widths.least, before - gap);
  const noteWidth = clamp((isAfter ? width - after : before) - gap, widths.least, widths.most);
  const left = isAfter ? after : before - noteWidth;
  const top = Math.max(gap, y + box.y * zoom);
  return {
    width: `${noteWidth}px`,
    left: `${Math.max(0, Math.min(left, width - noteWidth - gap))}px`,
    top: `${top}px`,
    translate: `0 min(0px, ${height - gap - top}px - 100%)`,
  };
}

/** Says what is wrong, beside the box that it lies in. */
export function ProblemCallout({ recipe }: { recipe: Recipe }): JSX.Element | null {
  const fault = draft.problem.value;
  if (!fault) {
    return null;
  }
  const { node, problem } = fault;
  // The box says whose problem it is.
  const subject = problem.subject === JSON.stringify(node) ? '' : problem.subject;
  const shown = draft.evaluated.value ? 'the last recipe that worked' : 'the model unchanged';
  return (
    <div class="graph-callout" style={placeBeside(node)}>
      <Curable problem={{ ...problem, subject }} recipe={recipe} />
      <p class="faint">The view shows {shown}.</p>
    </div>
  );
}

/** Says why a gesture did nothing. */
export function Refusal(): JSX.Element | null {
  return refusal.value ? (
    <p class="graph-refusal" role="alert">
      {refusal.value}
    </p>
  ) : null;
}
