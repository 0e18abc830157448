import type { JSX } from 'preact';
import { describeCommand } from '../commands';
import { inspection } from '../context';
import { useScalar } from '../context/scalar';
import type { Subject } from '../panels/registry';
import { FilterChip, OutsideFilter } from '../query/FilterMarks';
import { HealthMarks } from '../ui/health';
import { Switch } from '../ui/Switch';
import { Empty, ProblemNote } from '../ui/states';
import { activeView, isOffered, offeredViews, showDimension, showView } from '../views/active';
import { PendingState } from '../views/analysis/OnRequest';
import { DIMENSIONS, type View } from '../views/registry';
import { Breadcrumb } from './Breadcrumb';
import { RemoteState, RemoteStrip } from './Remote';

function Content({ view: { needsValues, Component }, model, detail }: Subject & { view: View }): JSX.Element {
  const values = inspection.values.value;
  if (needsValues && detail.tensor?.problem) {
    return (
      <Empty title="This tensor cannot be read">
        <ProblemNote problem={detail.tensor.problem} />
      </Empty>
    );
  }
  const isRemote = values === 'remote' || values === 'fetching';
  if (needsValues && isRemote) {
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

function ViewSwitches({ view }: { view: View }): JSX.Element {
  const siblings = offeredViews.value
    .filter(({ dimension }) => dimension === view.dimension)
    .map(({ id, title }) => ({ value: id, label: title }));
  const dimensions = DIMENSIONS.filter(isOffered).map((value) => {
    return { value, label: value, tip: describeCommand(`view.${value}`) };
  });
  return (
    <>
      <Switch label="View" options={siblings} value={view.id} onChange={showView} />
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

/** The middle of the frame: where the selection lies, and the active view of it. */
export function Stage({ model, detail }: Subject): JSX.Element {
  const view = activeView.value;
  return (
    <div class="stage">
      <header class="stage-bar">
        <Breadcrumb label="Breadcrumb" detail={detail} index={useScalar().value?.index} />
        <HealthMarks node={detail.node} />
        <span class="spacer" />
        <FilterChip />
        {view && <ViewSwitches view={view} />}
      </header>
      <OutsideFilter detail={detail} />
      {view && <Content view={view} model={model} detail={detail} />}
    </div>
  );
}
