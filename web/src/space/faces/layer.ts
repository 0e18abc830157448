import { untracked } from '@preact/signals';
import { type Ray, Vector3 } from 'three';
import type { Point } from '../../api/types';
import { inspection, type Selection } from '../../context';
import { expressionOf } from '../../context/spot';
import { pixelRatio } from '../../ui/density';
import type { Patch } from '../../views/heatmap/data/patch';
import type { Key } from '../../views/heatmap/drawing/scene';
import { look } from '../../views/heatmap/geometry/screen';
import { marksOutliers } from '../../views/heatmap/settings';
import { boxAround, difference } from '../geometry';
import type { Box, Frame, Hit, Host, Layer } from '../scene';
import { emphasisOf } from '../tools/emphasis';
import { isCloseUp, keyOf, twinsAmong } from './coloring';
import { Drawing, isPerspective, projectionOf } from './drawing';
import { Feed } from './feed';
import { drawBoundaries, drawSelection, drawSign, selectedOn } from './lines';
import { type Sign, signsOf } from './marks';
import { hasZeros, type Paint } from './paint';
import { inkOf } from './pen';
import { aim, hitOf } from './picking';
import { cornersOf, placementOf, pointOf, type Screen, turnedToEye } from './placement';
import { Printer, pagesFor } from './printing';
import { sharesRange, showsFaces } from './settings';
import type { Sheet } from './sheet';
import { type Placed, type Shown, show } from './shown';
import { publish, type Summary } from './summary';

/** A face of fewer square pixels stays plain, and one of fewer than the second has no lines. */
const LEAST_FACE = 12;
const LEAST_RULED_FACE = 400;
const DIMMED = 0.85;
/** The largest faces alone have room for texts. */
const MOST_PRINTED = 8;

function screenOf(frame: Frame): Screen {
  return { projection: projectionOf(frame), width: frame.width, height: frame.height };
}

function placedIn(frame: Frame): Placed[] {
  const { camera } = frame;
  const screen = screenOf(frame);
  const eye = new Vector3().setFromMatrixPosition(camera.matrixWorld);
  const backwards = new Vector3().setFromMatrixColumn(camera.matrixWorld, 2);
  const towardsEye = (point: Point) => (isPerspective(camera) ? difference(eye, point) : backwards);
  return frame.closed.flatMap((solid) => {
    const placement = solid.face && placementOf(turnedToEye(solid, solid.face, towardsEye), screen);
    return placement && placement.pixels >= LEAST_FACE ? { ...placement, solid, emphasis: emphasisOf(solid) } : [];
  });
}

function blankCounts(faces: readonly Shown[]): Summary['blank'] {
  const counts: Summary['blank'] = {};
  for (const { state, overview } of new Set(faces.map(({ sheet }) => sheet))) {
    if (state && !overview) {
      counts[state] = (counts[state] ?? 0) + 1;
    }
  }
  return counts;
}

/** Heatmaps on the sides of solids, from a thumbnail down to printed values. */
export class FacesLayer implements Layer {
  /** Whether a face is outlined for lying in a selected group. */
  outlinesMembers = true;
  private readonly drawing = new Drawing();
  readonly object = this.drawing.object;
  private host: Host | undefined;
  private feed: Feed | undefined;
  private pointed: Sheet | undefined;

  // What the last frame showed, the largest face first.
  private hasFaces = false;
  private faces: Shown[] = [];
  private keys = new Map<Patch, Key>();
  private paints = new Map<Patch, Paint>();
  private outliers: Sign[] = [];
  private nonFinite: Sign[] = [];
  private signs: Sign[] = [];

  attach(host: Host): void {
    this.host = host;
  }

  update(frame: Frame): void {
    const feed = this.feedOf(inspection.model.value?.id);
    const placed = showsFaces.value ? placedIn(frame) : [];
    this.hasFaces = frame.faces.length > 0;
    this.faces = feed ? untracked(() => show(placed, feed.library)) : [];
    this.chooseColors();
    this.drawing.drawPieces(frame, this.faces, this.paints, inkOf(look.value.palette.zero, DIMMED));
    this.drawLines(frame);

    const pages = this.printed.flatMap((shown) => pagesFor(shown).map((cells) => ({ sheet: shown.sheet, cells })));
    untracked(() => feed?.pages.want(pages));
    this.summarise();
  }

  annotate(context: CanvasRenderingContext2D, frame: Frame): void {
    const pen = { context, look: look.value, pixelRatio: pixelRatio.value };
    context.save();
    for (const shown of this.printed) {
      const pages = pagesFor(shown).flatMap((cells) => this.feed?.pageAt({ sheet: shown.sheet, cells }) ?? []);
      if (pages.length > 0) {
        new Printer(pen, shown, frame, screenOf(frame)).printPages(pages, this.paints);
      } else if (Printer.hasNames(shown)) {
        new Printer(pen, shown, frame, screenOf(frame)).printNames();
      }
    }
    context.restore();
  }

