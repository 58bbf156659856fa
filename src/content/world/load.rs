//! Turns a data folder's files into [`Content`], reporting every problem on the way.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use eolib::data::EoSerialize;

use crate::content::commands::Levels;
use crate::content::document::{Document, Node, Table};
use crate::content::drops::shared;
use crate::content::files::{Files, decode_text, has_extension};
use crate::content::formula::Formulas;
use crate::content::map::{self, Map};
use crate::content::names::Names;
use crate::content::notice::Wording;
use crate::content::npc::{self, Archetypes, Known, NpcKind, Spells};
use crate::content::pubs::schema::{CLASSES, ITEMS, NPCS, SCHEMAS, SPELLS, Schema};
use crate::content::pubs::{Original, Pub, Row};
use crate::content::quest::Quests;
use crate::content::report::{Place, Report};
use crate::content::services::{self, Shop, Trainer};
use crate::content::settings::{Limits, SECTIONS, Settings};
use crate::content::town::{self, Town};
use crate::content::weapon::Reach;
use crate::content::{Content, FIRST_CLASS, FORMAT, Spot, map_id_of};
use crate::protocol::{MAX_CHAR, MAX_SHORT};

pub(crate) const NEWS_LINES: usize = 9;
pub(crate) const NEWS_CHARS: usize = 1000;

/// Loads a data folder. Problems name its files as lying in `folder`.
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
    let roots = documents.iter().filter_map(|document| document.root().table(report)).collect();
    let all_parsed = large.is_empty() && documents.len() == texts.len();
    Loader { roots, all_parsed, files: &files, folder, report }.load(settings)
}

/// Loads a world that is one TOML file, whose settings have been taken out.
pub(super) fn from_table(root: Table<'_>, settings: &Settings, report: &mut Report) -> Content {
    let folder = root.node.place().file;
    Loader {
        roots: vec![root],
        all_parsed: true,
        files: &Files::new(),
        folder: Path::new(&folder),
        report,
    }
    .load(settings)
}

