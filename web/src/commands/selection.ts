// The commands that select many nodes at once. They work in every view.
import type { Node } from '../api/types';
import { inspection } from '../context';
import { appliedFilter } from '../context/filter';
import { holdsValues } from '../ui/health';
import { type Command, commands } from '.';

const { sets } = inspection;

/** The selection with any number in place of a layer's or an expert's, if it has one. */
function linked(step: 'layer' | 'expert'): string | undefined {
  const selected = sets.selected.value;
  const widened = selected?.replace(new RegExp(`/${step}/\\d+(\\.\\.\\d+)?(?=[/;]|$)`, 'g'), `/${step}/*`);
  return widened === selected ? undefined : widened;
}

/** A filter made from the active node, unless that is the model or an expression. */
function like(filterOf: (node: Node) => string | false): () => string | undefined {
  return () => {
    const node = inspection.detail.value?.node;
    return (node?.address.startsWith('/') && filterOf(node)) || undefined;
  };
}

/** A command that is enabled while there is something for it to select. */
function selecting(id: string, title: string, operand: () => string | undefined, key?: string): Command {
  return {
    id: `select.${id}`,
    title,
    key,
    group: 'Select',
    enabled: () => operand() !== undefined,
    run: () => sets.select('replace', () => operand() ?? sets.selected.value ?? ''),
  };
}

const sameBlock = like(({ block }) => block !== '' && `layer.type == "${block}"`);
const sameDType = like((node) => holdsValues(node) && `tensor.dtype == ${JSON.stringify(node.dtype)}`);
const sameShape = like(({ kind, shape }) => kind === 'tensor' && `tensor.shape == [${shape.join(', ')}]`);

commands.register(
  selecting('layers', 'Select the same role in every layer', () => linked('layer'), 'Shift+K'),
  selecting('experts', 'Select the same role in every expert', () => linked('expert'), 'Shift+Y'),
  selecting('block', 'Select all in the same kind of block', sameBlock),
  selecting('dtype', 'Select all of the same dtype', sameDType),
  selecting('shape', 'Select all of the same shape', sameShape),
  selecting('matches', 'Select the matches of the filter', () => appliedFilter.value && ` ${appliedFilter.value}`),
  {
    id: 'select.invert',
    title: 'Select all the rest',
    group: 'Select',
    enabled: () => sets.selected.value !== undefined,
    run: () => sets.select('invert', []),
  },
  {
    id: 'select.active',
    title: 'Deselect all but the active node',
    group: 'Select',
    key: 'Escape',
    enabled: () => inspection.many.value !== undefined,
    run: () => inspection.selectSet('', inspection.place.value.node),
  },
);
