import type { JSX } from 'preact';
import { describeCommand, runCommand } from '../../commands';
import { CommandButton } from '../../commands/CommandButton';
import { Icon } from '../../ui/Icon';
import { renameSelected } from '../actions';
import { Curable } from '../Curable';
import { RESULT } from '../graph/boxes';
import { operationOf } from '../operations';
import { inputOf, nodeOf, type Recipe } from '../recipe';
import { draft } from '../state';
import { InputSheet } from './InputSheet';
import { NodeSheet } from './NodeSheet';
import { ResultSheet } from './ResultSheet';
import { TextField } from './Slider';

function Title({ name, op }: { name: string; op: string | undefined }): JSX.Element {
  if (name === RESULT) {
    return (
      <header class="sheet-title">
        <h2>Result</h2>
      </header>
    );
  }
  return (
    <header class="sheet-title">
      <TextField label="Name" class="sheet-name" value={name} onChange={(to) => renameSelected(name, to)} />
      {op && (
        <button
          type="button"
          class="menu-button"
          aria-label="Operation"
          data-tip={describeCommand('node.operation')}
          onClick={() => runCommand('node.operation')}
        >
          <span class="clipped">{operationOf(op)?.title ?? op}</span>
          <Icon name="open" />
        </button>
      )}
      <CommandButton id="node.preview" icon="eye" />
      <CommandButton id="node.delete" icon="delete" />
    </header>
  );
}

/** The selected box: what it can be set to, and what the engine has to say of it. */
export function Sidebar({ recipe }: { recipe: Recipe }): JSX.Element {
  const name = draft.selected.value;
  const node = nodeOf(recipe, name);
  const input = inputOf(recipe, name);
  const operation = operationOf(node?.op);
  const notices =
    draft.evaluated.value?.state.notices.filter((notice) => name === RESULT || notice.node === name) ?? [];
  const noticeList = notices.length > 0 && (
    <section class="sheet-notices" aria-label="Notices">
      {notices.map(({ problem }, place) => (
        <Curable key={place} problem={problem} recipe={recipe} isNotice />
      ))}
    </section>
  );
  return (
    <aside class="sheet" key={name} aria-label="Parameters of the selected node" data-tips-beside>
      <Title name={name} op={node?.op} />
      <div class="sheet-body">
        {name === RESULT && noticeList}
        {node && operation && <NodeSheet recipe={recipe} name={name} node={node} operation={operation} />}
        {input && <InputSheet name={name} input={input} />}
        {name === RESULT ? <ResultSheet recipe={recipe} /> : noticeList}
      </div>
    </aside>
  );
}
