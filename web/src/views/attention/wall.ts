// How large the panels of the heads can be while all are in sight.
import { clamp } from '../../ui/clamp';

export interface Size {
  width: number;
  height: number;
}

/** The size of a panel, and how many stand in a row. */
interface Wall extends Size {
  columns: number;
}

export const GAP = 10;
export const CAPTION = 17;
const LEAST_WIDTH = 96;
const LARGEST_CELL = 36;
/** A panel of few queries is at least so high for each, and one of many at least this share of its width. */
const LEAST_ROW = 16;
const FLATTEST = 0.25;

export function wallOf(room: Size, count: number, queries: number, keys: number): Wall {
  const heightAt = (width: number) => {
    const least = Math.min(queries * LEAST_ROW, FLATTEST * width);
    return Math.floor(clamp((width * queries) / keys, least, 2 * width));
  };
  const wallWith = (columns: number): Wall => {
    const lines = Math.ceil(count / columns);
    const tallest = room.height / lines - GAP - CAPTION;
    let width = Math.floor(Math.min(room.width / columns - GAP, Math.max(keys * LARGEST_CELL, LEAST_WIDTH)));
    while (width > 0 && heightAt(width) > tallest) {
      width--;
    }
    return { columns, width, height: heightAt(width) };
  };
  const walls = Array.from({ length: count }, (_, k) => wallWith(k + 1));
  const [best] = walls.sort((a, b) => b.width - a.width);
  if (best && best.width >= LEAST_WIDTH) {
    return best;
  }
  // They cannot all be seen at once, so the wall scrolls.
  const columns = clamp(Math.floor(room.width / (LEAST_WIDTH + GAP)), 1, count);
  return { columns, width: LEAST_WIDTH, height: heightAt(LEAST_WIDTH) };
}
