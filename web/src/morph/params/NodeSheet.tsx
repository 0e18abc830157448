import type { JSX } from 'preact';
import type { MorphOperation, MorphParam } from '../../api/types';
import { runCommand } from '../../commands';
import { IconButton } from '../../ui/Icon';
import { Section } from '../../ui/Section';
import { unwire, wire } from '../actions';
import { defaultOf, STACK, takesMore } from '../nodes';
import {
  changeNode,
  changeOperand,
  closesCycle,
  leadingInputOf,
  namesOf,
  type Param,
  type Recipe,
  type RecipeNode,
  type Socket,
  withParam,
} from '../recipe';
import { draft, edit } from '../state';
import { ParamField } from './ParamField';
import { NumberField, Slider } from './Slider';
import { TqlField } from './TqlField';

interface SheetProps {
  recipe: Recipe;
  name: string;
  node: RecipeNode;
  operation: MorphOperation;
}

/** How many layers a node or an input has, or 0 if that is not known. */
function layersOf(recipe: Recipe, name: string, passed: string[] = []): number {
  const node = recipe.nodes[name];
  if (!node?.of || passed.includes(name)) {
    const input = leadingInputOf(recipe, name);
    return draft.evaluated.value?.state.inputs.find((each) => each.name === input)?.layers ?? 0;
  }
  const of = (source = '') => layersOf(recipe, source, [...passed, name]);
  if (node.op !== STACK) {
    return of(node.base ?? node.of[0]?.from);
  }
  return node.of.reduce((sum, { from, layers }) => sum + (layers ? layers[1] - layers[0] : of(from)), 0);
}

/** The way to connect and disconnect without the pointer. */
function Source({ recipe, socket, label, from }: { recipe: Recipe; socket: Socket; label: string; from?: string }) {
  const choices = namesOf(recipe).filter((name) => !closesCycle(recipe, name, socket.node));
  return (
    <div class="param-row source">
      <span class="muted">{label}</span>
      <select
        class="field spacer"
        aria-label={label}
        value={from ?? ''}
        onChange={(event) => wire(event.currentTarget.value, socket)}
      >
        {from === undefined && <option value="">Connect…</option>}
        {choices.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <IconButton
        icon="close"
        label={`Disconnect ${label}`}
        tip="Disconnect"
        disabled={from === undefined}
        onClick={() => unwire(socket)}
      />
    </div>
  );
}

function Field({ recipe, name, node, declared, index }: SheetProps & { declared: MorphParam; index?: number }) {
  const key = declared.name;
  const operand = index === undefined ? undefined : node.of[index];
  const label = operand ? `${key} of ${operand.from}` : key;
  const shared = operand ? node.params?.[key] : undefined;
  const set = (value: Param | undefined, coalesce?: boolean): void => {
    const start = declared.required && shared === undefined ? defaultOf(declared) : undefined;
    edit(`Set ${label}`, (before) => withParam(before, name, key, value ?? start, index), { coalesce });
  };
  return (
    <ParamField
      label={label}
      declared={declared}
      layers={layersOf(recipe, name)}
      given={(operand ?? node).params?.[key]}
      otherwise={shared ?? defaultOf(declared)}
      onChange={set}
    />
  );
}

/** Both ends are shown as layers that are taken, while a recipe gives the one after the last. */
function LayerRange({ recipe, name, node, index }: SheetProps & { index: number }): JSX.Element | null {
  const operand = node.of[index];
  const count = operand && (layersOf(recipe, operand.from) || operand.layers?.[1]);
  if (!operand || !count) {
    return null;
  }
  const [first, end] = operand.layers ?? [0, count];
  const set = (layers: [number, number]) =>
    edit(`Set the layers of slice ${index + 1}`, (before) => changeOperand(before, name, index, { layers }), {
      coalesce: true,
    });
  const slider = (title: string, value: number, onChange: (layer: number) => void) => (
    <div class="param-row">
      <Slider
        title={title}
        label={`${title} of slice ${index + 1}`}
        declared={{ from: 0, to: count - 1, kind: 'whole', summary: 'Both ends are taken.' }}
        value={value}
        onChange={onChange}
      />
    </div>
  );
  return (
    <>
      {slider('first layer', first, (layer) => set([layer, Math.max(end, layer + 1)]))}
      {slider('last layer', end - 1, (layer) => set([Math.min(first, layer), layer + 1]))}
    </>
  );
}

function Sources(props: SheetProps): JSX.Element {
  const { recipe, name, node, operation } = props;
  const word = node.op === STACK ? 'Slice' : 'Operand';
  const labelOf = (index: number) => (operation.most === 1 ? word : `${word} ${index + 1}`);
  return (
    <Section title="Sources">
      {(operation.base !== '' || node.base) && (
        <Source recipe={recipe} socket={{ node: name, slot: 'base' }} label="Base" from={node.base} />
      )}
      {node.of.map(({ from }, index) => (
        <div class="operand" key={index}>
          <Source recipe={recipe} socket={{ node: name, slot: index }} label={labelOf(index)} from={from} />
          {node.op === STACK && <LayerRange {...props} index={index} />}
          {operation.params
            .filter(({ perOperand }) => perOperand)
            .map((declared) => (
              <Field key={declared.name} {...props} declared={declared} index={index} />
            ))}
        </div>
      ))}
      {takesMore(operation, node) && (
        <Source
          key={node.of.length}
          recipe={recipe}
          socket={{ node: name, slot: node.of.length }}
          label={labelOf(node.of.length)}
        />
      )}
    </Section>
  );
}

function Seed({ name, node }: SheetProps): JSX.Element {
  const seed = node.seed ?? 0;
  const set = (next: number) =>
    edit('Set the seed', (before) => changeNode(before, name, (each) => ({ ...each, seed: next })));
  return (
    <div class="param-row">
      <span class="param-name" data-tip="The same seed drops the same values, here and in the written files.">
        seed
      </span>
      <NumberField label="seed" value={seed} isWhole onChange={set} />
      <button type="button" class="button" onClick={() => set(seed + 1)}>
        Draw again
      </button>
    </div>
  );
}

function Scope({ name, node }: SheetProps): JSX.Element {
  const set = (text: string) =>
    edit('Set the scope', (before) => changeNode(before, name, (each) => ({ ...each, where: text || undefined })));
  const useSelection = (
    <button
      type="button"
      class="link muted"
      data-tip="Confine the node to what is selected in the Outliner or the view, or else to the filter"
      onClick={() => runCommand('node.scope')}
    >
      Use the selection
    </button>
  );
  return (
    <Section title="Scope" aside={useSelection}>
      <TqlField label="Scope" placeholder="The whole model, or TQL" value={node.where ?? ''} onChange={set} />
    </Section>
  );
}

/** All that can be set on a node. */
export function NodeSheet(props: SheetProps): JSX.Element {
  const { node, operation } = props;
  // One that each operand has is shown here only if the recipe gives them a common value.
  const own = operation.params.filter(({ name, perOperand }) => !perOperand || node.params?.[name] !== undefined);
  const sources = <Sources key="sources" {...props} />;
  const parameters = (own.length > 0 || operation.random) && (
    <Section key="parameters" title="Parameters">
      {own.map((declared) => (
        <Field key={declared.name} {...props} declared={declared} />
      ))}
      {operation.random && <Seed {...props} />}
    </Section>
  );
  const areWeighted = operation.params.some(({ perOperand }) => perOperand);
  return (
    <>
      {areWeighted ? [sources, parameters] : [parameters, sources]}
      {node.op !== STACK && <Scope {...props} />}
      <p class="sheet-summary faint">{operation.summary}</p>
    </>
  );
}
