import { signal } from '@preact/signals';
import { inspection } from '../../context';
import { formatPose, type Pose, parsePose, partWay } from './pose';
import { eyeParam } from './settings';

/** In milliseconds. */
const FLIGHT = 280;
const REST = 200;

/** The poses of the scenes that were left, so that each view comes back as it was. The URL holds only one. */
const left = new Map<string, Pose>();
const MOST_LEFT = 64;

/** A short mark of a scene's key, which tells whose pose the URL holds. */
function markOf(key: string): string {
  const hash = [...key].reduce((sum, letter) => (Math.imul(sum, 31) + letter.charCodeAt(0)) >>> 0, 7);
  return (hash % 36 ** 4).toString(36);
}

/** The pose of one scene: where the user has put the camera, its flights, and its place in the URL. */
export class Rig {
  /** It is absent while the camera is at home, where it follows the scene's size and the window's. */
  private readonly chosen = signal<Pose | undefined>(undefined);
  private readonly flight = signal<{ from: Pose; start: number } | undefined>(undefined);
  /** The pose came with a link, and not from an earlier visit. */
  readonly isLinked: boolean;
  private readonly mark: string;
  private readonly memory: string;
  private written: string | undefined;
  private timer = 0;

  constructor(key: string) {
    this.mark = `${markOf(key)},`;
    this.memory = `${inspection.line.peek()} ${key}`;
    this.written = eyeParam.value;
    this.isLinked = this.poseIn(this.written) !== undefined && !left.has(this.memory);
    this.chosen.value = this.poseIn(this.written) ?? left.get(this.memory);
    if (this.chosen.peek()) {
      this.writeSoon();
    }
  }

  get isHome(): boolean {
    return this.chosen.value === undefined;
  }

  get isFlying(): boolean {
    return this.flight.value !== undefined;
  }

  /** Where the camera is, or will be when its flight ends. */
  goal(home: Pose): Pose {
    return this.chosen.value ?? home;
  }

  poseAt(now: number, home: Pose): Pose {
    const flight = this.flight.value;
    const share = flight ? Math.max(now - flight.start, 0) / FLIGHT : 1;
    if (!flight || share >= 1) {
      this.flight.value = undefined;
      return this.goal(home);
    }
    return partWay(flight.from, this.goal(home), share * share * (3 - 2 * share));
  }

  /** Goes to a pose, or home: at once, or by a flight from the one given. */
  move(to: Pose | undefined, from?: Pose): void {
    const flies = from && !matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.flight.value = flies ? { from, start: performance.now() } : undefined;
    this.chosen.value = to;
    this.writeSoon();
  }

  /** Follows Back, Forward and a bookmark, and says whether that has placed the camera. */
  follow(text: string | undefined): boolean {
    if (text === this.written) {
      return false;
    }
    clearTimeout(this.timer);
    this.written = text;
    this.chosen.value = this.poseIn(text);
    return !this.isHome;
  }

  dispose(): void {
    clearTimeout(this.timer);
    const pose = this.chosen.peek();
    left.delete(this.memory);
    if (pose) {
      left.set(this.memory, pose);
    }
    for (const oldest of [...left.keys()].slice(0, -MOST_LEFT)) {
      left.delete(oldest);
    }
  }

  private poseIn(text: string | undefined): Pose | undefined {
    return text?.startsWith(this.mark) ? parsePose(text.slice(this.mark.length)) : undefined;
  }

  /** Each change of the URL renders the panels again, so it waits for the camera to rest. */
  private writeSoon(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => {
      const pose = this.chosen.peek();
      this.written = pose && this.mark + formatPose(pose);
      eyeParam.set(this.written);
    }, REST);
  }
}
