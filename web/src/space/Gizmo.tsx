import type { JSX } from 'preact';
import { commands, describeCommand, runCommand } from '../commands';
import { basisOf } from './camera/pose';
import { SIDES } from './commands';
import { dot } from './geometry';
import type { Stage } from './stage';

/** In pixels. */
const ARM = 24;

/** The axes as the camera sees them. A click on the end of one looks from there. */
export function Gizmo({ stage }: { stage: Stage }): JSX.Element {
  const { right, up, back } = basisOf(stage.picture.value?.lens.pose ?? { yaw: 0, pitch: 0 });
  const ends = SIDES.map(({ id, axis, toward }) => ({
    command: `space.from.${id}`,
    axis,
    x: ARM * dot(toward, right),
    y: -ARM * dot(toward, up),
    nearness: dot(toward, back),
  }));
  return (
    <fieldset class="space-gizmo" aria-label="Axes" data-covers>
      <svg viewBox="-36 -36 72 72" aria-hidden="true">
        {ends.map(({ axis, x, y }) => axis && <line key={axis} x2={x} y2={y} />)}
      </svg>
      {ends.map(({ command, axis, x, y, nearness }) => (
        <button
          type="button"
          key={command}
          class={axis ? 'named' : undefined}
          style={{ translate: `${x}px ${y}px`, zIndex: Math.round(10 + 9 * nearness) }}
          aria-label={commands.get(command)?.title}
          data-tip={describeCommand(command)}
          onClick={() => runCommand(command)}
        >
          {axis}
        </button>
      ))}
    </fieldset>
  );
}
