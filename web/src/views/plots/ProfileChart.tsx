import type { JSX } from 'preact';
import type { Metric, Profile, ProfilePoint } from '../../api/types';
import { inspection } from '../../context';
import { showView } from '../../shell/activeView';
import { look } from '../../space/look';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { dotsPath, formatPoint, linePath, nearest, type Point } from '../../ui/chart/paths';
import { type Axis, parseRange, type Range, rangeAround, Scale, type Tick } from '../../ui/chart/scale';
import { formatBytes, formatCompact, formatCount, formatValue } from '../../ui/format';
import { type Marked, pointsOf, type Role, stacksOf, usualAxis } from './roles';
import { over, profileAxis, profileZoom, setZoom } from './settings';

const REACH = 40;
const UNLIT = 0.35;
const DOTS_APART = 7;
const FAULT_STRIP = 5;

function formatPercent(value: number): string {
  return `${formatValue(100 * value, 6)}%`;
}

const TICK_FORMATS: Partial<Record<Metric['unit'], (value: number) => string>> = {
  bytes: formatBytes,
  count: formatCompact,
  share: formatPercent,
  relative: formatPercent,
};

/** Stays in the profile as it stands, though the tensor has views and defaults of its own. */
export function selectPoint(profile: Profile, { address }: { address: string }, passing = false): void {
  showView('profile');
  if (profile.hasExperts) {
    over.keep(profile.over);
  }
  void inspection.select(address, { passing });
}

function horizontalAxis(profile: Profile, range: Range): Axis {
  const ticks = (room: number): Tick[] => {
    const least = (range[1] - range[0]) / room / 2;
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(least)));
    return profile.places.flatMap(({ number }, value) =>
      number % stride === 0 ? [{ value, label: String(number) }] : [],
    );
  };
  const title = profile.over === 'layers' ? 'Layer' : 'Expert';
  return { title: profile.within ? `${title} of ${profile.within}` : title, range, whole: true, ticks };
}

function verticalAxis({ label, unit }: Metric, points: Marked[], log: boolean): Axis {
  const values = points.map(({ point }) => point.value);
  const [low, high] = rangeAround(values, log);
  const floor = !log && values.every((value) => value >= 0) ? Math.max(low, 0) : low;
  const axis: Axis = { title: label, range: [floor, high], log, whole: unit === 'count' || unit === 'bytes' };
  const format = TICK_FORMATS[unit];
  const ticks = (room: number) =>
    new Scale(axis, 0, room).ticks(1).map(({ value }) => ({ value, label: format?.(value) ?? '' }));
  return format ? { ...axis, ticks } : axis;
}

function pixelOf({ role, point }: Marked, { x, y }: Frame): Point {
  return { x: x.pixel(point.place + role.shift), y: y.pixel(point.value) };
}

function drawRole(profile: Profile, role: Role, opacity: number, frame: Frame): JSX.Element {
  const stackOf = (point: ProfilePoint | undefined) => point && profile.places[point.place]?.stack;
  const isShown = ({ value }: ProfilePoint) => frame.y.shows(value);
  const line = role.points.flatMap((point, k) => [
    ...(stackOf(point) === stackOf(role.points[k - 1]) ? [] : [undefined]),
    isShown(point) ? pixelOf({ role, point }, frame) : undefined,
  ]);
  const medians = new Map(role.points.map((point) => [point.place, pixelOf({ role, point }, frame)]));
  const bars = role.others.map(
    (point) => `M${formatPoint(pixelOf({ role, point }, frame))}V${medians.get(point.place)?.y}`,
  );
  const shown = [...role.points, ...role.others].filter(isShown);
  const isRoomy = frame.x.pixel(1) - frame.x.pixel(0) >= DOTS_APART;
  return (
    <g key={role.label} style={{ color: role.stroke.color }} opacity={opacity} data-role={role.label}>
      <path class="chart-line" opacity={0.5} d={bars.join('')} />
      <path
        class="chart-line"
        style={{ strokeWidth: role.lit ? 2.25 : 1.5 }}
        stroke-dasharray={role.stroke.dash}
        d={linePath(line)}
      />
      <path
        class="chart-dots"
        style={{ strokeWidth: isRoomy ? 5 : 2.5 }}
        d={dotsPath(shown.map((point) => pixelOf({ role, point }, frame)))}
      />
      {shown.map((point) => {
        const { x, y } = pixelOf({ role, point }, frame);
        return point.outlier && <circle key={point.address} class="chart-ring" cx={x} cy={y} r={6} />;
      })}
    </g>
  );
}

function drawFaults({ faults }: Profile, { x, y }: Frame): JSX.Element {
  const width = x.pixel(1) - x.pixel(0);
  const boxes = (height: number) =>
    faults.map(({ place }) => `M${x.pixel(place - 0.5)} ${y.to}h${width}v${height}h${-width}Z`).join('');
  return (
    <g fill={look.value.nonFinite} data-non-finite={faults.length}>
      <path d={boxes(y.from - y.to)} opacity={0.1} />
      <path d={boxes(FAULT_STRIP)} />
    </g>
  );
}

