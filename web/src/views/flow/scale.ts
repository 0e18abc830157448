import type { Gauge, Station } from '../../api/types';
import { formatValue } from '../../ui/format';
import type { Measure } from './settings';

const MEANINGS: Record<Measure, string> = { absmax: 'largest', rms: 'RMS', gradient: 'gradient’s RMS' };

/** The heights and colours of the bars. Its ends are powers of ten, so that they seldom move from step to step. */
export class Scale {
  readonly gauge: Gauge;
  private readonly low: number;
  private readonly high: number;

  constructor(
    stations: readonly Station[],
    readonly measure: Measure,
  ) {
    const figures = stations.map((station) => this.figureOf(station));
    const powers = figures.flatMap((figure) => (figure ? Math.log10(figure) : []));
    this.low = Math.ceil(Math.min(...powers)) - 1;
    this.high = Math.max(Math.ceil(Math.max(...powers)), this.low + 1);
    const middle = Math.round((this.low + this.high) / 2);
    const marked = powers.length > 0 ? new Set([this.low, middle, this.high]) : [];
    const ticks = [...marked].map((power) => ({ at: this.placeOf(10 ** power), text: formatValue(10 ** power) }));
    this.gauge = { metric: measure, signed: false, meaning: `Bars: ${MEANINGS[measure]}, log scale`, ticks };
  }

  figureOf(station: Station): number | null {
    return this.measure === 'absmax' ? station.absMax : station[this.measure];
  }

  /** From 0 to 1. */
  placeOf(figure: number): number {
    return figure > 0 ? (Math.log10(figure) - this.low) / (this.high - this.low) : 0;
  }
}
