import type { JSX } from 'preact';
import { useAnswer } from '../../../api/answer';
import { formatValue } from '../../../ui/format';
import { NOUNS } from '../edges';
import { bandsAt } from '../geometry/ticks';
import { ReadoutBox } from '../Readout';
import { quoteToken } from '../reading';
import type { EdgeTarget, Pointer } from './pointer';
import { describeSpan, nounOf } from './regions';
import type { Toolkit } from './toolkit';

function NormFigures({ kit, target }: { kit: Toolkit; target: EdgeTarget }): JSX.Element | null {
  const { axis, bin } = target;
  const whole = kit.margins.strips.value.find((strip) => strip.axis === axis)?.whole;
  if (!bin || !whole) {
    return null;
  }
  return (
    <section>
      <p>
        <span class="muted">L2 norm</span> <strong class="mono">{formatValue(bin.high, 6)}</strong>
        {whole.median > 0 && <span class="muted"> · {formatValue(bin.high / whole.median)} × the median</span>}
      </p>
      {bin.end - bin.start > 1 && (
        <p class="muted">
          The greatest of {describeSpan(NOUNS[axis], [bin.start, bin.end])}. The least is {formatValue(bin.low)}.
        </p>
      )}
    </section>
  );
}

/** Names the row, column, head or part under the pointer in a ruler or a strip. */
export function EdgeReadout({ kit, pointer }: { kit: Toolkit; pointer: Pointer }): JSX.Element | null {
  const { subject, sides } = kit.heatmap;
  const target = pointer.edge.value;
  const point = pointer.point.value;
  const [start = 0, end = 0] = target?.lines ?? [];
  const hasToken = target !== undefined && target.axis === subject.tensor.tokens && end - start === 1;
  const token = useAnswer([kit, start], hasToken ? (signal) => kit.reader.token(start, signal) : undefined).value;
  if (!target || !point) {
    return null;
  }
  const said = end - start === 1 ? kit.heatmap.sequences.value[target.axis]?.labels.texts[start] : undefined;
  const names = bandsAt(sides[target.axis].bands, start);
  const bands = target.kind === 'parts' ? names.slice(0, 1) : names;
  return (
    <ReadoutBox heatmap={kit.heatmap} point={point}>
      <p>
        {[describeSpan(nounOf(target.axis, subject.tensor.layout), target.lines), ...bands].join(' · ')}
        {hasToken && token?.id === start && <span class="mono heatmap-token"> {quoteToken(token)}</span>}
        {said && <bdi class="mono heatmap-token"> {said}</bdi>}
      </p>
      <NormFigures kit={kit} target={target} />
    </ReadoutBox>
  );
}
