import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAnswer } from '../../../api/answer';
import { LinksApi } from '../../../api/links';
import type { Cell, Run, WeightLine, Wiring, WiringRequest } from '../../../api/types';
import { runCommand } from '../../../commands';
import { registerOffer, useOffer } from '../../../commands/offer';
import { inspection } from '../../../context';
import type { Subject } from '../../../context/subject';
import { visibleToken } from '../../../runtime/tokens';
import { showView } from '../../../shell/activeView';
import { ProblemNote } from '../../../ui/states';

const LISTED = 5;
const group = 'Runtime';
const offers = {
  maker: registerOffer({ id: 'run.maker', title: 'Go to the weights that make this channel', group }),
  reader: registerOffer({ id: 'run.reader', title: 'Go to the weights that read this channel', group }),
};

async function showLine({ address, region }: WeightLine): Promise<void> {
  const isOneValue = region.rows * region.cols === 1;
  const cell = { matrix: region.matrix, row: region.row, col: region.col };
  await inspection.selectWithin(address, isOneValue ? { cell } : { region });
  showView('heatmap');
}

interface LinesProps {
  title: string;
  tip: string;
  lines: WeightLine[];
  at?: Cell | undefined;
}

function Lines({ title, tip, lines, at }: LinesProps): JSX.Element {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <section class="run-lines" aria-label={title}>
      <h4 data-tip={tip}>{title}</h4>
      {lines.length === 0 && <p class="muted">No traced module with weights is known to.</p>}
      {(showsAll ? lines : lines.slice(0, LISTED)).map((line) => (
        <div key={`${line.address} ${line.line} ${line.output}`} style={{ '--share': `${100 * line.share}%` }}>
          <button type="button" class="link" onClick={() => showLine(line)}>
            {line.label} <span class="muted">{line.line}</span>
          </button>
          {line.contribution && (
            <button
              type="button"
              class="link"
              data-tip="What it wrote to this channel. A click selects that output."
              onClick={() => inspection.selectWithin(line.output, { cell: at })}
            >
              {line.contribution}
            </button>
          )}
        </div>
      ))}
      {!showsAll && lines.length > LISTED && (
        <button type="button" class="link muted" onClick={() => setShowsAll(true)}>
          {lines.length - LISTED} more
        </button>
      )}
    </section>
  );
}

function describePlace({ channel, at }: Wiring, { tokens }: Run, hasTokens: boolean): string {
  const position = (tokens?.past ?? 0) + (at?.row ?? 0);
  const text = at && hasTokens ? tokens?.texts[at.matrix]?.[position] : undefined;
  if (text !== undefined) {
    return `Channel ${channel}, at token ${position} “${visibleToken(text)}”`;
  }
  return at ? `Channel ${channel}, at row ${at.row}` : `Channel ${channel}`;
}

/** The rows and columns of weights that make a channel, and those that read it. */
export function ChannelWiring({ model, detail, request }: Subject & { request: WiringRequest }): JSX.Element | null {
  const { run } = model;
  const { address, shape } = detail.node;
  const { value, problem } = useAnswer(
    [model.id, address, JSON.stringify(request)],
    run?.weights ? (signal) => new LinksApi(model.id).wiring(address, request, signal) : undefined,
  );
  const [maker, reader] = [value?.makers[0], value?.readers[0]];
  useOffer(offers.maker, maker && (() => showLine(maker)));
  useOffer(offers.reader, reader && (() => showLine(reader)));
  if (run && !run.weights) {
    return (
      <p class="muted run-module">
        To follow a channel to its weights,{' '}
        <button type="button" class="link" onClick={() => runCommand('run.weights')}>
          lay them under the run…
        </button>
      </p>
    );
  }
  if (!run || !value) {
    return problem ? <ProblemNote problem={problem} /> : null;
  }
  const ranked = value.at ? 'what each wrote to this value' : 'each one’s abs max in this channel';
  return (
    <>
      <p class="run-channel">{describePlace(value, run, shape.length === 3)}</p>
      <Lines title="Made by" tip={`Ranked by ${ranked}, where that was recorded.`} lines={value.makers} at={value.at} />
      <Lines title="Read by" tip="The next weights that it is multiplied by." lines={value.readers} />
    </>
  );
}