function draw(profile: Profile, roles: Role[], selected: Marked | undefined, frame: Frame): JSX.Element {
  const { x, y } = frame;
  const visible = roles.filter(({ hidden }) => !hidden).sort((a, b) => Number(a.lit) - Number(b.lit));
  const anyLit = visible.some(({ lit }) => lit);
  const bounds = stacksOf(profile).map(({ first }) => (first > 0 ? `M${x.pixel(first - 0.5)} ${y.to}V${y.from}` : ''));
  const at = selected && pixelOf(selected, frame);
  const left = x.pixel(profile.selected - 0.5);
  return (
    <>
      {profile.selected >= 0 && (
        <rect
          class="plot-place"
          x={left}
          y={y.to}
          width={x.pixel(profile.selected + 0.5) - left}
          height={y.from - y.to}
        />
      )}
      {drawFaults(profile, frame)}
      <path class="chart-rule" d={bounds.join('')} />
      {visible.map((role) => drawRole(profile, role, anyLit && !role.lit ? UNLIT : 1, frame))}
      {at && <circle class="chart-selected" cx={at.x} cy={at.y} r={9} />}
    </>
  );
}

function labelStacks(profile: Profile, { x, y }: Frame): (JSX.Element | false)[] {
  return stacksOf(profile).map(({ label, first, last }) => {
    const [left, right] = [Math.max(x.pixel(first - 0.5), x.from), Math.min(x.pixel(last + 0.5), x.to)];
    return (
      right - left > 6 * label.length && (
        <text key={label} class="chart-label" x={(left + right) / 2} y={y.to - 5}>
          {label}
        </text>
      )
    );
  });
}

function hitPoint(profile: Profile, points: Marked[], metric: Metric, frame: Frame, pointer: Point): Hit | undefined {
  const distance = ({ role, point }: Marked) => {
    const { x, y } = pixelOf({ role, point }, frame);
    return Math.hypot(x - pointer.x, y - pointer.y);
  };
  const { role, point } = nearest(points, distance, REACH) ?? {};
  if (!role || !point) {
    return undefined;
  }
  const among = `${formatCount(point.among)} ${profile.over === 'layers' ? 'experts' : 'layers'}`;
  return {
    at: pixelOf({ role, point }, frame),
    pick: () => selectPoint(profile, point),
    readout: (
      <>
        <strong>
          {metric.label} {point.text}
        </strong>
        <span class="mono">{point.path}</span>
        {point.among > 1 && (
          <span class="muted">
            {role.points.includes(point) ? 'The median' : 'One'} of {among}
          </span>
        )}
        {point.outlier && <span class="warning">Far from the others of its role</span>}
      </>
    ),
  };
}

/** Left and right follow a line. Up and down go to the role before or after it, at the same place. */
function stepFrom(selected: Marked | undefined, profile: Profile, roles: Role[], by: Point): ProfilePoint | undefined {
  const visible = roles.filter(({ hidden }) => !hidden);
  const place = selected?.point.place ?? profile.selected;
  if (!selected) {
    const role = visible.find(({ lit }) => lit) ?? visible[0];
    return nearest(role?.points ?? [], (point) => Math.abs(point.place - place));
  }
  const points = visible[visible.indexOf(selected.role) + by.y]?.points ?? [];
  const ahead = points.filter((point) => by.x === 0 || (point.place - place) * by.x > 0);
  return nearest(ahead, (point) => Math.abs(point.place - place));
}

interface Props {
  profile: Profile;
  roles: Role[];
  metric: Metric;
  /** The address of the selected node. */
  selected: string;
}

export function ProfileChart({ profile, roles, metric, selected }: Props): JSX.Element {
  const limits: Range = [-0.5, profile.places.length - 0.5];
  const zoom = parseRange(profileZoom.value);
  const range = zoom && zoom[0] >= limits[0] && zoom[1] <= limits[1] ? zoom : limits;
  const log = (profileAxis.chosen ?? usualAxis(profile)) === 'log';
  const all = pointsOf(roles);
  const points = all.filter(({ point }) => point.place >= range[0] && point.place <= range[1]);
  const marked = all.find(({ point }) => point.address === selected);
  const step = (by: Point) => {
    const next = stepFrom(marked, profile, roles, by);
    if (next) {
      selectPoint(profile, next, true);
    }
  };
  return (
    <Chart
      label="Profile"
      x={horizontalAxis(profile, range)}
      y={verticalAxis(metric, points, log)}
      limits={limits}
      onZoom={(zoomed) => setZoom(profileZoom, zoomed)}
      onStep={step}
      draw={(frame) => draw(profile, roles, marked, frame)}
      annotate={(frame) => labelStacks(profile, frame)}
      hit={(frame, pointer) => hitPoint(profile, points, metric, frame, pointer)}
    />
  );
}
