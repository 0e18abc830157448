import type { JSX } from 'preact';
import type { Problem } from '../api/types';
import { ProblemNote } from '../ui/states';
import { type Remedy, remediesFor } from './cures';
import type { Recipe } from './recipe';
import { edit } from './state';

interface CurableProps {
  problem: Problem;
  recipe: Recipe | undefined;
  /** It stops nothing. */
  isNotice?: boolean;
  /** Without it, a remedy is an edit of the open morph. */
  onRemedy?: (remedy: Remedy) => void;
}

/** A problem, with a button for each setting that its cure names. */
export function Curable({ problem, recipe, isNotice, onRemedy }: CurableProps): JSX.Element {
  const remedies = recipe ? remediesFor(problem, recipe) : [];
  const take = onRemedy ?? (({ title, apply }: Remedy) => edit(title, apply));
  return (
    <div class={isNotice ? 'curable notice' : 'curable'}>
      <ProblemNote problem={problem} />
      {remedies.length > 0 && (
        <div class="sheet-buttons">
          {remedies.map((remedy) => (
            <button type="button" key={remedy.title} class="button" onClick={() => take(remedy)}>
              {remedy.title}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
