import type { JSX } from 'preact';
import type { Scale, Tick } from './scale';

const CHARACTER_WIDTH = 6.5;
export const VERTICAL_TICKS_APART = 48;

/** The width that a vertical axis takes, its title included. */
export function widthOfAxis(ticks: readonly Tick[]): number {
  return 34 + CHARACTER_WIDTH * Math.max(5, ...ticks.map(({ label }) => label.length));
}

function horizontalTicks(x: Scale): Tick[] {
  const longest = Math.max(0, ...x.ticks(80).map(({ label }) => label.length));
  return x.ticks(Math.max(56, CHARACTER_WIDTH * longest + 28));
}

interface SideProps {
  scale: Scale;
  /** The pixels at which the labels and the title stand. */
  labelsAt: number;
  titleAt: number;
}

export function VerticalAxis({ scale, labelsAt, titleAt }: SideProps): JSX.Element {
  return (
    <g class="chart-axis">
      {scale.ticks(VERTICAL_TICKS_APART).map(({ value, label }) => (
        <text key={value} x={labelsAt} y={scale.pixel(value) + 4} text-anchor={titleAt < labelsAt ? 'end' : 'start'}>
          {label}
        </text>
      ))}
      <text class="chart-title" transform={`translate(${titleAt} ${(scale.from + scale.to) / 2}) rotate(-90)`}>
        {scale.axis.title}
      </text>
    </g>
  );
}

/** The grid, with the axes at its bottom and its left. */
export function Axes({ x, y }: { x: Scale; y: Scale }): JSX.Element {
  const ticks = horizontalTicks(x);
  const crisp = (pixel: number) => Math.round(pixel) + 0.5;
  const grid = y.ticks(VERTICAL_TICKS_APART).map(({ value }) => `M${x.from} ${crisp(y.pixel(value))}H${x.to}`);
  const marks = ticks.map(({ value }) => `M${crisp(x.pixel(value))} ${y.from}v5`);
  return (
    <>
      <path class="chart-grid" d={grid.join('')} />
      <g class="chart-axis">
        <path d={`M${x.from} ${crisp(y.from)}H${x.to}${marks.join('')}`} />
        {ticks.map(({ value, label }) => (
          <text key={value} x={x.pixel(value)} y={y.from + 17} text-anchor="middle">
            {label}
          </text>
        ))}
        <text class="chart-title" x={(x.from + x.to) / 2} y={y.from + 34}>
          {x.axis.title}
        </text>
      </g>
      <VerticalAxis scale={y} labelsAt={x.from - 7} titleAt={18} />
    </>
  );
}
