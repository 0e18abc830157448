import './divergence.css';
import type { JSX } from 'preact';
import { useAnswer } from '../api/answer';
import type { DivergencePoint, Model } from '../api/types';
import { describeCommand, runCommand } from '../commands';
import { Loading, ProblemState } from '../ui/states';
import { fetchDivergence, goToPoint } from './faults';

/** One bar for each point, in the order of execution. A difference that has no relf is a fault, and stands full height. */
function Growth({ pass }: { pass: readonly DivergencePoint[] }): JSX.Element {
  const largest = Math.max(...pass.map(({ relf }) => relf));
  const stateOf = ({ relf, text }: DivergencePoint) => (relf > 0 ? 'differs' : text ? 'unmeasured' : 'agrees');
  return (
    <figure class="divergence-growth">
      <div>
        {pass.map((point) => (
          <button
            key={point.address}
            type="button"
            aria-label={point.name}
            data-state={stateOf(point)}
            data-tip-title={point.name}
            data-tip={point.text || 'No difference'}
            onClick={() => void goToPoint(point)}
          >
            <span style={point.relf > 0 ? { height: `${(100 * point.relf) / largest}%` } : {}} />
          </button>
        ))}
      </div>
      <figcaption class="faint">relf along the pass, layer by layer</figcaption>
    </figure>
  );
}

/** What a comparison of two runs comes to. */
export function DivergenceStory({ model }: { model: Model }): JSX.Element {
  const { value, problem, retry } = useAnswer([model.id], (signal) => fetchDivergence(model.id, signal));
  if (!value) {
    return problem ? <ProblemState problem={problem} onRetry={retry} /> : <Loading label="Comparing the steps" />;
  }
  const { story, first, beyond, pass } = value;
  const [lead, ...rest] = story;
  const isLater = beyond && (beyond.address !== first?.address || beyond.model !== first.model);
  return (
    <section class="story" aria-label="What happened">
      <p class="story-lead">{lead}</p>
      <ul class="muted">
        {rest.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      {pass.length > 0 && <Growth pass={pass} />}
      {first && (
        <div class="story-actions">
          <button
            type="button"
            class="button"
            data-tip={describeCommand('run.firstDivergence')}
            onClick={() => runCommand('run.firstDivergence')}
          >
            First divergence
          </button>
          {isLater && (
            <button type="button" class="button" onClick={() => void goToPoint(beyond)}>
              First beyond the tolerance
            </button>
          )}
        </div>
      )}
    </section>
  );
}
