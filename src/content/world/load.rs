//! Turns a data folder's files into [`Content`], reporting every problem on the way.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use eolib::data::EoSerialize;

use crate::content::commands::Levels;
use crate::content::document::{Document, Node, Table};
use crate::content::drops::shared;
use crate::content::event::Events;
use crate::content::files::{Files, decode_text, has_extension};
use crate::content::formula::Formulas;
use crate::content::map::{self, Map, links, spot_fault, walkable_start};
use crate::content::names::Names;
use crate::content::notice::Wording;
use crate::content::npc::{self, Archetypes, Known, Spells};
use crate::content::pubs::schema::{CLASSES, ITEMS, NPCS, SCHEMAS, SPELLS, Schema};
use crate::content::pubs::{Original, Pub, Row};
use crate::content::quest::Quests;
use crate::content::recycling;
use crate::content::report::{Located, Place, Report};
use crate::content::services;
use crate::content::settings::{Limits, SECTIONS, Settings};
use crate::content::town::{self, Town};
use crate::content::weapon::Reach;
use crate::content::{Content, FIRST_CLASS, FORMAT, Spot, map_id_of};
use crate::protocol::{MAX_CHAR, MAX_SHORT};

pub(crate) const NEWS_LINES: usize = 9;
pub(crate) const NEWS_CHARS: usize = 1000;

/// Loads a data folder. In problems, the files' names are prefixed with `folder`.
pub(super) fn from_files(
    files: &Files,
    folder: &Path,
    settings: &Settings,
    report: &mut Report,
) -> Content {
    let shown = |name: &str| folder.join(name).display().to_string();
    let Limits { content_file_bytes, content_nesting, .. } = settings.limits;
    let (files, large): (Files, Files) =
        files.clone().into_iter().partition(|(_, bytes)| bytes.len() as u64 <= content_file_bytes);
    for name in large.keys() {
        let (most, key) = (content_file_bytes >> 20, "limits.content_file_mb");
        let cause = format!("is over {most} MiB; make it smaller, or raise {key}");
        report.error(Place::file(shown(name)), cause);
    }
    let texts: Vec<(String, String)> = files
        .iter()
        .filter(|(name, _)| has_extension(name, "toml"))
        .map(|(name, bytes)| (shown(name), decode_text(bytes)))
        .collect();
    let documents: Vec<Document<'_>> = texts
        .iter()
        .filter_map(|(file, text)| Document::parse(file, text, content_nesting, report))
        .collect();
    let roots = documents.iter().map(Document::root).collect();
    let all_parsed = large.is_empty() && documents.len() == texts.len();
    Loader { roots, all_parsed, files: &files, folder, report }.load(settings)
}

/// Loads a world that is one TOML file, whose settings have been taken out.
pub(super) fn from_table(root: Table<'_>, settings: &Settings, report: &mut Report) -> Content {
    let (folder, files) = (root.node.place().file, &Files::new());
    let folder = Path::new(&folder);
    Loader { roots: vec![root], all_parsed: true, files, folder, report }.load(settings)
}

struct Loader<'a, 'r> {
    /// The top level of each TOML file. Any file may hold any kind of entry.
    roots: Vec<Table<'a>>,
    /// Whether every file parsed. If one did not, a missing name may be defined in that file, so it
    /// is not reported.
    all_parsed: bool,
    files: &'r Files,
    folder: &'r Path,
    report: &'r mut Report,
}

type Rows = BTreeMap<i32, Row>;

fn records<R: EoSerialize + Default>(schema: &Schema, rows: &Rows) -> BTreeMap<i32, R> {
    rows.iter().map(|(id, row)| (*id, row.record(schema))).collect()
}

