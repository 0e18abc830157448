import './tools.css';
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { describeCommand, runCommand } from '../../commands';
import { IconButton } from '../../ui/Icon';
import type { Pixel } from '../geometry';
import { MeasureCard, ProbeCard, SetChips } from './Cards';
import { StorageChip } from './storage';
import { takeSweeps } from './sweep';
import { TOOLS, tool } from './tool';
import type { Viewport } from './viewport';

function Rail(): JSX.Element {
  return (
    <fieldset class="tool-rail space-rail" aria-label="Tool" data-covers>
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
  const cards = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // Labels keep clear of the cards and the chips, which come and go.
    const sizes = new ResizeObserver(() => viewport.redraw());
    if (cards.current) {
      sizes.observe(cards.current);
    }
    return () => sizes.disconnect();
  }, [viewport]);
  return (
    <div class="space-tools" data-tool={tool.value}>
      <Sweep viewport={viewport} />
      <Rail />
      <div class="space-cards" ref={cards}>
        <SetChips />
        <StorageChip />
        <MeasureCard />
        <ProbeCard />
      </div>
    </div>
  );
}
