import './live.css';
import type { JSX } from 'preact';
import { isReadOnly } from '../../context/readOnly';
import { copyText } from '../../ui/clipboard';
import { IconButton } from '../../ui/Icon';
import { Section } from '../../ui/Section';
import { ProblemNote } from '../../ui/states';
import { run } from '../state';
import { Breakpoints } from './Breakpoints';
import { ProbeRow } from './ProbeRow';
import { isConnected, liveProblem, probes } from './state';

function snippet(token: string): string {
  const url = `${location.origin}${location.pathname}?token=${token}`;
  return `with tensormorph.trace(model, live=${JSON.stringify(url)}):\n    model(**inputs)`;
}

/** The token is copied but not shown, so that a screenshot does not give it away. */
function HowToConnect(): JSX.Element {
  const token = new URLSearchParams(location.search).get('token') ?? '';
  return (
    <>
      <div class="live-line live-snippet">
        <pre class="mono spacer">{snippet('…')}</pre>
        <IconButton
          icon="copy"
          label="Copy the code"
          tip="Copy the code, with the token"
          onClick={() => copyText(`import tensormorph\n\n${snippet(encodeURIComponent(token))}\n`, 'the code')}
        />
      </div>
      <p class="faint">
        Install the probe with <code class="mono">pip install ./sdk/python</code>. To keep the token out of your code,
        put the URL in <code class="mono">TMORPH_LIVE</code>.
      </p>
    </>
  );
}

/** The probes that stream here, or how to connect one, and the breakpoints. */
export function LivePane(): JSX.Element {
  return (
    <div class="live">
      <section aria-label="Probes">
        <h3 class="heading">Probes</h3>
        <ul>
          {probes.value.map((probe) => (
            <ProbeRow key={probe.id} probe={probe} />
          ))}
        </ul>
        {probes.value.length === 0 && <HowToConnect />}
        {liveProblem.value && <ProblemNote problem={liveProblem.value} />}
      </section>
      <Breakpoints />
    </div>
  );
}

/** In the Runtime panel it leaves the room to a recorded run, but is never folded over a process that may be waiting. */
export function LiveSection(): JSX.Element | null {
  if (isReadOnly.value) {
    return null;
  }
  if (probes.value.some((probe) => isConnected(probe) || probe.file === run.value?.file)) {
    return (
      <div class="live-open">
        <LivePane />
      </div>
    );
  }
  return (
    <Section title="Live" foldedAtFirst={run.value !== undefined}>
      <LivePane />
    </Section>
  );
}
