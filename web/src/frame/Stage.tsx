import type { JSX } from 'preact';
import { inspection } from '../context';
import { useScalar } from '../context/scalar';
import type { Subject } from '../panels/registry';
import { FilterChip, OutsideFilter } from '../query/FilterMarks';
import { HealthMarks } from '../ui/health';
import { Switch } from '../ui/Switch';
import { Empty, ProblemNote } from '../ui/states';
import { type View, views } from '../views/registry';
import { Breadcrumb } from './Breadcrumb';
import { RemoteState, RemoteStrip } from './Remote';

const viewParam = inspection.viewParam('view', 'model');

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
  return (
    <>
      {isRemote && <RemoteStrip detail={detail} />}
      <Component model={model} detail={detail} />
    </>
  );
}

/** The middle of the frame: where the selection lies, and the active view of it. */
export function Stage({ model, detail }: Subject): JSX.Element {
  const offered = views.all.value.filter(({ applies }) => applies(detail));
  const view = offered.find(({ id }) => id === viewParam.value) ?? offered[0];
  const options = offered.map(({ id, title }) => ({ value: id, label: title }));
  return (
    <div class="stage">
      <header class="stage-bar">
        <Breadcrumb label="Breadcrumb" detail={detail} index={useScalar().value?.index} />
        <HealthMarks node={detail.node} />
        <span class="spacer" />
        <FilterChip />
        {view && offered.length > 1 && (
          <Switch label="View" options={options} value={view.id} onChange={viewParam.set} />
        )}
      </header>
      <OutsideFilter detail={detail} />
      {view && <Content view={view} model={model} detail={detail} />}
    </div>
  );
}
