import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import type { Region } from '../../api/types';
import { inspection } from '../../context';
import { formatRegion } from '../../context/region';
import { formatCount, formatValue } from '../../ui/format';
import { powerOfTwoFrom } from '../../ui/rounding';
import { ProblemNote } from '../../ui/states';
import { Channel, figureOf } from '../heatmap/data/patch';
import { type Form, groupsOf, type Unit } from './forms/form';
import { selectedRegion } from './hits';
import { planesOf, setPlanes } from './settings';
import { loadBlocks, type Source } from './survey';
import { regionOf, valuesIn, type Window } from './window';

interface Measured extends Unit {
  place: number;
  rms: number;
  extreme: number;
  nonFinite: number;
}

/** Of more units than this, only so many of the loudest and of the quietest are listed. */
const MOST_LISTED = 48;
const ENDS = 10;

async function measure(source: Source, form: Form, signal: AbortSignal): Promise<Measured[]> {
  const lattices = form.units.map(({ window }) => window.map((run) => ({ ...run, step: powerOfTwoFrom(run.length) })));
  const patch = await loadBlocks(source, form, lattices, signal);
  return form.units.map((unit, place) => ({
    ...unit,
    place,
    rms: figureOf(patch, place, Channel.rms),
    extreme: figureOf(patch, place, Channel.extreme),
    nonFinite: figureOf(patch, place, Channel.nonFinite),
  }));
}

function sectionsOf(units: readonly Measured[]): [string, Measured[]][] {
  if (units.length <= MOST_LISTED) {
    return groupsOf(units);
  }
  const sorted = units.toSorted((a, b) => b.nonFinite - a.nonFinite || b.rms - a.rms);
  return [
    [`Loudest of ${formatCount(units.length)}`, sorted.slice(0, ENDS)],
    ['Quietest', sorted.slice(-ENDS)],
  ];
}

/** It is absent for a kernel's tap, which is every few columns and so no rectangle. */
function rectangleOf(form: Form, window: Window): Region | undefined {
  const region = regionOf(form.shaping, window);
  return region.rows * region.cols === valuesIn(window) ? region : undefined;
}

/** Selects a unit, and in a volume brings the level plane to it. */
export function chooseUnit(form: Form, place: number): void {
  const region = rectangleOf(form, form.units[place]?.window ?? []);
  if (form.kind === 'volume') {
    setPlanes(planesOf(form).map((plane, axis) => (form.courses[axis]?.along === 'y' ? place : plane)));
  }
  if (region) {
    inspection.selectRegion(region);
  }
}

/** The heads, filters or slices side by side. A click chooses one. */
export function Units({ source, form }: { source: Source; form: Form }): JSX.Element {
  const key = [source, form.key, JSON.stringify(form.units[0]?.window)];
  const { value: units, problem } = useAnswer(key, (signal) => measure(source, form, signal));
  const selected = selectedRegion(inspection.selection.value, source.address);
  const loudest = Math.max(...(units ?? []).map(({ rms }) => rms)) || 1;

  const row = ({ label, window, place, rms, extreme, nonFinite }: Measured): JSX.Element => {
    const region = rectangleOf(form, window);
    return (
      <button
        type="button"
        key={place}
        class="volume-unit"
        aria-pressed={region !== undefined && selected !== undefined && formatRegion(selected) === formatRegion(region)}
        onClick={() => chooseUnit(form, place)}
      >
        <span class="clipped">{label}</span>
        <span class="volume-bar" style={{ width: `${(100 * rms) / loudest}%` }} />
        <span class="number">{formatValue(rms)}</span>
        <span class={nonFinite > 0 ? 'number warning' : 'number muted'}>
          {nonFinite > 0 ? 'NaN/Inf' : formatValue(extreme, 2)}
        </span>
      </button>
    );
  };

  return (
    <section class="volume-units" aria-label="Parts" aria-busy={!units && !problem}>
      {problem && <ProblemNote problem={problem} />}
      <div class="volume-unit muted">
        <span />
        <span />
        <span class="number">RMS</span>
        <span class="number">Extreme</span>
      </div>
      {sectionsOf(units ?? []).map(([title, members]) => (
        <div key={title}>
          {title && <h3>{title}</h3>}
          {members.map(row)}
        </div>
      ))}
    </section>
  );
}
