// What the Inspector has to say of values and tokens that are not on this machine yet.
import type { JSX } from 'preact';
import { type Detail, type Excerpt, SampleBytes } from '../../api/types';
import { describeCommand, runCommand } from '../../commands';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { formatBytes } from '../../ui/format';
import { Section } from '../../ui/Section';
import { Loading, ProblemNote } from '../../ui/states';
import { FetchButton } from '../../widgets/FetchButton';
import { FigureList } from '../../widgets/FigureList';
import { MagnitudesSection, partialMark, Values } from './Histograms';

function Offer({ command, children }: { command: string; children: string }): JSX.Element {
  return (
    <button type="button" class="button" data-tip={describeCommand(command)} onClick={() => runCommand(command)}>
      {children}
    </button>
  );
}

function Sampled({ sample, detail }: { sample: Excerpt; detail: Detail }): JSX.Element {
  return (
    <>
      <Section title="Sample" aside={partialMark}>
        <p class="muted">
          {sample.name}, spread evenly over the tensor. ≈ marks an estimate, and ≥ or ≤ a bound: an outlier or a NaN may
          lie among the rest.
        </p>
        <div class="offers">
          <FetchButton detail={detail} />
          <span class="muted">for exact figures</span>
        </div>
        <Values distribution={sample.distribution} label="Histogram of the sample" />
      </Section>
      <Section title="Figures" aside={partialMark}>
        <FigureList figures={sample.figures} />
      </Section>
      <MagnitudesSection octaves={sample.octaves} isPartial marked={undefined} />
    </>
  );
}

/** Stands in for the figures of a remote tensor: those of a sample, or the offer of one. */
export function RemoteFigures({ detail }: { detail: Detail }): JSX.Element {
  const sample = inspection.remote.sample.value;
  if (sample?.value) {
    return <Sampled sample={sample.value} detail={detail} />;
  }
  if (sample && !sample.problem) {
    return (
      <Section title="Figures">
        <Loading label={`Sampling at most ${formatBytes(SampleBytes)} of its rows`} />
      </Section>
    );
  }
  return (
    <Section title="Figures">
      <p class="muted">They follow once the values are fetched.</p>
      {sample?.problem && <ProblemNote problem={sample.problem} />}
      {inspection.remote.canSample.value && (
        <div class="offers">
          <Offer command="model.sample">{`Sample ${formatBytes(SampleBytes)}`}</Offer>
        </div>
      )}
    </Section>
  );
}

/** Shown while a local embedding's tokens are not on this machine. */
export function RemoteTokens({ model, detail }: Subject): JSX.Element | null {
  const bytes = detail.tensor?.remoteTokenBytes;
  const download = inspection.remote.tokenDownloads.of(model);
  if (!bytes || (download && !download.problem)) {
    return null;
  }
  return (
    <Section title="Tokens">
      {download?.problem ? <ProblemNote problem={download.problem} /> : <p class="muted">They are not fetched yet.</p>}
      <div class="offers">
        <Offer command="model.fetchTokens">{`Fetch ${formatBytes(bytes)} of tokens`}</Offer>
      </div>
    </Section>
  );
}
