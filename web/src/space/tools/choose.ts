// What a click or a finished drag selects.
import type { Region } from '../../api/types';
import { isToggling } from '../../commands/keys';
import { inspection } from '../../context';
import type { Change } from '../../context/sets';
import { expressionOf } from '../../context/spot';
import { centerOf, type Pixel } from '../geometry';
import type { Frame, Hit } from '../scene';
import { rememberClick } from './anchor';
import { emphasisOf, subjectOf } from './emphasis';
import { markOf } from './mark';
import { addEnd, toggleProbe } from './marks';
import { encloses } from './outline';
import { isMarking, tool } from './tool';

/** Takes a click that was no drag. One on nothing leaves the selection, since some views show nothing else. */
export function choose(hit: Hit | undefined, event: MouseEvent): void {
  if (hit && isMarking()) {
    putMark(hit);
    return;
  }
  const subject = hit?.address || hit?.solid?.members;
  if (!hit || !subject) {
    return;
  }
  if (isToggling(event) && expressionOf(subject) === undefined) {
    void inspection.sets.select('toggle', subject, hit.address || undefined);
  } else if (hit.address) {
    void inspection.selectWithin(hit.address, hit.cell ? { cell: hit.cell } : { region: hit.region });
  } else {
    void inspection.sets.select('replace', subject);
  }
}

/** A computed matrix is no node of the model, and is marked by its expression. */
function putMark(hit: Hit): void {
  const address = hit.address || hit.solid?.face?.address;
  if (address) {
    const mark = markOf({ ...hit, address });
    rememberClick(mark, hit.point);
    (tool.value === 'measure' ? addEnd : toggleProbe)(mark);
  }
}

export function changeFor({ shiftKey, altKey }: Pick<MouseEvent, 'shiftKey' | 'altKey'>): Change {
  if (altKey) {
    return 'remove';
  }
  return shiftKey ? 'add' : 'replace';
}

/** Selects the closed solids whose middles an outline holds, those behind others too. The filter's rejects are passed over. */
export function selectEnclosed(outline: readonly Pixel[], frame: Frame, change: Change): void {
  const enclosed = frame.closed.filter((solid) => {
    const middle = frame.project(centerOf(solid));
    return middle !== undefined && encloses(outline, middle) && emphasisOf(solid) !== 'dimmed';
  });
  const subjects = enclosed.map(subjectOf).filter((subject) => subject && expressionOf(subject) === undefined);
  if (subjects.length > 0) {
    void inspection.sets.select(change, subjects);
  }
}

/** The cells from one corner's to the other's, if both lie on one matrix. It snaps to whole tiles where they do. */
export function regionBetween(from: Hit | undefined, to: Hit | undefined): Region | undefined {
  const [first, last] = [from, to].map((hit) => hit && markOf(hit).region);
  if (!first || !last || from?.address !== to?.address || first.matrix !== last.matrix) {
    return undefined;
  }
  const row = Math.min(first.row, last.row);
  const col = Math.min(first.col, last.col);
  const rows = Math.max(first.row + first.rows, last.row + last.rows) - row;
  const cols = Math.max(first.col + first.cols, last.col + last.cols) - col;
  return { matrix: first.matrix, row, col, rows, cols };
}
