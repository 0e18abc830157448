import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { AnalysisApi } from '../../api/analysis';
import { useAnswer } from '../../api/answer';
import type { Spectrum } from '../../api/types';
import { commands, describeCommand, runCommand } from '../../commands';
import { inspection } from '../../context';
import { isMatrix, selectedMatrix } from '../../context/matrix';
import type { Subject } from '../../context/subject';
import { formatPlural } from '../../ui/format';
import { Section } from '../../ui/Section';
import { ProblemNote } from '../../ui/states';
import { FigureList } from '../../widgets/FigureList';
import { useRequest } from '../../widgets/OnRequest';

const start = signal<(() => void) | undefined>(undefined);

commands.register({
  id: 'analysis.spectrum',
  title: 'Compute the singular values',
  group: 'Analysis',
  enabled: () => start.value !== undefined,
  run: () => start.value?.(),
});

function Offer({ cost, run }: { cost: string; run: () => void }): JSX.Element {
  useEffect(() => {
    start.value = run;
    return () => {
      start.value = undefined;
    };
  });
  return (
    <div class="analysis-offer">
      <p class="muted spacer">The spectral norm and the ranks take {cost}.</p>
      <button
        type="button"
        class="button"
        data-tip={describeCommand('analysis.spectrum')}
        onClick={() => runCommand('analysis.spectrum')}
      >
        Run
      </button>
    </div>
  );
}

function Result({ spectrum }: { spectrum: Spectrum }): JSX.Element {
  const { rows, cols, estimate, nonFinite, figures } = spectrum;
  const all = formatPlural(Math.min(rows, cols), 'singular value');
  return (
    <>
      <FigureList figures={figures} />
      <p class="faint">
        {estimate ? 'Estimated by a randomised method.' : `From all ${all}.`}
        {nonFinite > 0 && ` ${formatPlural(nonFinite, 'non-finite value')} counted as 0.`}
      </p>
    </>
  );
}

function Figures({ model, detail: { node } }: Subject): JSX.Element {
  const api = new AnalysisApi(model.id);
  // The figures are of the whole matrix however few values are listed, and few are the quickest to find.
  const query = { matrix: selectedMatrix(), top: 1 };
  const key = [model.id, node.address, query.matrix];
  // Asked again as jobs come and go, since a view may have computed the same.
  const known = useAnswer(key, (signal) => api.spectrumState(node.address, query, signal), inspection.revision.value);
  const request = useRequest(key, async (confirmed, signal) =>
    confirmed ? api.spectrum(node.address, query, signal) : null,
  );
  const spectrum = request.value ?? known.value?.spectrum;
  if (spectrum) {
    return <Result spectrum={spectrum} />;
  }
  if (request.isRunning) {
    return (
      <div class="analysis-offer" aria-busy="true">
        <span class="spinner" />
        <p class="muted spacer">Computing the singular values</p>
        <button type="button" class="button" onClick={request.cancel}>
          Cancel
        </button>
      </div>
    );
  }
  const problem = request.problem ?? known.problem;
  return (
    <>
      {problem && <ProblemNote problem={problem} />}
      {known.value?.pending && <Offer cost={known.value.pending.cost} run={request.run} />}
    </>
  );
}

/** What the singular values say of a matrix. They are computed only on request. */
export function AnalysisSection({ model, detail }: Subject): JSX.Element | null {
  if (!isMatrix(detail) || inspection.values.value !== 'ready') {
    return null;
  }
  const isStack = (detail.tensor?.layout.matrices ?? 1) > 1;
  return (
    <Section title="Analysis" aside={isStack && <span class="muted">matrix {selectedMatrix()}</span>}>
      <Figures model={model} detail={detail} />
    </Section>
  );
}
