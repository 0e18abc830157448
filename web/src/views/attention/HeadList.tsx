import './attention.css';
import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { inspection } from '../../context';
import { ProblemNote } from '../../ui/states';
import { type Form, groupsOf } from '../volume/forms/form';
import { selectedRegion } from '../volume/hits';
import type { Source } from '../volume/survey';
import { chooseUnit } from '../volume/Units';
import { fetchFocus, HEAD_FIGURES } from './focus';
import type { Slice } from './layout';

/** The heads of the Tensor Volume, with what each attends to. A click selects one. */
export function HeadList({ source, form, slice }: { source: Source; form: Form; slice: Slice }): JSX.Element {
  const { model, address } = source;
  const { value, problem } = useAnswer([source, slice.sequence], (signal) =>
    fetchFocus(model, address, slice.sequence, signal),
  );
  const selected = selectedRegion(inspection.selection.value, address);
  const heads = form.units.map((unit, place) => ({ ...unit, place, focus: value?.[slice.heads.start + place] }));
  return (
    <section class="volume-units attention-list" aria-label="Heads" aria-busy={!value && !problem}>
      {problem && <ProblemNote problem={problem} />}
      <div class="volume-unit muted">
        <span />
        {HEAD_FIGURES.map(({ id, short, tip }) => (
          <span key={id} class="number" data-tip={tip}>
            {short}
          </span>
        ))}
      </div>
      {groupsOf(heads).map(([title, members]) => (
        <div key={title}>
          {title && <h3>{title}</h3>}
          {members.map(({ label, window, place, focus }) => (
            <button
              type="button"
              key={place}
              class="volume-unit"
              aria-pressed={selected !== undefined && selected.matrix === window[0]?.start}
              onClick={() => chooseUnit(form, place)}
            >
              <span class="clipped">{label}</span>
              {HEAD_FIGURES.map(({ id, format }) => {
                const figure = focus?.[id];
                return (
                  <span key={id} class="number">
                    {typeof figure === 'number' ? format(figure) : '–'}
                  </span>
                );
              })}
            </button>
          ))}
        </div>
      ))}
    </section>
  );
}
