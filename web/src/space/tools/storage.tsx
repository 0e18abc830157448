// Shape labels and stride markers over a scene.
import type { JSX } from 'preact';
import type { Solid } from '../../api/types';
import { inspection } from '../../context';
import { formatShape } from '../../ui/format';
import { describeStrides } from '../../views/heatmap/overlays/labels';
import type { Frame } from '../scene';
import { isShown } from './overlays';
import type { Pen } from './pen';
import { lookUpInModel, tagSolids } from './tags';

const arrangements = lookUpInModel((routes, addresses, signal) => routes.arrangements(addresses, signal));

function markStrides({ address }: Solid): string {
  const { dtype, strides } = arrangements.of(address) ?? {};
  if (!strides) {
    return dtype ? 'computed' : '';
  }
  const kind = strides.view ? 'view' : 'own';
  return strides.steps.length > 0 ? `${kind} (${strides.steps.join(', ')})` : kind;
}

function labelShape({ address }: Solid): string {
  const arrangement = arrangements.of(address);
  return arrangement?.dtype ? formatShape(arrangement.shape) : '';
}

export function drawStorage(pen: Pen, frame: Frame): void {
  if (isShown('strides')) {
    tagSolids(pen, frame, markStrides);
  }
  if (isShown('shape')) {
    tagSolids(pen, frame, labelShape);
  }
}

/** The same in full for the active tensor, which some views draw as no solid. */
export function StorageChip(): JSX.Element | null {
  const detail = inspection.detail.value;
  if (!detail?.tensor) {
    return null;
  }
  const texts = [
    isShown('shape') && `${formatShape(detail.node.shape)} · ${detail.node.dtype}`,
    isShown('strides') && describeStrides(detail.tensor.strides),
  ].filter(Boolean);
  return texts.length === 0 ? null : (
    <section class="space-chip space-storage number" aria-label="Shape and strides" data-covers>
      {texts.join(' · ')}
    </section>
  );
}
