import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { PlotApi } from '../../api/plot';
import type { Metric, Profile, ProfileRequest } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { useOffer } from '../../commands/offer';
import { engine, inspection } from '../../context';
import { metricOf } from '../../context/figures';
import { appliedFilter } from '../../context/filter';
import type { Subject } from '../../context/subject';
import { look } from '../../space/look';
import { Legend, type LegendEntry } from '../../ui/chart/Legend';
import { formatCount, formatPlural } from '../../ui/format';
import { Empty, ProblemNote } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { useRequest } from '../../widgets/OnRequest';
import { along } from '../course/settings';
import { offers } from './commands';
import { FigureSelect } from './FigureSelect';
import { Plot } from './Plot';
import { ProfileChart, selectPoint } from './ProfileChart';
import { describePlace, outliersOf, type Role, rolesOf, toggled, usualAxis } from './roles';
import { hiddenRolesParam, kinds, metricParam, over, profileAxis } from './settings';

const LISTED_OUTLIERS = 3;

function legendOf(roles: Role[]): LegendEntry[] {
  return roles.map(({ label, stroke, hidden }) => ({
    label,
    ...stroke,
    hidden,
    tip: 'Click to hide or show it. With Shift, to see it alone.',
    toggle: (alone) => hiddenRolesParam.set(toggled(roles, label, alone)),
  }));
}

function Outliers({
  profile,
  roles,
  selected,
}: {
  profile: Profile;
  roles: Role[];
  selected: string;
}): JSX.Element | null {
  const outliers = outliersOf(roles);
  const next = outliers[(outliers.findIndex(({ point }) => point.address === selected) + 1) % outliers.length];
  useOffer(offers.nextOutlier, next && (() => selectPoint(profile, next.point)));
  if (outliers.length === 0) {
    return profile.faults.length > 0 ? null : (
      <span class="faint">No tensor stands far from the others of its role</span>
    );
  }
  return (
    <>
      <span
        class="muted"
        data-tip="Ringed: over 4 robust deviations from the median of its role, and over 1.5 times above or below it."
      >
        ○ {formatPlural(outliers.length, 'outlier')}
      </span>
      {outliers.slice(0, LISTED_OUTLIERS).map(({ role, point }) => (
        <button
          key={point.address}
          type="button"
          class="link"
          data-tip={point.path}
          onClick={() => selectPoint(profile, point)}
        >
          {describePlace(profile, point.place)} {role.label} <span class="muted">{point.text}</span>
        </button>
      ))}
      {outliers.length > LISTED_OUTLIERS && <CommandTextButton command="profile.nextOutlier" label="Next" />}
    </>
  );
}

function Faults({ profile }: { profile: Profile }): JSX.Element | null {
  const [first] = profile.faults;
  return first ? (
    <button
      type="button"
      class="link"
      data-tip="Figures leave out NaN and Inf."
      onClick={() => selectPoint(profile, first)}
    >
      <span style={{ color: look.value.nonFinite }}>■</span> NaN or Inf in{' '}
      {formatPlural(profile.faults.length, profile.over === 'layers' ? 'layer' : 'expert')}, as in {first.path}
    </button>
  ) : null;
}

interface PendingProps {
  profile: Profile;
  metric: Metric;
  /** Tells one profile from another. */
  asked: string;
  compute: (signal: AbortSignal) => Promise<unknown>;
}

/** The index fills in by itself. An analysis waits for the user. */
function Pending({ profile: { pending, cost }, metric, asked, compute }: PendingProps): JSX.Element {
  const request = useRequest([asked], async (confirmed, signal) => confirmed && compute(signal));
  const isAnalysis = metric.cost === 'analysis' || cost !== '';
  useOffer(offers.compute, isAnalysis && !request.isRunning ? request.run : undefined);
  if (!isAnalysis) {
    return <span class="muted">{formatPlural(pending, 'tensor')} not indexed yet</span>;
  }
  const builtIn = engine.metrics.value.has(metric.id) ? 'singular values' : 'analysis';
  const what = metric.cost === 'plugin' ? 'plugin’s figure' : builtIn;
  const work = `${what} of ${formatCount(pending)} ${pending === 1 ? 'matrix' : 'matrices'}`;
  return request.isRunning ? (
    <>
      <span class="spinner" aria-busy="true" />
      <span class="muted">Computing the {work}</span>
      <button type="button" class="button" onClick={request.cancel}>
        Cancel
      </button>
    </>
  ) : (
    <>
      {request.problem && <ProblemNote problem={request.problem} />}
      <span>
        This needs the {work}: {cost}
      </span>
      <CommandTextButton command="profile.compute" label="Run" primary />
    </>
  );
}

