import type { JSX } from 'preact';
import type { Detail, Status } from '../api/types';
import { engine, inspection, type Values } from '../context';
import { cursorOf } from '../context/cursor';
import { useScalar } from '../context/scalar';
import { problemCount, problemsPanel } from '../panels/problems/Problems';
import { performancePanelId } from '../performance/PerformancePanel';
import { activeLayout } from '../shell/layout';
import { copyNotice } from '../ui/clipboard';
import { formatBytes, formatCount, formatPlural } from '../ui/format';
import { Icon } from '../ui/Icon';
import { ChangeLine } from '../widgets/ChangeLine';

/** The value under the pointer, or else the selection. */
function Cursor(): JSX.Element {
  const scalar = useScalar().value;
  const selected = scalar ? cursorOf(scalar) : { address: inspection.detail.value?.node.path ?? '' };
  const { address, value, sides } = inspection.cursor.value ?? selected;
  return (
    <span class="status-cursor mono">
      <span class="clipped">{address}</span>
      {value !== undefined && (sides ? <ChangeLine sides={sides} change={value} /> : <strong> = {value}</strong>)}
    </span>
  );
}

/** How much of the selection its figures cover: a word, and what the word means. */
function coverageOf({ node, tensor }: Detail, values: Values): { text: string; tip: string } {
  const { indexed, incomparable = 0, measured = 0 } = node.health;
  if (incomparable > 0 && (tensor || incomparable === node.tensors)) {
    return { text: 'Not comparable', tip: 'One side lacks this or its values, or has it in another shape.' };
  }
  if (values === 'recorded') {
    return {
      text: 'Statistics only',
      tip: 'The figures cover every value, but the values themselves were not captured.',
    };
  }
  if (values === 'unreadable') {
    return { text: 'Unreadable', tip: 'The values of this tensor cannot be read.' };
  }
  if (inspection.status.value?.index === 'refuted') {
    return {
      text: 'Wrong index',
      tip: 'The index that came with the model is of other values. Reload for the true figures.',
    };
  }
  if (inspection.status.value?.stale) {
    return { text: 'Out of date', tip: 'The files have changed since the figures were taken.' };
  }
  if (!tensor && inspection.model.value?.incomplete) {
    return { text: 'Partial: a shard is lost', tip: 'Sizes and figures leave out what the lost shards hold.' };
  }
  if (tensor ? values === 'ready' || tensor.indexOnly : Math.max(indexed, measured) + incomparable === node.tensors) {
    return inspection.status.value?.index === 'unproven'
      ? {
          text: 'Unproven',
          tip: 'The figures are of weights that only samples match, which can miss an edit of a few values.',
        }
      : { text: 'Exact', tip: 'The figures cover every value of the selection. Nothing is sampled.' };
  }
  const sample = inspection.remote.sample.value?.value;
  if (sample) {
    return { text: `Partial: ${sample.name}`, tip: 'The figures are of a sample. Fetch the tensor for exact ones.' };
  }
  if (!tensor && measured > 0) {
    return {
      text: `Partial: ${formatCount(measured)} of ${formatPlural(node.tensors - incomparable, 'tensor')} compared`,
      tip: 'The figures cover only the tensors whose values have been compared.',
    };
  }
  if (tensor || indexed === 0) {
    return {
      text: 'Headers only',
      tip: 'No values of the selection have been read, so only its shapes and sizes are known.',
    };
  }
  return {
    text: `Partial: ${formatCount(indexed)} of ${formatPlural(node.tensors, 'tensor')} indexed`,
    tip: 'The figures cover only the tensors that are indexed.',
  };
}

function ModelStatus({ detail }: { detail: Detail }): JSX.Element {
  const { text, tip } = coverageOf(detail, inspection.values.value);
  const problems = problemCount.value;
  return (
    <>
      <button
        type="button"
        class={problems > 0 ? 'status-item warning' : 'status-item'}
        onClick={() => activeLayout.value?.focus(problemsPanel.id)}
      >
        {problems > 0 && <Icon name="warning" />}
        {problems > 0 ? formatPlural(problems, 'problem') : 'No problems'}
      </button>
      <span class="status-item" data-tip={tip}>
        {text}
      </span>
    </>
  );
}

function BackendStatus({ status: { backend, backendNote } }: { status: Status }): JSX.Element {
  return (
    <button
      type="button"
      class={backendNote ? 'status-item warning' : 'status-item'}
      data-tip={backendNote || 'The backend that computes the figures. The Performance panel lists them all.'}
      onClick={() => activeLayout.value?.focus(performancePanelId)}
    >
      {backendNote && <Icon name="warning" />}
      {backend}
    </button>
  );
}

export function StatusBar(): JSX.Element {
  const detail = inspection.detail.value;
  const status = engine.status.value;
  return (
    <footer class="status-bar number">
      <Cursor />
      <span class="status-notice" aria-live="polite">
        {copyNotice.value}
      </span>
      {detail && <ModelStatus detail={detail} />}
      {engine.lost.value && <span class="status-item error">Not connected</span>}
      {status && !engine.lost.value && (
        <>
          <span class="status-item" data-tip="What the engine has downloaded since it started, headers included.">
            {formatBytes(status.bytesFetched)} fetched
          </span>
          <BackendStatus status={status} />
        </>
      )}
    </footer>
  );
}
