import type { JSX } from 'preact';

const frame = 'M2.5 3.5h11v9h-11z';
const ring = 'M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11z';

/** Strokes on a grid of 16. The first eight are the kinds of node. */
const strokes = {
  model: 'M8 2l5.5 3v6L8 14l-5.5-3V5zM2.5 5L8 8l5.5-3M8 8v6',
  architecture: 'M8 2.5L14 5.5L8 8.5L2 5.5zM2 8.5l6 3l6-3M2 11l6 3l6-3',
  layer: 'M8 4.5L14 8l-6 3.5L2 8z',
  module: 'M4.5 4.5h7v7h-7zM1.5 8h3M11.5 8h3',
  expert: 'M8 3l5 5l-5 5l-5-5z',
  tensor: 'M3.5 3.5h9v9h-9zM6.5 3.5v9M9.5 3.5v9M3.5 6.5h9M3.5 9.5h9',
  part: 'M3.5 3.5h4v9h-4zM10 3.5h2.5V6M12.5 10v2.5H10',
  plane: 'M5.5 4.5h8l-3 7h-8zM9.5 4.5l-3 7M4 8h8',
  next: 'M6.5 4.5L10 8l-3.5 3.5',
  previous: 'M9.5 4.5L6 8l3.5 3.5',
  open: 'M4.5 6.5L8 10l3.5-3.5',
  back: 'M13 8H3M7 4L3 8l4 4',
  forward: 'M3 8h10M9 4l4 4l-4 4',
  up: 'M8 13V3M4 7l4-4l4 4',
  down: 'M8 3v10M4 9l4 4l4-4',
  swap: 'M3 5.5h10M10.5 3L13 5.5L10.5 8M13 10.5H3M5.5 8L3 10.5L5.5 13',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  check: 'M3.5 8.5l3 3l6-7',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9zM10.3 10.3L14 14',
  command: 'M3.5 4.5L7 8l-3.5 3.5M8.5 11.5h4',
  folder: 'M2 3.5h4l1.5 1.5H14v7.5H2z',
  download: 'M8 2.5v8M4.5 7L8 10.5L11.5 7M3 13.5h10',
  error: `${ring}M6 6l4 4M10 6l-4 4`,
  warning: 'M8 2.5L14 13H2zM8 6.5v3M8 11.2v.1',
  theme: `${ring}M8 2.5v11M8 5h4.5M8 8h5.5M8 11h4.5`,
  keys: 'M1.5 4.5h13v7h-13zM4 7h.1M6.7 7h.1M9.3 7h.1M12 7h.1M5.5 9.5h5',
  bookmark: 'M4.5 2.5h7v11L8 10.5l-3.5 3z',
  note: 'M3 3h10v7.5H8L5.5 13v-2.5H3zM5.5 5.5h5M5.5 8h3',
  pin: 'M5.5 2.5h5M6.5 2.5v4L4.5 9.5h7l-2-3v-4M8 9.5V14',
  edit: 'M3 13l.7-3L11 2.7L13.3 5L6 12.3zM9.5 4.2l2.3 2.3',
  delete: 'M3 4.5h10M6.5 4.5v-2h3v2M4.5 4.5l.5 9h6l.5-9',
  run: 'M5 3.5L12.5 8L5 12.5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  narrow: 'M2.5 3.5h11L9.3 8.5V13l-2.6-1.5v-3z',
  project: 'M4 2h5.5L12.5 5v9H4zM9.5 2v3h3M6 8.5h4.5M6 11h4.5',
  pointer: 'M4 2.5v10l2.8-2.6l1.7 3.9l1.8-.8l-1.7-3.8H12z',
  row: 'M2 6.5h12v3H2zM2 3.5h12M2 12.5h12',
  column: 'M6.5 2h3v12h-3zM3.5 2v12M12.5 2v12',
  head: 'M5.5 5.5h5v8h-5zM5.5 3.5v-1h5v1M2.5 5.5v8M13.5 5.5v8',
  tile: 'M5.5 2v12M10.5 2v12M2 5.5h12M2 10.5h12M7.5 7.5h1v1h-1z',
  box: 'M2.5 5V2.5H5M7 2.5h2M11 2.5h2.5V5M13.5 7v2M13.5 11v2.5H11M9 13.5H7M5 13.5H2.5V11M2.5 9V7',
  lasso: 'M4.5 10.5C1 9 1.5 3 8 3s7.5 6.5 1 7.5M6 9a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3zM6 12c0 1.2-.5 2-2 2',
  hidden: 'M2 6.5C4.5 10.5 11.5 10.5 14 6.5M8 9.5V12M4.5 8.7L3 10.7M11.5 8.7l1.5 2',
  measure: 'M2 11l9-9l3 3l-9 9zM4.5 8.5L6 10M6.5 6.5l1 1M8.5 4.5L10 6',
  probe: 'M8 4a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM8 1.5V6M8 10v4.5M1.5 8H6M10 8h4.5',
  frame: 'M2.5 5.5v-3h3M10.5 2.5h3v3M13.5 10.5v3h-3M5.5 13.5h-3v-3M6.5 6.5h3v3h-3z',
  perspective: 'M5 3.5h6l3.5 9h-13zM8 3.5v9M3.6 7h8.8',
  orthographic: 'M2.5 3.5h11v9h-11zM8 3.5v9M2.5 8h11',
  add: 'M8 3.5v9M3.5 8h9',
  subtract: 'M3.5 8h9',
  undo: 'M5.5 3.5l-3 3l3 3M2.5 6.5H10a3.25 3.25 0 0 1 0 6.5H7',
  redo: 'M10.5 3.5l3 3l-3 3M13.5 6.5H6a3.25 3.25 0 0 0 0 6.5h3',
  curve: 'M2.5 12L6 5.5l4 4.5l3.5-6',
  nodes: 'M1.5 3h4v3.5h-4zM1.5 9.5h4V13h-4zM10.5 6.25h4v3.5h-4zM5.5 4.75L10.5 7.5M5.5 11.25l5-2.75',
  eye: 'M1.5 8C4.5 3.2 11.5 3.2 14.5 8C11.5 12.8 4.5 12.8 1.5 8zM8 6.3a1.7 1.7 0 1 0 0 3.4a1.7 1.7 0 0 0 0-3.4z',
  layout: `${frame}M6 3.5v9M6 9h7.5`,
  left: `${frame}M6.5 3.5v9`,
  right: `${frame}M9.5 3.5v9`,
  below: `${frame}M2.5 9.5h11`,
};

export type IconName = keyof typeof strokes;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={strokes[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  /** The label, unless given. */
  tip?: string;
  disabled?: boolean;
  pressed?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, tip = label, disabled, pressed, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-pressed={pressed}
      data-tip={tip}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
