import type { JSX } from 'preact';
import type { Node } from '../../api/types';
import { ChangeMark } from '../../compare/marks';
import { isPair } from '../../compare/pair';
import { inspection } from '../../context';
import { isHidden, selectedShare } from '../../context/emphasis';
import { expressionOf } from '../../context/spot';
import { Code } from '../../query/Code';
import { formatBytes, formatCompact, formatCount, formatPlural, formatSentence } from '../../ui/format';
import { describeContents, HealthMarks, holdsValues } from '../../ui/health';
import { Icon } from '../../ui/Icon';
import { Meter } from '../../ui/Meter';
import type { Row } from './tree';

export const rowHeight = 22;

export function rowId(index: number): string {
  return `outliner-row-${index}`;
}

function describeParameters(node: Node): string {
  if (node.kind === 'plane') {
    return 'A plane, from which the tensor above is computed';
  }
  if (node.captured) {
    return 'Captured while the model ran';
  }
  return node.buffer ? 'A buffer, which is not learned' : formatPlural(node.parameters, 'parameter');
}

function briefSize(node: Node): string {
  if (node.kind === 'plane') {
    return node.dtype;
  }
  if (node.captured) {
    return formatCompact(node.shape.reduce((count, length) => count * length, 1));
  }
  if (node.buffer) {
    return 'buffer';
  }
  // A group may hold nothing but captures.
  return node.parameters === 0 && !holdsValues(node) ? formatBytes(node.bytes) : formatCompact(node.parameters);
}

function describeSize(node: Node): string {
  const { indexed, incomparable = 0 } = node.health;
  const ofGroup = `${formatCount(indexed)} of ${formatCount(node.tensors - incomparable)} indexed`;
  const ofTensor = indexed > 0 ? 'Indexed' : 'Not indexed';
  return [
    `${describeContents(node)}, ${formatBytes(node.bytes)}`,
    describeParameters(node),
    holdsValues(node) ? ofTensor : ofGroup,
    'The bar compares its bytes with those of its largest sibling.',
  ].join('\n');
}

function Twisty({ state }: Pick<Row, 'state'>): JSX.Element {
  if (state === 'leaf') {
    return <span class="twisty" />;
  }
  return (
    <span class="twisty" data-twisty>
      {state === 'loading' ? <span class="spinner" /> : <Icon name={state === 'open' ? 'open' : 'next'} />}
    </span>
  );
}

function SizeBar({ row: { node, share } }: { row: Row }): JSX.Element {
  const isSound = node.health.unreadable + node.health.nonFinite === 0;
  return (
    <span
      class={node.health.indexed > 0 ? 'outliner-size' : 'outliner-size unindexed'}
      data-tip-title={node.name || node.label}
      data-tip={describeSize(node)}
    >
      {isSound && <span>{briefSize(node)}</span>}
      <Meter share={share} />
    </span>
  );
}

/** A tensor has its verdict instead, and the model has no siblings. */
function ChangeBar({ row: { node, share, depth } }: { row: Row }): JSX.Element | null {
  if (!node.change?.text || depth === 0) {
    return null;
  }
  return (
    <span
      class="outliner-change"
      data-tip-title={node.label}
      data-tip={`${node.change.text}\nThe bar compares it with the sibling that changed most.`}
    >
      <Meter share={share} />
    </span>
  );
}

interface RowProps {
  row: Row;
  index: number;
  isActive: boolean;
  hasCursor: boolean;
  isFiltered: boolean;
}

export function OutlinerRow({ row, index, isActive, hasCursor, isFiltered }: RowProps): JSX.Element {
  const { node, depth, state, problem } = row;
  const expression = expressionOf(node.address);
  const share = inspection.many.value === undefined ? 'none' : selectedShare(node.address);
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names this row as its active descendant
    <div
      id={rowId(index)}
      class={hasCursor ? 'outliner-row cursor' : 'outliner-row'}
      role="treeitem"
      aria-label={node.label}
      aria-level={depth + 1}
      aria-selected={isActive || share === 'all'}
      aria-current={isActive}
      aria-expanded={state === 'leaf' ? undefined : state === 'open'}
      data-row={index}
      style={{ top: `${index * rowHeight}px`, '--depth': depth }}
    >
      <Twisty state={state} />
      <Icon name={node.kind} />
      <span class={node.buffer ? 'clipped spacer faint' : 'clipped spacer'} data-tip={expression}>
        {expression ? <Code text={expression} /> : node.label}
      </span>
      {problem && (
        <span class="mark error" data-tip={`${formatSentence(problem.cause)} Open it again to retry.`}>
          not loaded
        </span>
      )}
      <HealthMarks node={node} />
      {(node.match || (state !== 'open' && depth > 0)) && <ChangeMark node={node} />}
      {share === 'some' && state !== 'open' && (
        <span
          class="outliner-holds"
          role="img"
          aria-label="Holds some of the selection"
          data-tip="Some of it is selected"
        />
      )}
      {isHidden(node.address) && (
        <span
          class="outliner-hidden"
          role="img"
          aria-label="Hidden"
          data-hidden
          data-tip="Hidden in 3D. Click to show it."
        >
          <Icon name="hidden" />
        </span>
      )}
      {isFiltered && !holdsValues(node) && (
        <span
          class="mark matches"
          data-tip={`${formatCount(node.matches)} of its ${formatPlural(node.tensors, 'tensor')} in the filter`}
        >
          {formatCount(node.matches)}
        </span>
      )}
      {expression && <span class="mark faint">computed</span>}
      {!expression && (isPair() && node.kind !== 'plane' ? <ChangeBar row={row} /> : <SizeBar row={row} />)}
    </div>
  );
}
