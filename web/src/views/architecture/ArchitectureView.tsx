import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Subject } from '../../context/subject';
import { engineScene } from '../../space/engine';
import { Space } from '../../space/Space';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { inscribe } from './inscribe';
import { Key } from './Key';
import { OperatorGraph } from './OperatorGraph';
import { arrangement, drawnAs } from './settings';

// Steep enough that slabs keep their proportions, and nearly square to the rows so that they read like lines of text.
const SEEN_FROM = { x: 0.05, y: 1.8, z: 1 };
// Fine enough that a model of 30 layers shows its slabs at first sight.
const GRAIN = 11;

/** How the model is put together: its tensors as slabs, wired along the residual stream. */
export function ArchitectureView({ model }: Subject): JSX.Element {
  const layers = arrangement.value;
  const scene = useMemo(() => engineScene(model, 'architecture', { layers }), [model.id, layers]);
  const hasOperators = model.operators.length > 0;
  if (hasOperators && drawnAs.value === 'operators') {
    return <OperatorGraph model={model} />;
  }
  return (
    <Space
      scene={{ ...scene, key: `architecture ${layers}`, seenFrom: SEEN_FROM, grain: GRAIN, inscribe }}
      controls={
        <>
          {hasOperators && <ChoiceSwitch choice={drawnAs} />}
          <ChoiceSwitch choice={arrangement} />
        </>
      }
      legend={<Key model={model} />}
    />
  );
}
