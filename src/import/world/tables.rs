//! The four client pubs, from their files or from reoserv's JSON.

use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::json::{self, Record};
use super::setup::Setup;
use super::source::{Source, child, place};
use crate::content::names::Names;
use crate::content::pubs::schema::{SCHEMAS, Schema};
use crate::content::pubs::{Original, Row};
use crate::content::report::{Place, Report};

#[derive(Default)]
pub(super) struct Table {
    /// A row's id is its position, from 1.
    pub rows: Vec<Row>,
    /// The pub's files, if it has any.
    pub files: Vec<Bytes>,
    /// The folder and records that it came from, if not from files.
    pub json: Option<(PathBuf, Vec<Record>)>,
}

impl Table {
    pub fn row(&self, id: i32) -> Option<&Row> {
        self.rows.get(usize::try_from(id).ok()?.checked_sub(1)?)
    }

    pub fn names(&self, kind: &'static str) -> Names {
        Names::new(kind, (1..).zip(self.rows.iter().map(Row::name)))
    }
}

/// In the order of [`SCHEMAS`].
pub(super) struct Tables(pub [Table; 4]);

impl Tables {
    pub fn items(&self) -> &Table {
        &self.0[0]
    }

    pub fn npcs(&self) -> &Table {
        &self.0[1]
    }

    pub fn spells(&self) -> &Table {
        &self.0[2]
    }

    pub fn classes(&self) -> &Table {
        &self.0[3]
    }
}

pub(super) fn read(source: &mut Source, setup: &Setup) -> Tables {
    Tables(SCHEMAS.map(|schema| read_table(source, setup, schema).unwrap_or_default()))
}

fn read_table(source: &mut Source, setup: &Setup, schema: &Schema) -> Option<Table> {
    let first = setup.path(source, schema.magic, &source.pubs.clone(), &schema.file_name(1));
    // A data folder on its own does not say whether reoserv generated its pubs.
    let folder =
        child(&source.pubs, schema.plural).filter(|_| setup.generate_pub || first.is_none());
    let records =
        folder.as_ref().map(|folder| json::read_folder(source, folder)).unwrap_or_default();
    if let Some(folder) =
        folder.filter(|_| !records.is_empty() || (setup.generate_pub && first.is_none()))
    {
        source.took(format!("{} ({})", schema.plural, records.len()), &folder);
        let rows = records.iter().map(|record| record.row(schema, &mut source.report)).collect();
        // The pub that reoserv made of them is what its players have cached.
        let generated = first.and_then(|first| {
            Original::read(schema, pub_files(source, &first)?, &mut Report::default())
        });
        return Some(Table {
            rows,
            files: generated.map(|original| original.files).unwrap_or_default(),
            json: Some((folder, records)),
        });
    }
    let Some(first) = first else {
        let missing = source.pubs.join(schema.file_name(1));
        source.report.error(
            place(&missing),
            format!("is missing; a world needs its pub of {}", schema.plural),
        );
        return None;
    };
    let files = pub_files(source, &first)?;
    let Original { rows, files, .. } = Original::read(schema, files, &mut source.report)?;
    source.took(format!("{} ({})", schema.plural, rows.len()), &first);
    Some(Table { rows, files, json: None })
}

fn pub_files(source: &mut Source, first: &Path) -> Option<Vec<(Place, Bytes)>> {
    let paths = [first.into()].into_iter().chain((2..).map_while(|part| later_part(first, part)));
    paths.map(|path| Some((place(&path), source.read(&path)?))).collect()
}

/// `dat002.eif` for `dat001.eif`, if it exists.
fn later_part(first: &Path, part: usize) -> Option<PathBuf> {
    let (before, after) = first.file_name()?.to_str()?.rsplit_once("001")?;
    child(first.parent()?, &format!("{before}{part:03}{after}"))
}
