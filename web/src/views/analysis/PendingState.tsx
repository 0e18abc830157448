import type { JSX } from 'preact';
import { AnalysisApi } from '../../api/analysis';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { derivationOf } from '../derivation';
import './analysis.css';

/** Stands in for every view of an expression whose analysis is costly, until that has run. */
export function PendingState({ model, detail: { node, pending } }: Subject): JSX.Element {
  const request = useRequest([model.id, node.address], async (confirmed, signal) => {
    if (confirmed) {
      await new AnalysisApi(model.id).prepare(node.address, signal);
      await inspection.refresh();
    }
    return { pending };
  });
  return <Waiting title={derivationOf(node.address)?.title ?? 'Analysis for this expression'} request={request} />;
}
