import { Group } from 'three';
import type { Frame, Host, Layer } from '../scene';

/** Heatmaps on the sides of solids. */
export class FacesLayer implements Layer {
  readonly object = new Group();
  attach(_host: Host): void {}
  update(_frame: Frame): void {}
  bytes(): number {
    return 0;
  }
  dispose(): void {}
}
