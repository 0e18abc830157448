// The operator graph of a model whose file has one.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Model, Solid } from '../../api/types';
import { engineScene } from '../../space/engine';
import { Space } from '../../space/Space';
import type { Sheet } from '../../space/scene';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { inscribe } from './inscribe';
import { OperatorKey } from './Key';
import { drawnAs, shapeOperators } from './settings';

// From nearly above, so that the wires between operators show.
const SEEN_FROM = { x: 0, y: 3, z: 1 };
const GRAIN = 34;

/** Operators follow one another so closely that a name beside one would lie on the next. */
function inscribeOperator(solid: Solid, sheet: Sheet): boolean {
  return inscribe(solid, sheet, ['input', 'output'].includes(solid.caption));
}

export function OperatorGraph({ model }: { model: Model }): JSX.Element {
  const shapes = shapeOperators.value === 'all' ? 'shown' : '';
  const scene = useMemo(() => engineScene(model, 'operators', { shapes }), [model.id, shapes]);
  return (
    <Space
      scene={{ ...scene, key: `operators ${shapes}`, seenFrom: SEEN_FROM, grain: GRAIN, inscribe: inscribeOperator }}
      controls={
        <>
          <ChoiceSwitch choice={drawnAs} />
          <ChoiceSwitch choice={shapeOperators} />
        </>
      }
      legend={<OperatorKey />}
    />
  );
}
