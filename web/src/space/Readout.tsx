import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { api } from '../api/client';
import type { Health } from '../api/types';
import { inspection } from '../context';
import { type ScalarSides, sidesOfScalar } from '../context/change';
import { describeRegion } from '../context/region';
import { clamp } from '../ui/clamp';
import { formatCount } from '../ui/format';
import { readableName } from '../ui/health';
import { ChangeLine } from '../widgets/ChangeLine';
import { cellsOn, floorOf, hullOf, type Pixel, sidesOf } from './geometry';
import type { Picture } from './picture';
import type { Hit } from './scene';
import type { Stage } from './stage';

/** From the pointer, in pixels. */
const OFFSET = 16;

function outlineOf({ solid, cell, region, box }: Hit, { lens, frame, scene }: Picture): Pixel[] {
  if (box) {
    return hullOf(lens.outlineOf(box));
  }
  const cells = region ?? (cell && { ...cell, rows: 1, cols: 1 });
  if (solid?.face && cells) {
    return sidesOf(cellsOn(solid.face, cells)).flatMap(([from, to]) => lens.projectLine(from, to) ?? []);
  }
  if (!solid || solid.form === 'sphere' || cells) {
    return [];
  }
  const isFrame = solid.form === 'frame' || frame.opened.includes(solid);
  return hullOf(lens.outlineOf(isFrame ? floorOf(solid, scene.floor ?? 'y') : solid));
}

/** The node's path, and the exact value of a cell. Neither downloads anything. */
function useReading({ address, cell, solid, value }: Hit): { path: string; value?: string; sides?: ScalarSides } {
  const id = inspection.model.value?.id ?? '';
  const model = api.model(id);
  const node = useAnswer([id, address], address ? (signal) => model.detail(address, signal) : undefined).value?.node;
  const key = JSON.stringify([id, address, cell]);
  const read = cell && (async (signal: AbortSignal) => ({ key, scalar: await model.scalar(address, cell, signal) }));
  const answer = useAnswer([key], address ? read : undefined).value;
  // An answer outlives its question for a moment, and must not pass for that of the next.
  const scalar = answer?.key === key ? answer.scalar : undefined;
  const name = node?.address === address ? readableName(node) : address;
  if (scalar && value === undefined) {
    return { path: scalar.path, value: scalar.text, sides: sidesOfScalar(scalar) };
  }
  return { path: scalar?.path ?? name, value: value ?? (cell ? undefined : solid?.figure?.text) };
}

function clearCursor(): void {
  inspection.cursor.value = undefined;
}

function Faults({ health: { unreadable, nonFinite } }: { health: Health }): JSX.Element {
  return (
    <>
      {unreadable > 0 && <div class="error">{formatCount(unreadable)} unreadable</div>}
      {nonFinite > 0 && <div class="warning">{formatCount(nonFinite)} with NaN/Inf</div>}
    </>
  );
}

function Card({ stage, hit, at }: { stage: Stage; hit: Hit; at: Pixel }): JSX.Element {
  const card = useRef<HTMLDivElement>(null);
  const { solid, region, cell } = hit;
  const { path, value, sides } = useReading(hit);
  const title = hit.title || solid?.label || path;

  useLayoutEffect(() => {
    inspection.cursor.value = { address: path || title, value: cell ? value : undefined, sides };
  }, [path, title, value, cell === undefined]);
  useLayoutEffect(() => clearCursor, []);

  useLayoutEffect(() => {
    const { clientWidth, clientHeight } = stage.element;
    const beside = (pointer: number, length: number, room: number) =>
      clamp(pointer + OFFSET + length > room ? pointer - OFFSET - length : pointer + OFFSET, 0, room);
    if (card.current) {
      const { offsetWidth, offsetHeight, style } = card.current;
      style.translate = `${beside(at.x, offsetWidth, clientWidth)}px ${beside(at.y, offsetHeight, clientHeight)}px`;
    }
  });

  return (
    <div class="readout-card space-readout" role="tooltip" ref={card}>
      <header>
        <strong>{title}</strong>
        {value !== undefined && <strong class="mono">{value}</strong>}
      </header>
      {sides && value !== undefined && <ChangeLine sides={sides} change={value} />}
      {path && path !== title && <div class="mono muted">{path}</div>}
      {solid?.caption && solid.caption !== value && <div class="muted">{solid.caption}</div>}
      {region && <div class="muted">{describeRegion(region)}</div>}
      {[...(hit.notes ?? []), ...(stage.scene.describe?.(hit) ?? [])].map((line) => (
        <div key={line}>{line}</div>
      ))}
      {solid && <Faults health={solid.health} />}
    </div>
  );
}

/** Outlines and describes what the pointer is over. It is no part of the canvases, so a hover draws no frame. */
export function Readout({ stage }: { stage: Stage }): JSX.Element | null {
  const hit = stage.hover.value;
  const at = stage.pointer.value;
  const picture = stage.picture.value;
  if (!hit || !at || !picture) {
    return null;
  }
  const corners = outlineOf(hit, picture).map(({ x, y }) => `${x},${y}`);
  return (
    <>
      <svg class="space-hover" aria-hidden="true">
        <polygon points={corners.join(' ')} />
      </svg>
      <Card stage={stage} hit={hit} at={at} />
    </>
  );
}
