// The shapes that the API sends, for checking the page's scripts.

export type Json = string | number | boolean | null | Json[] | Fields;
export type Fields = { [key: string]: Json | undefined };
export type Tile = [number, number];

export interface Named {
  id: number;
  name: string;
}

export interface World {
  read_only: string | null;
  start_map: number;
  drop_multiplier: number;
  items: Named[];
  maps: Named[];
  drop_tables: string[];
  archetypes: string[];
  words: Record<string, string[]>;
}

export interface Problem {
  level: "error" | "warning";
  file: string;
  line: number | null;
  field: string | null;
  message: string;
}

export interface Body extends Named {
  tile: Tile;
  hp: number;
  max_hp: number;
}

export interface Player extends Body {
  level: number;
  map: number;
}

export interface Status {
  release: string;
  content: string;
  online: Player[];
  ticks: { count: number; mean_ms: number; max_ms: number };
  save_lag_ms: number;
  problems: Problem[];
}

export interface NpcRow extends Named {
  type: string;
  brain: string;
  level: number;
  hp: number;
  min_damage: number;
  max_damage: number;
  experience: number;
  spawned: number;
  drop_chance: number;
  items: string[];
}

export interface TableRow {
  name: string;
  global: boolean;
  maps: number[];
  npcs: number[];
  rows: number;
}

export interface Loot {
  maps: (Named & { count: number })[];
  scaled_from: number | null;
  drops: { name: string; min: number; max: number; chance: number; table?: string }[];
}

export interface Entry {
  file: string;
  version: string;
  fields: Fields;
  loot: Loot[];
}

export interface Preview {
  ok: boolean;
  loot: Loot[] | null;
  problems: Problem[];
}

export interface Outcome {
  changes: string[];
  notes: string[];
}

export interface Observed {
  since_ms: number;
  kills: number;
  items: { name: string; expected: number; observed: number; low: number; high: number }[];
}

export interface Economy {
  from_ms: number;
  step_ms: number;
  gold: number[];
  items: number[];
  top: { name: string; amount: number }[];
}

export interface Edit {
  id: number;
  at_ms: number;
  origin: string;
  changes: string[];
  can_undo: boolean;
  files: { name: string; diff: string }[] | null;
}

export interface Terrain extends Named {
  width: number;
  height: number;
  rows: string[];
}

export interface LiveNpc extends Body {
  index: number;
  fights: boolean;
  target: string | null;
  decision: { intent: string; reason: string; rule: string };
  opponents: { name: string | null; damage: number }[] | null;
  route: Tile[] | null;
}

export interface Live {
  asleep: boolean;
  players: Player[];
  npcs: LiveNpc[];
  ground: { name: string; amount: number; tile: Tile }[];
}

export interface Listing {
  name: string;
  level: number;
  map: number;
  guild: string | null;
  admin: number;
  hidden: boolean;
  muted_until_ms: number | null;
}

export interface Ban {
  id: number;
  account: string | null;
  address: string | null;
  machine: string | null;
  author: string;
  reason: string;
  at_ms: number;
  until_ms: number | null;
}

export interface Deed {
  at_ms: number;
  author: string;
  command: string;
  refusal: string | null;
}

export interface Stack extends Named {
  amount: number;
}

export interface Character {
  name: string;
  online: boolean;
  at_menu: boolean;
  account: {
    name: string;
    last_login_ms: number | null;
    address: string | null;
    machine: string | null;
    characters: { name: string }[];
  };
  admin: number;
  level: number;
  experience: number;
  class: Named;
  title: string | null;
  home: string | null;
  played_minutes: number;
  map: Named;
  tile: Tile;
  guild: { tag: string; name: string; rank: number; rank_name: string } | null;
  partner: string | null;
  fiance: string | null;
  hidden: boolean;
  frozen: boolean;
  muted_until_ms: number | null;
  inventory: Stack[];
  gear: Named[];
  bank: number;
  locker: Stack[];
  quests: (Named & { state: string; finished: boolean })[];
  bans: Ban[];
}

/** One of the page's screens. `open` is given the rest of the address, at first and as it changes. */
export interface View {
  element: HTMLElement;
  open?(subject: string): Promise<void> | void;
  /** The world has been reloaded. */
  refresh?(): Promise<void>;
  /** A new status has come. */
  tick?(): void;
}
