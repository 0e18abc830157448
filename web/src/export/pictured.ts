// What `tmorph render` must be asked to draw the view that is on the stage.
import type { Detail, PictureRequest, Region } from '../api/types';
import { inspection } from '../context';
import { appliedFilter } from '../context/filter';
import { selectedMatrix } from '../context/matrix';
import { activeView } from '../shell/activeView';
import { parseRange } from '../ui/chart/scale';
import { shownAddress } from '../views/analysis/shown';
import { active } from '../views/heatmap/commands';
import { visibleBox } from '../views/heatmap/geometry/camera';
import type { Heatmap } from '../views/heatmap/heatmap';
import { chosenLimits, chosenScale, marksOutliers } from '../views/heatmap/settings';
import { lineOf } from '../views/plots/line';
import * as plots from '../views/plots/settings';

export type Pictured = Partial<PictureRequest> & Pick<PictureRequest, 'view'>;

function partOf(region: Region | undefined): Partial<PictureRequest> {
  if (!region) {
    return {};
  }
  const { matrix, row, col, rows, cols } = region;
  return { matrix: String(matrix), rows: `${row}:${row + rows}`, cols: `${col}:${col + cols}` };
}

function partInView(heatmap: Heatmap): Partial<PictureRequest> {
  const multiples = heatmap.multiples.value;
  if (multiples) {
    const panels = multiples.panels.value;
    const { matrix = 0, cells } = panels[0] ?? {};
    const within = cells && { rows: `${cells.top}:${cells.bottom}`, cols: `${cells.left}:${cells.right}` };
    return heatmap.subject.tensor.layout.matrices > 1
      ? { matrix: `${matrix}:${matrix + panels.length}`, ...within }
      : {};
  }
  const view = heatmap.scene.value?.view;
  const matrix = String(heatmap.matrix.value);
  if (!view) {
    return { matrix };
  }
  const { top, left, bottom, right } = visibleBox(view);
  return { matrix, rows: `${Math.floor(top)}:${Math.ceil(bottom)}`, cols: `${Math.floor(left)}:${Math.ceil(right)}` };
}

/** The range that the user has set. One of magnitudes reaches as far to both sides where the figures are signed. */
function chosenRange(heatmap: Heatmap): string {
  const limits = chosenLimits.value;
  const { coloring } = heatmap.scene.value ?? {};
  if (!limits) {
    // A mode that opens a node fits its range in a way of its own.
    return heatmap.choice.mode.value.opens && coloring ? `${coloring.low},${coloring.high}` : '';
  }
  const low = limits.magnitudes && coloring?.ramp === 'signed' ? -limits.high : limits.low;
  return `${low},${limits.high}`;
}

function ofHeatmap(): Pictured {
  const heatmap = active.value;
  if (!heatmap) {
    return { view: 'heatmap' };
  }
  const mode = heatmap.choice.mode.value;
  const setting = heatmap.choice.setting.value;
  return {
    view: 'heatmap',
    // A mode that opens a node of its own has done so already.
    shading: mode.opens ? 'mean' : mode.id,
    ...(mode.dial?.key === 'rank' ? { rank: setting } : { threshold: setting }),
    scale: chosenScale.value ?? '',
    range: chosenRange(heatmap),
    noRings: !marksOutliers.value,
    ...partInView(heatmap),
  };
}

function ofDistribution(): Pictured {
  const selection = inspection.selection.value;
  const magnitudes = plots.counted.value === 'magnitudes';
  const zoom = plots.distributionZoom.value;
  return {
    view: 'histogram',
    magnitudes,
    scale: plots.countAxis.value,
    range: zoom === 'all' ? zoom : (parseRange(zoom, magnitudes)?.join() ?? ''),
    ...partOf(selection.kind === 'region' ? selection.region : undefined),
  };
}

/** The heatmap of a row or a column has a chart of its values. */
function ofSignal({ tensor }: Detail): Pictured {
  const layout = tensor?.layout;
  const line =
    layout && lineOf(inspection.selection.value, layout, plots.lineParam.value, plots.chosenMatrix(layout.matrices));
  return { view: 'heatmap', ...partOf(line?.region) };
}

function ofProfile(): Pictured {
  return {
    view: 'profile',
    metric: plots.metricParam.value ?? '',
    over: plots.over.chosen ?? '',
    kinds: plots.kinds.chosen ?? '',
    scale: plots.profileAxis.chosen ?? '',
    filter: appliedFilter.value ?? '',
  };
}

function ofSpectrum({ node, tensor }: Detail): Pictured {
  const showsRegion = (shownAddress.value ?? node.address) !== node.address;
  return {
    view: 'spectrum',
    matrix: showsRegion ? '' : String(plots.chosenMatrix(tensor?.layout.matrices ?? 1)),
    top: Math.max(Number.parseInt(plots.topParam.value ?? '', 10) || 0, 0),
    scale: plots.sigmaAxis.value,
    logRank: plots.rankAxis.value === 'log',
  };
}

const componentsParam = inspection.viewParam('components');
const compareParam = inspection.viewParam('compare', 'model');
const compareByParam = inspection.viewParam('compareBy', 'model');

function ofComponents(): Pictured {
  return { view: 'components', matrix: String(selectedMatrix()), components: componentsParam.value ?? '' };
}

function ofSimilarity({ node, units }: Detail): Pictured {
  // Another node is shown only after a click in it, so it has the chosen kind of unit if any was chosen.
  const showsAnother = (shownAddress.value ?? node.address) !== node.address;
  const chosen = compareParam.value ?? '';
  return {
    view: 'similarity',
    of: showsAnother || units?.some((kind) => kind === chosen) ? chosen : '',
    by: compareByParam.value === 'weights' ? 'weights' : 'subspaces',
    filter: appliedFilter.value ?? '',
  };
}

const PICTURES: Record<string, (detail: Detail) => Pictured> = {
  heatmap: ofHeatmap,
  distribution: ofDistribution,
  signal: ofSignal,
  profile: ofProfile,
  spectrum: ofSpectrum,
  components: ofComponents,
  similarity: ofSimilarity,
  whatif: () => ({ view: 'whatif', filter: appliedFilter.value ?? '' }),
  changemap: () => ({ view: 'overview', filter: appliedFilter.value ?? '' }),
  overview: () => ({ view: 'overview', filter: appliedFilter.value ?? '' }),
};

export function hasPicture(): boolean {
  return (activeView.value?.id ?? '') in PICTURES;
}

export function pictured(detail: Detail): Pictured | undefined {
  return PICTURES[activeView.value?.id ?? '']?.(detail);
}
