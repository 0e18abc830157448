import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { area, intersect } from '../geometry/box';
import { placeTags } from './placing';

test('twelve crowded probes all stay in view, and none covers another', () => {
  const room = { width: 700, height: 500 };
  forSeeds(30, (chance) => {
    const corner = { x: chance.below(670), y: chance.below(470) };
    const anchors = Array.from({ length: 12 }, () => {
      return { x: corner.x + chance.below(30), y: corner.y + chance.below(30), radius: 5, width: 180, height: 22 };
    });
    const boxes = placeTags(anchors, room);
    expect(boxes).toHaveLength(12);
    for (const box of boxes) {
      expect(area(intersect(box, { top: 0, left: 0, bottom: room.height, right: room.width }))).toBe(area(box));
      expect(boxes.filter((other) => area(intersect(box, other)) > 0)).toEqual([box]);
    }
  });
});
