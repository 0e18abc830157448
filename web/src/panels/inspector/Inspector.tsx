import './inspector.css';
import './figures.css';
import './bars.css';
import './commands';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Asked, useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Cell, Detail, Fact, Figures, Node } from '../../api/types';
import { describeCommand, runCommand } from '../../commands';
import { CommandButton } from '../../commands/CommandButton';
import { MatchSections } from '../../compare/MatchSection';
import { isPair } from '../../compare/pair';
import { engine, inspection } from '../../context';
import { isReadOnly } from '../../context/readOnly';
import { useScalar } from '../../context/scalar';
import { expressionOf } from '../../context/spot';
import type { Subject } from '../../context/subject';
import { StepsSection } from '../../morph/StepsSection';
import { Typeset } from '../../query/Typeset';
import type { Panel } from '../../shell/panels';
import { Breakable, Facts, References } from '../../ui/Facts';
import { formatBytes, formatCount, formatPlural } from '../../ui/format';
import { gridFact } from '../../ui/grid';
import { describeContents, readableName } from '../../ui/health';
import { Icon, IconButton } from '../../ui/Icon';
import { Section } from '../../ui/Section';
import { Loading, ProblemState } from '../../ui/states';
import { ParentsSection } from '../../views/morph/ParentsSection';
import { QuantisationSection } from '../../views/quantisation/Section';
import { FigureList } from '../../widgets/FigureList';
import { AnalysisSection } from './AnalysisSection';
import { MagnitudesSection, partialMark, ValuesSection } from './Histograms';
import { NotesSection } from './NotesSection';
import { PinsSection } from './PinsSection';
import { PluginFigures } from './PluginFigures';
import { RegionSection } from './RegionSection';
import { RemoteFigures, RemoteTokens } from './RemoteSections';
import { ChannelsSection } from './run/ChannelsSection';
import { ExpertSection } from './run/ExpertSection';
import { ModuleSection } from './run/ModuleSection';
import { ScalarSection } from './ScalarSection';
import { SelectionSection } from './SelectionSection';
import { traitsOf } from './storage';
import { TraitList } from './TraitList';

function Title({ node }: { node: Node }): JSX.Element {
  const expression = expressionOf(node.address);
  const kind = node.kind === 'model' && isPair() ? 'comparison' : node.kind;
  return (
    <header class="inspector-title">
      <Icon name={node.kind} />
      <h2>{expression === undefined ? <Breakable text={readableName(node)} /> : <Typeset text={expression} />}</h2>
      <p class="muted">
        {expression === undefined ? node.role || kind : 'computed as it is read'}{' '}
        {node.inferred && (
          <span
            class="mark warning"
            data-tip="The file does not name this tensor’s module. Facts says how it was found."
          >
            inferred
          </span>
        )}
      </p>
      <p class="muted number">
        {describeContents(node)} · {expression !== undefined && 'from '}
        {formatBytes(node.bytes)}
      </p>
      <div class="inspector-actions">
        {!isReadOnly.value && (
          <IconButton
            icon="pin"
            label="Pin"
            tip={describeCommand('pin')}
            pressed={inspection.selectedPin.value ? true : undefined}
            onClick={() => runCommand('pin')}
          />
        )}
        <CommandButton id="note.add" icon="note" />
        <CommandButton id="bookmark.add" icon="bookmark" />
      </div>
    </header>
  );
}

function lacksShards(): boolean {
  return !inspection.detail.value?.tensor && Boolean(inspection.model.value?.incomplete);
}

function isPartial({ covered, tensors }: Figures): boolean {
  return covered > 0 && (covered < tensors || lacksShards());
}

function Coverage({ figures }: { figures: Figures }): JSX.Element | null {
  const { covered, tensors } = figures;
  if (lacksShards()) {
    return <p class="muted">A shard is lost, so sizes and figures may leave tensors out.</p>;
  }
  if (covered >= tensors) {
    return null;
  }
  return (
    <p class="muted">
      {covered === 0
        ? 'From headers alone: no tensor here is indexed.'
        : `Sizes aside, these cover ${formatCount(covered)} of ${formatPlural(tensors, 'tensor')}.`}
    </p>
  );
}

function FiguresSection({ asked, model, detail }: Subject & { asked: Asked<Figures> }): JSX.Element {
  const { value, problem, retry } = asked;
  const metrics = engine.metrics.value;
  // Those of explicit analysis have a section of their own.
  const figures = value?.figures.filter(({ id }) => metrics.get(id)?.cost !== 'analysis');
  return (
    <Section title="Figures" aside={value && isPartial(value) && partialMark}>
      {value && <Coverage figures={value} />}
      {figures && <TraitList traits={traitsOf(model, detail)} />}
      {figures && <FigureList figures={figures} />}
      {figures && <PluginFigures model={model} detail={detail} beside={figures} />}
      {value && value.covered > 0 && value.tensors < detail.node.tensors && (
        <p class="faint">{model.run ? 'Captures, buffers' : 'Buffers'} and tied copies count only toward the sizes.</p>
      )}
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {!value && !problem && <Loading label="Indexing" />}
    </Section>
  );
}

