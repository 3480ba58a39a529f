const ring = (x: number, y: number, r: number) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 24. */
const PATHS = {
  today: `${ring(12, 12, 4)}M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4`,
  chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-6l-4 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4z",
  lists: "M3 7l2 2 3.5-4M3 16l2 2 3.5-4M12.5 7.5H21M12.5 16.5H21",
  money: "M5 20v-7M12 20V4M19 20V9",
  people: `${ring(9, 8, 3.5)}M2.5 20a6.5 6 0 0 1 13 0M16 4.7a3.5 3.5 0 0 1 0 6.6M18 14.7a6 6 0 0 1 3.5 5.3`,
  memories: "M8 3h8a2 2 0 0 1 2 2v16l-6-4-6 4V5a2 2 0 0 1 2-2z",
  settings: `M3 7h10M18 7h3M3 17h3M11 17h10${ring(15.5, 7, 2.5)}${ring(8.5, 17, 2.5)}`,
  send: "M12 19V5M6 11l6-6 6 6",
  check: "M6 12.5l4 4 8-9",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L21 21`,
  date: "M6 5h12a2 2 0 0 1 2 2v11a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM4 10h16M8 3v4M16 3v4",
  clock: `${ring(12, 12, 9)}M12 7v5l3 2`,
  repeat: "M4 11V9a3 3 0 0 1 3-3h13l-3-3M20 13v2a3 3 0 0 1-3 3H4l3 3",
  person: `${ring(12, 8, 4)}M4.5 21a7.5 6.5 0 0 1 15 0`,
  lock: "M7 10h10a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM8 10V7a4 4 0 0 1 8 0v3",
  undo: "M8 4L4 8l4 4M4 8h10a6 6 0 0 1 0 12H9",
  share: "M12 15V3M8 7l4-4 4 4M5 12v7a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-7",
  import: "M12 3v12M8 11l4 4 4-4M5 14v5a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-5",
  file: "M7 3h7l5 5v11a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM13.5 3v5.5H19",
  camera: `M5 7h2.5L9 4.5h6L16.5 7H19a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2z${ring(12, 13, 3.5)}`,
  device:
    "M9 2.5h6a2.5 2.5 0 0 1 2.5 2.5v14a2.5 2.5 0 0 1-2.5 2.5H9A2.5 2.5 0 0 1 6.5 19V5A2.5 2.5 0 0 1 9 2.5zM11 18h2",
  alert: `${ring(12, 12, 9)}M12 7.5v5M12 16.3v.2`,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  name: IconName;
  label: string;
  onClick: () => void;
  disabled?: boolean;
}) {
  const { name, label, ...rest } = props;
  return (
    <button type="button" class="round" aria-label={label} title={label} {...rest}>
      <Icon name={name} />
    </button>
  );
}
