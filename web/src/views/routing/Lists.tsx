// What the picture of routing shows, in words.
import type { JSX } from 'preact';
import type { ExpertLoad, Routing, TokenRoute } from '../../api/types';
import { inspection } from '../../context';
import { batch, run, selectToken, token, tokenTexts } from '../../runtime/state';
import { visibleToken } from '../../runtime/tokens';
import { formatCount, formatPlural } from '../../ui/format';
import { busiestOf, formatGate, formatLoad, listExperts, loadOf, unusedOf } from './load';

/** So many tokens are offered, around the selected one. */
const MOST_TOKENS = 96;

function selectExpert(expert: ExpertLoad | undefined, gate: string): void {
  void (expert?.address ? inspection.selectMany([expert.address]) : inspection.select(gate));
}

function Tokens(): JSX.Element {
  const texts = tokenTexts.value;
  const padding = run.value?.tokens?.padding[batch.value] ?? [];
  const middle = token.value ?? run.value?.tokens?.past ?? 0;
  const first = Math.max(0, Math.min(middle - MOST_TOKENS / 2, texts.length - MOST_TOKENS));
  const positions = texts.map((_, position) => position).slice(first, first + MOST_TOKENS);
  return (
    <div class="token-chips">
      {positions
        .filter((position) => !padding[position])
        .map((position) => (
          <button
            key={position}
            type="button"
            aria-pressed={position === token.value}
            data-tip={`Token ${position}`}
            onClick={() => selectToken(position === token.value ? undefined : position)}
          >
            {visibleToken(texts[position] ?? '')}
          </button>
        ))}
    </div>
  );
}

function Hops({ routing, route }: { routing: Routing; route: TokenRoute }): JSX.Element {
  if (route.hops.length === 0) {
    return <p class="muted">No recorded step routed this token.</p>;
  }
  return (
    <>
      {route.step !== run.value?.step && <p class="muted">It is in the KV cache. Step {route.step} routed it.</p>}
      {route.hops.map(({ gate, experts }) => {
        const layer = routing.layers.find((each) => each.gate === gate);
        return (
          <div key={gate} class="routing-hop">
            <span class="muted">{layer?.label}</span>
            <span>
              {experts.map(({ number, weight }) => (
                <button
                  key={number}
                  type="button"
                  class="link"
                  onClick={() => selectExpert(layer?.experts[number], gate)}
                >
                  {experts.length <= 2 && 'expert '}
                  {number} <span class="muted">{formatGate(weight)}</span>
                </button>
              ))}
            </span>
          </div>
        );
      })}
    </>
  );
}

export function Path({ routing, route }: { routing: Routing; route: TokenRoute | undefined }): JSX.Element | null {
  if (tokenTexts.value.length === 0) {
    return null;
  }
  return (
    <section class="routing-list" aria-label="Path of a token">
      <h3>Path of a token</h3>
      <Tokens />
      {token.value === undefined && <p class="muted">Select one to see its experts and their gate weights.</p>}
      {route && <Hops routing={routing} route={route} />}
    </section>
  );
}

export function Loads({ routing: { layers, steps } }: { routing: Routing }): JSX.Element {
  const unused = layers.flatMap(unusedOf).length;
  const experts = layers.reduce((sum, layer) => sum + layer.experts.length, 0);
  const tokens = Math.max(...layers.map((layer) => layer.tokens));
  return (
    <section class="routing-list" aria-label="Load">
      <h3>Load</h3>
      <p class="muted">
        {formatPlural(tokens, 'token')} in {formatPlural(steps, 'step')}.{' '}
        {unused === 0
          ? 'Every expert was used.'
          : `Never used: ${formatCount(unused)} of ${formatCount(experts)} experts.`}
      </p>
      {layers.map((layer) => {
        const [busiest, idle] = [busiestOf(layer), unusedOf(layer)];
        return (
          <button key={layer.gate} type="button" class="routing-load" onClick={() => selectExpert(busiest, layer.gate)}>
            <span>{layer.label}</span>
            <span class="muted">
              {busiest?.tokens ? `most on ${busiest.number}: ${formatLoad(loadOf(busiest, layer.even))}` : 'no tokens'}
            </span>
            {idle.length > 0 && <span class="error">Never used: {listExperts(idle)}</span>}
          </button>
        );
      })}
    </section>
  );
}
