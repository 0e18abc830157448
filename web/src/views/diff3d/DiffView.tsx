import type { JSX } from 'preact';
import { changeMap } from '../../api/compare';
import type { Solid } from '../../api/types';
import type { Subject } from '../../panels/registry';
import { colorOn, unknownColor } from '../../space/gauge/colors';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { useGauged } from '../../space/gauge/useGauged';
import { Space } from '../../space/Space';
import { formatPlural } from '../../ui/format';
import { Empty, ProblemNote } from '../../ui/states';
import { Controls } from '../changemap/Controls';
import { chosenFigure } from '../changemap/settings';
import { Action, ChoiceSwitch } from '../plots/parts';
import { kinds } from '../plots/settings';
import { arrangement } from './settings';

// Steep enough that a raised change hides little of A behind it.
const SEEN_FROM = { x: -0.08, y: 1.5, z: 1 };

/** A and B on the grid of roles and layers, with their change between them. */
export function DiffView({ model }: Subject): JSX.Element {
  const tensors = kinds.chosen ?? 'all';
  const options = { metric: chosenFigure(), tensors, sides: arrangement.value };
  const { scene, summary, note } = useGauged(model, 'diff', options, changeMap);
  const { value: map, problem } = summary;
  const cells = map && [...map.cells, ...map.outside];
  if (cells?.length === 0) {
    return (
      <Empty title="Neither model has such weights">
        {tensors !== 'all' && <Action command="diff.tensors.all" label="Show all tensors" />}
      </Empty>
    );
  }

  // The slabs of A and B have no figure, and keep the tints of their blocks.
  const colorOf = (solid: Solid) => solid.figure && colorOn(map?.gauge, solid);
  const legend = map && cells && (
    <>
      {cells.some(({ state }) => state === 'changed') && <GaugeKey gauge={map.gauge} note="Height and sides of Δ" />}
      {cells.some(({ state }) => state === 'unchanged') && (
        <span class="gauge-lacking muted">
          <span class="gauge-swatch" style={{ background: unknownColor() }} />
          unchanged
        </span>
      )}
      {note}
      {map.leftOut > 0 && <span class="muted">No room for {formatPlural(map.leftOut, 'tensor')}</span>}
    </>
  );
  return (
    <Space
      scene={{
        ...scene,
        key: `diff ${tensors} ${options.sides}`,
        colorOf,
        seenFrom: SEEN_FROM,
        grain: 7,
        packed: true,
      }}
      controls={
        <>
          <Controls tensors={tensors} />
          <ChoiceSwitch choice={arrangement} />
        </>
      }
      legend={problem ? <ProblemNote problem={problem} /> : legend}
    />
  );
}
