import './attention.css';
import type { JSX } from 'preact';
import { cssOf, HATCH, type Palette } from '../heatmap/color/colors';
import { look } from '../heatmap/geometry/screen';

/** The hatching of masked cells, as a background. */
export function hatchingOf({ masked }: Palette): string {
  const [ground, stripe] = masked.map(cssOf);
  const [width, period] = [HATCH.stripe, HATCH.period].map((pixels) => `${pixels * Math.SQRT1_2}px`);
  return `repeating-linear-gradient(135deg, ${stripe} 0 ${width}, ${ground} ${width} ${period})`;
}

export function MaskKey(): JSX.Element {
  return (
    <span
      class="heatmap-key attention-mask"
      data-tip="The query may not attend to this key: it lies ahead, is padding, or is outside the window. A zero that is not hatched is the model’s own. A block that is masked in part is tinted by its share."
    >
      <span style={{ background: hatchingOf(look.value.palette) }} />
      Masked
    </span>
  );
}
