import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useCheck } from '../../query/check';
import { Editor } from '../../query/Editor';
import { formatSentence } from '../../ui/format';
import { leaveField } from './Slider';

interface TqlFieldProps {
  label: string;
  placeholder: string;
  value: string;
  onChange: (text: string) => void;
}

/** TQL with completion, which counts on Enter or on leaving it. Escape brings the old text back. */
export function TqlField({ label, placeholder, value, onChange }: TqlFieldProps): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<string>();
  const mistake = useCheck(typed ?? '')?.problem;

  const onKey = (key: string): boolean => {
    if (key === 'Escape' && field.current) {
      field.current.value = value;
    }
    const leaves = key === 'Enter' || key === 'Escape';
    if (leaves) {
      leaveField(field.current);
    }
    return leaves;
  };
  const finish = (): void => {
    const text = field.current?.value.trim() ?? value;
    setTyped(undefined);
    if (text !== value) {
      onChange(text);
    }
  };
  return (
    <div class="tql-field" onFocusOut={finish}>
      <Editor
        field={field}
        label={label}
        placeholder={placeholder}
        text={typed ?? value}
        fault={mistake?.span}
        floating
        onInput={setTyped}
        onKey={onKey}
      />
      {mistake && <p class="faint">{formatSentence(mistake.problem.cause)}</p>}
    </div>
  );
}
