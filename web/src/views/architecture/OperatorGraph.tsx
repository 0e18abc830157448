// The operator graph of a model whose file has one.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Model } from '../../api/types';
import { engineScene } from '../../space/engine';
import { Space } from '../../space/Space';
import { ChoiceSwitch } from '../plots/parts';
import { inscribe } from './inscribe';
import { drawnAs, shapeOperators } from './settings';

// From nearly above, so that the wires between operators show.
const SEEN_FROM = { x: 0, y: 3, z: 1 };
const GRAIN = 34;

const SCALE_TIP = 'Each side of a weight goes by the square root of its length, within limits.';

export function OperatorGraph({ model }: { model: Model }): JSX.Element {
  const shapes = shapeOperators.value === 'all' ? 'shown' : '';
  const scene = useMemo(() => engineScene(model, 'operators', { shapes }), [model.id, shapes]);
  return (
    <Space
      scene={{ ...scene, key: `operators ${shapes}`, seenFrom: SEEN_FROM, grain: GRAIN, inscribe }}
      controls={
        <>
          <ChoiceSwitch choice={drawnAs} />
          <ChoiceSwitch choice={shapeOperators} />
        </>
      }
      legend={
        <span class="muted" data-tip={SCALE_TIP}>
          Not to scale
        </span>
      }
    />
  );
}
