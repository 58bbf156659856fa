// biome-ignore-all format: this file is generated from the API's replies.
// To remake it, run: REMAKE_API_TYPES=1 cargo test --lib admin::

export type Json = string | number | boolean | null | Json[] | Fields;
export type Fields = { [key: string]: Json | undefined };

/**
 * An account, with the address and the machine of its last login.
 */
export type Account = { name: string, last_login_ms: number | null, address: string | null, machine: string | null, characters: Array<AccountCharacter>, };

export type AccountCharacter = { name: string, level: number, admin: number, map: number, frozen: boolean, muted_until_ms: number | null, };

/**
 * The other accounts that a ban would keep out.
 */
export type BanReach = {
/**
 * Those whose last login it covers.
 */
accounts: number,
/**
 * Those of them that are logged in now.
 */
online: number, };

export type BanRow = { id: number, account: string | null, address: string | null, machine: string | null, author: string, reason: string, at_ms: number,
/**
 * A ban with no end is for good.
 */
until_ms: number | null, };

export type BulkPreview = { ok: boolean,
/**
 * A hash of the values that the edit starts from, which a save must repeat.
 */
version: string, rows: Array<BulkRow>, problems: Array<Problem>, };

/**
 * One value that would change. It is null where the key is left out.
 */
export type BulkRow = { id: number, name: string, key: string, from: Json, to: Json, };

export type Chance = { chance: number, percent: string, };

export type Character = { name: string, online: boolean,
/**
 * Whether the account is logged in, but not yet in the game.
 */
at_menu: boolean, account: Account | null, admin: number, level: number, experience: number, class: Named, title: string | null, home: string | null, played_minutes: number, map: Named, tile: [number, number], guild: Guild | null, partner: string | null, fiance: string | null, hidden: boolean, frozen: boolean, muted_until_ms: number | null, inventory: Array<Stack>, gear: Array<Named>, bank: number | null, locker: Array<Stack>, quests: Array<Quest>,
/**
 * The bans against the account, or against its last address or machine.
 */
bans: Array<BanRow>, };

/**
 * The lines with which the game answered a command.
 */
export type CommandAnswer = { answer: Array<string>, };

/**
 * How a key's value is written and typed in.
 */
export type Control = "text" | "number" | "chance" | "amount" | "flag" | "choice" | "name" | "names" | "one_or_more" | "ids" | "lines" | "tile" | "waypoints" | "rows" | "group";

/**
 * A character that can be restored.
 */
export type DeletedRow = { id: number, name: string, level: number, account: string, deleted_at_ms: number, until_ms: number, };

export type DuelCharacter = { class: Named, gear: Array<Named>, hp: number, min_damage: number, max_damage: number, accuracy: number, evade: number, armor: number,
/**
 * The gear that a real player like this could not put on. It counts all the same.
 */
unwearable: Array<string>, };

export type DuelChoices = { classes: Array<Named>, gear: Array<Named>, };

/**
 * The first of the fights, with the edit if there is one.
 */
export type DuelFight = { room: MapGrid,
/**
 * Each change, with its time since the start.
 */
frames: Array<[number, Live]>, outcome: "win" | "death" | "draw", };

export type DuelResult = { character: DuelCharacter,
/**
 * The NPC as it is, or null if that cannot be fought.
 */
before: DuelSide | null,
/**
 * The NPC with the edit, or null if there is no edit.
 */
after: DuelSide | null, fight: DuelFight, };

/**
 * What many fights against one version of the NPC came to. Each rate is nonstop, and with rest.
 */
export type DuelSide = { fights: number, draws: number, win_rate: number,
/**
 * The means of the wins.
 */
seconds: number | null, hp_lost: number | null, experience_per_minute: [number, number], gold_per_minute: [number, number], };

/**
 * What has dropped, as an amount for each `step_ms` after `from_ms`.
 */
export type Economy = { from_ms: number, step_ms: number, gold: Array<number>, items: Array<number>, top: Array<ItemTotal>, };

export type Edit = { id: number, at_ms: number, origin: string, changes: Array<string>, can_undo: boolean,
/**
 * The changed files, which a list of edits leaves out.
 */
files: Array<FileDiff> | null, };

export type Entry = { id: string | number, file: string,
/**
 * The version of the whole file, which a save must repeat.
 */
version: string, fields: Fields,
/**
 * How many entries go by this name or place, itself included. A merge should repeat it.
 */
namesakes: number, loot: Array<Loot>,
/**
 * The warnings about the entry.
 */
problems: Array<Problem>, };

