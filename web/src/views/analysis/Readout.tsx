import type { ComponentChildren, JSX } from 'preact';
import type { Size } from '../../ui/size';
import { pixels } from './canvas';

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
