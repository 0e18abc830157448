export interface Point {
  x: number;
  y: number;
}

export function formatPoint({ x, y }: Point): string {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** A line through the points, which breaks wherever one is missing. */
export function linePath(points: readonly (Point | undefined)[]): string {
  return points.map((point, k) => (point ? `${points[k - 1] ? 'L' : 'M'}${formatPoint(point)}` : '')).join('');
}

/** Dots as one path, to be stroked with round caps. */
export function dotsPath(points: readonly Point[]): string {
  return points.map((point) => `M${formatPoint(point)}h0`).join('');
}

/** The outline of bars that stand on a floor. Bar k runs from edge k to the next. */
export function barsPath(edges: readonly number[], tops: readonly number[], floor: number): string {
  const steps = tops.map((top, k) => `V${top.toFixed(1)}H${edges[k + 1]?.toFixed(1)}`);
  return `M${formatPoint({ x: edges[0] ?? 0, y: floor })}${steps.join('')}V${floor}Z`;
}

/** The item with the least distance, if that is within reach. */
export function nearest<T>(items: readonly T[], distance: (item: T) => number, reach = Infinity): T | undefined {
  let found: T | undefined;
  let least = reach;
  for (const item of items) {
    const away = distance(item);
    if (away < least) {
      [found, least] = [item, away];
    }
  }
  return found;
}
