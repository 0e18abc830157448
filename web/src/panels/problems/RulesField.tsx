import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Validation } from '../../api/types';
import { formatPlural } from '../../ui/format';
import { applyRules, rulesFile } from './validation';

const tip = 'A file of your own TQL rules, on the machine that runs tmorph. Enter reads it again.';

export function RulesField({ validation }: { validation: Validation }): JSX.Element {
  const [draft, setDraft] = useState(rulesFile.value);
  const submit = (event: Event): void => {
    event.preventDefault();
    applyRules(draft.trim());
  };
  return (
    <form class="problems-rules" onSubmit={submit}>
      {validation.rules > 0 && <span class="muted">{formatPlural(validation.rules, 'rule')}</span>}
      <input
        class="mono"
        aria-label="Rules file"
        data-tip={tip}
        placeholder={(!rulesFile.value && validation.rulesFile.split(/[/\\]/).at(-1)) || 'Rules file'}
        spellcheck={false}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
    </form>
  );
}
