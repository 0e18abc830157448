import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { api } from '../api/client';
import { describeCommand } from '../commands';
import { inspection } from '../context';
import { useScalar } from '../context/scalar';
import type { Subject } from '../context/subject';
import { FilterChip, OutsideFilter } from '../query/FilterMarks';
import { activeView, isOffered, offeredViews, showDimension, showView } from '../shell/activeView';
import { DIMENSIONS, type View } from '../shell/views';
import { HealthMarks } from '../ui/health';
import { Switch } from '../ui/Switch';
import { useSize } from '../ui/size';
import { Empty, ProblemNote } from '../ui/states';
import { PendingState } from '../views/analysis/PendingState';
import { ChangeMark, Incomparable, showsChange } from '../views/change';
import { derivationOf } from '../views/derivation';
import { NotCaptured } from '../views/recorded/NotCaptured';
import { isRoundTrip } from '../views/whatif';
import { Uncalibrated } from '../views/whatif/Uncalibrated';
import { Breadcrumb } from '../widgets/Breadcrumb';
import { RemoteState, RemoteStrip } from './Remote';

function Content({
  view: { needsValues, drawsTiles, Component },
  model,
  detail,
}: Subject & { view: View }): JSX.Element {
  const values = inspection.values.value;
  const { match, health } = detail.node;
  const { recorded, problem } = detail.tensor ?? {};
  if (recorded && problem) {
    const isEnough = !needsValues || (drawsTiles && recorded.tiles);
    return isEnough ? (
      <Component model={model} detail={detail} />
    ) : (
      <NotCaptured recorded={recorded} problem={problem} />
    );
  }
  if (needsValues && detail.tensor?.problem && match && health.unreadable === 0) {
    return <Incomparable match={match} problem={detail.tensor.problem} />;
  }
  if (needsValues && detail.tensor?.problem) {
    return (
      <Empty title="This tensor cannot be read">
        <ProblemNote problem={detail.tensor.problem} />
      </Empty>
    );
  }
  const isRemote = values === 'remote' || values === 'fetching';
  if (needsValues && isRemote && !(drawsTiles && detail.tensor?.indexOnly)) {
    return <RemoteState detail={detail} />;
  }
  if (needsValues && detail.pending?.costly) {
    return <PendingState model={model} detail={detail} />;
  }
  return (
    <>
      {isRemote && <RemoteStrip detail={detail} />}
      <Component model={model} detail={detail} />
    </>
  );
}

/** Pixels: of a letter and the padding in a view's name, and of the rest of the bar with a breadcrumb worth reading. */
const WIDTHS = { letter: 6, padding: 14, rest: 340, filter: 120 };

/** The views of the active one's dimension: side by side, or in a list where they would crowd out the breadcrumb. */
function Siblings({ view, room }: { view: View; room: number }): JSX.Element {
  const siblings = offeredViews.value
    .filter(({ dimension }) => dimension === view.dimension)
    .map(({ id, title }) => ({ value: id, label: title }));
  const names = siblings.reduce((sum, { label }) => sum + WIDTHS.letter * label.length + WIDTHS.padding, 0);
  const needed = names + WIDTHS.rest + (inspection.filter.value ? WIDTHS.filter : 0);
  if (room === 0 || needed <= room || siblings.length === 1) {
    return <Switch label="View" options={siblings} value={view.id} onChange={showView} />;
  }
  return (
    <select class="field" aria-label="View" value={view.id} onChange={(event) => showView(event.currentTarget.value)}>
      {siblings.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

function ViewSwitches({ view, room }: { view: View; room: number }): JSX.Element {
  const dimensions = DIMENSIONS.filter(isOffered).map((value) => {
    return { value, label: value, tip: describeCommand(`view.${value}`) };
  });
  return (
    <>
      <Siblings view={view} room={room} />
      {dimensions.length > 1 && (
        <Switch
          label="Dimension"
          options={dimensions}
          value={view.dimension}
          onChange={(dimension) => dimension !== view.dimension && showDimension(dimension)}
        />
      )}
    </>
  );
}

/** What a view has derived from a tensor is named in words, after the way to that tensor. */
function Whereabouts({ model, detail }: Subject): JSX.Element {
  const index = useScalar().value?.index;
  const derivation = derivationOf(detail.node.address);
  const { value: source } = useAnswer(
    [model.id, derivation?.source],
    derivation && ((signal) => api.model(model.id).detail(derivation.source, signal)),
  );
  const ancestors = derivation && source ? [...source.ancestors, source.node] : detail.ancestors;
  return <Breadcrumb label="Breadcrumb" detail={{ ...detail, ancestors }} index={index} title={derivation?.title} />;
}

/** The middle of the frame: where the selection lies, and the active view of it. */
export function Stage({ model, detail }: Subject): JSX.Element {
  const view = activeView.value;
  const stage = useRef<HTMLDivElement>(null);
  const { width } = useSize(stage);
  return (
    <div class="stage" ref={stage} data-view={view?.id}>
      <header class="stage-bar">
        <Whereabouts model={model} detail={detail} />
        {isRoundTrip(detail) && <Uncalibrated />}
        {view?.needsValues && showsChange.value && <ChangeMark />}
        <HealthMarks node={detail.node} />
        <span class="spacer" />
        <FilterChip />
        {view && <ViewSwitches view={view} room={width} />}
      </header>
      <OutsideFilter detail={detail} />
      {view && <Content view={view} model={model} detail={detail} />}
    </div>
  );
}
