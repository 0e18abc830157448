import { clamp } from '../../ui/clamp';
import type { Lens } from '../camera/lens';
import type { Cut, Seen } from '../detail/cut';
import { common, middleOf, rectAt } from '../geometry';
import { look } from '../look';
import type { Claims } from './claims';
import { Lettering } from './lettering';

/** In pixels. */
const RADIUS = 5;
/** Beyond this many, marks go without their words, which would hide the scene. */
const MOST_WORDED = 24;

function isFaulty({ solid: { health } }: Seen): boolean {
  return health.unreadable > 0 || health.nonFinite > 0;
}

/** Marks every closed solid that holds a NaN, an Inf or an unreadable tensor, however small or hidden it is. */
export function markFaults(pen: CanvasRenderingContext2D, cut: Cut, lens: Lens, claims: Claims): void {
  const { error, nonFinite, ground } = look.value;
  const lettering = new Lettering(pen, look.value);
  const faulty = cut.closed.filter(isFaulty);
  for (const seen of faulty) {
    const isUnreadable = seen.solid.health.unreadable > 0;
    const color = isUnreadable ? error : nonFinite;
    const visible = common(seen.rect, lens.rect);
    const { x } = middleOf(visible);
    // The mark keeps to the top, and leaves the middle to the label.
    const y = visible.top + clamp((visible.bottom - visible.top) / 2, 0, 2 * RADIUS);
    const tag = lettering.tag(isUnreadable ? 'unreadable' : 'NaN/Inf', '', true);
    const rect = rectAt({ x, y: y - RADIUS - 1 - tag.height / 2 }, tag.width, tag.height);
    if (faulty.length <= MOST_WORDED && claims.claim(rect, seen)) {
      lettering.write(tag, rect, { color: ground, plate: color });
    }
    pen.beginPath();
    if (isUnreadable) {
      pen.rect(x - 0.8 * RADIUS, y - 0.8 * RADIUS, 1.6 * RADIUS, 1.6 * RADIUS);
    } else {
      pen.moveTo(x - RADIUS, y);
      pen.lineTo(x, y - RADIUS);
      pen.lineTo(x + RADIUS, y);
      pen.lineTo(x, y + RADIUS);
      pen.closePath();
    }
    pen.lineWidth = 2;
    pen.strokeStyle = ground;
    pen.stroke();
    pen.fillStyle = color;
    pen.fill();
  }
}