export type EventRow = { name: string, on: boolean,
/**
 * The next start of an event that is off, unless it is over for good.
 */
starts_ms: number | null,
/**
 * The end of an event that is on.
 */
ends_ms: number | null, experience_multiplier: number, drop_multiplier: number, };

export type Failure = { error: string,
/**
 * The problems of an edit that would break the world.
 */
problems?: Array<Problem>,
/**
 * All that uses an entry which cannot be deleted.
 */
users?: Array<User>, };

/**
 * One key of an entry, or of a row in it.
 */
export type Field = { key: string, label: string, control: Control,
/**
 * What holds if the key is left out, or else an example.
 */
hint: string, help: string, words: Array<string>,
/**
 * The list of `GET /api/world` that has the names to choose from.
 */
of: string | null, fields: Array<Field>,
/**
 * What one of its rows is called, as in "a drop".
 */
row_noun: string, has_decimals: boolean, is_wide: boolean,
/**
 * Whether a row keeps it folded away.
 */
is_rare: boolean,
/**
 * Whether it cannot change once the entry exists.
 */
is_fixed: boolean,
/**
 * The key and the value that must be beside it.
 */
needs: [string, string] | null, };

export type FileDiff = { name: string, diff: string, };

export type Gainer = { name: string,
/**
 * The character's id if it has been deleted.
 */
deleted_id: number | null,
/**
 * How much the gold in the inventory and the bank has grown.
 */
gold: number, };

export type Gold = {
/**
 * Today and the days before it, oldest first.
 */
days: Array<GoldDay>, gainers: Array<Gainer>, };

/**
 * The gold that was made and destroyed in a day of UTC.
 */
export type GoldDay = { from_ms: number, flows: Array<GoldFlow>, };

export type GoldFlow = { why: string, made: number, gone: number, };

export type Guild = { tag: string, name: string, rank: number, rank_name: string, };

export type ItemTotal = { item: number, name: string, amount: number, };

/**
 * The answer to an earlier change. Both keys are null while it is under way.
 */
export type KeptAnswer = { status: number | null, body: Json, };

/**
 * A kind of entry.
 */
export type Kind = {
/**
 * The kind's routes are under `/api/` and this.
 */
route: string,
/**
 * Its list in a world's files, as in `[[npc]]`.
 */
list: string, noun: string,
/**
 * Whether an entry has a number as its `id`.
 */
is_numbered: boolean,
/**
 * The keys that a list of its entries shows.
 */
columns: Array<string>,
/**
 * The fields with which the form of a new entry starts.
 */
starts_with: Fields, sections: Array<Section>, };

export type LastDecision = { intent: string, reason: string, rule: string, };

export type Level = "error" | "warning";

/**
 * A map as it is now.
 */
export type Live = { asleep: boolean, players: Array<LivePlayer>, npcs: Array<LiveNpc>, ground: Array<LiveStack>, };

/**
 * An NPC on its map. Only the chosen one has its `opponents` and its `route`.
 */
export type LiveNpc = { index: number, id: number, name: string, fights: boolean, tile: [number, number], hp: number, max_hp: number, target: string | null,
/**
 * Why it chose that target, however many acts ago.
 */
target_reason: TargetReason | null, decision: LastDecision, opponents: Array<LiveOpponent> | null, route: Array<[number, number]> | null, };

export type LiveOpponent = {
/**
 * A player who has left the map has no name here.
 */
name: string | null, damage: number, };

export type LivePlayer = { id: number, name: string, level: number, map: number, tile: [number, number], hp: number, max_hp: number, };

export type LiveStack = { item: number, name: string, amount: number, tile: [number, number], };

export type LogRow = { at_ms: number, author: string, command: string, refusal: string | null, };

/**
 * The odds on a set of maps that share the same tables.
 */
export type Loot = { maps: Array<SpawnMap>,
/**
 * The total of the first roll whose chances passed 100%.
 */
scaled_from: number | null, drops: Array<LootRow>, rolls: Array<Roll>,
/**
 * The chance that no roll gives anything.
 */
nothing: Chance,
/**
 * The events that are on.
 */
events: Array<EventRow>,
/**
 * The world's drop multiplier times those of the events.
 */
multiplier: number, };

