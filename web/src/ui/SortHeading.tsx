import type { JSX } from 'preact';
import { Icon } from './Icon';

interface SortHeadingProps {
  label: string;
  numeric: boolean;
  /** Absent unless the table is sorted by this column. */
  descending: boolean | undefined;
  tip: Record<string, string>;
  onClick: () => void;
}

/** The heading of a column that a click sorts by. */
export function SortHeading({ label, numeric, descending, tip, onClick }: SortHeadingProps): JSX.Element {
  const isSorted = descending !== undefined;
  const direction = descending ? 'descending' : 'ascending';
  return (
    <th class={numeric ? 'figure' : 'name'} scope="col" aria-sort={isSorted ? direction : undefined}>
      <button type="button" onClick={onClick} {...tip}>
        {isSorted && <Icon name={descending ? 'down' : 'up'} />}
        {label}
      </button>
    </th>
  );
}
