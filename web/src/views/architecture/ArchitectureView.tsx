import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Model } from '../../api/types';
import type { Subject } from '../../panels/registry';
import { engineScene } from '../../space/engine';
import { Space } from '../../space/Space';
import { ChoiceSwitch } from '../plots/parts';
import { inscribe } from './inscribe';
import { arrangement } from './settings';

// Steep enough that slabs keep their proportions, and nearly square to the rows so that they read like lines of text.
const SEEN_FROM = { x: 0.05, y: 1.8, z: 1 };
// Fine enough that a model of 30 layers shows its slabs at first sight.
const GRAIN = 11;

const SCALE_TIP =
  'Every matrix has the same length for a row and for a column, so its area is its size. Long ones are folded into strips, and vectors are widened to be seen.';
const GUESS_TIP =
  'No table knows this model’s names. Its modules are ordered by their words, and may be wired otherwise.';

function Key({ model }: { model: Model }): JSX.Element {
  const guessed = model.facts.some(({ label, value }) => label === 'Family' && value === 'generic');
  return (
    <>
      <span class="muted" data-tip={SCALE_TIP}>
        To scale
      </span>
      {guessed && (
        <span class="muted" data-tip={GUESS_TIP}>
          Order guessed
        </span>
      )}
    </>
  );
}

/** How the model is put together: its tensors as slabs, wired along the residual stream. */
export function ArchitectureView({ model }: Subject): JSX.Element {
  const layers = arrangement.value;
  const scene = useMemo(() => engineScene(model, 'architecture', { layers }), [model.id, layers]);
  return (
    <Space
      scene={{ ...scene, key: `architecture ${layers}`, seenFrom: SEEN_FROM, grain: GRAIN, inscribe }}
      controls={<ChoiceSwitch choice={arrangement} />}
      legend={<Key model={model} />}
    />
  );
}
