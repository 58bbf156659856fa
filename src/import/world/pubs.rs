//! The four client pubs, from their files or from reoserv's JSON.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use eolib::data::EoSerialize;

use super::formats::json::{self, Record};
use super::setup::Setup;
use super::source::{Source, child};
use super::write::{ExtraKeys, noted};
use crate::content::document::quoted;
use crate::content::files::Files;
use crate::content::names::Names;
use crate::content::pubs::schema::{SCHEMAS, Schema};
use crate::content::pubs::{Original, Row};
use crate::content::report::{Located, Place, Report};
use crate::content::world::load::imported;

pub(super) struct Pubs {
    pub items: Pub,
    pub npcs: Pub,
    pub spells: Pub,
    pub classes: Pub,
}

impl Pubs {
    pub fn read(source: &mut Source, setup: &Setup) -> Self {
        let [items, npcs, spells, classes] = SCHEMAS.map(|schema| {
            let found = find(source, setup, schema).unwrap_or_default();
            let names = Names::new(schema.entry, (1..).zip(found.rows.iter().map(Row::name)));
            Pub { schema, found, names }
        });
        Self { items, npcs, spells, classes }
    }

    /// Reads the JSON files of a folder beside the pubs, if the old server used such files.
    pub fn read_json<T>(
        &self,
        source: &mut Source,
        setup: &Setup,
        name: &str,
        read: impl Fn(&Record, &mut Report) -> T,
    ) -> Option<(PathBuf, Vec<T>)> {
        let uses_json = setup.generate_pub || self.npcs.found.json.is_some();
        let folder = child(&source.pubs, name).filter(|_| uses_json)?;
        let records = json::read_folder(source, &folder);
        Some((folder, records.iter().map(|record| read(record, &mut source.report)).collect()))
    }

    /// Reads the extra data in each NPC's JSON file, if the NPCs came from such files.
    pub fn read_npc_json<T>(
        &self,
        mut read: impl FnMut(i32, &Record) -> T,
    ) -> Option<(PathBuf, Vec<T>)> {
        let (folder, records) = self.npcs.found.json.as_ref()?;
        Some((folder.clone(), (1..).zip(records).map(|(id, record)| read(id, record)).collect()))
    }
}

pub(super) struct Pub {
    schema: &'static Schema,
    found: Found,
    names: Names,
}

#[derive(Default)]
struct Found {
    /// A row's id is its position, from 1.
    rows: Vec<Row>,
    /// The pub's files, if it has any.
    files: Vec<Bytes>,
    /// The JSON folder and records that the rows came from, if they did not come from the pub's
    /// files.
    json: Option<(PathBuf, Vec<Record>)>,
}

impl Pub {
    fn row(&self, id: i32) -> Option<&Row> {
        self.found.rows.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    pub fn has(&self, id: i32) -> bool {
        self.row(id).is_some()
    }

    pub fn name(&self, id: i32) -> &str {
        self.row(id).map_or("", Row::name)
    }

    pub fn record<R: EoSerialize + Default>(&self, id: i32) -> Option<R> {
        Some(self.row(id)?.record(self.schema))
    }

    pub fn records<R: EoSerialize + Default>(&self) -> impl Iterator<Item = (i32, R)> {
        (1..).zip(self.found.rows.iter().map(|row| row.record(self.schema)))
    }

    /// Returns how the new files refer to a row: by its name if that is unique, or else by its id.
    /// In the latter case, the name is added to `notes`.
    pub fn label<'a>(&'a self, id: i32, notes: &mut Vec<&'a str>) -> String {
        if self.names.is_unique(self.name(id)) {
            return quoted(self.name(id));
        }
        notes.push(self.name(id));
        id.to_string()
    }

    /// Writes a line about one row, which `write` makes from the row's label.
    pub fn line(&self, id: i32, write: impl FnOnce(String) -> String) -> String {
        let mut notes = Vec::new();
        noted(&write(self.label(id, &mut notes)), &notes)
    }

    /// Writes a line that gives `key` a list of rows, or nothing if the list is empty.
    pub fn list(&self, key: &str, ids: impl IntoIterator<Item = i32>) -> String {
        let mut notes = Vec::new();
        match Vec::from_iter(ids.into_iter().map(|id| self.label(id, &mut notes))).join(", ") {
            labels if labels.is_empty() => labels,
            labels => noted(&format!("{key} = [{labels}]"), &notes),
        }
    }

    /// Adds the pub's TOML file and its original files to the new data folder.
    pub fn write(&self, extras: &[ExtraKeys], data: &mut Files) {
        let mut toml =
            String::from("# docs/admins/content.md lists the keys. Those left out are 0.\n");
        for (id, row) in (1..).zip(&self.found.rows) {
            toml += &format!("\n{}", row.to_toml(self.schema, id));
            toml.extend(extras.iter().filter_map(|keys| keys.get(&id).map(String::as_str)));
        }
        data.insert(format!("{}.toml", self.schema.plural), toml.into());
        for (part, file) in (1..).zip(&self.found.files) {
            data.insert(imported(self.schema, part), file.clone());
        }
    }
}

fn find(source: &mut Source, setup: &Setup, schema: &Schema) -> Option<Found> {
    let (name, plural) = (schema.file_name(1), schema.plural);
    let first = setup.path(source, schema.magic, child(&source.pubs, &name));
    // A data folder on its own does not say whether reoserv generated its pubs.
    if let Some(folder) =
        child(&source.pubs, plural).filter(|_| setup.generate_pub || first.is_none())
        && let records = json::read_folder(source, &folder)
        && (!records.is_empty() || (setup.generate_pub && first.is_none()))
    {
        source.took(format!("{plural} ({})", records.len()), &folder);
        let rows = records.iter().map(|record| record.row(schema, &mut source.report)).collect();
        // Keep the pub that reoserv generated from the records, since its players have that cached.
        let files = first.and_then(|first| pub_files(source, &first));
        let generated =
            files.and_then(|files| Original::read(schema, files, &mut Report::default()));
        let files = generated.map(|original| original.files).unwrap_or_default();
        return Some(Found { rows, files, json: Some((folder, records)) });
    }
    let missing = format!("is missing; a world needs its pub of {plural}");
    let first = source.report.ok(&source.pubs.join(name), first.ok_or(missing))?;
    let files = pub_files(source, &first)?;
    let Original { rows, files, .. } = Original::read(schema, files, &mut source.report)?;
    source.took(format!("{plural} ({})", rows.len()), &first);
    Some(Found { rows, files, json: None })
}

fn pub_files(source: &mut Source, first: &Path) -> Option<Vec<(Place, Bytes)>> {
    let paths = [first.into()].into_iter().chain((2..).map_while(|part| later_part(first, part)));
    paths.map(|path| Some((path.place(), source.read(&path)?))).collect()
}

/// Returns `dat002.eif` for `dat001.eif`, if it exists.
fn later_part(first: &Path, part: usize) -> Option<PathBuf> {
    let (before, after) = first.file_name()?.to_str()?.rsplit_once("001")?;
    child(first.parent()?, &format!("{before}{part:03}{after}"))
}