export type LootRow = { name: string,
/**
 * The position of the row's roll in `rolls`.
 */
roll: number, percent: string,
/**
 * The chance of the dice alone, which `sure_by` adds to.
 */
rolled_percent: string, sure_by: number | null, conditions: string | null, item: number, min: number, max: number, rate: number, chance: number,
/**
 * The shared table that the row comes from.
 */
table?: string,
/**
 * This is true for a row of `extra_drops`, and otherwise absent.
 */
extra?: boolean,
/**
 * The row's conditions, its `sure_by` and its table's `each_player`, in words.
 */
terms?: string,
/**
 * Whether the row's conditions hold, if it has any. If not, the odds are for when they do.
 */
applies?: boolean, };

export type MapGrid = { id: number, name: string, width: number, height: number,
/**
 * The tiles are `.` (open), `#` (solid), `:` (NPC boundary) and `>` (warp).
 */
rows: Array<string>, warps: Array<MapWarp>, spawns: Array<MapSpawn>, };

export type MapSpawn = {
/**
 * This names the spawn as it is now, so an edit with an old key changes nothing.
 */
key: string, npc: number, name: string, at: [number, number],
/**
 * Its other keys, with every entry applied.
 */
fields: Fields,
/**
 * The patrol that it has from its NPC's entry, if it has none of its own.
 */
npc_patrol: Array<[number, number]>,
/**
 * The file, and the line if that is text.
 */
source: string, };

export type MapWarp = { at: [number, number], to_map: number, to: [number, number],
/**
 * The lowest level that may pass.
 */
level: number,
/**
 * This is 0 for no door, 1 for a plain door, and above that the key that the door needs.
 */
door: number, };

/**
 * An edit, applied to the entry as it is now.
 */
export type Merged = { entry: Entry, fields: Fields,
/**
 * The keys that someone else has changed in another way. They have the values that were sent.
 */
clashes: Array<string>, };

export type MergedScript = {
/**
 * Both edits together. Each clash has both of its sides, between marks.
 */
script: string, clashes: boolean,
/**
 * The script that is live, and its version.
 */
saved: string, version: string, };

export type MoveRow = { id: number, at_ms: number, item: number,
/**
 * The name is empty if the world no longer has the item.
 */
item_name: string, amount: number, why: string, from: Side, to: Side, map: number | null,
/**
 * An admin's name and reason.
 */
note: string | null, };

export type Named = { id: number, name: string, };

export type NpcRow = { id: number, name: string, type: string, brain: string, level: number, hp: number, min_damage: number, max_damage: number, experience: number, spawned: number,
/**
 * The chance of any drop, on the first map where it spawns.
 */
drop_chance: number, drop_percent: string, items: Array<string>, };

/**
 * The drops of one kind of NPC since its odds last changed.
 */
export type Observed = { since_ms: number, kills: number, items: Array<ObservedItem>, };

/**
 * One item's drops, with the 95% range of its drops per kill from `low` to `high`.
 */
export type ObservedItem = { item: number, name: string, expected: number | null,
/**
 * The expected drops per kill, as text.
 */
percent: string | null, observed: number, low: number | null, high: number | null,
/**
 * Why the item has no expectation and no range, if it has none.
 */
depends_on: string | null, };

/**
 * What a reload or an edit changed.
 */
export type Outcome = { changes: Array<string>,
/**
 * The notes say what has not taken effect yet.
 */
notes: Array<string>, };

export type PlayerRow = { name: string, level: number, map: number,
/**
 * The guild's tag.
 */
guild: string | null, admin: number, hidden: boolean, muted_until_ms: number | null, };

export type Preview = { ok: boolean,
/**
 * The odds that the edit would give, unless it has errors.
 */
loot: Array<Loot> | null, problems: Array<Problem>, };

export type Problem = { level: Level, file: string, line: number | null,
/**
 * A path such as `drops.1.chance`, if the problem is in the entry that was sent.
 */
field: string | null, message: string, };

export type Quest = { id: number, name: string, state: string, finished: boolean, };

export type QuestMove = {
/**
 * The condition, or `else`, or nothing if the move is always made.
 */
when: string, kind: "goto" | "end" | "reset" | "reset_daily",
/**
 * The position of the state that it leads to, if the script has that.
 */
to: number | null, line: number, };

export type QuestRow = { id: number, name: string,
/**
 * Whether a fault, or the word `disabled`, keeps the quest from running.
 */
off: boolean, states: number, };

export type QuestScript = { file: string,
/**
 * The version of the script, which a save must repeat.
 */
version: string, script: string, reading: ScriptReading, };

export type QuestState = {
/**
 * The name, as the script spells it.
 */
name: string, description: string, line: number, is_start: boolean, moves: Array<QuestMove>, };

