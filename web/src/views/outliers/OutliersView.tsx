import './outliers.css';
import type { JSX } from 'preact';
import type { OutlierAnswer, Outliers } from '../../api/types';
import { WhatIfApi } from '../../api/whatif';
import { inspection } from '../../context';
import { appliedFilter } from '../../context/filter';
import type { Subject } from '../../context/subject';
import { formatCompact, formatCount, formatPlural } from '../../ui/format';
import { Empty } from '../../ui/states';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { Uncalibrated } from '../whatif/Uncalibrated';
import { NothingToQuantise } from '../whatif/WhatIfView';
import { ChannelTable } from './ChannelTable';
import { Controls, currentSearch } from './Controls';
import { formatError, formatSaved } from './cells';
import { LineTable } from './LineTable';

const chosenParam = inspection.viewParam('outlier');

function Verdict({ outliers }: { outliers: Outliers }): JSX.Element {
  const { channels, found, scheme, quantized, kept, parameters } = outliers;
  const listed = formatPlural(channels.length, 'channel');
  return (
    <section class="outliers-verdict number" aria-label="Cost of the outliers">
      <p>
        Keeping {listed} in 16 bits removes <strong>{formatSaved(kept)}</strong> of the squared error of {scheme}.{' '}
        <Uncalibrated />
      </p>
      <p class="muted">
        relF {formatError(quantized)} → {formatError(kept)}, largest error {quantized.max_error?.toPrecision(3)} →{' '}
        {kept.max_error?.toPrecision(3)}, bits per weight {quantized.bits_per_weight?.toFixed(3)} →{' '}
        {kept.bits_per_weight?.toFixed(3)}. That keeps {formatCompact(kept.kept_weights)} of {formatCompact(parameters)}{' '}
        weights.
        {found > channels.length && ` ${formatCount(found)} channels stand out, and those that recur most are listed.`}
      </p>
    </section>
  );
}

function Findings({ outliers, answer }: { outliers: Outliers; answer: OutlierAnswer }): JSX.Element {
  const { channels, tensors, ratio } = outliers;
  const chosen = channels.find(({ name }) => name === chosenParam.value) ?? channels[0];
  if (tensors === 0) {
    return <NothingToQuantise skipped={answer.skipped} />;
  }
  if (!chosen) {
    return (
      <Empty title="No channel stands out">
        <p>
          No row or column of {formatPlural(tensors, 'tensor')} has {ratio} times the median norm. Try a lower ratio.
        </p>
      </Empty>
    );
  }
  return (
    <>
      <Verdict outliers={outliers} />
      <div class="outliers-channels">
        <ChannelTable channels={channels} chosen={chosen} layers={answer.layers} onChoose={chosenParam.set} />
      </div>
      <div class="outliers-lines">
        <LineTable channel={chosen} />
      </div>
    </>
  );
}

/** The channels that stand out in the selected group, and what keeping them in 16 bits would save. */
export function OutliersView({ model, detail: { node } }: Subject): JSX.Element {
  const filter = appliedFilter.value;
  const search = currentSearch();
  const request = useRequest([model.id, node.address, filter, ...Object.values(search)], (confirmed, signal) =>
    new WhatIfApi(model.id, node.address, filter).outliers(search, confirmed, signal),
  );
  const answer = request.value;
  return (
    <div class="whatif">
      <Controls search={search} />
      {answer?.outliers ? (
        <Findings outliers={answer.outliers} answer={answer} />
      ) : (
        <Waiting title="Outlier channels" request={request} />
      )}
    </div>
  );
}
