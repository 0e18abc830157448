import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { listProducts } from '../../api/matmul';
import type { Pending, Products } from '../../api/types';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { batch } from '../../runtime/state';
import { showView } from '../../shell/activeView';
import { settled } from '../../space/matmul/cube';
import { MatMul } from '../../space/matmul/MatMul';
import { Switch } from '../../ui/Switch';
import { Empty, Loading, ProblemNote, ProblemState } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { currentPick, edges, fromParam, grouping, setPick } from './settings';

function Controls({ shown }: { shown: Products }): JSX.Element {
  const options = grouping.options.filter(({ value }) => shown.groupings.includes(value));
  const value = options.find((option) => option.value === shown.grouping)?.value ?? 'own';
  return (
    <>
      {options.length > 1 && <Switch label={grouping.label} options={options} value={value} onChange={grouping.set} />}
      <ChoiceSwitch choice={edges} />
      {shown.inputs.length > 0 && !shown.captured && (
        <input
          class="field matmul-from"
          aria-label="First input"
          placeholder="First token or id"
          data-tip="The rows of the embedding that stand in for the input begin here."
          value={fromParam.value ?? ''}
          onChange={(event) => fromParam.set(event.currentTarget.value || undefined)}
        />
      )}
    </>
  );
}

interface CostProps {
  pending: Pending;
  isRunning: boolean;
  onToggle: () => void;
}

function Cost({ pending, isRunning, onToggle }: CostProps): JSX.Element {
  return (
    <>
      <p class="warning">The blank planes take {pending.cost}.</p>
      <button type="button" class={isRunning ? 'button' : 'button primary'} onClick={onToggle}>
        {isRunning ? 'Cancel' : 'Go on'}
      </button>
    </>
  );
}

async function openInHeatmap(reference: string): Promise<void> {
  await inspection.select(reference);
  showView('heatmap');
}

/** The products of an expression, or those that the selected projections take part in. */
export function MatMulView({ model, detail }: Subject): JSX.Element {
  const { address } = detail.node;
  const request = { grouping: grouping.value, from: fromParam.value ?? '', batch: batch.value };
  const subject = JSON.stringify([model.id, address, request]);
  const [agreedTo, agreeTo] = useState<string>();
  const confirmed = agreedTo === subject;
  const answer = useAnswer([subject, confirmed, detail.remoteBytes], async (signal) => {
    const shown = await listProducts(model.id, address, { ...request, confirmed }, signal);
    return { subject, confirmed, shown };
  });
  // The last picture stays until the next has come, and so through a download.
  const last = useRef(answer.value);
  last.current = answer.value ?? last.current;
  const shown = last.current?.shown;
  const isBusy = !answer.problem && (last.current?.subject !== subject || last.current.confirmed !== confirmed);
  const products = useMemo(() => shown?.products ?? [], [JSON.stringify(shown?.products)]);

  if (answer.problem) {
    return <ProblemState problem={answer.problem} onRetry={answer.retry} />;
  }
  if (!shown) {
    return (
      <div class="space" aria-busy="true">
        <Loading label="Finding the products…" />
      </div>
    );
  }
  if (products.length === 0) {
    return (
      <Empty title="Nothing is multiplied here">
        {detail.tensor?.problem && <ProblemNote problem={detail.tensor.problem} />}
        <p>Select a projection, a block or a layer that has a matrix, or run an expression with @ in the Console.</p>
        {shown.grouping !== 'own' && <Controls shown={shown} />}
      </Empty>
    );
  }
  const result = products[settled(products, currentPick()).product]?.result;
  const toggle = () => agreeTo(confirmed ? undefined : subject);
  return (
    <MatMul
      model={model}
      products={products}
      names={shown.inputs}
      toScale={edges.value === 'true'}
      pick={currentPick()}
      onPick={setPick}
      controls={<Controls shown={shown} />}
      notice={shown.pending && <Cost pending={shown.pending} isRunning={confirmed} onToggle={toggle} />}
    >
      {shown.notes.map((note) => (
        <p key={note} class="muted">
          {note}
        </p>
      ))}
      <button
        type="button"
        class="button"
        aria-busy={isBusy}
        data-tip={result?.reference.slice(1)}
        onClick={() => result && openInHeatmap(result.reference)}
      >
        Open {result?.label} in 2D
      </button>
    </MatMul>
  );
}
