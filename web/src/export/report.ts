// Saves the report that `tmorph diff -o` writes.
import { signal } from '@preact/signals';
import { exchangeForFile, modelRoute, problemOf } from '../api/client';
import { commands } from '../commands';
import { isPair } from '../compare/pair';
import { inspection } from '../context';
import { saveBlob } from '../ui/save';
import { fileStemOf } from './name';

const isWriting = signal(false);

async function saveReport(extension: string): Promise<void> {
  const model = inspection.model.peek();
  if (!model) {
    return;
  }
  const name = `${fileStemOf(model.label)}.${extension}`;
  isWriting.value = true;
  try {
    saveBlob(name, await exchangeForFile(`${modelRoute(model.id)}/report`, { name }, {}));
  } catch (error) {
    inspection.problem.value = problemOf(error);
  } finally {
    isWriting.value = false;
  }
}

const inPair = { group: 'Compare', enabled: () => isPair() && !isWriting.value };

commands.register(
  { id: 'export.report', title: 'Save the report as HTML', run: () => saveReport('html'), ...inPair },
  { id: 'export.markdown', title: 'Save the report as Markdown', run: () => saveReport('md'), ...inPair },
);