  pick(ray: Ray, frame: Frame): Hit | undefined {
    const aimed = aim(this.faces, ray);
    if (aimed && aimed.shown.sheet !== this.pointed) {
      this.pointed = aimed.shown.sheet;
      this.summarise();
    }
    return aimed && hitOf(aimed, this.signs, screenOf(frame));
  }

  boxOf(selection: Selection): Box | undefined {
    const corners = this.faces.flatMap((shown) => {
      const cells = selectedOn(shown, selection);
      return cells ? cornersOf(cells).map((place) => pointOf(shown.face, place)) : [];
    });
    return corners.length > 0 ? boxAround(corners) : undefined;
  }

  retry(): void {
    this.feed?.retry();
  }

  bytes(): number {
    return this.drawing.bytes;
  }

  dispose(): void {
    this.feed?.close();
    this.drawing.dispose();
    publish(undefined);
  }

  private get printed(): Shown[] {
    return this.faces.slice(0, MOST_PRINTED).filter(({ pieces }) => pieces.length > 0);
  }

  private feedOf(modelId: string | undefined): Feed | undefined {
    if (this.feed?.modelId !== modelId) {
      this.feed?.close();
      this.feed = modelId && this.host ? new Feed(modelId, this.host) : undefined;
    }
    return this.feed;
  }

  /** A patch that several faces show is coloured for the largest. */
  private chooseColors(): void {
    const { palette } = look.value;
    const shared = sharesRange.value ? this.feed?.sharedLimits : undefined;
    const twins = twinsAmong(this.faces);
    const isNear = isCloseUp(this.faces);
    this.keys = new Map();
    this.paints = new Map();
    for (const shown of this.faces) {
      for (const { patch } of shown.pieces.filter((piece) => !this.keys.has(piece.patch))) {
        const key = keyOf(shown.sheet, patch, isNear, shared, twins.get(shown.sheet));
        this.keys.set(patch, key);
        this.paints.set(patch, { channel: key.shading.channel, coloring: key.coloring, palette });
      }
    }
  }

  private drawLines(frame: Frame): void {
    const screen = screenOf(frame);
    const selection = inspection.selection.value;
    this.outliers = signsOf(this.faces, 'outlier', screen);
    this.nonFinite = signsOf(this.faces, 'nonFinite', screen);
    this.signs = [...(marksOutliers.value ? this.outliers : []), ...this.nonFinite];
    const ruled = this.faces.filter(({ pixels, emphasis }) => pixels >= LEAST_RULED_FACE && emphasis !== 'dimmed');
    this.drawing.drawStrokes(frame, this.faces, (penOf) => {
      for (const shown of ruled) {
        drawBoundaries(penOf(shown), shown, look.value);
      }
      for (const sign of this.signs) {
        drawSign(penOf(sign.shown), sign, look.value);
      }
      const isOutlined = ({ emphasis, face }: Shown) =>
        emphasis === 'selected' &&
        (this.outlinesMembers || (selection.kind !== 'nothing' && face.address === selection.address));
      for (const shown of this.faces.filter((each) => isOutlined(each) || selectedOn(each, selection))) {
        drawSelection(penOf(shown), shown, selection, look.value);
      }
    });
  }

  private summarise(): void {
    const drawn = this.faces.filter(({ pieces }) => pieces.length > 0);
    const changed = drawn.filter(({ sheet }) => sheet.anatomy?.isChange && sheet.hasRange);
    const chosen =
      drawn.find(({ sheet }) => sheet === this.pointed) ??
      changed.find(({ emphasis }) => emphasis === 'selected') ??
      drawn.find(({ emphasis }) => emphasis === 'selected') ??
      changed[0] ??
      drawn.find(({ sheet }) => sheet.hasRange) ??
      drawn[0];
    const anatomy = chosen?.sheet.anatomy;
    const patch = chosen?.pieces[0]?.patch;
    const key = patch && this.keys.get(patch);
    const summary = {
      subject: anatomy &&
        key && {
          path: expressionOf(anatomy.path) === undefined ? anatomy.path : chosen.solid.label,
          layout: anatomy.layout,
          key,
          hasZeros: hasZeros(patch),
          hasRange: chosen.sheet.hasRange,
        },
      blank: blankCounts(this.faces),
      hasOutliers: this.outliers.length > 0,
      hasNonFinite: this.nonFinite.length > 0,
    };
    publish(this.hasFaces ? summary : undefined);
  }
}
