// What the tools have found, and what they keep out of sight, in words.
import type { JSX } from 'preact';
import { describeCommand, runCommand } from '../../commands';
import { inspection } from '../../context';
import { describeMembers, useSummary } from '../../context/summary';
import { IconButton } from '../../ui/Icon';
import { formatMark, type Mark } from './mark';
import { clearMeasurement, ends, probes, toggleProbe } from './marks';
import { measurement } from './measurement';
import { readingOf } from './readings';

interface ChipProps {
  label: string;
  set: string | undefined;
  /** The command that ends it. */
  undo: string;
  undoLabel: string;
}

function SetChip({ label, set, undo, undoLabel }: ChipProps): JSX.Element | null {
  const { value } = useSummary(set);
  return set === undefined ? null : (
    <section class="space-chip" aria-label={label} data-covers>
      <strong>{label}</strong>
      <span class="muted number">{value && describeMembers(value)}</span>
      <IconButton icon="close" label={undoLabel} tip={describeCommand(undo)} onClick={() => runCommand(undo)} />
    </section>
  );
}

export function SetChips(): JSX.Element {
  const { hidden, isolated } = inspection.sets;
  return (
    <>
      <SetChip label="Isolated" set={isolated.value} undo="space.isolate" undoLabel="Stop isolating" />
      <SetChip label="Hidden" set={hidden.value} undo="space.unhide" undoLabel="Show all" />
    </>
  );
}

function Named({ name, mark }: { name: string; mark: Mark }): JSX.Element {
  const title = readingOf(mark)?.title ?? mark.address;
  return (
    <>
      <span class="faint mono">{name}</span>
      <span class="clipped spacer" data-tip={title}>
        {title}
      </span>
    </>
  );
}

export function MeasureCard(): JSX.Element | null {
  const [from, to] = ends.value;
  if (!from) {
    return null;
  }
  return (
    <section class="space-card" aria-label="Measurement" data-covers>
      <p>
        <Named name="A" mark={from} />
        <IconButton icon="close" label="Remove the measurement" onClick={clearMeasurement} />
      </p>
      <p>{to ? <Named name="B" mark={to} /> : <span class="muted">Click a second place.</span>}</p>
      {ends.value.map(readingOf).map(
        (reading) =>
          reading &&
          !reading.detail && (
            <p key={reading.title} class="warning">
              {reading.text}
            </p>
          ),
      )}
      <dl>
        {measurement.value?.map(({ label, text }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd class="number">{text}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function ProbeCard(): JSX.Element | null {
  return probes.value.length === 0 ? null : (
    <section class="space-card" aria-label="Probes" data-covers>
      {probes.value.map((probe, place) => (
        <div key={formatMark(probe)}>
          <p>
            <Named name={String(place + 1)} mark={probe} />
            <IconButton icon="close" label="Remove the probe" onClick={() => toggleProbe(probe)} />
          </p>
          <p class="space-reading muted number">{readingOf(probe)?.text ?? '…'}</p>
        </div>
      ))}
    </section>
  );
}
