import './architecture.css';
import type { JSX } from 'preact';
import type { Model } from '../../api/types';
import { blockTint } from '../../space/look';

const SCALE_TIP = 'A matrix’s area is its size. A long one is folded into strips, and a vector is widened to be seen.';
const STREAM_TIP = 'Each block reads the residual stream, and adds its output to it at the next +.';
const GUESS_TIP = 'No table knows this model’s names, so its modules are ordered by their words.';

function Tint({ block, label }: { block: string; label: string }): JSX.Element {
  return (
    <span>
      <i style={{ background: blockTint(block) }} />
      {label}
    </span>
  );
}

/** What the tints and the lines mean, and how far the picture can be trusted. */
export function Key({ model }: { model: Model }): JSX.Element {
  const fact = (wanted: string) => model.facts.find(({ label }) => label === wanted)?.value;
  const isKnown = fact('Family') !== 'generic';
  const experts = fact('Experts');
  return (
    <div class="architecture-key muted">
      {isKnown && (
        <div>
          <Tint block="attention" label="Attention" />
          {experts ? <Tint block="moe" label={`${experts} experts`} /> : <Tint block="mlp" label="MLP" />}
        </div>
      )}
      <div>
        {isKnown && (
          <span data-tip={STREAM_TIP}>
            <i class="stream" />
            Residual stream
          </span>
        )}
        {!isKnown && fact('Layers') && <span data-tip={GUESS_TIP}>Order guessed</span>}
        <span data-tip={SCALE_TIP}>To scale</span>
      </div>
    </div>
  );
}

/** The same for an operator graph. */
export function OperatorKey(): JSX.Element {
  return (
    <div class="architecture-key muted">
      <div>
        <Tint block="attention" label="Attention" />
        <Tint block="mlp" label="MLP" />
        <Tint block="norm" label="Norm" />
      </div>
      <div>
        <span data-tip="A wire leads from an operator to those that take its result.">
          <i class="stream" />
          Flow of data
        </span>
        <span data-tip="Each side of a weight goes by the square root of its length, within limits.">Not to scale</span>
      </div>
    </div>
  );
}
