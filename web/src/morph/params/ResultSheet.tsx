import type { JSX } from 'preact';
import { formatBytes, formatPlural } from '../../ui/format';
import { Section } from '../../ui/Section';
import { preview } from '../actions';
import { withOutput, withPolicy, withVocabulary } from '../cures';
import { namesOf, type Recipe } from '../recipe';
import { draft, edit } from '../state';
import { TextField } from './Slider';

interface SettingProps {
  label: string;
  tip: string;
  value: string;
  /** Each is a value and its words. */
  options: (readonly [string, string])[];
  onChange: (value: string) => void;
}

function Setting({ label, tip, value, options, onChange }: SettingProps): JSX.Element {
  const isListed = options.some(([option]) => option === value);
  return (
    <label class="param-row source" data-tip={tip}>
      <span class="muted">{label}</span>
      <select class="field spacer" value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {[...options, ...(isListed ? [] : [[value, value]])].map(([option, words]) => (
          <option key={option} value={option}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}

const shardSizes = [0.25, 0.5, 1, 2, 5, 10, 50].map((gibibytes) => gibibytes * 2 ** 30);

function Output({ recipe }: { recipe: Recipe }): JSX.Element {
  const { dtype = '', shard_size: shardSize = 0 } = recipe.output ?? {};
  const sizes = [...new Set([...shardSizes, shardSize])].filter(Boolean).sort((a, b) => a - b);
  const state = draft.evaluated.value?.state;
  return (
    <Section title="Output">
      <div class="param-row source">
        <span class="muted">Name</span>
        <TextField
          label="Name of the morph"
          class="spacer"
          value={recipe.name ?? ''}
          onChange={(name) => edit('Name the morph', (before) => ({ ...before, name: name || undefined }))}
        />
      </div>
      <Setting
        label="From"
        tip="The node that the morph is"
        value={recipe.result}
        options={namesOf(recipe).map((name) => [name, name])}
        onChange={preview}
      />
      <Setting
        label="Type"
        tip="Values are computed in float32, and rounded to this once"
        value={dtype}
        options={[['', 'As the leading model'], ...['bfloat16', 'float16', 'float32'].map((id) => [id, id] as const)]}
        onChange={(next) => edit('Set the type', (before) => withOutput(before, { dtype: next || undefined }))}
      />
      <Setting
        label="Shards"
        tip="The most that one file of weights holds"
        value={String(shardSize)}
        options={[['0', 'Default size'], ...sizes.map((size) => [String(size), formatBytes(size)] as const)]}
        onChange={(size) =>
          edit('Set the shard size', (before) => withOutput(before, { shard_size: Number(size) || undefined }))
        }
      />
      {state && (
        <p class="faint number">
          {formatPlural(state.tensors, 'tensor')}, {formatBytes(state.bytes)} in {formatPlural(state.shards, 'shard')}
        </p>
      )}
    </Section>
  );
}

function Policies({ recipe }: { recipe: Recipe }): JSX.Element {
  const { missing = '', shapes = '', vocabulary } = recipe.policy ?? {};
  const set = (key: 'missing' | 'shapes') => (value: string) =>
    edit('Set a policy', (before) => withPolicy(before, { [key]: value || undefined }));
  return (
    <Section title="Where the models differ">
      <Setting
        label="Missing"
        tip="A tensor that some operands lack"
        value={missing === 'heads' ? '' : missing}
        options={[
          ['', 'Carry heads over, refuse the rest'],
          ['keep', 'Keep it from the first that has it'],
          ['refuse', 'Refuse'],
        ]}
        onChange={set('missing')}
      />
      <Setting
        label="Shapes"
        tip="A tensor whose shape differs between operands"
        value={shapes === 'refuse' ? '' : shapes}
        options={[
          ['', 'Refuse'],
          ['overlap', 'Work on the overlap'],
          ['keep', 'Keep the leading model’s'],
        ]}
        onChange={set('shapes')}
      />
      <Setting
        label="Vocabulary"
        tip="The tokens of the result. Embeddings are rearranged to match before anything else is done."
        value={vocabulary?.source ?? ''}
        options={[
          ['', 'Must be the same'],
          ['union', 'The union of all'],
          ...Object.keys(recipe.inputs).map((name) => [name, `That of ${name}`] as const),
        ]}
        onChange={(source) => edit('Set the vocabulary', (before) => withVocabulary(before, source))}
      />
    </Section>
  );
}

/** What holds for the whole recipe. */
export function ResultSheet({ recipe }: { recipe: Recipe }): JSX.Element {
  return (
    <>
      <Output recipe={recipe} />
      <Policies recipe={recipe} />
    </>
  );
}
