import './tools.css';
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { describeCommand, runCommand } from '../../commands';
import { IconButton } from '../../ui/Icon';
import { MeasureCard, ProbeCard, SetChips } from './Cards';
import type { Pixel } from './outline';
import { takeSweeps } from './sweep';
import { TOOLS, tool } from './tool';
import type { Viewport } from './viewport';

function Rail(): JSX.Element {
  return (
    <fieldset class="space-rail" aria-label="Tool" data-tools>
      {TOOLS.map(({ id, title, icon, hint }) => (
        <IconButton
          key={id}
          icon={icon}
          label={title}
          tip={`${describeCommand(`space.tool.${id}`)}\n${hint}`}
          pressed={tool.value === id}
          onClick={() => runCommand(`space.tool.${id}`)}
        />
      ))}
    </fieldset>
  );
}

function Sweep({ viewport }: { viewport: Viewport }): JSX.Element | null {
  const outline = useSignal<readonly Pixel[]>([]);
  useLayoutEffect(() => takeSweeps(viewport, outline), [viewport]);
  return outline.value.length === 0 ? null : (
    <svg class="space-sweep" aria-hidden="true">
      <polygon points={outline.value.map(({ x, y }) => `${x},${y}`).join(' ')} />
    </svg>
  );
}

/** The tools over a 3D picture. */
export function SpaceTools({ viewport }: { viewport: Viewport }): JSX.Element {
  return (
    <div class="space-tools" data-tool={tool.value}>
      <Sweep viewport={viewport} />
      <Rail />
      <div class="space-cards">
        <MeasureCard />
        <ProbeCard />
      </div>
      <SetChips />
    </div>
  );
}
