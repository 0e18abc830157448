// Keeps the shared sequence and token in step with what is selected in a capture.
import { batch as atOnce, effect, untracked } from '@preact/signals';
import { inspection } from '../../context';
import { batch, run, selectBatch, selectToken, token } from '../../runtime/state';
import { matrixParam } from '../heatmap/settings';
import { type Captured, matricesPerSequence, sequenceOf, tokenOfCell } from './tokens';

function selectedCapture(): Captured | undefined {
  const detail = inspection.detail.value;
  return run.value && detail?.tensor && { shape: detail.node.shape, tensor: detail.tensor };
}

/** A cell selects its token, and a row does. A link that names a token of its own keeps it. */
function followSelection(): void {
  let known: string | undefined;
  effect(() => {
    const [captured, selection] = [selectedCapture(), inspection.selection.value];
    const isLink = known === undefined;
    const isSame = known === JSON.stringify(selection);
    known = run.value && selection.kind !== 'nothing' ? JSON.stringify(selection) : undefined;
    const row = selection.kind === 'region' && selection.region.rows === 1 ? selection.region : undefined;
    const cell = selection.kind === 'cell' ? selection.cell : row;
    const found = captured && cell && tokenOfCell(captured, cell);
    if (found && !isSame && !(isLink && token.peek() !== undefined)) {
      untracked(() => atOnce(() => selectToken(found.position, found.sequence)));
    }
  });
}

/** Of the shown matrix and the shared sequence, whichever has changed takes the other along. */
function followSequence(): void {
  let known: number | undefined;
  effect(() => {
    const [captured, selection, sequence] = [selectedCapture(), inspection.selection.value, batch.value];
    const within =
      selection.kind === 'cell' ? selection.cell : selection.kind === 'region' ? selection.region : undefined;
    const matrix = Number(matrixParam.value ?? within?.matrix);
    const hasMoved = known !== undefined && known !== sequence;
    known = captured && sequence;
    const each = captured && matricesPerSequence(captured);
    const isOfBatch = captured?.shape[0] === run.value?.tokens?.texts.length;
    if (!captured || !each || !isOfBatch || !Number.isInteger(matrix) || sequenceOf(captured, matrix) === sequence) {
      return;
    }
    untracked(() => {
      if (hasMoved) {
        matrixParam.set(String(sequence * each + (matrix % each)));
      } else {
        selectBatch(sequenceOf(captured, matrix));
      }
    });
  });
}

followSelection();
followSequence();
