import type { JSX } from 'preact';
import type { ChannelScales, Figure } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { engine, inspection } from '../../context';
import { formatValue } from '../../ui/format';
import { metricTip } from '../../ui/Tooltip';
import { canShade } from './actions';
import { GROUP_ERROR, WEIGHT_ERROR } from './shadings';

export function figureOf(figures: readonly Figure[], name: string): Figure | undefined {
  return figures.find(({ id }) => id === `quant.${name}`);
}

export function tipOf(name: string, figures: readonly Figure[] = []): Record<string, string> {
  const metric = engine.metrics.value.get(`quant.${name}`);
  return metric ? metricTip(metric, engine.metrics.value, figures) : {};
}

export function HeatmapButtons(): JSX.Element {
  return (
    <>
      {canShade(WEIGHT_ERROR) && <CommandTextButton command="quantisation.error" label="Error heatmap" />}
      {canShade(GROUP_ERROR) && <CommandTextButton command="quantisation.groups" label="Error by group" />}
    </>
  );
}

export function extremesOf(scales: readonly number[]): [least: number, most: number] {
  return [scales.reduce((a, b) => Math.min(a, b)), scales.reduce((a, b) => Math.max(a, b))];
}

/** Says how one side was scaled, and links the tensors that make up for it. */
export function ScalesSentence(props: ChannelScales & { isOnlySide: boolean }): JSX.Element {
  const { side, scales, neighbours, isOnlySide } = props;
  const [least, most] = extremesOf(scales);
  return (
    <p class="quantisation-sentence">
      The {side} were multiplied by {formatValue(least)} to {formatValue(most)} before quantising
      {!isOnlySide && ', up to a common factor'}.{' '}
      {neighbours.length > 0 ? 'The inverse is in ' : 'No tensor nearby was found to hold the inverse'}
      {neighbours.map(({ path, address }, place) => (
        <span key={address}>
          {place > 0 && ', '}
          <button type="button" onClick={() => inspection.select(address)}>
            {path}
          </button>
        </span>
      ))}
      .
    </p>
  );
}
