import { signal } from '@preact/signals';
import { Group, type Ray } from 'three';
import type { Part, Tensor } from '../../api/types';
import { inspection, type Selection } from '../../context';
import { isHidden } from '../../context/emphasis';
import { type Paint, samePaint } from '../../space/faces/paint';
import { faceMode } from '../../space/faces/settings';
import { moved } from '../../space/geometry';
import type { Box, Frame, Hit, Host, Layer } from '../../space/scene';
import { isShown } from '../../space/tools';
import { shadingsOf } from '../heatmap/color/change';
import { AUTO, EXTREMES } from '../heatmap/color/modes';
import { robustLimits } from '../heatmap/color/ranges';
import { coloringWithin, type Limits, twoDigits } from '../heatmap/color/scale';
import { PROBABILITIES, usualScale } from '../heatmap/color/shading';
import type { Key } from '../heatmap/drawing/scene';
import { look } from '../heatmap/geometry/screen';
import { chosenLimits, chosenScale, marksOutliers } from '../heatmap/settings';
import { type Heights, heightsOf, isOfValues, planeTiles, reliefBars, riseOf, squat, voxelsOf } from './drawing/bars';
import { Boxes } from './drawing/boxes';
import { drawMarks, drawSelection, drawTiles, type Marks, marksAmong } from './drawing/marks';
import { around, boxesOf, boxIn, type Form, type Panel } from './forms/form';
import { outsideParts } from './hidden';
import { isFlat, meaningOf, selectedRegion } from './hits';
import { plan, sightOf } from './plan';
import { planesOf, threshold } from './settings';
import { type Source, type Survey, Surveyor } from './survey';
import { commonOf, narrowed, valuesIn, wholeOf, windowOf } from './window';

/** What the picture shows, for the legend and the controls. */
export interface Report {
  key: Key;
  block: number[];
  heights: Heights;
  /** Only what is near the middle of the picture is drawn. */
  isCropped: boolean;
  hasOutliers: boolean;
  hasNonFinite: boolean;
  hasMask: boolean;
  voxels?: { count: number; of: number; threshold: number; isLimited: boolean };
}

const BARS = { pixels: 3.5, blocks: 65_536 };
const VOXELS = { pixels: 2.5, blocks: 262_144 };
const TILES = { pixels: 3, blocks: 40_960 };
/** A volume shows the tail of the values, so its signed range reaches so many times further than a heatmap's. */
const TAIL = 1.2;
/** A selected value is framed with so many more on each side. */
const CELL_CONTEXT = 7;
/** The loudest probabilities are mostly those of the first token, which would be all that showed. */
const NOTABLE_PROBABILITY = 0.25;
const MOST_LOCATED = 64;

function planePanels(form: Form): Panel[] {
  return form.panels.flatMap((whole) =>
    planesOf(form).flatMap((place, axis) => {
      if (place === undefined) {
        return [];
      }
      const window = narrowed(whole.window, axis, (whole.window[axis]?.start ?? 0) + place);
      const first = window.map(({ start }) => ({ start, length: 1 }));
      return { window, origin: boxIn(form, whole, first).min };
    }),
  );
}

/** Draws one tensor in a form, at the detail that the screen can show. */
export class VolumeLayer implements Layer {
  readonly report = signal<Report | undefined>(undefined);
  private readonly body = new Boxes();
  private readonly planes = new Boxes();
  readonly object = new Group().add(this.body.mesh, this.planes.mesh);
  private surveyors: Record<'body' | 'planes', Surveyor> | undefined;
  private host: Host | undefined;
  private showing: { form: Form; sigma: number } | undefined;
  private readonly limits = new WeakMap<Survey, Map<string, Limits>>();

  // What the boxes were last made from.
  private drawn: { survey: Survey; paint: Paint; least: number | undefined } | undefined;
  private sliced: { survey: Survey; paint: Paint } | undefined;
  private marks: Marks = { outliers: [], nonFinite: [] };
  private hidden: Part[] = [];
  /** The row of the selected token, in every matrix that is shown. */
  private tokenBoxes: Box[] = [];
  private readonly located = new Map<string, Box[]>();

  constructor(
    private readonly source: Source,
    private readonly tensor: Tensor,
    private readonly parts: readonly Part[],
  ) {}

