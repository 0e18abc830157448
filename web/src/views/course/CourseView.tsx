import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { LinksApi } from '../../api/links';
import type { Course, Run } from '../../api/types';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { goToStep } from '../../runtime/state';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { look } from '../../space/look';
import { Legend, type LegendEntry } from '../../ui/chart/Legend';
import type { Point } from '../../ui/chart/paths';
import { parseRange, type Range } from '../../ui/chart/scale';
import { formatCount } from '../../ui/format';
import { Empty } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { useFollowing } from '../plots/following';
import { Plot } from '../plots/Plot';
import { ProfileView } from '../plots/ProfileView';
import { profileAxis, setZoom } from '../plots/settings';
import { CourseChart, type Drawing, layerColor, shadingOf } from './CourseChart';
import { firstNonFinite, type Reading, readingsOf, visit } from './points';
import { along, courseFigure, stepsZoom } from './settings';

/** Until the user chooses, figures that span more than this factor get a logarithmic axis. */
const LOG_FROM = 20;

function isWide(readings: readonly Reading[]): boolean {
  const values = readings.flatMap(({ value }) => (value ? value : [])).toSorted((a, b) => a - b);
  return (values.at(-1) ?? 0) > LOG_FROM * (values[0] ?? 0);
}

function Footer({ drawing, isMap }: { drawing: Drawing; isMap: boolean }): JSX.Element {
  const fault = firstNonFinite(drawing.readings);
  const { spans } = drawing.course;
  return (
    <div class="plot-footer">
      {isMap && <GaugeKey gauge={shadingOf(drawing).gauge} />}
      {fault ? (
        <button type="button" class="link" onClick={() => visit(fault)}>
          <span style={{ color: look.value.nonFinite }}>■</span> NaN or Inf from step{' '}
          {formatCount(fault.nonFinite ?? 0)}, in {fault.line.label}
        </button>
      ) : (
        <span class="faint">Every value here is finite</span>
      )}
      <span class="spacer" />
      {spans.some(({ first, last }) => last > first) && (
        <span class="muted">A point is the greatest of several steps. Zoom in for each.</span>
      )}
    </div>
  );
}

function legendOf({ lines }: Course): LegendEntry[] {
  return lines.map(({ label }, row) => ({ label, color: layerColor(row, lines.length) }));
}

/** Left and right go through the steps, and up and down through the layers. */
function move(by: Point, run: Run, { course, selected }: Drawing): void {
  const step = run.steps[run.steps.indexOf(run.step) + by.x];
  const line = course.lines[course.lines.findIndex(({ address }) => address === selected) - by.y];
  if (by.x !== 0 && step !== undefined) {
    void goToStep(step);
  } else if (by.y !== 0 && line) {
    void inspection.select(line.address, { passing: true });
  }
}

function CourseView({ model, detail: { node }, run }: Subject & { run: Run }): JSX.Element {
  const limits: Range = [(run.steps[0] ?? 0) - 0.5, (run.steps.at(-1) ?? 0) + 0.5];
  const range = parseRange(stepsZoom.value) ?? limits;
  const request = { figure: courseFigure.value, from: Math.floor(range[0]), to: Math.ceil(range[1]) };
  const { busy, ...answer } = useFollowing([model.id, node.address], request, (asked, signal) =>
    new LinksApi(model.id).course(node.address, asked, signal),
  );
  const course = answer.value;
  const rows = useMemo(() => (course ? readingsOf(course) : []), [course]);
  const readings = useMemo(() => rows.flat().filter((each) => each !== undefined), [rows]);
  const axis = profileAxis.chosen ?? (isWide(readings) ? 'log' : 'linear');
  const isMap = along.value === 'map';
  const tools = (
    <>
      <ChoiceSwitch choice={along} />
      <ChoiceSwitch choice={courseFigure} />
      <ChoiceSwitch choice={profileAxis} value={axis} />
    </>
  );
  return (
    <Plot answer={answer} busy={busy} waiting="Reading the steps" tools={tools}>
      {(course) => {
        if (course.lines.length === 0) {
          return (
            <Empty title="Nothing was recorded here">
              <p>Select a capture, or a weight or a module that was traced in this step.</p>
            </Empty>
          );
        }
        const figure = course.figure === 'rms' ? 'RMS' : 'Abs max';
        const drawing = { course, rows, readings, figure, log: axis === 'log', step: run.step, selected: node.address };
        return (
          <>
            <CourseChart
              {...{ drawing, range, limits, isMap }}
              onZoom={(zoomed) => setZoom(stepsZoom, zoomed)}
              onStep={(by) => move(by, run, drawing)}
            />
            {!isMap && <Legend entries={legendOf(course)} />}
            <Footer drawing={drawing} isMap={isMap} />
          </>
        );
      }}
    </Plot>
  );
}

/** The Profile view, which for a run can also go over the steps. */
export function ProfileOrCourse(subject: Subject): JSX.Element {
  const { run } = subject.model;
  return run && along.value !== 'model' ? <CourseView {...subject} run={run} /> : <ProfileView {...subject} />;
}
