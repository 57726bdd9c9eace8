const paths = {
  team: "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7M2.5 20c0-3.6 2.9-6 6.5-6s6.5 2.4 6.5 6M16 4.5a3.4 3.4 0 0 1 0 6.3M18.5 14.7c1.9.9 3 2.7 3 5.3",
  tasks: "M4 6.5l1.8 1.8L9 5M4 16.5l1.8 1.8L9 15M13 7h7M13 17h7",
  traffic: "M3 12h4l3-7 4 14 3-7h4",
  chats: "M4 5h16v11H10l-4 4v-4H4z",
  room: "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
  search: "M11 18a7 7 0 1 0 0-14 7 7 0 0 0 0 14M16 16l4.5 4.5",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  back: "M15 5l-7 7 7 7",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  check: "M5 12.5l4.5 4.5L19 7.5",
  bell: "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4",
  keys: "M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14h8",
  out: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  reply: "M9 6l-5 5 5 5M4 11h10a6 6 0 0 1 6 6v1",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
