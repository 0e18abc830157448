import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Model, Node } from '../../api/types';
import { inspection } from '../../context';
import { formatCount, formatPlural } from '../../ui/format';
import { holdsValues } from '../../ui/health';
import { ProblemNote } from '../../ui/states';

const mostListed = 100;

/** The first unreadable tensors. It goes down only into groups that hold some. */
async function findLost(model: Model, signal: AbortSignal): Promise<Node[]> {
  const lost: Node[] = [];
  const visit = async (group: Node): Promise<void> => {
    for (const node of await api.model(model.id).children(group.address, signal)) {
      if (node.health.unreadable === 0 || lost.length === mostListed) {
        continue;
      }
      if (holdsValues(node)) {
        lost.push(node);
      } else {
        await visit(node);
      }
    }
  };
  await visit(model.root);
  return lost;
}

/** Names the tensors that the damage has cost. One finding may stand for many of them. */
export function LostTensors({ model }: { model: Model }): JSX.Element {
  const { value: lost, problem } = useAnswer([model.id], (signal) => findLost(model, signal));
  const total = model.root.health.unreadable;
  return (
    <div class="finding lost-tensors">
      <span>{formatPlural(total, 'tensor')} cannot be read:</span>
      {lost?.map(({ address, name }) => (
        <button
          type="button"
          key={address}
          class="link mono muted"
          data-item
          onClick={() => inspection.select(address)}
        >
          {name}
        </button>
      ))}
      {lost && lost.length < total && (
        <span>and {formatCount(total - lost.length)} more, which the Outliner marks.</span>
      )}
      {problem && <ProblemNote problem={problem} />}
    </div>
  );
}
