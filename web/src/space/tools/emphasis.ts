import type { Solid } from '../../api/types';
import { isHidden, isOutsideFilter, selectedShare } from '../../context/emphasis';
import type { Emphasis } from '../scene';

/** A solid, or anything else that stands for a node or for several. */
type Drawn = Pick<Solid, 'address' | 'members'>;

/** The text of the set that something stands for. It is empty for mere scenery. */
export function subjectOf({ address, members }: Drawn): string {
  return members || address;
}

/** Reads signals, and asks the engine about what it has not seen before. */
export function emphasisOf(drawn: Drawn): Emphasis {
  const subject = subjectOf(drawn);
  if (subject === '') {
    return 'plain';
  }
  if (isHidden(subject)) {
    return 'hidden';
  }
  const share = selectedShare(subject);
  if (share !== 'none') {
    return share === 'all' ? 'selected' : 'holds-selected';
  }
  return isOutsideFilter(subject) ? 'dimmed' : 'plain';
}
