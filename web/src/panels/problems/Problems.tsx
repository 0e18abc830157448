import './problems.css';
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { Finding, Validation } from '../../api/types';
import { isReadOnly } from '../../context/readOnly';
import type { Subject } from '../../context/subject';
import { showPlugins } from '../../plugins/PluginList';
import { goToFinding } from '../../runtime/faults';
import type { Panel } from '../../shell/panels';
import { formatCount, formatPlural, formatSentence } from '../../ui/format';
import { Icon } from '../../ui/Icon';
import { Switch } from '../../ui/Switch';
import { Cure, Loading, ProblemState } from '../../ui/states';
import { stepFocus } from '../../ui/stepping';
import { LostTensors } from './LostTensors';
import { RulesField } from './RulesField';
import { hindrances, problemCount, retryValidation, stoppedPlugin, validation, validationProblem } from './validation';

export { problemCount };

const shown = signal<Finding['severity'] | 'all'>('all');

function FindingRow({ finding, isSelected }: { finding: Finding; isSelected: boolean }): JSX.Element {
  const { severity, code, problem, reference } = finding;
  const isOfPlugin = code === stoppedPlugin;
  return (
    <button
      type="button"
      class="finding"
      aria-current={isSelected}
      aria-disabled={!reference && !isOfPlugin}
      data-item
      onClick={() => (isOfPlugin ? showPlugins() : void goToFinding(finding))}
    >
      <span class={`finding-severity ${severity}`}>
        {severity !== 'info' && <Icon name={severity} />}
        {severity}
      </span>
      <span class="finding-code mono muted">{code}</span>
      <span class="finding-text">
        {problem.subject && <span class="mono">{problem.subject} </span>}
        {formatSentence(problem.cause)} <span class="muted">{problem.cure && <Cure text={problem.cure} />}</span>
      </span>
    </button>
  );
}

/** Says how much has been checked, so that a short list promises no more than is known. */
function describeChecks({ checked, tensors, steps }: Validation): string {
  if (steps && checked === tensors) {
    return `Every capture of ${formatPlural(steps, 'step')} is checked.`;
  }
  if (checked === tensors) {
    return 'The headers and every tensor are checked.';
  }
  return `The headers and ${formatCount(checked)} of ${formatPlural(tensors, 'tensor')} are checked.`;
}

function SeveritySwitch({ validation: { errors, warnings, infos } }: { validation: Validation }): JSX.Element {
  const options = [
    { value: 'all', label: 'All' },
    { value: 'error', label: formatPlural(errors, 'error') },
    { value: 'warning', label: formatPlural(warnings + hindrances.value.length, 'warning') },
    { value: 'info', label: formatPlural(infos, 'info'), tip: 'Often intended, so not counted as problems.' },
  ] as const;
  const show = (value: typeof shown.value): void => {
    shown.value = value;
  };
  return <Switch label="Severity" options={options} value={shown.value} onChange={show} />;
}

function Problems({ model, detail }: Subject): JSX.Element {
  const known = validation.value;
  if (validationProblem.value) {
    return <ProblemState problem={validationProblem.value} onRetry={retryValidation} />;
  }
  if (!known) {
    return <Loading label="Checking the model…" />;
  }
  const isShown = (severity: Finding['severity']): boolean => shown.value === 'all' || shown.value === severity;
  const findings = [...hindrances.value, ...known.findings].filter(({ severity }) => isShown(severity));
  const none = shown.value === 'all' ? 'No problems' : `No ${shown.value}s`;
  const isPartial = known.checked + model.root.health.unreadable < known.tensors;
  return (
    <div class="problems-panel">
      <div class="problems-bar">
        <SeveritySwitch validation={known} />
        <span
          class="problems-checked muted"
          data-tip="Tensors are checked as they are indexed. Nothing is downloaded for it."
        >
          {describeChecks(known)}
        </span>
        {!isReadOnly.value && <RulesField validation={known} />}
      </div>
      <div
        class="problems"
        role="toolbar"
        aria-label="Findings"
        aria-orientation="vertical"
        tabIndex={-1}
        data-focus
        onKeyDown={stepFocus}
      >
        {findings.map((finding) => (
          <FindingRow
            key={JSON.stringify([finding.code, finding.reference, finding.problem])}
            finding={finding}
            isSelected={
              finding.address === detail.node.address && (finding.step ?? model.run?.step) === model.run?.step
            }
          />
        ))}
        {findings.length === 0 && <p class="finding muted">{isPartial ? `${none} so far.` : `${none}.`}</p>}
        {model.root.health.unreadable > 0 && isShown('error') && <LostTensors model={model} />}
      </div>
    </div>
  );
}

export const problemsPanel: Panel = {
  id: 'problems',
  title: 'Problems',
  side: 'below',
  key: 'P',
  badge: () => problemCount.value,
  Component: Problems,
};