function Nothing({ profile, metric }: { profile: Profile; metric: Metric }): JSX.Element {
  if (profile.pending + profile.remote > 0) {
    return <Empty title={`${metric.label} is not known yet`} />;
  }
  if (profile.places.length > 0) {
    return <Empty title={`${metric.label} is not defined for these tensors`} />;
  }
  const what = profile.tensors === 'all' ? 'tensors' : profile.tensors;
  return (
    <Empty title="Nothing to profile">
      <p>
        No {what} {appliedFilter.value && 'that pass the filter '}lie in numbered {profile.over}.
      </p>
    </Empty>
  );
}

/** A figure over layers or experts, with a line for each role. */
export function ProfileView({ model, detail: { node } }: Subject): JSX.Element {
  const metric = metricOf(metricParam.value ?? (model.sides ? 'relf' : 'rms'));
  const routes = new PlotApi(model.id, node.address);
  const request: ProfileRequest = {
    metric: metric.id,
    over: over.chosen ?? '',
    tensors: kinds.chosen ?? '',
    filter: appliedFilter.value ?? '',
    compute: false,
  };
  const asked = JSON.stringify([model.id, request]);
  // Tensors are analysed one after another within a single job, which alone would change no revision.
  const progress = engine.status.value?.tasks.map(({ done, isJob }) => isJob && done).join();
  const revision = `${inspection.revision.value} ${progress}`;
  const answer = useAnswer([asked, node.address], (signal) => routes.profile(request, signal), revision);
  const shown = answer.value;
  const compute = (signal: AbortSignal) => routes.profile({ ...request, compute: true }, signal).then(answer.retry);

  const tools = (
    <>
      {model.run && <ChoiceSwitch choice={along} />}
      <FigureSelect label="Figure" value={metric.id} onChange={(id) => metricParam.set(id)} />
      {shown?.hasExperts && <ChoiceSwitch choice={over} value={shown.over} />}
      {shown?.tensors !== 'captures' && <ChoiceSwitch choice={kinds} value={shown?.tensors} />}
      <ChoiceSwitch choice={profileAxis} value={profileAxis.chosen ?? (shown && usualAxis(shown))} />
    </>
  );
  return (
    <Plot answer={answer} waiting="Gathering the figures" tools={tools}>
      {(profile) => {
        const drawn = metricOf(profile.metric);
        const roles = rolesOf(profile, hiddenRolesParam.value);
        const among = roles.some(({ others }) => others.length > 0);
        return (
          <>
            {roles.length > 0 ? (
              <ProfileChart profile={profile} roles={roles} metric={drawn} selected={node.address} />
            ) : (
              <Nothing profile={profile} metric={drawn} />
            )}
            <Legend entries={legendOf(roles)} />
            <div class="plot-footer">
              <Faults profile={profile} />
              {roles.length > 0 && <Outliers profile={profile} roles={roles} selected={node.address} />}
              <span class="spacer" />
              {among && (
                <span class="muted">
                  Median {profile.over === 'layers' ? 'expert' : 'layer'}, with a bar from the least to the greatest
                </span>
              )}
              {profile.remote > 0 && <span class="muted">{formatPlural(profile.remote, 'tensor')} not fetched</span>}
              {profile.pending > 0 && <Pending profile={profile} metric={drawn} asked={asked} compute={compute} />}
            </div>
          </>
        );
      }}
    </Plot>
  );
}