struct Loader<'a, 'r> {
    /// The top level of each TOML file. Any file may hold any kind of entry.
    roots: Vec<Table<'a>>,
    /// When false, a missing name may only be unread, and is not worth a message.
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
        let items = self.rows(&ITEMS, |id, row, mut table, report| {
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
        let known = self.known(&items, &npc_rows, &spells);
        let npcs = npc::read_all(npc_entries, &known, &settings.rules, self.report);
        let (shops, trainers) = self.services(&known, &npcs, &classes);
        let item_records = records(&ITEMS, &items);
        let mut maps = self.maps(&npc_rows, &known);
        if self.all_parsed {
            map::items::link(
                &mut maps,
                &item_records,
                &item_places,
                settings.rules.chest_slots,
                self.report,
            );
            map::patrol::assign(&mut maps, &npcs, settings.rules.spawn_radius, self.report);
            npc::warn_of_idle_keys(&npcs, &maps, self.report);
        }

        if settings.rules.pk_everywhere {
            maps.values_mut().for_each(Map::make_pk);
        }

        let mut formulas = Formulas::default();
        if let Some(table) = self.table("formulas") {
            formulas.read(table, self.report);
        }
        let mut rows = [&items, &npc_rows, &spells, &classes].into_iter();
        let mut content = Content {
            rules: settings.rules.clone(),
            start: self.start(settings, &maps),
            news: self.news(),
            formulas,
            items: item_records,
            npcs: npcs.into_iter().map(|(id, kind)| (id, Arc::new(kind))).collect(),
            archetypes: known.archetypes.names(),
            drop_tables: known.drop_tables,
            spawned: map::census(&maps),
            classes: records(&CLASSES, &classes),
            spells: records(&SPELLS, &spells),
            shops,
            trainers,
            town: Town::default(),
            quests: Quests::default(),
            command_levels: self
                .table("commands")
                .map(|table| Levels::read(table, self.report))
                .unwrap_or_default(),
            wording: self
                .table("wording")
                .map(|table| Wording::read(table, self.report))
                .unwrap_or_default(),
            reaches,
            maps: maps.into_iter().map(|(id, map)| (id, Arc::new(map))).collect(),
            pubs: SCHEMAS.map(|schema| {
                rows.next().and_then(|rows| self.build_pub(schema, rows)).unwrap_or_default()
            }),
        };
        let quests = self.entries("quest");
        let town = town::Entries {
            homes: self.entries("home"),
            arenas: self.entries("arena"),
            kit: self.table("kit"),
            wedding: self.table("wedding"),
            instruments: self.single("instruments"),
            jail: self.single("jail"),
        };
        if self.all_parsed {
            content.town = town.read(&content, self.report);
            content.quests = Quests::load(quests, self.files, self.folder, &content, self.report);
            content.warn_of_drops(self.report);
            content.check_needs(self.report);
        }
        // A row that was refused would make others look idle.
        if self.report.errors.is_empty() {
            content.warn_of_services(self.report);
            content.warn_of_idle_innkeepers(self.report);
        }
        for mut root in self.roots {
            for node in SECTIONS.iter().filter_map(|section| root.take(section)) {
                self.report.error(
                    node.place(),
                    format!("[{}] belongs in config.toml, outside the data folder", node.key),
                );
            }
            root.finish(self.report);
        }
        content
    }

    fn place(&self, name: &str) -> Place {
        Place::file(self.folder.join(name).display().to_string())
    }

    fn whole_folder(&self) -> Place {
        Place::file(self.folder.display().to_string())
    }

    fn entries(&mut self, key: &'static str) -> Vec<Table<'a>> {
        self.roots.iter_mut().flat_map(|root| root.tables(self.report, key)).collect()
    }

    /// A key that only one file may have.
    fn single(&mut self, key: &'static str) -> Option<Node<'a>> {
        let mut nodes = self.roots.iter_mut().filter_map(|root| root.get(key));
        let first = nodes.next()?;
        nodes.for_each(|node| {
            self.report.error(node.place(), format!("{key} is already given at {}", first.place()))
        });
        Some(first)
    }

    fn table(&mut self, key: &'static str) -> Option<Table<'a>> {
        self.single(key)?.table(self.report)
    }

    fn check_format(&mut self) {
        let Some(node) = self.single("format") else { return };
        if let Some(format) =
            node.integer(self.report, 1..=i32::MAX).filter(|format| *format > FORMAT)
        {
            self.report.error(node.place(), format!("this world is in format {format}, and this release reads up to {FORMAT}; upgrade tilekeep"));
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

    fn names(&self, kind: &'static str, rows: &Rows) -> Option<Names> {
        self.all_parsed.then(|| Names::new(kind, rows.iter().map(|(id, row)| (*id, row.name()))))
    }

    fn known(&mut self, items: &Rows, npcs: &Rows, spells: &Rows) -> Known {
        let spells =
            Spells { names: self.names("spell", spells), records: records(&SPELLS, spells) };
        let items = self.names("item", items);
        Known {
            drop_tables: shared::read_all(self.entries("drop_table"), items.as_ref(), self.report),
            items,
            npcs: self.names("NPC", npcs),
            archetypes: Archetypes::read(self.entries("archetype"), &spells, self.report),
            spells,
        }
    }

    fn services(
        &mut self,
        known: &Known,
        npcs: &BTreeMap<i32, NpcKind>,
        classes: &Rows,
    ) -> (Vec<Shop>, Vec<Trainer>) {
        let (shops, trainers) = (self.entries("shop"), self.entries("trainer"));
        let classes = self.names("class", classes);
        let mut reader = services::Reader { known, classes, npcs, report: self.report };
        (reader.shops(shops), reader.trainers(trainers))
    }

    fn require_first_class(&mut self, classes: &mut Rows) {
        if classes.is_empty() && !self.files.contains_key(&imported(&CLASSES, 1)) {
            classes.insert(FIRST_CLASS, Row::named(&CLASSES, "Peasant"));
        } else if !classes.contains_key(&FIRST_CLASS) && self.all_parsed {
            self.report.warn(
                self.whole_folder(),
                "there is no class 1, which new characters have; it will give no stats",
            );
        }
    }

    fn maps(&mut self, npcs: &Rows, known: &Known) -> BTreeMap<i32, Map> {
        let errors_before = self.report.errors.len();
        let mut found: Vec<Map> = self
            .entries("map")
            .into_iter()
            .filter_map(|table| map::read_grid(table, known, self.report))
            .collect();
        for (name, file) in self.files.iter().filter(|(name, _)| has_extension(name, "emf")) {
            let place = self.place(name);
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
        if self.all_parsed {
            map::link(&mut maps, |id| npcs.contains_key(&id), self.report);
        }
        maps
    }

    fn start(&mut self, settings: &Settings, maps: &BTreeMap<i32, Map>) -> Spot {
        if !self.all_parsed {
            return Spot::default();
        }
        if maps.is_empty() {
            self.report.warn(
                self.whole_folder(),
                "this world has no maps, so it cannot be served until it gets some",
            );
            return Spot::default();
        }
        let Some((start, place)) = &settings.start else {
            let start = walkable_start(maps.values()).ok_or("no map has a tile to start on".into());
            return self.report.ok(&self.whole_folder(), start).unwrap_or_default();
        };
        if let Some(fault) = start_fault(*start, maps.get(&start.map)) {
            self.report.error(place.clone(), format!("world.start is {start}, but {fault}"));
        }
        *start
    }

    fn news(&mut self) -> Vec<String> {
        let lines = self.single("news").map(|node| node.list(self.report)).unwrap_or_default();
        if let Some(extra) = lines.get(NEWS_LINES) {
            self.report
                .error(extra.place(), format!("clients show {NEWS_LINES} lines of news at most"));
        }
        lines.iter().filter_map(|line| line.game_text(self.report, NEWS_CHARS)).collect()
    }

    fn build_pub(&mut self, schema: &Schema, rows: &Rows) -> Option<Pub> {
        let names = (1..).map(|part| imported(schema, part));
        let files = names
            .map_while(|name| Some((self.place(&name), self.files.get(&name)?.clone())))
            .collect();
        let original = Original::read(schema, files, self.report);
        self.report.ok(&self.whole_folder(), Pub::build(schema, rows, original.as_ref()))
    }
}

/// Where `import` keeps an original pub.
pub(crate) fn imported(schema: &Schema, part: usize) -> String {
    format!("imported/{}", schema.file_name(part))
}

/// The middle of the first map that has room.
pub(crate) fn walkable_start<'a>(maps: impl IntoIterator<Item = &'a Map>) -> Option<Spot> {
    maps.into_iter().find_map(|map| Some(Spot { map: map.id, tile: map.central_tile()? }))
}

pub(crate) fn start_fault(start: Spot, map: Option<&Map>) -> Option<String> {
    match map {
        None => Some("there is no such map".into()),
        Some(map) if !map.contains(start.tile) => {
            Some(format!("that map is {} by {} tiles", map.width, map.height))
        }
        Some(map) => (!map.is_walkable(start.tile)).then(|| "nobody can stand on that tile".into()),
    }
}
