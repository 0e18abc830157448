import type { Signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Galaxy, Pair } from '../../api/types';
import { useOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { isOutsideFilter, selectedShare } from '../../context/emphasis';
import { activeStage } from '../../space/active';
import { boxAround, moved } from '../../space/geometry';
import { formatScore } from '../analysis/grid';
import { offers } from './settings';
import { type Body, type Sky, scoreName } from './sky';

/** A pair is framed with so many gaps of its surroundings. */
const SURROUNDINGS = 3;

function showPair(ends: Body[], gap: number): void {
  void inspection.selectMany(ends.map(({ expert }) => expert.address));
  const reach = (side: number) => ends.map(({ at }) => moved(at, { x: 1, y: 1, z: 1 }, side * SURROUNDINGS * gap));
  activeStage.value?.frameBox(boxAround([...reach(-1), ...reach(1)]));
}

function yardstickOf(galaxy: Galaxy): string {
  if (galaxy.median === undefined) {
    return 'No two experts here have a value other than 0.';
  }
  const chance = galaxy.by === 'weights' ? '0' : formatScore(galaxy.chance);
  return `A copy scores 1, the median pair ${formatScore(galaxy.median)}, and chance ${chance}.`;
}

/** A score from 0 to 1, as a length. */
export function Bar({ score }: { score: number }): JSX.Element {
  return (
    <span class="gauge-bar">
      <span style={{ width: `${100 * Math.max(score, 0)}%` }} />
    </span>
  );
}

interface PairsProps {
  galaxy: Galaxy;
  sky: Sky;
  pointed: Signal<Pair | undefined>;
}

export function Pairs({ galaxy, sky, pointed }: PairsProps): JSX.Element {
  const selected = [...sky.bodies.values()].filter(({ expert }) => selectedShare(expert.address) === 'all');
  const rows = galaxy.nearest.map((pair) => {
    const ends = [pair.a, pair.b].flatMap((number) => sky.bodies.get(number) ?? []);
    const isSelected = selected.length === 2 && ends.every((end) => selected.includes(end));
    return { pair, ends, isSelected, isDimmed: ends.some(({ expert }) => isOutsideFilter(expert.address)) };
  });
  const next = rows[(rows.findIndex(({ isSelected }) => isSelected) + 1) % rows.length];
  useOffer(offers.nextPair, next && (() => showPair(next.ends, galaxy.gap)));
  const leave = (): void => {
    pointed.value = undefined;
  };
  useEffect(() => leave, [galaxy]);

  return (
    <section class="gauge-list galaxy-list" aria-label="Nearest pairs" onPointerLeave={leave} onFocusOut={leave}>
      <h3 data-tip={`From ${galaxy.roles.join(', ')}.`}>
        Nearest pairs <span class="muted">{scoreName(galaxy)}</span>
      </h3>
      <p class="muted">{yardstickOf(galaxy)}</p>
      <div class="galaxy-rows">
        {rows.map(({ pair, ends, isSelected, isDimmed }) => (
          <button
            key={`${pair.a} ${pair.b}`}
            type="button"
            class={isDimmed ? 'faint' : undefined}
            aria-pressed={isSelected}
            onPointerEnter={() => (pointed.value = pair)}
            onFocus={() => (pointed.value = pair)}
            onClick={() => showPair(ends, galaxy.gap)}
          >
            <span>
              {pair.a} and {pair.b}
            </span>
            <Bar score={pair.value} />
            <span>{formatScore(pair.value)}</span>
          </button>
        ))}
      </div>
    </section>
  );
}
