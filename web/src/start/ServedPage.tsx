import type { JSX } from 'preact';
import type { Choice } from '../api/types';
import { runCommand } from '../commands';
import { inspection } from '../context';
import { ProjectCard } from '../project/ProjectCard';
import { ProblemNote } from '../ui/states';
import { Opening } from '../widgets/Opening';
import { Choices } from './Choices';

/** The start page of a read-only server. */
export function ServedPage({ served }: { served: readonly Choice[] }): JSX.Element {
  const problem = inspection.problem.value;
  return (
    <div class="start">
      <div class="start-sheet served">
        <h1>Open a model</h1>
        <div class="start-outcome">
          <p class="muted">
            This server is read-only. You can inspect, query and compare its models, and download pictures, values and
            reports. To show a colleague what you see, send the page’s address.
          </p>
          <Opening />
          {problem && <ProblemNote problem={problem} />}
        </div>
        <div class="start-choices">
          <ProjectCard />
          <Choices title="Served here" choices={served} none="None of the project’s models could be opened." />
          {served.length > 1 && (
            <section aria-label="Compare">
              <h2 class="heading">Compare</h2>
              <button type="button" class="start-choice" onClick={() => runCommand('compare.with')}>
                <span class="clipped">Compare two of them…</span>
                <span class="clipped faint">What changed from one to the other, tensor by tensor</span>
              </button>
            </section>
          )}
        </div>
      </div>
    </div>
  );
}