export type ReportFinding = {
/**
 * The name with the id, such as `Wolf (NPC 7)`.
 */
title: string, place: string, why: string,
/**
 * The steps of a loop that makes gold.
 */
steps: Array<string>,
/**
 * The title of the finding at the root of this one.
 */
follows_from: string | null, };

export type ReportSection = { heading: string, findings: Array<ReportFinding>, };

/**
 * A roll is of an NPC's `drops`, of one of its extra drops, or of a shared table.
 */
export type Roll = { table: string | null, extra: boolean, each_player: boolean, nothing: Chance,
/**
 * The total of the chances, if it passed 100% and the commonest gave way.
 */
wanted_percent: string | null, };

/**
 * What an edit of one entry changed.
 */
export type Saved = {
/**
 * The id of a new entry, or the new id of one that goes by its name or its place.
 */
id?: string | number, changes: Array<string>,
/**
 * The notes say what has not taken effect yet.
 */
notes: Array<string>, };

/**
 * What came of a scenario. A mistake in the file, which keeps all from being played, is one too.
 */
export type ScenarioResult = { title: string | null,
/**
 * How many seeds succeeded, if there were several.
 */
rate: string,
/**
 * The line that failed.
 */
line: number | null,
/**
 * Why it failed, in the words of `tilekeep test`, or null if it passed.
 */
failure: string | null, };

export type ScriptProblem = { level: Level,
/**
 * The line of the script, or null if the problem is elsewhere.
 */
line: number | null, message: string, };

/**
 * What the server makes of a script.
 */
export type ScriptReading = { name: string, states: Array<QuestState>, problems: Array<ScriptProblem>, };

export type Section = { title: string, help: string, is_folded: boolean,
/**
 * Whether the entry's true odds stand beside the section.
 */
has_odds: boolean, fields: Array<Field>, };

/**
 * Where an item came from, or went to.
 */
export type Side = {
/**
 * It is inventory, worn, bank, locker, ground, chest, guild or nowhere.
 */
place: string,
/**
 * The holder, or who dropped or won a stack, or who spent a guild's gold.
 */
character: string | null,
/**
 * That character's id if it has been deleted, since another may have its name now.
 */
deleted_id: number | null, text: string, };

export type SignedIn = { token: string, };

/**
 * A map, and the number of NPCs of one kind that spawn there.
 */
export type SpawnMap = { id: number, name: string, count: number, };

export type Stack = { id: number, name: string, amount: number, };

export type Status = { release: string, you: You,
/**
 * A hash of the world's files.
 */
content: string,
/**
 * The names of the events that are on.
 */
events_on: Array<string>, online: Array<LivePlayer>, ticks: TickTimes, save_lag_ms: number,
/**
 * Whether play is paused because the database is behind.
 */
paused: boolean,
/**
 * The folder to which this admin can write the built-in world, if that is the one being served.
 */
starter_folder: string | null,
/**
 * The errors for which the files on disk are not being served.
 */
problems: Array<Problem>, };

export type TableRow = { name: string, global: boolean, each_player: boolean, maps: Array<number>,
/**
 * The NPCs that name this table.
 */
npcs: Array<number>, rows: number, };

export type TargetReason = { reason: string, rule: string, };

/**
 * The ticks of all maps in the last minute.
 */
export type TickTimes = { count: number, mean_ms: number, max_ms: number, };

/**
 * Something that refers to an entry.
 */
export type User = {
/**
 * Its list in the world's files, such as `npc`, `map` or `quest`. A key of its own has none.
 */
list: string | null, id: string | number | null, title: string, file: string | null, };

export type WorldReport = { headline: string, sections: Array<ReportSection>,
/**
 * A sentence on the levels at which nothing is worth fighting.
 */
barren_levels: string,
/**
 * The table of what pays best, with a row for each level.
 */
level_headings: Array<string>, levels: Array<Array<string>>, };

export type WorldSummary = {
/**
 * The reason why this admin cannot edit the world, if there is one.
 */
read_only: string | null, start_map: number, drop_multiplier: number, items: Array<Named>, npcs: Array<Named>, spells: Array<Named>, classes: Array<Named>, quests: Array<Named>, maps: Array<Named>, drop_tables: Array<string>, events: Array<EventRow>, archetypes: Array<string>,
/**
 * The words that each of an NPC's keys takes.
 */
words: { [key in string]: Array<string> }, };

/**
 * The admin who is asking.
 */
export type You = {
/**
 * The admin's character, or null for the token.
 */
name: string | null, level: number,
/**
 * Whether the admin may use no command for being muted or frozen.
 */
restrained: boolean,
/**
 * The commands that the admin may use.
 */
commands: Array<string>, };
