import type { JSX } from 'preact';
import type { Node, SetSummary } from '../../api/types';
import { CommandButton } from '../../commands/CommandButton';
import { inspection } from '../../context';
import { describeMembers, useSummary } from '../../context/summary';
import { formatCount } from '../../ui/format';
import { HealthMarks, readableName } from '../../ui/health';
import { Icon } from '../../ui/Icon';
import { Section } from '../../ui/Section';
import { Loading, ProblemState } from '../../ui/states';
import { FigureList } from '../../widgets/FigureList';
import { partialMark } from './Histograms';

function Member({ node, set }: { node: Node; set: string }): JSX.Element {
  return (
    <button
      type="button"
      class="item"
      aria-current={node.address === inspection.detail.value?.node.address}
      onClick={() => inspection.selectSet(set, node.address)}
    >
      <Icon name={node.kind} />
      <span class="clipped spacer">{readableName(node)}</span>
      <HealthMarks node={node} />
    </button>
  );
}

function Summary({ summary, set }: { summary: SetSummary; set: string }): JSX.Element {
  const { first, nodes, figures } = summary;
  if (nodes === 0) {
    return <p class="muted">This model has none of the nodes that the link selects.</p>;
  }
  return (
    <>
      <p class="number">{describeMembers(summary)}</p>
      <div class="selection-members">
        {first.map((node) => (
          <Member key={node.address} node={node} set={set} />
        ))}
        {nodes > first.length && <p class="faint">and {formatCount(nodes - first.length)} more</p>}
      </div>
      {figures.covered < figures.tensors && (
        <p class="muted">
          Sizes aside, these cover the {formatCount(figures.covered)} of {formatCount(figures.tensors)} that are
          indexed.
        </p>
      )}
      <FigureList figures={figures.figures.filter(({ id }) => id !== 'tensors')} />
    </>
  );
}

/** Several selected nodes as one. The sections below it are of the active node. */
export function SelectionSection({ set }: { set: string }): JSX.Element {
  const { value, problem, retry } = useSummary(set);
  const isPartial = value && value.figures.covered > 0 && value.figures.covered < value.figures.tensors;
  const aside = (
    <>
      {isPartial && partialMark}
      <CommandButton id="select.active" icon="close" />
    </>
  );
  return (
    <Section title="Selection" aside={aside}>
      {value && <Summary summary={value} set={set} />}
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {!value && !problem && <Loading label="Merging the figures" />}
    </Section>
  );
}
