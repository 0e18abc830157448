import type { JSX } from 'preact';
import type { Asked } from '../../api/answer';
import type { Product, Sum, Summand } from '../../api/types';
import { inspection } from '../../context';
import { formatCount, formatPlural, formatShare, formatValue } from '../../ui/format';
import { PlaceField } from '../../ui/PlaceField';
import { ProblemNote } from '../../ui/states';
import type { Pick } from './cube';
import { lineName } from './scene';

const CHART = { width: 220, height: 56 };

function short(text: string): string {
  const value = Number(text);
  return Number.isFinite(value) ? formatValue(value) : text;
}

/** The sum as its terms come in. A step in it is one large term, and a slope is many small ones that agree. */
function RunningSum({ sum, length, lit }: { sum: Sum; length: number; lit: Summand | undefined }): JSX.Element {
  const [low, high] = [Math.min(0, ...sum.running), Math.max(0, ...sum.running)];
  const x = (terms: number) => (CHART.width * Math.min(terms, length)) / length;
  const y = (value: number) => CHART.height * (high > low ? (high / 2 - value / 2) / (high / 2 - low / 2) : 0.5);
  const points = [0, ...sum.running].map((value, place) => `${x(place * sum.stride)},${y(value)}`);
  return (
    <figure class="sum-chart">
      <figcaption class="faint number">
        <span>Running sum over k</span>
        <span>
          {formatValue(low)} to {formatValue(high)}
        </span>
      </figcaption>
      <svg viewBox={`0 0 ${CHART.width} ${CHART.height}`} role="img" aria-label="The sum as its terms come in">
        <line x2={CHART.width} y1={y(0)} y2={y(0)} />
        {lit && <line class="lit" x1={x(lit.index + 0.5)} x2={x(lit.index + 0.5)} y2={CHART.height} />}
        <polyline points={points.join(' ')} />
      </svg>
    </figure>
  );
}

interface TermsProps {
  product: Product;
  sum: Sum;
  onTerm: (term: Summand | undefined) => void;
}

function Terms({ product, sum, onTerm }: TermsProps): JSX.Element {
  const largest = Math.max(...sum.largest.map(({ value }) => Math.abs(value ?? 0)));
  const others = product.depth.length - sum.largest.length;
  return (
    <table class="sum-terms number" aria-label="Largest terms" onPointerLeave={() => onTerm(undefined)}>
      <thead>
        <tr>
          <th>k</th>
          <th>{product.left.label}</th>
          <th>{product.right.label}</th>
          <th>term</th>
        </tr>
      </thead>
      <tbody>
        {sum.largest.map((term) => (
          <tr key={term.index} onPointerEnter={() => onTerm(term)} onFocusIn={() => onTerm(term)}>
            <td class="muted">{term.index}</td>
            {[term.left, term.right].map(({ text, reference }, side) => (
              <td key={side}>
                <button
                  type="button"
                  data-tip={`${text}. Click to select it.`}
                  onClick={() => inspection.select(reference)}
                >
                  {short(text)}
                </button>
              </td>
            ))}
            <td
              class={(term.value ?? 0) < 0 ? 'sum-bar negative' : 'sum-bar'}
              style={{ '--share': `${(100 * Math.abs(term.value ?? 0)) / (largest || 1)}%` }}
              data-tip={term.text}
            >
              {short(term.text)}
            </td>
          </tr>
        ))}
        {others > 0 && (
          <tr class="muted">
            <td colSpan={3}>{formatCount(others)} smaller</td>
            <td>{formatValue(sum.rest)}</td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

function Balance({ sum: { positive, negative, nonFinite } }: { sum: Sum }): JSX.Element {
  const cancelled = positive > negative ? 1 - Math.abs(positive + negative) / (positive - negative) : undefined;
  return (
    <p class="muted number">
      Positive terms give {formatValue(positive)} and negative ones {formatValue(negative)}
      {cancelled !== undefined && `, so ${formatShare(cancelled)} cancels`}.
      {nonFinite > 0 && <span class="error"> NaN or Inf in {formatPlural(nonFinite, 'term')}.</span>}
    </p>
  );
}

interface SumPanelProps extends Omit<TermsProps, 'sum'> {
  pick: Pick;
  names: readonly string[];
  sum: Asked<Sum>;
  lit: Summand | undefined;
  onPick: (pick: Pick) => void;
}

/** One value of a product, and the terms that it is the sum of. */
export function SumPanel({ product, pick, names, sum, lit, onPick, onTerm }: SumPanelProps): JSX.Element {
  const { left, right, result, rows, cols, depth } = product;
  const isReady = left.ready && right.ready;
  return (
    <section class="sum" aria-label="Sum" aria-busy={isReady && !sum.value && !sum.problem}>
      <h3>{[product.group, product.label].filter(Boolean).join(', ') || 'Product'}</h3>
      <p class="mono">
        {result.label}[i,j] {product.after ? '←' : '='} Σ {left.label}[i,k] {right.label}[k,j]
      </p>
      <div class="sum-place">
        <PlaceField label="i" value={pick.row} count={rows.length} onChange={(row) => onPick({ ...pick, row })} />
        <span class="muted clipped">{rows.named ? lineName(rows, pick.row, names) : rows.meaning}</span>
        <PlaceField label="j" value={pick.col} count={cols.length} onChange={(col) => onPick({ ...pick, col })} />
        <span class="muted clipped">{cols.named ? lineName(cols, pick.col, names) : cols.meaning}</span>
      </div>
      {sum.problem && <ProblemNote problem={sum.problem} />}
      {sum.value && (
        <>
          <output class="sum-value number">{sum.value.text}</output>
          {sum.value.captured && (
            <p class="muted">
              {product.after ? `After ${product.after}, the` : 'The'} model got{' '}
              <strong class="number">{sum.value.captured}</strong>.
            </p>
          )}
          <RunningSum sum={sum.value} length={depth.length} lit={lit} />
          <Terms product={product} sum={sum.value} onTerm={onTerm} />
          <Balance sum={sum.value} />
        </>
      )}
    </section>
  );
}
