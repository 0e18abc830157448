// Where each layer's gate and experts stand: layers run from left to right, and wrap as text does.
import type { ExpertLoad, Point, RoutedLayer } from '../../api/types';
import { clamp } from '../../ui/clamp';
import { loadOf } from './load';

/** An expert in the picture. */
export interface Spoke {
  expert: ExpertLoad;
  at: Point;
  radius: number;
}

export interface Fan {
  layer: RoutedLayer;
  gate: Point;
  gateHeight: number;
  /** Where its name stands. */
  title: Point;
  spokes: Spoke[];
}

/** Experts stand a unit apart. That of one with the even share is the radius of the dashed ring. */
export const EVEN_RADIUS = 0.25;
export const GATE_HALF_WIDTH = 0.14;
const [LEAST_RADIUS, MOST_RADIUS] = [0.1, 0.47];
const MOST_ROWS = 16;
/** From a gate to its first experts, and from its last experts to the next gate. */
const [REACH, RETURN] = [1.9, 1.7];
/** The width over the height that the whole should have. */
const ASPECT = 1.2;

/** A ball's area follows its load. */
function radiusOf(load: number): number {
  return clamp(EVEN_RADIUS * Math.sqrt(load), LEAST_RADIUS, MOST_RADIUS);
}

export function fansOf(layers: readonly RoutedLayer[]): Fan[] {
  const most = Math.max(1, ...layers.map(({ experts }) => experts.length));
  const rows = Math.min(most, Math.max(MOST_ROWS, Math.ceil(Math.sqrt(most))));
  const stretch = clamp(rows / 8, 1, 2);
  const width = (REACH + RETURN) * stretch + Math.ceil(most / rows) - 1;
  const height = rows + 2 * stretch;
  const lines = Math.max(1, Math.round(Math.sqrt((layers.length * width) / (height * ASPECT))));
  const inLine = Math.ceil(layers.length / lines);

  return layers.map((layer, place) => {
    const gate = { x: (place % inLine) * width, y: -Math.floor(place / inLine) * height, z: 0 };
    const [left, top] = [gate.x + REACH * stretch, gate.y + (rows - 1) / 2];
    const spokes = layer.experts.map((expert, index) => ({
      expert,
      at: { x: left + Math.floor(index / rows), y: top - (index % rows), z: 0 },
      radius: radiusOf(loadOf(expert, layer.even)),
    }));
    return {
      layer,
      gate,
      gateHeight: 1.6 * stretch ** 2,
      title: { x: (gate.x + left) / 2, y: top + 0.9 * stretch, z: 0 },
      spokes,
    };
  });
}
