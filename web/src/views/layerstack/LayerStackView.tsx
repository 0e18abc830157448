import type { JSX } from 'preact';
import { stackSummary } from '../../api/maps';
import type { Solid } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import type { Subject } from '../../context/subject';
import { colorOn } from '../../space/gauge/colors';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { OtherProblem } from '../../space/gauge/OtherProblem';
import { useGauged } from '../../space/gauge/useGauged';
import { Space } from '../../space/Space';
import { formatPlural } from '../../ui/format';
import { Empty } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { FigureSelect } from '../plots/FigureSelect';
import { kinds, metricParam } from '../plots/settings';
import { Standouts } from './Standouts';
import { against } from './settings';

// High enough that a tall bar hides little, and from the left so that bars lean away from the roles' names.
const SEEN_FROM = { x: -0.1, y: 1.7, z: 1 };

function NoLayers({ tensors }: { tensors: string }): JSX.Element {
  if (tensors === 'all') {
    return (
      <Empty title="This model has no numbered layers">
        <p>The Architecture view and the Parameter Map show all its tensors.</p>
      </Empty>
    );
  }
  return (
    <Empty title={`No ${tensors} lie in numbered layers`}>
      <CommandTextButton command="layerstack.tensors.all" label="Show all tensors" />
    </Empty>
  );
}

/** The same roles through all layers, shaded and raised by a figure. */
export function LayerStackView({ model, detail }: Subject): JSX.Element {
  const metric = metricParam.value ?? (model.sides ? 'relf' : 'rms');
  const options = { metric, against: against.value, tensors: kinds.chosen ?? 'all' };
  const { scene, summary, note } = useGauged(model, 'stack', options, stackSummary);
  const shown = summary.value;
  if (shown?.tensors === 0) {
    return <NoLayers tensors={options.tensors} />;
  }

  const controls = (
    <>
      <span class="gauge-choice">
        <FigureSelect label="Figure" value={options.metric} onChange={(id) => metricParam.set(id)} />
      </span>
      <ChoiceSwitch choice={against} />
      <ChoiceSwitch choice={kinds} value={options.tensors} />
    </>
  );
  const height = against.value === 'median' ? 'Height: how far from the median' : 'Height: its magnitude';
  const isOutside = detail.tensor && !detail.grid.some(({ level }) => level === 'layer');
  const legend = shown && (
    <>
      <GaugeKey gauge={shown.gauge} note={height} />
      {note}
      {isOutside && <span class="muted">The selected tensor lies in no layer</span>}
      {shown.leftOut > 0 && <span class="muted">No room for the roles of {formatPlural(shown.leftOut, 'tensor')}</span>}
    </>
  );
  const colorOf = (solid: Solid) => colorOn(shown?.gauge, solid);
  return (
    <Space
      scene={{ ...scene, key: `stack ${options.tensors}`, colorOf, seenFrom: SEEN_FROM, grain: 7 }}
      controls={controls}
      legend={legend}
      aside={
        <div aria-busy={!shown && !summary.problem}>
          <OtherProblem problem={summary.problem} />
          {shown && <Standouts summary={shown} selected={detail.node.address} />}
        </div>
      }
    />
  );
}
