import './attention.css';
import { batch } from '@preact/signals';
import type { JSX } from 'preact';
import { selectBatch } from '../../runtime/state';
import { PlaceField } from '../../ui/PlaceField';
import { Switch } from '../../ui/Switch';
import type { Scale } from '../heatmap/color/scale';
import { setScale } from '../heatmap/settings';
import type { Run } from '../volume/window';
import { headsPerGroup, type Slice } from './layout';
import { formatRun } from './runs';
import { chosenGroup, groupParam, paddingParam, rangeParams } from './slice';
import type { Captured } from './tokens';

const SCALES = [
  { value: 'linear', label: 'Linear', tip: 'Probabilities from 0 to 1.' },
  { value: 'log', label: 'Log', tip: 'Each step of colour is the same factor, so weak attention shows too.' },
] as const;

export function ScaleSwitch({ scale }: { scale: Scale }): JSX.Element {
  return <Switch<Scale> label="Scale" options={SCALES} value={scale} onChange={setScale} />;
}

interface RangeProps {
  name: keyof typeof rangeParams;
  run: Run;
  length: number;
}

function RangeField({ name, run, length }: RangeProps): JSX.Element | null {
  const choose = (text: string) =>
    batch(() => {
      rangeParams[name].set(text.trim() || undefined);
      if (name === 'heads') {
        groupParam.set(undefined);
      }
    });
  const shown = run.length === length ? '' : formatRun(run);
  return length === 1 ? null : (
    <label data-tip="One place, or a slice as in Python: 3, 2:6, -16:. Empty means all.">
      {name}
      <input
        key={shown}
        class="field number"
        aria-label={name}
        placeholder={`0:${length}`}
        defaultValue={shown}
        onChange={(event) => {
          choose(event.currentTarget.value);
          event.currentTarget.value = shown;
        }}
      />
    </label>
  );
}

function GroupField({ captured, heads }: { captured: Captured; heads: number }): JSX.Element | null {
  const each = headsPerGroup(captured);
  const choose = (group: string) =>
    batch(() => {
      groupParam.set(group || undefined);
      rangeParams.heads.set(undefined);
    });
  return each === 0 || each === heads ? null : (
    <label data-tip={`The ${each} heads that share one KV head.`}>
      KV
      <select
        class="field"
        aria-label="KV group"
        value={String(chosenGroup(captured) ?? '')}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        <option value="">all</option>
        {Array.from({ length: Math.floor(heads / each) }, (_, group) => (
          <option key={group} value={group}>
            {group}
          </option>
        ))}
      </select>
    </label>
  );
}

function PaddingField({ captured }: { captured: Captured }): JSX.Element | null {
  return captured.runTokens?.padding.some((sequence) => sequence.includes(true)) ? (
    <label data-tip="Cuts the queries and the keys to the tokens of this sequence.">
      <input
        type="checkbox"
        checked={paddingParam.value === 'off'}
        onChange={(event) => paddingParam.set(event.currentTarget.checked ? 'off' : undefined)}
      />
      no padding
    </label>
  ) : null;
}

interface SliceProps {
  captured: Captured;
  slice: Slice;
  /** One head is shown, which a field of its own chooses. */
  hidesHeads?: boolean;
}

/** A field for each axis of the probabilities that offers a choice. */
export function SliceControls({ captured, slice, hidesHeads }: SliceProps): JSX.Element {
  const [sequences = 1, heads = 1, queries = 1, keys = 1] = captured.shape;
  return (
    <div class="attention-slice">
      {sequences > 1 && <PlaceField label="batch" value={slice.sequence} count={sequences} onChange={selectBatch} />}
      {!hidesHeads && <GroupField captured={captured} heads={heads} />}
      {!hidesHeads && <RangeField name="heads" run={slice.heads} length={heads} />}
      <RangeField name="queries" run={slice.queries} length={queries} />
      <RangeField name="keys" run={slice.keys} length={keys} />
      <PaddingField captured={captured} />
    </div>
  );
}