function MissingFigures({ detail }: { detail: Detail }): JSX.Element | null {
  if (detail.node.match?.comparable === false) {
    return null;
  }
  const values = inspection.values.value;
  if (values === 'remote' || values === 'fetching') {
    return <RemoteFigures detail={detail} />;
  }
  return (
    <Section title="Figures">
      <p class="muted">
        {values === 'pending'
          ? 'They follow once the analysis has run.'
          : 'There are none, since the values cannot be read.'}
      </p>
    </Section>
  );
}

function factsOf(detail: Detail, cell: Cell | undefined): Fact[] {
  const { node, tensor } = detail;
  const axes = (tensor?.axes ?? []).map(({ meaning }, axis) => `${meaning || 'unnamed'} ${node.shape[axis]}`);
  const facts = [
    { label: 'Block', value: node.block },
    { label: 'Axes', value: axes.join(' × ') },
    gridFact(detail, cell),
    ...(tensor?.facts ?? []),
  ];
  return facts.filter(({ value }) => value !== '');
}

function Names({ model, detail: { node } }: Subject): JSX.Element {
  const expression = expressionOf(node.address);
  if (expression !== undefined) {
    return <Facts facts={[{ label: 'Expression', value: expression }]} copyable />;
  }
  const placedBy = model.facts.filter(({ label }) => label === 'Placed by' || label === 'Also claimed by');
  return node.kind === 'model' ? (
    <>
      <Facts facts={[{ label: 'Reference', value: model.ref }]} copyable />
      {placedBy.length > 0 && <Facts facts={placedBy} />}
    </>
  ) : (
    <References of={node} />
  );
}

function Inspector({ model, detail }: Subject): JSX.Element {
  const { node, tensor } = detail;
  const values = inspection.values.value;
  const hasFigures = !tensor || values === 'ready' || values === 'recorded' || tensor.indexOnly === true;
  // A tensor's figures are complete at once, while a group's grow with the index.
  const figures = useAnswer(
    [node.address],
    hasFigures ? (signal) => api.model(model.id).figures(node.address, signal) : undefined,
    tensor ? undefined : inspection.revision.value,
  );
  const scalar = useScalar();
  const selection = inspection.selection.value;
  const many = inspection.many.value;
  const within = values === 'ready' ? selection.kind : 'node';
  const marked = scalar.value && Number(scalar.value.text);

  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (within === 'cell' || within === 'region' || many !== undefined) {
      scroller.current?.scrollTo({ top: 0 });
    }
  }, [within, many !== undefined]);

  return (
    <div class="inspector" ref={scroller} tabIndex={-1} data-focus>
      {many !== undefined && <SelectionSection set={many} />}
      <Title node={node} />
      {within === 'cell' && <ScalarSection asked={scalar} detail={detail} />}
      {selection.kind === 'region' && within === 'region' && (
        <RegionSection model={model} detail={detail} region={selection.region} whole={figures.value} />
      )}
      {node.match && <MatchSections node={node} match={node.match} figures={hasFigures ? figures.value : undefined} />}
      <ExpertSection model={model} detail={detail} />
      <ChannelsSection model={model} detail={detail} />
      <ModuleSection model={model} detail={detail} />
      <StepsSection model={model} detail={detail} />
      <QuantisationSection model={model} detail={detail} />
      <ParentsSection model={model} detail={detail} />
      {values === 'ready' && <RemoteTokens model={model} detail={detail} />}
      <NotesSection model={model} detail={detail} />
      <PinsSection selected={hasFigures ? figures.value : undefined} node={node} />
      {tensor && values === 'ready' && <ValuesSection model={model} detail={detail} marked={marked} />}
      {hasFigures && <FiguresSection asked={figures} model={model} detail={detail} />}
      {!hasFigures && <MissingFigures detail={detail} />}
      {tensor && hasFigures && <AnalysisSection model={model} detail={detail} />}
      {figures.value && (
        <MagnitudesSection octaves={figures.value.octaves} isPartial={isPartial(figures.value)} marked={marked} />
      )}
      <Section title="Facts">
        <Names model={model} detail={detail} />
        <Facts facts={factsOf(detail, selection.kind === 'cell' ? selection.cell : undefined)} />
      </Section>
    </div>
  );
}

export const inspectorPanel: Panel = {
  id: 'inspector',
  title: 'Inspector',
  side: 'right',
  key: 'I',
  Component: Inspector,
};
