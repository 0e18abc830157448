import type { JSX } from 'preact';
import { runCommand } from '../../commands';
import '../../space/faces/faces.css';
import { OUTLIER_SIGMAS } from '../../space/faces/settings';
import { formatCount, formatValue } from '../../ui/format';
import { MaskKey } from '../attention/MaskKey';
import { cssOf } from '../heatmap/color/colors';
import { Channel } from '../heatmap/data/patch';
import { look } from '../heatmap/geometry/screen';
import { Directions, Ramp, SCALE_WORDS } from '../heatmap/Legend';
import { chosenLimits, marksOutliers } from '../heatmap/settings';
import { HEIGHT_CAP } from './drawing/bars';
import type { Report } from './layer';

function colorWords({ key: { shading, coloring }, block }: Report): string {
  const sides = block.filter((side) => side > 1).map(formatCount);
  const figure = sides.length === 0 ? shading.ofCell : `${shading.ofBlock} of ${sides.join(' × ')} values`;
  return figure + SCALE_WORDS[coloring.scale];
}

function formWords({ key: { shading }, heights, voxels, isCropped }: Report): string {
  if (!voxels && shading.isProbability) {
    return 'Height: the same, on a linear scale';
  }
  if (!voxels) {
    const figure = heights.channel === Channel.extreme ? 'largest magnitude' : 'its magnitude';
    return `Height: ${figure}, up to ${formatValue(HEIGHT_CAP * heights.unit)}`;
  }
  const counted = `${formatCount(voxels.count)} of ${formatCount(voxels.of)}${isCropped ? ' nearby' : ''}`;
  return `${voxels.isLimited ? 'Only the loudest ' : ''}${counted} reach ${shading.isProbability ? '' : '±'}${formatValue(voxels.threshold)}`;
}

export function Legend({ report, hasZeros }: { report: Report; hasZeros: boolean }): JSX.Element {
  const { palette } = look.value;
  return (
    <div class="faces-legend">
      <Ramp shown={report.key} hasZeros={hasZeros} />
      <div class="faces-meaning">
        <span class="faces-caption clipped">{colorWords(report)}</span>
        <span class={report.voxels?.isLimited ? 'clipped warning' : 'clipped muted'}>{formWords(report)}</span>
      </div>
      <div class="faces-keys">
        <Directions shown={report.key} />
        {report.hasMask && <MaskKey />}
        {report.hasOutliers && (
          <button
            type="button"
            class="heatmap-key"
            aria-pressed={marksOutliers.value}
            data-tip={`The few blocks that hold the largest magnitudes, beyond ${OUTLIER_SIGMAS} times the tensor's RMS. Click to show or hide the rings (O).`}
            onClick={() => runCommand('volume.toggleOutliers')}
          >
            <span class="ring" style={{ borderColor: cssOf(palette.outlier) }} />
            Outliers{!marksOutliers.value && ', hidden'}
          </button>
        )}
        {report.hasNonFinite && (
          <span class="heatmap-key" data-tip="A diamond marks a block that holds NaN or Inf.">
            <span class="diamond" style={{ background: cssOf(palette.nonFinite) }} />
            NaN or Inf
          </span>
        )}
        {chosenLimits.value && (
          <button type="button" class="heatmap-key warning" onClick={() => runCommand('volume.resetRange')}>
            Range from the heatmap ✕
          </button>
        )}
      </div>
    </div>
  );
}
