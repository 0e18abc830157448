// A and B, as pictures beside that of their change.
import { computed, type Signal } from '@preact/signals';
import { AUTO } from './color/modes';
import type { Ingredients } from './drawing/scene';
import type { Trim } from './edges';
import type { Place } from './geometry/box';
import { Heatmap } from './heatmap';

/**
 * One side of a change. Its subject is still the change, so the camera, the selection and the readings are the same in
 * all three pictures. Only its colours and printed values are its own.
 */
class SidePicture extends Heatmap {
  override readonly source = computed(() => this.sourceOf({ side: this.address }));
  override readonly showsChange = computed(() => false);
  /** Layout may give it a pixel more or less, and the cameras must agree exactly. */
  override readonly stage = computed(() => this.change.stage.value);
  override readonly pointed: Signal<Place | undefined>;

  constructor(
    private readonly change: Heatmap,
    private readonly address: string,
    private readonly both: () => readonly [SidePicture, SidePicture],
  ) {
    super(change.subject);
    this.pointed = change.pointed;
  }

  override get letter(): 'A' | 'B' {
    return this === this.both()[0] ? 'A' : 'B';
  }

  protected override trim(): Partial<Trim> {
    return this.letter === 'A' ? { norms: false } : super.trim();
  }

  protected override ingredients(): Ingredients {
    const ranged = this.both().flatMap(({ source }) => source.value.atHand.value);
    return { values: this.source.value.atHand.value, ranged, shadings: AUTO, wishes: {} };
  }
}

export function sidePicturesOf(
  change: Heatmap,
  { a, b }: { a: string; b: string },
): readonly [SidePicture, SidePicture] {
  const both: readonly [SidePicture, SidePicture] = [
    new SidePicture(change, a, () => both),
    new SidePicture(change, b, () => both),
  ];
  return both;
}
