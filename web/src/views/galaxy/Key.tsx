import type { JSX } from 'preact';
import type { Galaxy, Gauge } from '../../api/types';
import { metricOf } from '../../context/figures';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { Caveats } from '../analysis/Caveats';

/** The least stress that each word is for. */
const VERDICTS = [
  [0.25, 'Heavily distorted'],
  [0.15, 'Distorted'],
  [0.05, 'Slightly distorted'],
] as const;

const STRESS_TIP =
  'The space between two experts is meant to follow (1 − score)², but three dimensions cannot hold all such distances. ' +
  'Stress is the root mean square of their relative errors. ' +
  'The scores in the lists and on the links do not depend on the layout.';

/** It floats on the picture that it qualifies. */
export function Distortion({ galaxy }: { galaxy: Galaxy }): JSX.Element {
  const { stress, kept, stars } = galaxy;
  const [, verdict = 'Faithful'] = VERDICTS.find(([least]) => stress >= least) ?? [];
  return (
    <div class="galaxy-distortion" role="note" aria-label="Distortion" data-tip={STRESS_TIP} data-covers>
      <div>
        <strong>{verdict}:</strong> distances are off by about {Math.round(100 * stress)}% (stress {stress.toFixed(2)})
      </div>
      <div class="muted">
        {kept} of {stars.length} experts lie nearest to the one that they are most like
      </div>
    </div>
  );
}

function describeSize({ metric, ticks }: Gauge): string {
  const [first, last] = [ticks[0], ticks.at(-1)];
  const range = first === last ? (first?.text ?? 'not known') : `from ${first?.text} to ${last?.text}`;
  return `Size: ${metricOf(metric).label}, ${range}`;
}

interface KeyProps {
  galaxy: Galaxy | undefined;
  color: Gauge | undefined;
  size: Gauge | undefined;
}

export function Key({ galaxy, color, size }: KeyProps): JSX.Element {
  const sized = size && describeSize(size);
  return (
    <>
      {color && <GaugeKey gauge={color} note={sized ?? (galaxy && 'Lines join the nearest pairs')} />}
      {!color && sized && <span class="muted">{sized}</span>}
      {!galaxy && <span class="muted">Not compared yet: the experts stand in the order of their numbers</span>}
      {galaxy && <Caveats of={galaxy} />}
    </>
  );
}
