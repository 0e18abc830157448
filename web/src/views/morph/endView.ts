// The rails as they are seen from their end, where three or more make a polygon with the beads in it.
import type { Point } from '../../api/types';
import type { Pixel } from '../../space/geometry';
import { look } from '../../space/look';
import type { Frame } from '../../space/scene';
import { beadColor, railColor } from './colors';
import type { Layout } from './layout';
import { write } from './names';
import { middleOf } from './section';

/** It hangs on the wall to the left of the strips, at this share of its true size. */
export const END_VIEW_ROOM = 30;
const MIDDLE = { x: -18, y: -13, z: 0 };
const SIZE = 0.62;
/** In pixels. */
const DOT = 2.2;
const CORNER = 3.5;

function disc(pen: CanvasRenderingContext2D, { x, y }: Pixel, radius: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function drawEndView(pen: CanvasRenderingContext2D, frame: Frame, { rails, placed, map }: Layout): void {
  const centre = frame.project(MIDDLE);
  if (rails.length < 3 || !centre) {
    return;
  }
  const [middle, scale] = [middleOf(rails), SIZE * frame.scaleAt(MIDDLE)];
  const flat = ({ y, z }: Point): Pixel => ({
    x: centre.x + (z - middle.z) * scale,
    y: centre.y - (y - middle.y) * scale,
  });
  const corners = rails.map(flat);
  pen.strokeStyle = look.value.faint;
  pen.lineWidth = 1;
  pen.beginPath();
  for (const { x, y } of corners) {
    pen.lineTo(x, y);
  }
  pen.closePath();
  pen.stroke();
  for (const each of placed) {
    if (each.spot && each.isMajor) {
      disc(pen, flat(each.spot.foot), DOT, beadColor(each));
    }
  }

  pen.font = `11px ${look.value.font}`;
  pen.textAlign = 'center';
  pen.textBaseline = 'middle';
  corners.forEach((corner, parent) => {
    disc(pen, corner, CORNER, railColor(parent));
    const y = corner.y + (corner.y < centre.y - 1 ? -11 : 12);
    write(pen, map.parents[parent] ?? '', { x: corner.x, y }, railColor(parent));
  });
  const bottom = Math.max(...corners.map(({ y }) => y));
  write(pen, 'Seen from the end', { x: centre.x, y: bottom + 28 }, look.value.muted);
}
