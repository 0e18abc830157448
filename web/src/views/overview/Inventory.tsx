import type { JSX } from 'preact';
import type { Fact, Model, TypeShare } from '../../api/types';
import { Facts } from '../../ui/Facts';
import { formatBytes, formatCompact, formatCount, formatShare } from '../../ui/format';
import { Meter } from '../../ui/Meter';
import { Section } from '../../ui/Section';

/** The keys of a model card that stand beside the architecture, with the words for them. */
const headlines = { base_model: 'Base model', license: 'Licence' };

export function cardHeadlines({ card }: Model): Fact[] {
  return Object.entries(headlines).flatMap(([key, label]) =>
    card.filter((fact) => fact.label === key).map(({ value }) => ({ label, value })),
  );
}

function TypeRow({ type }: { type: TypeShare }): JSX.Element {
  return (
    <tr>
      <th scope="row">{type.dtype}</th>
      <td>{formatCount(type.tensors)}</td>
      <td>{formatCompact(type.values)}</td>
      <td>{type.values > 0 ? ((8 * type.bytes) / type.values).toFixed(2) : '–'}</td>
      <td>{formatBytes(type.bytes)}</td>
      <td>{formatShare(type.share)}</td>
      <td>
        <Meter share={type.share} />
      </td>
    </tr>
  );
}

function Types({ types }: { types: readonly TypeShare[] }): JSX.Element {
  return (
    <table class="types number">
      <thead>
        <tr>
          <th scope="col">Type</th>
          <th scope="col">Tensors</th>
          <th scope="col">Values</th>
          <th scope="col" data-tip="The bits that one value takes, with its share of the scales and zero points.">
            Bits each
          </th>
          <th scope="col">Bytes</th>
          <th scope="colgroup" colSpan={2}>
            Share of the bytes
          </th>
        </tr>
      </thead>
      <tbody>
        {types.map((type) => (
          <TypeRow key={type.dtype} type={type} />
        ))}
      </tbody>
    </table>
  );
}

/** What the files say of the whole model, beyond its architecture. */
export function Inventory({ model }: { model: Model }): JSX.Element {
  const lists = Object.entries({
    'Model card': model.card,
    Config: model.config,
    Metadata: model.metadata,
    Operators: model.operators,
  }).filter(([, facts]) => facts.length > 0);
  return (
    <div class="inventory">
      {/* A pair's bytes are those of both sides, so they give no bits for a value. */}
      {model.types.length > 0 && !model.sides && (
        <Section title="Types">
          <Types types={model.types} />
        </Section>
      )}
      {lists.map(([title, facts]) => (
        <Section key={title} title={title} foldedAtFirst>
          <Facts facts={facts} />
        </Section>
      ))}
    </div>
  );
}
