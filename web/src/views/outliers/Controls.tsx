import type { JSX } from 'preact';
import type { OutlierSearch } from '../../api/whatif';
import { inspection } from '../../context';
import { schemeParam } from '../../context/scheme';

const ratioParam = inspection.viewParam('ratio', 'model');
const topParam = inspection.viewParam('keep', 'model');

const schemes = ['int4_tensor', 'int4_row', 'int4_g128', 'int4_g32', 'nf4', 'mxfp4', 'q4_k', 'int8_tensor', 'int8_row'];

/** What the URL asks for. The scheme is the one that the What if view shows. */
export function currentSearch(): OutlierSearch {
  return { scheme: schemeParam.value ?? 'int4_g128', ratio: ratioParam.value ?? '3', top: topParam.value ?? '10' };
}

interface ChoiceProps {
  label: string;
  value: string;
  usual: string[];
  describe?: (value: string) => string;
  onChange: (value: string) => void;
}

/** A link may bring a value that is not among the usual ones. */
function Choice({ label, value, usual, describe, onChange }: ChoiceProps): JSX.Element {
  return (
    <label>
      <span class="muted">{label}</span>
      <select class="field" value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {[...new Set([...usual, value])].map((option) => (
          <option key={option} value={option}>
            {describe?.(option) ?? option}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Controls({ search: { scheme, ratio, top } }: { search: OutlierSearch }): JSX.Element {
  return (
    <header class="whatif-summary outliers-controls">
      <Choice
        label="Norm from"
        value={ratio}
        usual={['1.5', '2', '3', '5', '10']}
        describe={(times) => `${times} × the median`}
        onChange={ratioParam.set}
      />
      <Choice label="Channels" value={top} usual={['1', '3', '10', '30', '100']} onChange={topParam.set} />
      <Choice label="Scheme" value={scheme} usual={schemes} onChange={schemeParam.set} />
    </header>
  );
}
