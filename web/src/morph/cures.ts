// The settings of a whole recipe, and those among them that a problem's cure asks for.
import type { Problem } from '../api/types';
import type { Policy, Recipe } from './recipe';

export function withPolicy(recipe: Recipe, fields: Policy): Recipe {
  return { ...recipe, policy: { ...recipe.policy, ...fields } };
}

/** An empty source asks for vocabularies that agree. */
export function withVocabulary(recipe: Recipe, source: string): Recipe {
  return withPolicy(recipe, { vocabulary: source ? { ...recipe.policy?.vocabulary, source } : undefined });
}

export function withOutput(recipe: Recipe, fields: Recipe['output']): Recipe {
  return { ...recipe, output: { ...recipe.output, ...fields } };
}

/** An edit that one click makes. */
export interface Remedy {
  title: string;
  apply: (recipe: Recipe) => Recipe;
}

/** A cure spells out the setting that it means, as it would stand in recipe.json. */
const remedies: (Remedy & { askedBy: RegExp })[] = [
  {
    askedBy: /"vocabulary"/,
    title: 'Unite the vocabularies',
    apply: (recipe) => withVocabulary(recipe, 'union'),
  },
  {
    askedBy: /"missing".*"keep"/,
    title: 'Keep such tensors',
    apply: (recipe) => withPolicy(recipe, { missing: 'keep' }),
  },
  {
    askedBy: /"shapes".*"overlap"/,
    title: 'Work on the overlap',
    apply: (recipe) => withPolicy(recipe, { shapes: 'overlap' }),
  },
  {
    askedBy: /"shapes".*"keep"/,
    title: 'Keep the leading model’s',
    apply: (recipe) => withPolicy(recipe, { shapes: 'keep' }),
  },
  ...['bfloat16', 'float32'].map((dtype) => ({
    askedBy: new RegExp(`\\b${dtype}\\b`),
    title: `Write as ${dtype}`,
    apply: (recipe: Recipe) => withOutput(recipe, { dtype }),
  })),
];

/** Those that the recipe has taken already are left out. */
export function remediesFor({ cure }: Problem, recipe: Recipe): Remedy[] {
  const present = JSON.stringify(recipe);
  return remedies.filter(({ askedBy, apply }) => askedBy.test(cure) && JSON.stringify(apply(recipe)) !== present);
}
