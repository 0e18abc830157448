// A run's tokens along the rulers of a capture.
import type { Labels } from '../../attention/tokens';
import { type Lane, MARGIN } from '../edges';
import type { Axis } from '../geometry/axis';
import type { Box } from '../geometry/box';
import { pixelAt, type Track, visibleSpan } from '../geometry/camera';
import { ticksOf } from '../geometry/ticks';
import { type Pen, shorten } from './pen';

/** Lines of this width have room for a token each. */
const PITCH = 11;

export interface SequenceRuler {
  labels: Labels;
  /** The place of the selected token. */
  lit: number | undefined;
}

/** Where lines are too narrow for a token each, those at the ruler's numbers are named. The selected one always is. */
function namedPlaces(track: Track, numbered: readonly number[], lit: number | undefined): readonly number[] {
  const places = track.scale >= PITCH ? ticksOf(track, PITCH) : numbered;
  const [start, end] = visibleSpan(track);
  if (lit === undefined || lit + 0.5 < start || lit + 0.5 > end) {
    return places;
  }
  return [...places.filter((place) => Math.abs(place - lit) * track.scale >= PITCH), lit];
}

interface Placing {
  axis: Axis;
  track: Track;
  lane: Lane;
  picture: Box;
  numbered: readonly number[];
}

/** The tokens of columns read upwards. */
export function drawSequence(pen: Pen, { labels, lit }: SequenceRuler, placing: Placing): void {
  const { context, look } = pen;
  const { axis, track, lane, picture, numbered } = placing;
  context.save();
  context.textAlign = axis === 'rows' ? 'right' : 'left';
  if (axis === 'cols') {
    context.rotate(-Math.PI / 2);
  }
  const across = axis === 'rows' ? picture.left - lane.near - MARGIN / 2 : lane.near - picture.top;
  for (const place of namedPlaces(track, numbered, lit)) {
    const usual = labels.padding[place] ? look.faint : look.text;
    context.fillStyle = place === lit ? look.accent : usual;
    const text = shorten(pen, labels.texts[place] ?? '', lane.far - lane.near - MARGIN / 2);
    context.fillText(text, across, pixelAt(track, place + 0.5) + 0.5);
  }
  context.restore();
}
