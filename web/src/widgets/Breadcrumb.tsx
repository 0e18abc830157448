import type { JSX } from 'preact';
import type { Detail, Node } from '../api/types';
import { inspection } from '../context';
import { expressionOf } from '../context/spot';
import { Code } from '../query/Code';
import { Icon } from '../ui/Icon';

interface BreadcrumbProps {
  label: string;
  detail: Detail;
  index: number[] | undefined;
  /** Stands for the node's own label or expression. */
  title?: string;
}

function Label({ node }: { node: Node }): JSX.Element {
  const expression = expressionOf(node.address);
  return expression === undefined ? <span>{node.label}</span> : <Code text={expression} />;
}

/** The chain from the model to a node, and on to a value if its index is given. Each link leads back. */
export function Breadcrumb({ label, detail, index, title }: BreadcrumbProps): JSX.Element {
  const chain = [...detail.ancestors, detail.node];
  return (
    <nav class="breadcrumb" aria-label={label}>
      {chain.map((node, depth) => (
        <span
          key={node.address}
          aria-current={node === detail.node && !index}
          style={{ '--steps-up': chain.length - depth }}
        >
          {depth > 0 && <Icon name="next" />}
          <button type="button" class="link clipped" onClick={() => inspection.select(node.address)}>
            {title && node === detail.node ? title : <Label node={node} />}
          </button>
        </span>
      ))}
      {index && (
        <span class="number" aria-current>
          <Icon name="next" />[{index.join(', ')}]
        </span>
      )}
    </nav>
  );
}
