// Seeded chance, for the tests of properties.

/** The same numbers for the same seed. */
export class Chance {
  private state: number;

  constructor(seed: number) {
    this.state = seed;
  }

  /** From 0 to before 1. It hashes a counter, so neighbouring seeds share no pattern. */
  unit(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + this.unit() * (high - low);
  }

  below(end: number): number {
    return Math.floor(this.unit() * end);
  }

  /** As likely in one octave as in any other. */
  magnitude(low: number, high: number): number {
    return 2 ** this.between(Math.log2(low), Math.log2(high));
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.unit())) * Math.cos(2 * Math.PI * this.unit());
  }
}

/** Checks a property once for each of so many seeds, and names the seed that breaks it. */
export function forSeeds(count: number, property: (chance: Chance) => void): void {
  for (let seed = 1; seed <= count; seed++) {
    try {
      property(new Chance(seed));
    } catch (cause) {
      throw new Error(`The property fails for seed ${seed}.`, { cause });
    }
  }
}
