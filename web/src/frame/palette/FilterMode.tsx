import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { QueryApi } from '../../api/query';
import { inspection } from '../../context';
import { describeMatches } from '../../context/filter';
import { runInConsole } from '../../panels/console/run';
import { Code, Mistake } from '../../query/Code';
import { useCheck } from '../../query/check';
import { Editor } from '../../query/Editor';
import { Examples, filterExamples } from '../../query/Examples';
import { Undecided } from '../../query/FilterMarks';
import { Notated } from '../../query/Typeset';
import { Hint } from '../../ui/Hint';
import { useSelectedField } from '../../ui/selectedField';
import { ProblemNote } from '../../ui/states';
import type { ModeProps } from './mode';

/** Edits the filter, which follows every state of the text that has no mistake. */
export function FilterMode({ id, text, onInput, leave, close }: ModeProps): JSX.Element {
  const field = useSelectedField<HTMLTextAreaElement>(text === inspection.filter.value);
  const isEmpty = text.trim() === '';
  // A new text only refreshes the question. To drop it at each key would starve the filter on a slow line.
  const latest = useRef(text);
  latest.current = text;
  const judge = async (signal: AbortSignal) => {
    const judged = latest.current;
    return { text: judged, ...(await new QueryApi(id).filter(judged, '', signal)) };
  };
  const { value, problem } = useAnswer([id], isEmpty ? undefined : judge, `${inspection.revision.value} ${text}`);
  const verdict = value?.text === text ? value : undefined;
  const isGood = isEmpty || (verdict !== undefined && !verdict.problem);

  const check = useCheck(text);
  const good = value?.problem ? undefined : value?.text.trim();
  useLayoutEffect(() => {
    if (isEmpty || good) {
      inspection.filter.set(isEmpty ? undefined : good);
    }
  }, [isEmpty, good]);

  // Enter that comes before the verdict waits for it, and does not close on a mistake that nobody has seen.
  const [entered, setEntered] = useState(false);
  useLayoutEffect(() => {
    if (entered && (isGood || verdict || problem)) {
      isGood ? close() : setEntered(false);
    }
  });

  const onKey = (key: string): boolean => {
    if (key === 'Enter') {
      verdict?.problem ? close() : setEntered(true);
    } else if (key === 'Ctrl+Enter' && !isEmpty) {
      leave();
      close();
      runInConsole(text);
    } else {
      return false;
    }
    return true;
  };

  const kept = inspection.filter.value;
  return (
    <>
      <Editor
        field={field}
        label="Filter"
        placeholder="A condition in TQL"
        text={text}
        fault={verdict?.problem?.span}
        onInput={onInput}
        onKey={onKey}
      />
      {isEmpty && <Examples examples={filterExamples} onChoose={onInput} />}
      {problem && <ProblemNote problem={problem} />}
      {value && !isEmpty && (
        <div class="palette-note" role="status">
          {value.problem ? (
            <>
              <Mistake text={value.text} mistake={value.problem} />
              <p class="faint clipped">
                {kept ? 'Still filtered by ' : 'Nothing is filtered yet.'}
                {kept && <Code text={kept} />}
              </p>
            </>
          ) : (
            <p class="number">
              Matches {describeMatches(value)} <Undecided state={value} />
            </p>
          )}
        </div>
      )}
      {!isEmpty && <Notated check={check} />}
      <footer>
        <Hint keys="Enter">{isEmpty ? 'no filter' : 'keep the filter'}</Hint>
        <Hint keys="Esc">restore</Hint>
        <Hint keys="Tab">complete</Hint>
        <Hint keys="Ctrl+Enter">run in the Console</Hint>
      </footer>
    </>
  );
}
