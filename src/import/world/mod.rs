//! Reads an EOSERV or reoserv folder into the files of a world of ours. It writes nothing.

mod commands;
pub(crate) mod database;
mod drops;
mod formulas;
mod ini;
mod json;
mod keepers;
mod maps;
mod odds;
mod quests;
mod rules;
mod server_pubs;
mod services;
mod setup;
mod source;
mod speech;
mod tables;
#[cfg(test)]
mod tests;
mod town;
mod weapons;
mod write;

use std::path::Path;

use self::setup::Setup;
use self::source::Source;
use self::town::Town;
use crate::content::files::Files;
use crate::content::report::{Place, Report};
use crate::content::{Counts, World};

/// What came of reading a source.
#[derive(Debug, Default)]
pub(crate) struct Import {
    /// The new world's folder; `None` if the source is refused. There can be errors even with
    /// files, since a broken map costs only that map.
    pub files: Option<Files>,
    /// What the source holds, faulty rows included.
    pub counts: Counts,
    pub report: Report,
    /// What was taken, and from where.
    pub taken: Vec<String>,
    /// Files and folders of the source that were not used.
    pub left: Vec<String>,
}

/// `target` only names the new files in messages. `drop_mode` replaces the source's own.
pub(crate) fn import(folder: &Path, target: &Path, drop_mode: Option<u8>) -> Import {
    let mut source = match Source::open(folder) {
        Ok(source) => source,
        Err(cause) => {
            let mut refused = Import::default();
            refused.report.error(Place::file(folder.display().to_string()), cause);
            return refused;
        }
    };
    let setup = Setup::read(&mut source, drop_mode);
    let tables = tables::read(&mut source, &setup);
    let drops = drops::read(&mut source, &setup, &tables);
    let speech = speech::read(&mut source, &setup, &tables);
    let services = services::read(&mut source, &setup, &tables);
    let reaches = weapons::read(&mut source, &setup, &tables);
    let formulas = formulas::read(&mut source, &setup);
    let town = Town::read(&mut source, &setup, &tables);
    let commands = commands::read(&mut source, &setup);
    let is_refused = !source.report.errors.is_empty();
    let maps = maps::read(&mut source, &setup);
    let start = maps::start(&mut source, setup.start.clone().or(town.first_home()), &maps);
    let news = write::news(&mut source, &setup);
    let quests = quests::read(&mut source, &setup);

    let mut import = Import::default();
    if !is_refused {
        let files = write::files(&write::Parts {
            setup: &setup,
            tables: &tables,
            drops: &drops,
            speech: &speech,
            services: &services,
            reaches,
            formulas,
            maps: &maps,
            start,
            news,
            quests: &quests,
            town: town.to_toml(&mut source, &setup, &tables, &maps, start),
            commands,
        });
        match World::from_memory(&files, &[]) {
            Ok(world) => {
                let own_counts = [("emf_files", maps.emf_files)]
                    .into_iter()
                    .chain(drops.counts)
                    .chain(services.counts)
                    .chain(speech.counts)
                    .chain(town.counts());
                import.counts = with_source_counts(world.content.counts(), own_counts.collect());
                import.files = Some(files);
                // Those about the imported pubs and the lack of maps have been given already.
                let warnings = world.warnings.iter().chain(&*world.faults).filter(|warning| {
                    warning.place.file.contains('.') && !warning.place.file.contains("imported")
                });
                source
                    .report
                    .warnings
                    .extend(warnings.map(|warning| maps.locate(warning.clone(), target)));
            }
            Err(refusal) => source.report.errors.extend(refusal.0.errors),
        }
    }
    source.report.sort();
    Import { left: source.unused(), taken: source.taken, report: source.report, ..import }
}

fn with_source_counts(counts: Counts, own: Counts) -> Counts {
    counts
        .into_iter()
        .map(|count| own.iter().copied().find(|(key, _)| *key == count.0).unwrap_or(count))
        .collect()
}
