import type { JSX } from 'preact';
import type { LineageMap } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { formatPlural } from '../../ui/format';
import { describeBead, figureIn, formatPlace } from './beads';
import { strandColor } from './colors';
import { type Layout, placesOfSameParents } from './layout';
import type { Refining } from './refine';
import type { Strip } from './strips';

const MOST_NAMED_STRANDS = 6;

/** Positions that differ by less are no gradient. */
const LEAST_RANGE = 0.1;

/** A gradient puts the whole far off the line even if each module lies on it, so the range says more. */
function describeRange({ placed }: Layout): string | undefined {
  const mixed = placed.filter(({ bead, isMajor }) => isMajor && bead.parents.length > 1);
  const positions = mixed.flatMap(({ bead }) => figureIn(bead, 'position') ?? []);
  const [low, high] = [Math.min(...positions), Math.max(...positions)];
  return high - low >= LEAST_RANGE ? `, with beads from ${formatPlace(low)} to ${formatPlace(high)}` : undefined;
}

/** The whole morph in two sentences. */
export function Headline({ layout }: { layout: Layout }): JSX.Element {
  const [place, ...rest] = describeBead(layout.map.bead, layout.map.parents, describeRange(layout));
  return (
    <div class="lineage-headline" role="note" aria-label="The whole morph" data-covers>
      <strong>
        <span class="muted">Whole model ·</span> {place}
      </strong>
      {rest.map((line) => (
        <span key={line} class="muted">
          {line}
        </span>
      ))}
    </div>
  );
}

/** How well the picture is known, and what it would take to know it exactly. */
export function Standing({ refining, isExact }: { refining: Refining<LineageMap>; isExact: boolean }): JSX.Element {
  const { value, pending, problem, isWorking } = refining;
  const known = value?.bead.figures.length ? 'Estimate' : 'Not measured';
  if (isExact && !problem) {
    return (
      <span class="muted" role="status" aria-label="Standing" data-tip="Every value has been read.">
        Exact
      </span>
    );
  }
  const outcome = problem?.cause ?? (pending && `measuring takes ${pending.cost}`);
  return (
    <span class="lineage-standing" role="status" aria-label="Standing">
      <span
        class="mark warning"
        data-tip="From a few thousand values of each tensor, spread over its rows and columns."
      >
        {known}
      </span>
      <span class="muted">{isWorking ? 'measuring…' : outcome}</span>
      {!isWorking && <CommandTextButton command="morphView.measure" label="Measure" />}
    </span>
  );
}

export function Key({ layout, strips }: { layout: Layout; strips: readonly Strip[] }): JSX.Element {
  const { map, strands } = layout;
  const gauge = strips.find((strip) => strip.gauge)?.gauge;
  const signs = map.bead.signs === 'mixed' ? 'task vectors or weights' : map.bead.signs;
  return (
    <>
      {gauge && <GaugeKey gauge={gauge} note={`between the ${signs}`} />}
      <div class="gauge-blocks">
        {strands.slice(0, MOST_NAMED_STRANDS).map((strand) => (
          <span key={strand.label}>
            <span class="gauge-swatch lineage-swatch" style={{ background: strandColor(strand) }} />
            {strand.label}
          </span>
        ))}
        {layout.columns.some((column) => placesOfSameParents(column).length > 0) && (
          <span class="muted">┆ the parents are the same</span>
        )}
      </div>
      {map.omitted > 0 && <span class="warning">{formatPlural(map.omitted, 'more column')} not drawn</span>}
    </>
  );
}
