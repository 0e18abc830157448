import './lineage.css';
import type { JSX } from 'preact';
import { LineageApi } from '../../api/lineage';
import type { Bead, Figure, Lineage } from '../../api/types';
import { commands } from '../../commands';
import { CommandTextButton } from '../../commands/CommandButton';
import { inspection } from '../../context';
import { expressionOf, operandOf } from '../../context/spot';
import type { Subject } from '../../context/subject';
import { showView } from '../../shell/activeView';
import { Section } from '../../ui/Section';
import { Loading, ProblemNote } from '../../ui/states';
import { FigureList } from '../../widgets/FigureList';
import { describeBead } from './beads';
import { measurements, useRefining } from './refine';

const SHARE_TIP = 'The parent’s weight in the mixture that is nearest to the result. The shares sum to 1.';
const DISTANCE_TIP = 'From this parent to the result ÷ the first parent’s norm.';

function hasParents({ model, detail: { node } }: Subject): boolean {
  return Boolean(model.morph) && node.kind !== 'plane' && expressionOf(node.address) === undefined;
}

function selectedTensor(): string | undefined {
  const [model, detail] = [inspection.model.value, inspection.detail.value];
  return model && detail?.tensor && hasParents({ model, detail }) ? detail.node.path : undefined;
}

async function showConflicts(path: string): Promise<void> {
  await inspection.select(`=${operandOf(path)}.conflicts()`);
  showView('heatmap');
}

commands.register({
  id: 'morphView.conflicts',
  title: 'Show where the parents’ signs conflict in this tensor',
  group: 'Morph view',
  enabled: () => selectedTensor() !== undefined,
  run: () => void showConflicts(selectedTensor() ?? ''),
});

function Shares({ lineage: { bead, parents } }: { lineage: Lineage }): JSX.Element {
  return (
    <table class="lineage-shares">
      <thead>
        <tr>
          <th>Parent</th>
          <th data-tip={SHARE_TIP}>Share</th>
          <th data-tip={DISTANCE_TIP}>Distance</th>
        </tr>
      </thead>
      <tbody>
        {bead.parents.map(({ parent, share, distance }) => (
          <tr key={parent}>
            <td>{parents[parent]}</td>
            <td class="number">{share.text}</td>
            <td class="number">{distance.text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Parents({ model, detail: { node, tensor } }: Subject): JSX.Element {
  const { value, problem } = useRefining<Lineage>({
    model: model.id,
    // A group's exact figures are the Morph view's work.
    key: [node.address, tensor ? inspection.values.value : measurements.value],
    ask: (request, signal) => new LineageApi(model.id).of(node.address, request, signal),
    measures: tensor !== undefined,
  });
  const lineage = value?.bead.address === node.address ? value : undefined;
  const isKnown = lineage !== undefined && lineage.bead.figures.length > 0;
  return (
    <Section
      title="Parents"
      aside={lineage?.bead.standing === 'estimate' && <span class="mark warning">estimate</span>}
    >
      {problem && <ProblemNote problem={problem} />}
      {!lineage && !problem && <Loading label="Sampling" />}
      {lineage && <p class="lineage-sentence">{describeBead(lineage.bead, lineage.parents).map(closed).join(' ')}</p>}
      {isKnown && <Shares lineage={lineage} />}
      {isKnown && <FigureList figures={figuresOf(lineage.bead)} />}
      {tensor && isKnown && lineage.bead.signs !== '' && (
        <CommandTextButton command="morphView.conflicts" label="Show the conflicts" />
      )}
    </Section>
  );
}

/** With one parent, most figures are undefined by nature. */
function figuresOf({ figures, signs }: Bead): Figure[] {
  return signs === '' ? figures.filter(({ value }) => typeof value === 'number') : figures;
}

function closed(sentence: string): string {
  return sentence.endsWith('.') ? sentence : `${sentence}.`;
}

/** Where a node of a morph lies among its parents. */
export function ParentsSection(subject: Subject): JSX.Element | null {
  return hasParents(subject) ? <Parents {...subject} /> : null;
}
