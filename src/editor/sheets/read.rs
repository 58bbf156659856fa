//! Finds the table in a CSV file, however it was saved.

use std::collections::BTreeMap;

use super::cells::{self, unguard};
use super::{drops, npcs};
use crate::content::files::decode_text;
use crate::content::report::{Place, Report, choices};

/// Titles and notes may come first, up to this many rows of them.
const HEADER_WITHIN: usize = 20;

/// A column whose heading starts with one of these is ignored. Any other unknown heading may be a
/// typo.
const IGNORED: [&str; 3] = ["note", "comment", "remark"];

/// A marker that is appended to a file. If it is not read back as the last record, the file has an
/// unclosed quote.
const END: &str = "\u{1}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Npcs,
    Drops,
}

pub(super) struct Row {
    pub place: Place,
    /// The row's number in a spreadsheet, where a cell of several lines takes only one row.
    pub number_on_screen: usize,
    /// The trimmed cells, by their columns' own names. A column that the file lacks is absent.
    cells: BTreeMap<&'static str, String>,
    has_commas: bool,
}

impl Row {
    pub fn cell(&self, column: &str) -> Option<&str> {
        self.cells.get(column).map(String::as_str)
    }

    pub fn filled(&self, column: &str) -> Option<&str> {
        self.cell(column).filter(|cell| !cell.is_empty())
    }

    /// Reads a whole number, or `None` from an empty cell.
    pub fn number(&self, column: &str) -> Result<Option<i64>, String> {
        let number = self.filled(column).map(|cell| cells::whole_number(cell, self.has_commas));
        number.transpose().map_err(|cause| format!("{column} {cause}"))
    }

    /// Reads a chance from the column of this name, or from the one with `_percent` after it.
    pub fn chance(&self, name: &str) -> Result<Option<f64>, String> {
        let percent = format!("{name}_percent");
        let (column, cell) = match (self.filled(&percent), self.filled(name)) {
            (Some(_), Some(_)) => return Err(format!("give {percent} or {name}, not both")),
            (Some(cell), _) => (percent.as_str(), cell),
            (_, Some(cell)) => (name, cell),
            _ => return Ok(None),
        };
        cells::chance(cell, column != name).map(Some).map_err(|cause| format!("{column} {cause}"))
    }
}

/// Reduces a heading to letters and digits, so that "Min damage", "minDamage" and "chance (%)" are
/// all found.
fn squash(heading: &str) -> String {
    heading.replace('%', "percent").to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Trims a cell and undoes `guard`. It also removes quotes that follow a space, which people type
/// and the CSV reader leaves on.
fn tidy(cell: &str) -> String {
    let quoted =
        cell.strip_prefix(' ').and_then(|rest| rest.trim().strip_prefix('"')?.strip_suffix('"'));
    unguard(quoted.unwrap_or(cell)).trim().to_owned()
}

type Record = (usize, Vec<String>);

/// Returns each record that is not blank, with its line.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let records = reader.into_records().map_while(Result::ok).map(|record| {
        // The reader gives the position where the previous record ended, before any empty lines.
        let (line, byte) =
            record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let skipped = text.bytes().skip(byte).take_while(|byte| *byte == b'\n').count();
        (line + skipped, Vec::from_iter(record.iter().map(tidy)))
    });
    records.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

fn subject_of(header: &[String]) -> Option<Subject> {
    let has = |names: &[&str]| header.iter().any(|cell| names.contains(&squash(cell).as_str()));
    match has(&["item", "itemid"]) {
        true => has(&["npc", "npcid", "table"]).then_some(Subject::Drops),
        false => (has(&["id"]) && header.iter().filter(|cell| !cell.is_empty()).count() > 1)
            .then_some(Subject::Npcs),
    }
}

pub(super) fn read(file: &str, bytes: &[u8], report: &mut Report) -> Option<(Subject, Vec<Row>)> {
    let text = decode_text(bytes) + "\n" + END;
    let found = b",;\t|".iter().find_map(|delimiter| {
        let mut first = records(&text, *delimiter).take(HEADER_WITHIN).enumerate();
        first.find_map(|(skip, (_, cells))| Some((*delimiter, skip, subject_of(&cells)?)))
    });
    let found = found.ok_or_else(|| match bytes {
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, ..] => "is a workbook; save the sheet as CSV".into(),
        _ if text.contains('\0') => "is not text in a known encoding; save it as CSV UTF-8".into(),
        _ if text.trim() == END => "is empty".into(),
        _ => {
            "has no header row: NPCs need the column id and one more, and drops need npc_id and item_id".to_owned()
        }
    });
    let (delimiter, skip, subject) = report.ok(&Place::file(file), found)?;
    let mut records = Vec::from_iter(records(&text, delimiter).skip(skip));
    if let Some((line, _)) = records.pop().filter(|(_, cells)| cells[..] != [END]) {
        report.error(Place::line(file, line), "a quote in this row is never closed");
        return None;
    }
    let ((line, header), records) = records.split_first()?;
    let columns = columns(subject, header, &Place::line(file, *line), report)?;

    let (mut rows, mut inner_breaks) = (Vec::new(), 0);
    for (line, cells) in records.iter().filter(|(_, cells)| cells != header) {
        let number_on_screen = line - inner_breaks;
        inner_breaks += cells.iter().map(|cell| cell.matches('\n').count()).sum::<usize>();
        let place = Place::line(file, *line);
        let mut headless = cells.iter().enumerate().filter(|(column, cell)| {
            !cell.is_empty() && header.get(*column).is_none_or(String::is_empty)
        });
        if let Some((column, cell)) = headless.next() {
            let cause = format!(
                "{cell:?} is in column {}, which has no heading; name that column notes, or quote a cell that holds {:?}",
                column + 1,
                char::from(delimiter)
            );
            report.error(place, cause);
            continue;
        }
        let named =
            columns.iter().zip(cells).filter_map(|(column, cell)| Some(((*column)?, cell.clone())));
        let has_commas = delimiter == b',';
        rows.push(Row { place, number_on_screen, cells: named.collect(), has_commas });
    }
    Some((subject, rows))
}

/// Returns the column of each heading, or `None` for one that is not read.
fn columns(
    subject: Subject,
    header: &[String],
    place: &Place,
    report: &mut Report,
) -> Option<Vec<Option<&'static str>>> {
    let (errors_before, mut columns) = (report.errors.len(), Vec::new());
    let known = match subject {
        Subject::Npcs => Vec::from_iter(npcs::columns().into_iter().chain(["talk_chance"])),
        Subject::Drops => Vec::from_iter(drops::columns().into_iter().chain(["chance"])),
    };
    for heading in header {
        let name = squash(heading);
        let column = known.iter().copied().find(|known| squash(known) == name);
        if column.is_some() && columns.contains(&column) {
            report.error(place, format!("there are two columns {heading:?}"));
        } else if column.is_none()
            && !heading.is_empty()
            && !IGNORED.iter().any(|word| name.starts_with(word))
        {
            let fault = format!("unknown column {heading:?}{}", choices(heading, &known));
            report.error(place, format!("{fault} (one that starts with \"note\" is ignored)"));
        }
        columns.push(column);
    }
    for (one, other) in [("min", "max"), ("max", "min")] {
        if columns.contains(&Some(one)) && !columns.contains(&Some(other)) {
            report.error(place, format!("drops need a column {other} beside {one}"));
        }
    }
    (report.errors.len() == errors_before).then_some(columns)
}
