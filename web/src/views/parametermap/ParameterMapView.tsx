import type { JSX } from 'preact';
import { mapSummary } from '../../api/maps';
import type { Portion, Solid } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { colorOn } from '../../space/gauge/colors';
import { describeHeight, GaugeKey } from '../../space/gauge/GaugeKey';
import { OtherProblem } from '../../space/gauge/OtherProblem';
import { useGauged } from '../../space/gauge/useGauged';
import { Space } from '../../space/Space';
import { Empty } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { FigureSelect } from '../plots/FigureSelect';
import { BlockKey, Portions } from './Portions';
import { area, BY_BLOCK, colorParam, FLAT, grouping, heightParam } from './settings';

// Nearly from above, so that equal areas look equal.
const SEEN_FROM = { x: 0, y: 2, z: 1 };

function Nothing(): JSX.Element {
  return (
    <Empty title={`This model has no ${area.value}`}>
      {area.value === 'parameters' && <CommandTextButton command="parametermap.area.bytes" label="Map its bytes" />}
    </Empty>
  );
}

function Figures({ color, height }: { color: string; height: string }): JSX.Element {
  return (
    <div class="gauge-choices">
      Colour
      <FigureSelect
        label="Colour"
        none="Block"
        value={color === BY_BLOCK ? undefined : color}
        onChange={(id) => colorParam.set(id ?? BY_BLOCK)}
      />
      Height
      <FigureSelect
        label="Height"
        none="Flat"
        value={height === FLAT ? undefined : height}
        onChange={(id) => heightParam.set(id ?? FLAT)}
      />
    </div>
  );
}

function choose({ address, members }: Portion): void {
  void (address ? inspection.select(address) : inspection.sets.select('replace', members));
}

/** Where the parameters or the bytes go. */
export function ParameterMapView({ model, detail }: Subject): JSX.Element {
  const color = colorParam.value ?? (model.sides ? 'relf' : BY_BLOCK);
  const height = heightParam.value ?? (model.sides ? 'participation' : 'bits_per_weight');
  const options = { area: area.value, group: grouping.value, color, height };
  const { scene, summary, note } = useGauged(model, 'treemap', options, mapSummary);
  const shown = summary.value;
  if (shown?.total === '') {
    return <Nothing />;
  }

  const isTinted = color === BY_BLOCK;
  const controls = (
    <>
      <ChoiceSwitch choice={area} />
      <ChoiceSwitch choice={grouping} />
    </>
  );
  const raised = shown?.height && describeHeight(shown.height);
  const legend = shown && (
    <>
      {shown.color ? <GaugeKey gauge={shown.color} note={raised} /> : <BlockKey blocks={shown.blocks} />}
      {!shown.color && <span class="gauge-height muted">{raised}</span>}
      {note}
    </>
  );
  const aside = (
    <div aria-busy={!shown && !summary.problem}>
      <Figures color={color} height={height} />
      <OtherProblem problem={summary.problem} />
      {shown && (
        <Portions
          title={area.value === 'bytes' ? shown.total : `${shown.total} parameters`}
          groups={shown.groups}
          isTinted={isTinted}
          selected={detail.node.address}
          onChoose={choose}
        />
      )}
    </div>
  );
  const colorOf = isTinted ? undefined : (solid: Solid) => colorOn(shown?.color, solid);
  return (
    <Space
      scene={{ ...scene, colorOf, seenFrom: SEEN_FROM, grain: 36, packed: true }}
      {...{ controls, legend, aside }}
    />
  );
}
