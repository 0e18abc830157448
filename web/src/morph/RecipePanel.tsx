import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { commands, describeCommand, isEnabled, runCommand } from '../commands';
import { CommandButton } from '../commands/CommandButton';
import { CommandItem } from '../commands/CommandItem';
import { isReadOnly, isWithheld } from '../context/readOnly';
import type { Subject } from '../context/subject';
import { formatPlural } from '../ui/format';
import { Icon } from '../ui/Icon';
import { Menu } from '../ui/Menu';
import { Empty, Loading, ProblemState } from '../ui/states';
import { comparedWith } from './comparing';
import { Gallery } from './Gallery';
import { RESULT } from './graph/boxes';
import { Canvas, nodeMenuId } from './graph/Canvas';
import { loadOperations, operations, operationsProblem } from './operations';
import { Sidebar } from './params/Sidebar';
import type { Recipe } from './recipe';
import { draft } from './state';

function CommandMenu({ id, title, items }: { id: string; title: string; items: string[] }): JSX.Element | null {
  return items.every(isWithheld) ? null : (
    <Menu id={id} label={title} face={title} faceHasLabel>
      {items.map((item) => (
        <CommandItem key={item} id={item} menu={id} />
      ))}
    </Menu>
  );
}

function Button({ id, look, words }: { id: string; look: string; words: string }): JSX.Element | null {
  const command = commands.get(id);
  return isWithheld(id) ? null : (
    <button
      type="button"
      class={look}
      data-tip={describeCommand(id)}
      disabled={!command || !isEnabled(command)}
      onClick={() => runCommand(id)}
    >
      {words}
    </button>
  );
}

function SaveState(): JSX.Element {
  const file = draft.evaluated.value?.state.file;
  return (
    <span class="recipe-file" role="status" data-tip={file || undefined}>
      <span class="clipped muted">{file?.replace(/^.*[\\/]/, '')}</span>
      {draft.isSaved.value ? <span class="faint">saved</span> : <span class="mark muted">not saved</span>}
    </span>
  );
}

const MENUS = {
  recipe: ['morph.new', 'morph.open', 'morph.paste', 'morph.save', 'morph.saveAs', 'morph.write'],
  add: ['node.add', 'input.add'],
  node: [
    'node.preview',
    'node.edit',
    'node.connect',
    'node.operation',
    'input.swap',
    'node.scope',
    'node.rename',
    'node.duplicate',
    'node.delete',
    'graph.arrange',
  ],
};

function Bar({ recipe }: { recipe: Recipe }): JSX.Element {
  const notices = draft.evaluated.value?.state.notices.length ?? 0;
  const comparisons = ['morph.alone', ...Object.keys(recipe.inputs).map((name) => `morph.compare.${name}`)];
  const { undoLabel, redoLabel } = draft.history;
  const showNotices = (): void => {
    draft.selected.value = RESULT;
  };
  return (
    <header class="recipe-bar">
      <CommandMenu id="recipe-menu" title="Recipe" items={MENUS.recipe} />
      <CommandMenu id="add-menu" title="Add" items={MENUS.add} />
      <CommandMenu id={nodeMenuId} title="Node" items={MENUS.node} />
      <CommandMenu
        id="morph-compare-menu"
        title={comparedWith.value ? `Compared with ${comparedWith.value.label}` : 'Compare'}
        items={comparisons}
      />
      <CommandButton id="morph.undo" icon="undo" detail={undoLabel.value} />
      <CommandButton id="morph.redo" icon="redo" detail={redoLabel.value} />
      <CommandButton id="graph.frame" icon="frame" />
      <span class="spacer" />
      {draft.isSlow.value && <span class="spinner" />}
      {notices > 0 && (
        <button type="button" class="menu-button warning" onClick={showNotices}>
          <Icon name="warning" />
          {formatPlural(notices, 'notice')}
        </button>
      )}
      {isReadOnly.value ? <span class="faint">This recipe cannot be changed here.</span> : <SaveState />}
      <Button id="morph.save" look="button" words="Save" />
      <Button id="morph.write" look="button primary" words="Materialise…" />
    </header>
  );
}

function Editor({ recipe }: { recipe: Recipe }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useEffect(loadOperations, []);
  // The control that had the keyboard may go with the edit that it makes.
  const hadFocus = element.current?.contains(document.activeElement);
  useLayoutEffect(() => {
    if (hadFocus && document.activeElement === document.body) {
      element.current?.querySelector<HTMLElement>('[data-focus]')?.focus();
    }
  });

  if (operationsProblem.value) {
    return <ProblemState problem={operationsProblem.value} onRetry={loadOperations} />;
  }
  if (!operations.value) {
    return <Loading label="Listing the operations" />;
  }
  return (
    <div class="recipe" ref={element} tabIndex={-1} aria-busy={draft.isEvaluating.value}>
      <div class="recipe-graph">
        <Bar recipe={recipe} />
        <Canvas recipe={recipe} />
      </div>
      <fieldset class="recipe-fields" disabled={isReadOnly.value}>
        <Sidebar recipe={recipe} />
      </fieldset>
    </div>
  );
}

/** The node editor, or the ways to begin a morph while none is open. */
export function RecipePanel({ model }: Subject): JSX.Element {
  const recipe = draft.recipe.value;
  if (recipe) {
    return <Editor recipe={recipe} />;
  }
  if (draft.loadProblem.value) {
    return <ProblemState problem={draft.loadProblem.value} onRetry={() => draft.load(model)} />;
  }
  if (draft.isLoading.value) {
    return <Loading label="Reading the recipe" />;
  }
  return isReadOnly.value ? <Empty title="A read-only server makes no morphs" /> : <Gallery />;
}
