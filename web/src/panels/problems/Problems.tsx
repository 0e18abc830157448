import './problems.css';
import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Finding, Model, TableRow } from '../../api/types';
import { inspection } from '../../context';
import { formatCount, formatPlural, formatSentence } from '../../ui/format';
import { Icon } from '../../ui/Icon';
import { Cure } from '../../ui/states';
import { stepFocus } from '../../ui/stepping';
import type { Panel, Subject } from '../registry';
import { LostTensors } from './LostTensors';

const batch = 100;
const nonFiniteMetrics = { nan_count: 'NaN', inf_count: 'Inf' };

export const problemCount = computed(() => {
  const status = inspection.status.value;
  const findings = inspection.model.value?.findings ?? [];
  // Unreadable tensors are one more problem where no finding accounts for them, as with a type that has no decoder.
  const unexplained = Boolean(status?.health.unreadable) && !findings.some(({ severity }) => severity === 'error');
  return findings.length + Number(unexplained) + (status?.problem ? 1 : 0) + (status?.health.nonFinite ?? 0);
});

function nonFiniteFinding({ node, figures }: TableRow): Finding {
  const counts = Object.entries(nonFiniteMetrics).flatMap(([metric, word]) => {
    const count = figures.find(({ id }) => id === metric)?.value;
    return count ? [`${formatCount(count)} ${word}`] : [];
  });
  const cause = `it holds ${counts.join(' and ')}`;
  const cure = 'open it to see where; the other figures leave these values out';
  return { severity: 'warning', address: node.address, problem: { subject: node.name, cause, cure } };
}

/** The tensors with the most NaN, then those with the most Inf. */
async function findNonFinite(model: Model, limit: number, signal: AbortSignal): Promise<Finding[]> {
  const tables = await Promise.all(
    Object.keys(nonFiniteMetrics).map((sort) =>
      api.model(model.id).table(model.root.address, { sort, descending: true, offset: 0, limit }, signal),
    ),
  );
  const rows = tables.flatMap((table) => table.rows).filter(({ node }) => node.health.nonFinite > 0);
  return [...new Map(rows.map((row) => [row.node.address, row])).values()].map(nonFiniteFinding);
}

function FindingRow({ finding, isSelected }: { finding: Finding; isSelected: boolean }): JSX.Element {
  const { severity, problem, address } = finding;
  return (
    <button
      type="button"
      class="finding"
      aria-current={isSelected}
      data-item
      onClick={() => address && inspection.select(address)}
    >
      <span class={`finding-severity ${severity}`}>
        <Icon name={severity} />
        {severity}
      </span>
      <span>
        {problem.subject && <span class="mono">{problem.subject} </span>}
        {formatSentence(problem.cause)} <span class="muted">{problem.cure && <Cure text={problem.cure} />}</span>
      </span>
    </button>
  );
}

/** Says how much has been checked, so that an empty list promises no more than is known. */
function describeChecks(): string {
  const { tensors = 0, health } = inspection.status.value ?? {};
  const indexed = health?.indexed ?? 0;
  const checked =
    indexed === tensors ? 'every tensor is' : `${formatCount(indexed)} of ${formatPlural(tensors, 'tensor')} are`;
  return `The headers are sound, and ${checked} checked for NaN and Inf.`;
}

function Problems({ model, detail }: Subject): JSX.Element {
  const [limit, setLimit] = useState(batch);
  const status = inspection.status.value;
  const nonFinite = useAnswer(
    [model.id],
    status?.health.nonFinite ? (signal) => findNonFinite(model, batch, signal) : undefined,
    status?.health.nonFinite,
  );

  if (problemCount.value === 0) {
    return (
      <div class="state problems-none">
        <h3>No problems</h3>
        <p>{describeChecks()}</p>
      </div>
    );
  }
  const stops = [status?.problem, nonFinite.problem].flatMap((problem): Finding[] => {
    return problem ? [{ severity: 'warning', problem, address: '' }] : [];
  });
  const findings = [...stops, ...model.findings, ...(nonFinite.value ?? [])];
  const unlisted = nonFinite.value && status ? status.health.nonFinite - nonFinite.value.length : 0;
  return (
    <div class="problems" role="toolbar" aria-orientation="vertical" tabIndex={-1} data-focus onKeyDown={stepFocus}>
      {findings.slice(0, limit).map((finding, place) => (
        <FindingRow key={place} finding={finding} isSelected={finding.address === detail.node.address} />
      ))}
      {findings.length > limit && (
        <button type="button" class="finding link muted" data-item onClick={() => setLimit(limit * 2)}>
          Show more ({formatCount(findings.length - limit)} left)
        </button>
      )}
      {findings.length <= limit && unlisted > 0 && (
        <p class="finding muted">
          {formatCount(unlisted)} more hold NaN or Inf. Sort the model’s table by those columns to see all.
        </p>
      )}
      {model.root.health.unreadable > 0 && <LostTensors model={model} />}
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