  attach(host: Host): void {
    this.host = host;
    this.surveyors = { body: new Surveyor(this.source, host), planes: new Surveyor(this.source, host) };
  }

  /** Sigma is the tensor's RMS. */
  show(form: Form, sigma: number): void {
    this.showing = { form, sigma };
    this.located.clear();
    this.host?.redraw();
  }

  lightRow(form: Form, row: number | undefined): void {
    const window = row === undefined ? undefined : narrowed(wholeOf(form.shape), 1, row);
    this.tokenBoxes = window ? boxesOf(form, window) : [];
    this.host?.redraw();
  }

  update(frame: Frame): void {
    if (!this.showing || !this.surveyors) {
      return;
    }
    const { form, sigma } = this.showing;
    this.followHidden();
    const sight = sightOf(frame, form);
    const indexStep = form.shaping[0].length === 1 && form.kind !== 'heads' ? 2 ** this.tensor.indexLevel : undefined;
    const allowance = { ...(form.kind === 'volume' ? VOXELS : BARS), indexStep };
    const survey = this.surveyors.body.best(form, plan(form, form.panels, sight, allowance));
    const slices = this.surveyors.planes.best(form, plan(form, planePanels(form), sight, { ...TILES, indexStep }));
    const key = survey && this.keyOf(survey);
    const paint = key && { channel: key.shading.channel, coloring: key.coloring, palette: look.value.palette };
    if (survey && key && paint) {
      this.drawBody(survey, key, paint, sigma);
    } else if (this.drawn) {
      this.drawn = undefined;
      this.body.fill([]);
      this.marks = { outliers: [], nonFinite: [] };
    }
    this.drawPlanes(slices && paint && { survey: slices, paint });
    this.body.face(frame.camera);
    this.planes.face(frame.camera);
  }

  annotate(pen: CanvasRenderingContext2D, frame: Frame): void {
    const survey = this.drawn?.survey;
    if (survey && isFlat(survey.form) && isShown('grid')) {
      drawTiles(pen, frame, survey, riseOf(survey) / 2);
    }
    drawMarks(pen, frame, marksOutliers.value ? this.marks : { ...this.marks, outliers: [] }, look.value.palette);
    drawSelection(pen, frame, this.tokenBoxes);
    drawSelection(pen, frame, this.boxesOf(inspection.selection.value));
  }

  pick(ray: Ray): Hit | undefined {
    const picks = [this.body, this.planes].flatMap((boxes) => boxes.pick(ray) ?? []);
    const [nearest] = picks.sort((a, b) => a.distance - b.distance);
    if (!nearest) {
      return undefined;
    }
    const { bar, distance } = nearest;
    const point = moved(ray.origin, ray.direction, distance);
    return { point, distance, address: this.source.address, ...meaningOf(bar, isShown('grid')) };
  }

  boxOf(selection: Selection): Box | undefined {
    const boxes = this.boxesOf(selection);
    if (boxes.length === 0 || !this.showing) {
      return undefined;
    }
    const { min, max } = around(boxes);
    const { x, z } = this.showing.form.cell;
    const context = selection.kind === 'cell' ? CELL_CONTEXT * Math.max(x, z) : 0;
    const level = { x: 1, y: 0, z: 1 };
    // A relief sinks as the camera nears it, so the floor is what to frame.
    const top = selection.kind === 'cell' && this.showing.form.kind !== 'volume' ? { ...max, y: 0 } : max;
    return { min: moved(min, level, -context), max: moved(top, level, context) };
  }

  retry(): void {
    this.surveyors?.body.retry();
    this.surveyors?.planes.retry();
  }

  bytes(): number {
    return this.body.bytes + this.planes.bytes;
  }

  dispose(): void {
    this.surveyors?.body.close();
    this.surveyors?.planes.close();
    this.body.dispose();
    this.planes.dispose();
  }

  /** Has the boxes made anew once other parts are hidden. */
  private followHidden(): void {
    const hidden = this.parts.filter(({ address }) => isHidden(address));
    if (hidden.length !== this.hidden.length || hidden.some((part, k) => part !== this.hidden[k])) {
      this.hidden = hidden;
      this.drawn = undefined;
      this.body.fill([]);
      this.drawPlanes(undefined);
    }
  }

