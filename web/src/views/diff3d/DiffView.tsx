import './diff.css';
import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { CompareApi, changeMap } from '../../api/compare';
import type { ChangeMap, Solid } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import type { Subject } from '../../context/subject';
import { colorOn, unknownColor } from '../../space/gauge/colors';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { useGauged } from '../../space/gauge/useGauged';
import { Space } from '../../space/Space';
import { formatPlural } from '../../ui/format';
import { Empty, ProblemNote } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { FigureChoice } from '../changemap/FigureChoice';
import { MARKS } from '../changemap/Key';
import { chosenFigure } from '../changemap/settings';
import { kinds } from '../plots/settings';
import { arrangement } from './settings';

// The layout leaves the room behind a raised change that it covers from here. Rows lie level with their names.
const SEEN_FROM = { x: 0, y: 1.6, z: 1 };

function DiffKey({ map: { gauge, cells, outside, leftOut } }: { map: ChangeMap }): JSX.Element {
  const all = [...cells, ...outside];
  const outlined = Object.entries(MARKS).flatMap(([id, { words }]) => {
    const count = all.filter(({ mark, state }) => mark === id && state === 'incomparable').length;
    return count > 0 ? `${count} ${words}` : [];
  });
  return (
    <>
      {all.some(({ state }) => state === 'changed') && <GaugeKey gauge={gauge} note="Colour and height of Δ = B − A" />}
      {all.some(({ state }) => state === 'unchanged') && (
        <span class="change-key muted">
          <span class="gauge-swatch" style={{ background: unknownColor() }} />
          unchanged
        </span>
      )}
      {outlined.length > 0 && <span class="muted">Outlines: {outlined.join(', ')}</span>}
      {leftOut > 0 && <span class="muted">No room for {formatPlural(leftOut, 'tensor')}</span>}
    </>
  );
}

/** A and B on the grid of roles and layers, with their change between them. */
export function DiffView({ model }: Subject): JSX.Element {
  const tensors = kinds.chosen ?? 'matrices';
  const options = { metric: chosenFigure(), tensors, sides: arrangement.value };
  const { scene, summary, note } = useGauged(model, 'diff', options, changeMap);
  const indexing = useAnswer([model.id], (signal) => new CompareApi(model.id).indexSides(signal));
  const map = summary.value;
  const problem = summary.problem ?? indexing.problem;
  if (map && map.cells.length + map.outside.length === 0) {
    return (
      <Empty title="Neither model has such weights">
        {tensors !== 'all' && <CommandTextButton command="diff.tensors.all" label="Show all tensors" />}
      </Empty>
    );
  }

  // The slabs of A and B have no figure, and keep the tints of their blocks.
  const colorOf = (solid: Solid) => solid.figure && colorOn(map?.gauge, solid);
  return (
    <Space
      scene={{
        ...scene,
        key: `diff ${tensors} ${options.sides}`,
        colorOf,
        seenFrom: SEEN_FROM,
        grain: 7,
      }}
      controls={
        <>
          <FigureChoice />
          <ChoiceSwitch choice={kinds} value={tensors} />
          <ChoiceSwitch choice={arrangement} />
        </>
      }
      legend={
        <div class="diff-key">
          {problem && <ProblemNote problem={problem} />}
          {map && <DiffKey map={map} />}
          {note}
        </div>
      }
    />
  );
}
