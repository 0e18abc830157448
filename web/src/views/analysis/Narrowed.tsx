import type { ComponentChildren, JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { fetchRegion } from '../../api/region';
import type { Region } from '../../api/types';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { Loading, ProblemState } from '../../ui/states';
import { useShownAddress } from './shown';

/** What a view of a matrix analyses. */
export interface Scope {
  address: string;
  /** Present if the address is that of the selected region. */
  region?: Region;
  /** Says which it is, while a region is selected. */
  note?: JSX.Element;
}

interface Props extends Subject {
  children: (scope: Scope) => ComponentChildren;
}

function Scoped({ scope, children }: { scope: Scope } & Pick<Props, 'children'>): JSX.Element {
  useShownAddress(scope.address);
  return <>{children(scope)}</>;
}

/** Gives a view the selected region as a tensor of its own, or else the whole node and the reason. */
export function Narrowed({ model, detail: { node }, children }: Props): JSX.Element {
  const selection = inspection.selection.value;
  const region = selection.kind === 'region' ? selection.region : undefined;
  const isMatrix = region !== undefined && region.rows > 1 && region.cols > 1;
  const { value, problem, retry } = useAnswer(
    [model.id, node.address, JSON.stringify(region)],
    isMatrix ? (signal) => fetchRegion(model.id, node.address, region, signal) : undefined,
  );
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (isMatrix && !value) {
    return <Loading label="Reading the region" />;
  }
  const reason = isMatrix ? 'no slice gives the selected region' : 'the selection is a single line';
  const tip = 'The selected region is taken as a tensor of its own. Drop the selection to see the whole.';
  const scope: Scope =
    isMatrix && value?.reference
      ? { address: value.reference, region, note: <span data-tip={tip}>Only {value.name}</span> }
      : { address: node.address, note: region && <span class="warning">The whole matrix, since {reason}</span> };
  return <Scoped scope={scope}>{children}</Scoped>;
}