  private keyOf(survey: Survey): Key {
    const mode = faceMode.value;
    const isVolume = survey.form.kind === 'volume';
    const usual = shadingsOf(isVolume && mode === AUTO ? EXTREMES : mode, this.tensor.change !== undefined);
    const shadings = this.tensor.attention && mode === AUTO ? PROBABILITIES : usual;
    const shading = shadings[isOfValues(survey) ? 'near' : 'far'];
    const scale = chosenScale.value ?? usualScale(shading);
    const isSigned = shading.kind === 'signed';
    const known = this.limits.get(survey) ?? new Map<string, Limits>();
    const id = `${shading.channel} ${scale}`;
    const robust = known.get(id) ?? robustLimits([survey.patch], shading, scale);
    this.limits.set(survey, known.set(id, robust));
    const automatic = isVolume && isSigned ? { ...robust, high: twoDigits(TAIL * robust.high) } : robust;
    return {
      shading,
      levels: survey.patch,
      coloring: { ...coloringWithin(chosenLimits.value ?? automatic, scale, isSigned), tone: shading.tone },
    };
  }

  private drawBody(survey: Survey, key: Key, paint: Paint, sigma: number): void {
    const { form, plots, patch, block } = survey;
    const least = threshold.value === undefined ? undefined : threshold.value * sigma;
    const { drawn } = this;
    if (drawn?.survey === survey && drawn.least === least && samePaint(drawn.paint, paint)) {
      return;
    }
    this.drawn = { survey, paint, least };
    const notable = key.shading.isProbability ? NOTABLE_PROBABILITY : undefined;
    const voxels = form.kind === 'volume' ? voxelsOf(survey, paint, least, notable) : undefined;
    const heights = heightsOf(survey, paint);
    const bars = outsideParts(voxels?.bars ?? reliefBars(survey, paint, heights), form.shape, this.hidden);
    this.body.fill(bars);
    this.located.clear();
    const marks = marksAmong(this.body.bars, sigma);
    this.marks = this.tensor.attention ? { ...marks, outliers: [] } : marks;
    this.report.value = {
      key,
      block,
      heights,
      isCropped: plots.some(({ panel, lattice }) => valuesIn(lattice) < valuesIn(panel.window)),
      hasOutliers: this.marks.outliers.length > 0,
      hasNonFinite: this.marks.nonFinite.length > 0,
      hasMask: patch.masked !== undefined,
      voxels: voxels && {
        threshold: voxels.threshold,
        isLimited: voxels.isLimited,
        count: bars.length,
        of: patch.cols,
      },
    };
  }

  private drawPlanes(next: VolumeLayer['sliced']): void {
    const { sliced } = this;
    const isSame =
      next && sliced ? next.survey === sliced.survey && samePaint(next.paint, sliced.paint) : next === sliced;
    if (!isSame) {
      this.sliced = next;
      this.planes.fill(
        next ? outsideParts(planeTiles(next.survey, next.paint), next.survey.form.shape, this.hidden) : [],
      );
    }
  }

  /** They are kept for the selection and each probe, since finding their height looks at every bar. */
  private boxesOf(selection: Selection): Box[] {
    const key = JSON.stringify(selection);
    const boxes = this.located.get(key) ?? this.locate(selection);
    if (this.located.size === MOST_LOCATED) {
      this.located.clear();
    }
    this.located.set(key, boxes);
    return boxes;
  }

  /** On the floor, they are as high as the selection's bars on average. */
  private locate(selection: Selection): Box[] {
    const region = selectedRegion(selection, this.source.address);
    const form = this.showing?.form;
    if (!region || !form) {
      return [];
    }
    const window = windowOf(form.shaping, region);
    const boxes = boxesOf(form, window);
    if (form.kind === 'volume') {
      return boxes.map((box) => (box.max.y - box.min.y > 1.5 * form.cell.y ? box : squat(box)));
    }
    const bars = this.drawn?.survey.form.key === form.key ? this.body.bars : [];
    const held = bars.filter((bar) => bar.isLit && commonOf(bar.window, window));
    const y = held.reduce((sum, { max }) => sum + max.y, 0) / Math.max(held.length, 1);
    return boxes.map(({ min, max }) => ({ min, max: { ...max, y } }));
  }
}
