import './start.css';
import { useSignal, useSignalEffect } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { readableRef } from '../api/reference';
import type { Choice, Start } from '../api/types';
import { runCommand } from '../commands';
import { engine, inspection } from '../context';
import { isProjectFile } from '../context/spot';
import { ProjectCard } from '../project/ProjectCard';
import { LiveCard } from '../runtime/live/LiveCard';
import { ProblemNote } from '../ui/states';
import { Opening } from '../widgets/Opening';
import { Choices } from './Choices';
import { FileBrowser } from './FileBrowser';
import { ServedPage } from './ServedPage';

/** The reference of an unsaved morph is nothing to type in. */
function mendable(ref: string | undefined): string | undefined {
  return ref !== undefined && readableRef(ref) === ref ? ref : undefined;
}

function ReferenceField(): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const text = useSignal(mendable(inspection.opening.peek()) ?? '');
  const problem = inspection.problem.value;

  // However a model was asked for, its reference lands here, ready to be mended if it fails.
  useSignalEffect(() => {
    text.value = mendable(inspection.opening.value) ?? text.peek();
  });
  useLayoutEffect(() => field.current?.focus(), [problem]);

  const submit = (event: Event): void => {
    event.preventDefault();
    if (text.value.trim()) {
      void inspection.open(text.value.trim());
    }
  };

  return (
    <form class="start-form" onSubmit={submit}>
      <input
        ref={field}
        class="field mono"
        aria-label="Model"
        aria-invalid={problem !== undefined}
        placeholder="A path, org/model[@revision], an https:// or s3:// address, a recipe or a .tmproj file"
        spellcheck={false}
        autocomplete="off"
        value={text.value}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
      />
      <button type="submit" class="button primary">
        Open
      </button>
      <div class="start-outcome">
        <Opening />
        {problem && <ProblemNote problem={problem} />}
        {!problem && inspection.opening.value === undefined && (
          <p class="faint">A remote model opens from its headers. Weights are fetched only for what you look at.</p>
        )}
      </div>
    </form>
  );
}

/** A project leads back to where the work was left, and its model alone does not. */
function projectsFirst(recents: readonly Choice[]): Choice[] {
  return [...recents].sort((a, b) => Number(isProjectFile(b.ref)) - Number(isProjectFile(a.ref)));
}

export function StartPage({ start }: { start: Start }): JSX.Element {
  useEffect(() => void engine.refreshStart(), []);
  if (start.readOnly) {
    return <ServedPage served={start.served ?? []} />;
  }
  return (
    <div class="start">
      <div class="start-sheet">
        <h1>Open a model</h1>
        <ReferenceField />
        <div class="start-choices">
          <ProjectCard />
          {start.recents.length > 0 && <Choices title="Recent" choices={projectsFirst(start.recents)} />}
          <Choices title="Demos" choices={start.demos} />
          <section aria-label="Morph">
            <h2 class="heading">Morph</h2>
            <button type="button" class="start-choice" onClick={() => runCommand('morph.new')}>
              <span class="clipped">Merge or edit models…</span>
              <span class="clipped faint">Blend, SLERP, TIES, stacking, or mergekit YAML</span>
            </button>
          </section>
          <section aria-label="Runtime">
            <h2 class="heading">Runtime</h2>
            <button type="button" class="start-choice" onClick={() => runCommand('run.demo')}>
              <span class="clipped">Follow a traced pass</span>
              <span class="clipped faint">Activations, attention and routing. Open a .tmrun for your own.</span>
            </button>
            <LiveCard />
          </section>
        </div>
        <div class="start-files">
          <h2 class="heading">Files</h2>
          <FileBrowser start={start} />
        </div>
      </div>
    </div>
  );
}
