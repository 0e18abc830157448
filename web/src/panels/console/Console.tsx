import './console.css';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Model } from '../../api/types';
import type { Subject } from '../../context/subject';
import { consoleExamples, Examples } from '../../query/Examples';
import type { Panel } from '../../shell/panels';
import { EntryView } from './EntryView';
import { Prompt } from './Prompt';
import { entries, submit } from './transcript';

// The examples use the first matrix among so many tensors.
const searched = { sort: '', descending: false, offset: 0, limit: 20 };

function Welcome({ model, onChoose }: { model: Model; onChoose: (text: string) => void }): JSX.Element {
  const { value } = useAnswer([model.id], (signal) => api.model(model.id).table(model.root.address, searched, signal));
  const matrix = value?.rows.find(({ node }) => node.shape.length === 2 && !node.buffer);
  return <Examples examples={consoleExamples(matrix?.node.name)} onChoose={onChoose} />;
}

function Console({ model }: Subject): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const transcript = useRef<HTMLDivElement>(null);
  const tryExample = (text: string): void => {
    field.current?.focus();
    submit(text);
  };
  const goToResult = (): boolean => {
    const target = transcript.current?.querySelector<HTMLElement>('.entry:last-child tbody tr, .examples button');
    target?.focus();
    return Boolean(target);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') {
      event.preventDefault();
      field.current?.focus();
    }
  };
  return (
    <>
      <div ref={transcript} class="transcript" role="log" aria-label="Queries and results" onKeyDown={onKeyDown}>
        {entries.value.length === 0 && <Welcome model={model} onChoose={tryExample} />}
        {entries.value.map((entry) => (
          <EntryView key={entry} entry={entry} />
        ))}
      </div>
      <Prompt field={field} goToResult={goToResult} />
    </>
  );
}

export const consolePanel: Panel = { id: 'console', title: 'Console', side: 'below', key: 'C', Component: Console };
