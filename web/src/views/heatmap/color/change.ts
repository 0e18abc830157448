// How the shadings look when the values are the change between two models.
import type { Mode } from './mode';
import type { Shading, Shadings } from './shading';

function ofChange(shading: Shading): Shading {
  if (shading.kind === 'share') {
    return { ...shading, ofBlock: 'Share with Δ near zero', ofCell: 'Δ near zero (100%) or not' };
  }
  const ofCell = shading.kind === 'signed' ? 'Δ = B − A' : 'Size of Δ = B − A';
  return { ...shading, tone: 'change', ofBlock: `${shading.ofBlock} Δ`, ofCell };
}

function inChangeColors({ far, near }: Shadings): Shadings {
  const close = ofChange(near);
  if (far === near) {
    return { far: close, near: close };
  }
  // A mode that shows signs up close keeps from afar what direction its blocks have.
  return { far: { ...ofChange(far), tone: 'leaning', ofCell: close.ofCell }, near: close };
}

/** Shadings are told apart by identity, so each is made once. */
const made = new WeakMap<Mode, Shadings>();

export function shadingsOf(mode: Mode, isChange: boolean): Shadings {
  if (!isChange || mode.otherUnit) {
    return mode;
  }
  const shadings = made.get(mode) ?? inChangeColors(mode);
  made.set(mode, shadings);
  return shadings;
}
