import type { ComponentChildren, JSX } from 'preact';
import type { Detail } from '../../api/types';
import { inspection } from '../../context';
import { formatPlural } from '../../ui/format';
import type { Size } from '../../ui/size';
import { theme } from '../../ui/theme';
import { cssOf, DARK, LIGHT, type Palette, type Ramp } from '../heatmap/color/colors';
import { pixels } from './canvas';

export function currentPalette(): Palette {
  return theme.value === 'dark' ? DARK : LIGHT;
}

export function RampLegend(props: { title: string; ramp: Ramp; labels: string[] }): JSX.Element {
  return (
    <div class="analysis-legend">
      <h3 class="heading">{props.title}</h3>
      <div class="ramp" style={{ background: `linear-gradient(to right, ${props.ramp.map(cssOf).join(', ')})` }} />
      <div class="ends number muted">
        {props.labels.map((label, place) => (
          <span key={place}>{label}</span>
        ))}
      </div>
    </div>
  );
}

/** Says what keeps a result from being exact. */
export function Caveats({ of }: { of: { estimate: boolean; nonFinite: number } }): JSX.Element {
  return (
    <>
      {of.estimate && (
        <span class="mark warning" data-tip="It comes from a randomised method, which gives the same answer each time.">
          estimate
        </span>
      )}
      {of.nonFinite > 0 && (
        <span class="mark warning">{formatPlural(of.nonFinite, 'non-finite value')} taken as 0</span>
      )}
    </>
  );
}

/** A note beside the pointer, on the side that has more room. */
export function Readout(props: { x: number; y: number; room: Size; children: ComponentChildren }): JSX.Element {
  const { x, y, room } = props;
  const across = x < room.width / 2 ? { left: x + 14 } : { right: room.width - x + 14 };
  const down = y < room.height / 2 ? { top: y + 14 } : { bottom: room.height - y + 14 };
  return (
    <div class="readout-card analysis-readout" role="status" style={pixels({ ...across, ...down })}>
      {props.children}
    </div>
  );
}

/** The matrix of a stack that the selection lies in, or else the first. */
export function selectedMatrix(usual = 0): number {
  const selection = inspection.selection.value;
  if (selection.kind === 'region') {
    return selection.region.matrix;
  }
  return selection.kind === 'cell' ? selection.cell.matrix : usual;
}

export function isMatrix({ tensor }: Detail): boolean {
  return tensor !== undefined && tensor.layout.matrices > 0 && tensor.layout.rows > 1 && tensor.layout.cols > 1;
}
