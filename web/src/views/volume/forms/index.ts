import type { Form, Specimen } from './form';
import { splitOf } from './heads';
import { multiplesOf } from './multiples';
import { headsOf, reliefOf } from './relief';
import { volumeOf } from './volume';

/** The forms that a tensor can take, the one that suits it best first. It must have values. */
export function formsOf(specimen: Specimen): [Form, ...Form[]] {
  const split = specimen.slice ? undefined : splitOf(specimen);
  const relief = reliefOf(specimen);
  const [volume, multiples] = [volumeOf(specimen, split), multiplesOf(specimen)];
  const isConvolution = multiples?.shape.length === 4;
  const ranked = multiples
    ? [...(isConvolution ? [multiples, volume] : [volume, multiples]), split && headsOf(specimen, split), relief]
    : [split && headsOf(specimen, split), relief, volume];
  const [best = relief, ...others] = ranked.filter((form) => form !== undefined);
  return [best, ...others];
}
