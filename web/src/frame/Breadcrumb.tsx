import type { JSX } from 'preact';
import type { Detail } from '../api/types';
import { inspection } from '../context';
import { Icon } from '../ui/Icon';

interface BreadcrumbProps {
  label: string;
  detail: Detail;
  index: number[] | undefined;
}

/** The chain from the model to a node, and on to a value if its index is given. Each link leads back. */
export function Breadcrumb({ label, detail, index }: BreadcrumbProps): JSX.Element {
  return (
    <nav class="breadcrumb" aria-label={label}>
      {[...detail.ancestors, detail.node].map((node, depth) => (
        <span key={node.address} aria-current={node === detail.node && !index}>
          {depth > 0 && <Icon name="next" />}
          <button type="button" class="link clipped" onClick={() => inspection.select(node.address)}>
            {node.label}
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
