// Which blocks of a form the screen can show. Their number has a bound that does not grow with the tensor.
import { Plane, Vector3 } from 'three';
import type { Point } from '../../api/types';
import { AXES, boxAround, moved, nearestIn } from '../../space/geometry';
import type { Box, Frame } from '../../space/scene';
import { clamp } from '../../ui/clamp';
import { powerOfTwoFrom } from '../../ui/rounding';
import { boxIn, type Form, type Panel } from './forms/form';
import { blocksIn, type Lattice, type Run, valuesIn, type Window } from './window';

/** What the camera sees. */
interface Sight {
  box: Box;
  /** The pixels that a unit of length covers in its middle. */
  scale: number;
}

interface Allowance {
  /** The least side of a block, in pixels. */
  pixels: number;
  blocks: number;
  /** The side from which blocks of rows and columns come from the index, if the form's axes are the layout's. */
  indexStep: number | undefined;
}

/** The blocks that are wanted of one panel. */
export interface Plot {
  panel: Panel;
  lattice: Lattice;
}

/** So few values are shown whole and one by one, as long as each has a pixel. */
const FEW_VALUES = 40_000;
/** Beyond so many values in view, blocks are coarse enough for the index to answer. */
const MOST_READ = 2 ** 26;
/** A window's ends move in steps of so many blocks, so that a small pan asks for nothing. */
const SNAP = 16;
/** What is in view reaches at most this share of the picture's diagonal from its middle. */
const REACH = { floor: 0.8, volume: 0.55 };
const FLOOR = new Plane(new Vector3(0, 1, 0));
const DIAGONAL = { x: 1, y: 1, z: 1 };

export function sightOf(frame: Frame, form: Form): Sight {
  const { width, height } = frame;
  const isVolume = form.kind === 'volume';
  const floorAt = (x: number, y: number): Point | null => frame.rayAt(x, y).intersectPlane(FLOOR, new Vector3());
  const middle = nearestIn(form.bounds, (!isVolume && floorAt(width / 2, height / 2)) || frame.focus);
  const scale = frame.scaleAt(middle);
  const reach = (REACH[isVolume ? 'volume' : 'floor'] * Math.hypot(width, height)) / scale;
  const box = { min: moved(middle, DIAGONAL, -reach), max: moved(middle, DIAGONAL, reach) };
  // Bars that stand below the picture rise into it.
  const corners = [0, width].flatMap((x) => [0, 1.08 * height].flatMap((y) => floorAt(x, y) ?? []));
  const seen = corners.map((corner) => nearestIn(box, corner));
  return { box: isVolume || corners.length < 4 ? box : boxAround(seen), scale };
}

function isInSight(form: Form, panel: Panel, { box }: Sight): boolean {
  const { min, max } = boxIn(form, panel, panel.window);
  // A filter's mix of colours lies to its right.
  const margin = form.colorAxis === undefined ? 0 : max.x - min.x;
  return min.x <= box.max.x && max.x + margin >= box.min.x && min.z <= box.max.z && max.z >= box.min.z;
}

/** Cuts the outermost axis of each direction down to what is in sight. */
function cropped(form: Form, { origin, window }: Panel, steps: readonly number[], { box }: Sight): Window {
  const runs: Run[] = [...window];
  for (const direction of form.colorAxis === undefined ? AXES : []) {
    const axis = form.courses.findIndex(({ along }, k) => along === direction && (window[k]?.length ?? 0) > 1);
    const [run, stride] = [window[axis], form.courses[axis]?.stride];
    if (run && stride) {
      const snap = (steps[axis] ?? 1) * SNAP;
      const ends = [box.min, box.max].map((end) => (end[direction] - origin[direction]) / stride);
      const first = clamp(Math.floor(Math.min(...ends) / snap), 0, Math.ceil(run.length / snap) - 1) * snap;
      const end = Math.max(Math.ceil((Math.max(...ends) + 1) / snap) * snap, first + snap);
      runs[axis] = { start: run.start + first, length: Math.min(end, run.length) - first };
    }
  }
  return runs;
}

function plotOf(panel: Panel, window: Window, steps: readonly number[]): Plot {
  return { panel, lattice: window.map((run, axis) => ({ ...run, step: steps[axis] ?? 1 })) };
}

export function plan(form: Form, panels: readonly Panel[], sight: Sight, allowance: Allowance): Plot[] {
  const { pixels, blocks, indexStep } = allowance;
  const isFew = panels.reduce((sum, { window }) => sum + valuesIn(window), 0) <= Math.min(FEW_VALUES, blocks);
  if (isFew && sight.scale * Math.min(form.cell.x, form.cell.z) >= 1) {
    return panels.map((panel) => plotOf(panel, panel.window, []));
  }
  const seen = form.kind === 'volume' ? panels : panels.filter((panel) => isInSight(form, panel, sight));
  const plotsAt = (grain: number, least: number): Plot[] => {
    const steps = form.courses.map(({ stride }, axis) =>
      stride === 0 ? 1 : Math.max(powerOfTwoFrom(grain / Math.abs(stride)), axis > 0 ? least : 1),
    );
    return seen.map((panel) => plotOf(panel, cropped(form, panel, steps, sight), steps));
  };
  for (let grain = powerOfTwoFrom(pixels / sight.scale); ; grain *= 2) {
    const sharp = plotsAt(grain, 1);
    const isLong = sharp.reduce((sum, { lattice }) => sum + valuesIn(lattice), 0) > MOST_READ;
    const plots = isLong && indexStep ? plotsAt(grain, indexStep) : sharp;
    if (plots.reduce((sum, { lattice }) => sum + blocksIn(lattice), 0) <= blocks) {
      return plots;
    }
  }
}
