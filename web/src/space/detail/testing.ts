import type { Contents, Solid } from '../../api/types';

/** A scene without end: each square holds side × side smaller ones. An id is the way down, as in "/3/17". */
export function squares(side: number): (id: string) => Contents {
  const placeOf = (id: string) => {
    const steps = id.split('/').slice(1).map(Number);
    const along = (part: (step: number) => number) =>
      steps.reduce((sum, step, depth) => sum + part(step) / side ** (depth + 1), 0);
    return {
      x: along((step) => step % side),
      y: along((step) => Math.floor(step / side)),
      size: side ** -steps.length,
    };
  };
  const solidOf = (id: string): Solid => {
    const { x, y, size } = placeOf(id);
    return {
      id,
      address: id,
      members: '',
      min: { x, y, z: 0 },
      max: { x: x + size, y: y + size, z: 0 },
      form: 'block',
      label: '',
      caption: '',
      block: '',
      health: { indexed: 0, unreadable: 0, nonFinite: 0 },
      inside: side * side,
    };
  };
  return (id) => ({
    solids: Array.from({ length: side * side }, (_, place) => solidOf(`${id}/${place}`)),
    links: [],
    signs: [],
  });
}
