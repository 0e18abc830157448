import type { JSX } from 'preact';
import { formatPlural, formatSentence } from '../../ui/format';
import { Icon } from '../../ui/Icon';
import { preview } from '../actions';
import { draft } from '../state';
import { type Box, type Point, RESULT, type Row } from './boxes';

const ICONS = { input: 'model', node: 'nodes', result: 'eye' } as const;

export function boxId(name: string): string {
  return `box-${encodeURIComponent(name)}`;
}

function Sparkline({ points }: { points: number[] }): JSX.Element {
  const low = Math.min(...points);
  const span = Math.max(...points) - low;
  const heightOf = (value: number) => (span ? 11 - (10 * (value - low)) / span : 6);
  const line = points.map((value, place) => `${1 + (38 * place) / (points.length - 1)},${heightOf(value)}`);
  return (
    <svg class="sparkline" viewBox="0 0 40 12" aria-hidden="true">
      <polyline points={line.join(' ')} />
    </svg>
  );
}

function Line({ row, index }: { row: Row; index: number }): JSX.Element {
  const { text, value, slot, from, isLacking, points } = row;
  const isFree = slot !== undefined && from === undefined;
  const look = ['box-row', slot === undefined && 'plain', isFree && 'free', isLacking && 'lacking'];
  return (
    <div class={look.filter(Boolean).join(' ')} data-row={index}>
      {slot !== undefined && <span class="inlet" />}
      <span class="clipped">{text}</span>
      {points && <Sparkline points={points} />}
      {value && <span class="box-value clipped number">{value}</span>}
    </div>
  );
}

interface BoxProps {
  box: Box;
  place: Point;
  /** The result does not need it. */
  isIdle: boolean;
  /** The wire that is being led cannot end here. */
  isBarred: boolean;
}

export function BoxView({ box, place, isIdle, isBarred }: BoxProps): JSX.Element {
  const { name, kind, title, aside, rows } = box;
  const notices = draft.evaluated.value?.state.notices.filter(({ node }) => node === name) ?? [];
  const look = ['box', kind, isIdle && 'idle', isBarred && 'barred', draft.problem.value?.node === name && 'faulty'];
  return (
    <div
      id={boxId(name)}
      class={look.filter(Boolean).join(' ')}
      style={{ translate: `${place.x}px ${place.y}px` }}
      role="option"
      tabIndex={-1}
      aria-label={name === RESULT ? 'Result' : name}
      aria-selected={draft.selected.value === name}
      data-box={name}
      onDblClick={() => name !== RESULT && preview(name)}
    >
      <header>
        <Icon name={ICONS[kind]} />
        <strong class="clipped">{title}</strong>
        <span class="box-aside clipped muted">{aside}</span>
        {notices.length > 0 && (
          <span
            class="warning"
            role="img"
            aria-label={formatPlural(notices.length, 'notice')}
            data-tip={notices.map(({ problem }) => formatSentence(problem.cause)).join('\n')}
          >
            <Icon name="warning" />
          </span>
        )}
        {name !== RESULT && <span class="outlet" />}
      </header>
      {rows.map((row, index) => (
        <Line key={index} row={row} index={index} />
      ))}
    </div>
  );
}