impl<'a> Loader<'a, '_> {
    fn load(mut self, settings: &Settings) -> Content {
        self.check_format();
        let (mut reaches, mut item_places) = (BTreeMap::new(), BTreeMap::new());
        let mut materials = Vec::new();
        let items = self.rows(&ITEMS, |id, row, mut table, report| {
            materials.extend(table.get(recycling::KEY).map(|list| (id, list)));
            reaches.extend(Reach::read(&row.record(&ITEMS), &mut table, report).map(|it| (id, it)));
            item_places.insert(id, table.node.place());
            table.finish(report);
        });
        let [spells, mut classes] = [&SPELLS, &CLASSES]
            .map(|schema| self.rows(schema, |_, _, table, report| table.finish(report)));
        self.require_first_class(&mut classes);

        let mut npc_entries = Vec::new();
        let npc_rows =
            self.rows(&NPCS, |id, row, table, _| npc_entries.push((id, row.record(&NPCS), table)));
        let (scripts, rules) = (self.entries("quest"), &settings.rules);
        let (quests, remarks) =
            Quests::compile(scripts, self.files, self.folder, rules.quest_dialect, self.report);
        let known = self.known([&items, &npc_rows, &spells, &classes], quests);
        let npcs = npc::read_all(npc_entries, &known, rules, self.report);
        let (shops, trainers) = (self.entries("shop"), self.entries("trainer"));
        let mut reader = services::Reader { known: &known, npcs: &npcs, report: self.report };
        let (shops, trainers) = (reader.shops(shops), reader.trainers(trainers));
        let read = |(id, list)| (id, recycling::read(id, list, &known.items, self.report));
        let recycling = materials.into_iter().map(read).collect();
        let item_records = records(&ITEMS, &items);
        let mut maps = self.maps(&known);
        self.settle_spawns(&mut maps, &known, &npcs, rules.spawn_radius);
        if self.all_parsed {
            let report = &mut *self.report;
            links::check_items(
                &mut maps,
                &item_records,
                &item_places,
                rules.economy.chest_slots,
                report,
            );
            map::patrol::assign(&mut maps, &npcs, rules.spawn_radius, report);
            npc::warn_of_idle_keys(&npcs, &maps, report);
        }
        if rules.fights.pk_everywhere {
            let spared = &rules.fights.pk_except;
            maps.values_mut().filter(|map| !spared.contains(&map.id)).for_each(Map::make_pk);
        }

        let formulas = self.read_table("formulas", Formulas::read);
        let mut rows = [&items, &npc_rows, &spells, &classes].into_iter();
        let mut content = Content {
            rules: settings.rules.clone(),
            start: self.start(settings, &maps),
            news: self.news(),
            formulas,
            items: item_records,
            item_places,
            npcs: npcs.into_iter().map(|(id, kind)| (id, Arc::new(kind))).collect(),
            archetypes: known.archetypes.names(),
            drop_tables: known.drop_tables,
            events: known.events,
            spawned: map::spawn_counts(&maps),
            classes: records(&CLASSES, &classes),
            spells: records(&SPELLS, &spells),
            shops,
            trainers,
            recycling,
            town: Town::default(),
            quests: known.quests.into(),
            command_levels: self.read_table("commands", Levels::read),
            wording: self.read_table("wording", Wording::read),
            reaches,
            maps: maps.into_iter().map(|(id, map)| (id, Arc::new(map))).collect(),
            pubs: SCHEMAS.map(|schema| {
                rows.next().and_then(|rows| self.build_pub(schema, rows)).unwrap_or_default()
            }),
        };
        let town = town::Entries {
            homes: self.entries("home"),
            arenas: self.entries("arena"),
            kit: self.table("kit"),
            wedding: self.table("wedding"),
            instruments: self.single("instruments"),
            reusable_items: self.single("reusable_items"),
            bound_items: self.single("bound_items"),
            jail: self.single("jail"),
            jail_exit: self.single("jail_exit"),
        };
        if self.all_parsed {
            content.town = Town::read(town, &content, self.report);
            content.quests.lint(remarks, &content, self.report);
            content.warn_of_drops(self.report);
            content.check_needs(self.report);
        }
        // Skip these warnings after an error, since a refused row would make other rows look
        // unused.
        if self.report.errors.is_empty() {
            content.warn_of_services(self.report);
        }
        for mut root in self.roots {
            for node in SECTIONS.iter().filter_map(|section| root.take(section)) {
                self.report.error(
                    node,
                    format!("[{}] belongs in config.toml, outside the data folder", node.key),
                );
            }
            root.finish(self.report);
        }
        content
    }

    fn entries(&mut self, key: &'static str) -> Vec<Table<'a>> {
        self.roots.iter_mut().flat_map(|root| root.tables(self.report, key)).collect()
    }

    /// Takes a key that only one file may have.
    fn single(&mut self, key: &'static str) -> Option<Node<'a>> {
        let mut nodes = self.roots.iter_mut().filter_map(|root| root.get(key));
        let first = nodes.next()?;
        nodes.for_each(|node| {
            self.report.error(node, format!("{key} is already given at {}", first.place()))
        });
        Some(first)
    }

    fn table(&mut self, key: &'static str) -> Option<Table<'a>> {
        self.single(key)?.table(self.report)
    }

    /// Reads a table that only one file may have, or else returns the defaults.
    fn read_table<T: Default>(
        &mut self,
        key: &'static str,
        read: fn(Table<'_>, &mut Report) -> T,
    ) -> T {
        self.table(key).map(|table| read(table, self.report)).unwrap_or_default()
    }

    fn check_format(&mut self) {
        let Some(node) = self.single("format") else { return };
        if let Some(format) =
            node.integer(self.report, 1..=i32::MAX).filter(|format| *format > FORMAT)
        {
            self.report.error(node, format!("this world is in format {format}, and this release reads up to {FORMAT}; upgrade tilekeep"));
        }
    }

    /// Reads the pub fields of each entry, and leaves its other keys to `rest`.
    fn rows(
        &mut self,
        schema: &Schema,
        mut rest: impl FnMut(i32, &Row, Table<'a>, &mut Report),
    ) -> Rows {
        let last_id = if schema.entry == CLASSES.entry { MAX_CHAR } else { MAX_SHORT - 1 };
        let (mut rows, mut places) = (Rows::new(), BTreeMap::new());
        for mut table in self.entries(schema.entry) {
            let id = table
                .require(self.report, "id")
                .and_then(|node| Some((node.integer(self.report, 1..=last_id)?, node.place())));
            let row = Row::read(schema, &mut table, self.report);
            rest(id.as_ref().map_or(0, |(id, _)| *id), &row, table, self.report);
            let Some((id, place)) = id else { continue };
            if let Some(first) = places.get(&id) {
                self.report
                    .error(place, format!("{} {id} is already defined at {first}", schema.entry));
                continue;
            }
            places.insert(id, place);
            rows.insert(id, row);
        }
        rows
    }

    fn known(&mut self, [items, npcs, spells, classes]: [&Rows; 4], quests: Quests) -> Known {
        let names = |kind, rows: &Rows| {
            let mut names = Names::new(kind, rows.iter().map(|(id, row)| (*id, row.name())));
            names.is_partial = !self.all_parsed;
            names
        };
        let spells = Spells { names: names("spell", spells), records: records(&SPELLS, spells) };
        let (items, npcs, classes) =
            (names("item", items), names("NPC", npcs), names("class", classes));
        let (events, zone) = (self.entries("event"), self.single("time_zone"));
        let events = Events::read(events, zone, self.all_parsed, self.report);
        let mut quest_names = quests.names();
        quest_names.is_partial = !self.all_parsed;
        let nameable = npc::Nameable { spells: &spells, npcs: &npcs };
        let archetypes = Archetypes::read(self.entries("archetype"), nameable, self.report);
        let drop_tables = Vec::new();
        let known = Known {
            items,
            npcs,
            spells,
            classes,
            archetypes,
            drop_tables,
            events,
            quests,
            quest_names,
        };
        Known {
            drop_tables: shared::read_all(self.entries("drop_table"), &known, self.report),
            ..known
        }
    }

    fn require_first_class(&mut self, classes: &mut Rows) {
        if classes.is_empty() && !self.files.contains_key(&imported(&CLASSES, 1)) {
            classes.insert(FIRST_CLASS, Row::named(&CLASSES, "Peasant"));
        } else if !classes.contains_key(&FIRST_CLASS) && self.all_parsed {
            self.report.warn(
                self.folder,
                "there is no class 1, which new characters have; it will give no stats",
            );
        }
    }

    fn maps(&mut self, known: &Known) -> BTreeMap<i32, Map> {
        let errors_before = self.report.errors.len();
        let grids = self.entries("map").into_iter();
        let mut found =
            Vec::from_iter(grids.filter_map(|grid| map::read_grid(grid, known, self.report)));
        for (name, file) in self.files.iter().filter(|(name, _)| has_extension(name, "emf")) {
            let place = self.folder.join(name).place();
            let Some(id) = name.strip_prefix("maps/").and_then(map_id_of) else {
                self.report
                    .warn(place, "is not loaded: a map is named by its id, such as maps/00001.emf");
                continue;
            };
            let map = Map::from_emf(id, file.clone(), place.clone(), self.report);
            found.extend(self.report.ok(&place, map));
        }
        let mut maps: BTreeMap<i32, Map> = BTreeMap::new();
        for map in found {
            match maps.get(&map.id) {
                Some(first) => self.report.error(
                    map.place,
                    format!("map {} is already defined at {}", map.id, first.place),
                ),
                None => drop(maps.insert(map.id, map)),
            }
        }
        self.all_parsed &= self.report.errors.len() == errors_before;
        maps
    }

    /// Changes the maps' own spawns, drops the warps and spawns that cannot work, and adds the rest.
    fn settle_spawns(
        &mut self,
        maps: &mut BTreeMap<i32, Map>,
        known: &Known,
        kinds: &BTreeMap<i32, npc::NpcKind>,
        spawn_radius: i32,
    ) {
        let mut map_names = map::names_of(maps.values());
        map_names.is_partial = !self.all_parsed;
        let entries = map::SpawnEntries { map_names, known, kinds, spawn_radius };
        entries.change(self.entries("spawn_change"), maps, self.report);
        if self.all_parsed {
            links::check_warps_and_spawns(maps, |id| kinds.contains_key(&id), self.report);
        }
        entries.add(self.entries("spawn"), maps, self.report);
    }

    fn start(&mut self, settings: &Settings, maps: &BTreeMap<i32, Map>) -> Spot {
        if !self.all_parsed {
            return Spot::default();
        }
        if maps.is_empty() {
            self.report.warn(
                self.folder,
                "this world has no maps, so it cannot be served until it gets some",
            );
            return Spot::default();
        }
        let Some((start, place)) = &settings.start else {
            let start = walkable_start(maps.values()).ok_or("no map has a tile to start on".into());
            return self.report.ok(self.folder, start).unwrap_or_default();
        };
        if let Some(fault) = spot_fault(*start, maps.get(&start.map)) {
            self.report.error(place, format!("world.start is {start}, but {fault}"));
        }
        *start
    }

    fn news(&mut self) -> Vec<String> {
        let lines = self.single("news").map(|node| node.list(self.report)).unwrap_or_default();
        if let Some(extra) = lines.get(NEWS_LINES) {
            self.report.error(extra, format!("clients show {NEWS_LINES} lines of news at most"));
        }
        lines.iter().filter_map(|line| line.game_text(self.report, NEWS_CHARS)).collect()
    }

    fn build_pub(&mut self, schema: &Schema, rows: &Rows) -> Option<Pub> {
        let names = (1..).map(|part| imported(schema, part));
        let files = names
            .map_while(|name| {
                Some((self.folder.join(&name).place(), self.files.get(&name)?.clone()))
            })
            .collect();
        let original = Original::read(schema, files, self.report);
        self.report.ok(self.folder, Pub::build(schema, rows, original.as_ref()))
    }
}

/// Returns where `import` keeps an original pub.
pub(crate) fn imported(schema: &Schema, part: usize) -> String {
    format!("imported/{}", schema.file_name(part))
}
