// What a row of the table of shadings holds.
import type { Detail, Figures, Grouping, Layout, Tensor } from '../../../api/types';
import type { Brush } from '../../../context/brush';
import type { Subject } from '../data/subject';
import type { Coloring } from './scale';
import type { Shadings } from './shading';

/** A number that a mode lets the user turn. Its key is that of the URL. */
export interface Dial {
  key: string;
  label: string;
  unit: string;
  initial: number;
  isWhole?: boolean;
  /** The slider's stops in rising order. Any number between the first and the last may be typed. */
  stops(layout: Layout): number[];
}

/** A tensor of the subject's shape that is shown in its place. */
export interface Derived {
  detail: Detail;
  /** Names one of its values. */
  label: string;
  remark?: string;
  /** The groups that a scheme would make in a tensor that has none. */
  supposed?: { scheme: string; grouping: Grouping };
}

/** A way to colour a tensor. Setting is its dial's. */
export interface Mode extends Shadings {
  id: string;
  label: string;
  group: string;
  explanation: string;
  dial?: Dial;
  /** The rings of the stored values' outliers would mislead, or cover the picture's own. */
  hidesRings?: boolean;
  /** It shows no values of the tensor's own kind, so it keeps its colours where those are a change. */
  otherUnit?: boolean;
  /** A change is shown beside the two tensors that it lies between. */
  showsSides?: boolean;
  /** Says whether the mode is listed for a tensor at all. */
  isFor?(tensor: Tensor): boolean;
  /** Says why the mode cannot show a tensor, if it cannot. */
  whyNot?(tensor: Tensor): string | undefined;
  derive?(subject: Subject, setting: number, signal: AbortSignal): Promise<Derived>;
  /** Blocks show the share of their values that lie in this range. */
  counts?(setting: number, figures: Figures): Brush;
  /** Takes the place of the user's scale and range. */
  coloring?(setting: number, figures: Figures): Coloring;
  /** Energy is the sum of the shown squares as a share of the stored ones, once that is known. */
  remark?(setting: number, figures: Figures, energy: number | undefined): string | undefined;
  /** A TQL method whose result has another shape, and so opens as a node of its own. */
  opens?: string;
  /** The lines of the tensor that both axes of that node stand for. */
  pairs?: 'rows' | 'cols';
}
