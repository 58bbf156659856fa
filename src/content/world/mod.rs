//! A checked world with its settings, ready to be served.

mod changed;
mod entries;
#[cfg(test)]
pub(crate) mod limit_tests;
pub(crate) mod load;
mod versions;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use xxhash_rust::xxh3::Xxh3;

pub(crate) use self::entries::{Entries, Entry, Fields, Key, is_same_name, read_file};
pub(crate) use self::versions::{CONFIG, Edits};
use crate::content::document::{Document, MAX_NESTING, check_nesting};
use crate::content::files::{self, Files, in_data_folder};
use crate::content::report::{Place, Problem, Report};
use crate::content::settings::{Database, SECTIONS, Settings};
use crate::content::{Content, starter};

/// The file name that problems show for an inline world.
const INLINE: &str = "inline world";

/// A world and its settings, loaded and checked. Clones share the content.
///
/// Serve it with [`Server::start`](crate::Server::start), or play it in memory with a
/// [`Harness`](crate::harness::Harness).
#[derive(Clone)]
pub struct World {
    pub(crate) settings: Arc<Settings>,
    pub(crate) content: Arc<Content>,
    pub(crate) warnings: Arc<[Problem]>,
    /// The faults of the quests that are meant to run but cannot.
    pub(crate) faults: Arc<[Problem]>,
    source: Arc<Source>,
    /// Where the world was loaded from. This is `None` unless it came from disk.
    origin: Option<Arc<Origin>>,
    /// Where the built-in world is reloaded from, once it has been written out.
    origin_to_be: Option<Arc<Origin>>,
}

/// A world's files, and the data that is computed from them on first use.
#[derive(Default)]
struct Source {
    files: Files,
    hash: OnceLock<u64>,
    entries: OnceLock<Entries>,
}

#[derive(Clone)]
struct Origin {
    config: PathBuf,
    /// The whole config file as it was loaded.
    config_text: Bytes,
    overrides: Vec<String>,
}

impl World {
    /// Loads the world that a config file describes.
    ///
    /// Each of `overrides` is `KEY=VALUE`, as `--set` takes it. A quest whose script has a fault is
    /// off, and the rest of the world loads.
    pub fn load(config: impl AsRef<Path>, overrides: &[&str]) -> Result<Self, WorldError> {
        let overrides = overrides.iter().map(ToString::to_string).collect();
        let origin =
            Origin { config: config.as_ref().into(), config_text: Bytes::new(), overrides };
        Self::read(&origin, &BTreeMap::new(), read_data_folder)
    }

    /// Loads a world from `origin`. The files in `edits` replace those of the same name.
    fn read(
        origin: &Origin,
        edits: &Edits,
        read_data: fn(&Settings, &mut Report) -> Files,
    ) -> Result<Self, WorldError> {
        let (config, mut report) = (&origin.config, Report::default());
        let text =
            edits.get(CONFIG).cloned().flatten().map_or_else(|| files::read_file(config), Ok);
        let Some(text) = report.ok(config, text) else {
            return Err(WorldError(report));
        };
        let overrides = Vec::from_iter(origin.overrides.iter().map(String::as_str));
        let world = Self::assemble(config, &text, &overrides, report, |settings, report| {
            let mut files = read_data(settings, report);
            for (name, bytes) in edits {
                let Some(name) = name.strip_prefix("data/") else { continue };
                files.remove(name);
                files.extend(bytes.clone().map(|bytes| (name.into(), bytes)));
            }
            files
        });
        Ok(Self {
            origin: Some(Arc::new(Origin { config_text: text, ..origin.clone() })),
            ..world?
        })
    }

    /// Returns every problem that a load found, whether or not it gave a world.
    pub(crate) fn report_of(loaded: &Result<Self, WorldError>) -> Report {
        match loaded {
            Ok(world) => Report {
                warnings: world.warnings.to_vec(),
                faults: world.faults.to_vec(),
                ..Report::default()
            },
            Err(refusal) => refusal.0.clone(),
        }
    }

    pub(crate) fn entries(&self) -> &Entries {
        let offsets = || self.warnings.iter().filter_map(|it| it.place.offset).collect();
        self.source.entries.get_or_init(|| Entries::read(self.source(), &offsets()))
    }

    /// Loads the world that is built into the program, with its database in the current folder.
    /// Its admin page is off, unless `overrides` sets `admin.port`.
    pub fn starter(overrides: &[&str]) -> Result<Self, WorldError> {
        Self::from_memory(&starter::files(), &[&["admin.port=off"], overrides].concat())
    }

    /// Loads the starter world as the command serves it: with its page on, and ready to be written
    /// to the current folder.
    pub(crate) fn built_in(overrides: &[&str]) -> Result<Self, WorldError> {
        let world = Self::from_memory(&starter::files(), overrides)?;
        let overrides = overrides.iter().map(ToString::to_string).collect();
        let origin = Origin { config: CONFIG.into(), config_text: Bytes::new(), overrides };
        Ok(Self { origin_to_be: Some(Arc::new(origin)), ..world })
    }

    /// Loads a world written as one TOML text, which holds both settings and content.
    ///
    /// Its defaults suit a test: any free port, a database in memory, no limit per address, and
    /// seed 0.
    pub fn inline(toml: &str) -> Result<Self, WorldError> {
        let mut report = Report::default();
        let mut settings = Settings {
            port: 0,
            database: Database::Memory,
            max_connections_per_ip: 0,
            seed: Some(0),
            ..Settings::new(Path::new(""))
        };
        settings.admin.token_file = None;
        let Some(document) = Document::parse(INLINE, toml, MAX_NESTING, &mut report) else {
            report.sort();
            return Err(WorldError(report));
        };
        let mut root = document.root();
        settings.read(&mut root, Path::new(""), &mut report);
        if let Err((line, cause)) = check_nesting(toml, settings.limits.content_nesting) {
            report.error(Place::line(INLINE, line), cause);
        }
        let content = load::from_table(root, &settings, &mut report);
        let mut data = toml.parse::<toml::Table>().unwrap_or_default();
        data.retain(|key, _| !SECTIONS.contains(&key));
        let files = Files::from([("world.toml".into(), data.to_string().into())]);
        Self::unless_refused(settings, content, files, report)
    }

    /// Returns the same world with another `world.seed`.
    pub fn with_seed(mut self, seed: u64) -> Self {
        Arc::make_mut(&mut self.settings).seed = Some(seed);
        self
    }

    /// Returns the files of a world folder that would give the same content: the data, and only
    /// those settings that affect the game.
    pub(crate) fn source(&self) -> &Files {
        &self.source.files
    }

    /// Returns a hash that identifies this version of the content. Recordings store it, so the way
    /// it is computed must never change.
    pub(crate) fn content_hash(&self) -> u64 {
        *self.source.hash.get_or_init(|| {
            let mut hasher = Xxh3::new();
            for part in self.source().iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]) {
                hasher.update(&(part.len() as u64).to_le_bytes());
                hasher.update(part);
            }
            hasher.digest()
        })
    }

    /// Loads `config.toml` and `data/` from files that are not on disk.
    pub(crate) fn from_memory(files: &Files, overrides: &[&str]) -> Result<Self, WorldError> {
        let config = files.get(CONFIG).cloned().unwrap_or_default();
        let read_data = |settings: &Settings, report: &mut Report| {
            if settings.data != Path::new("data") {
                return read_data_folder(settings, report);
            }
            let name_within = |name: &str| name.strip_prefix("data/").map(String::from);
            files
                .iter()
                .filter_map(|(name, bytes)| Some((name_within(name)?, bytes.clone())))
                .collect()
        };
        Self::assemble(Path::new(CONFIG), &config, overrides, Report::default(), read_data)
    }

    fn assemble(
        config: &Path,
        text: &[u8],
        overrides: &[&str],
        mut report: Report,
        read_data: impl FnOnce(&Settings, &mut Report) -> Files,
    ) -> Result<Self, WorldError> {
        let settings = Settings::parse(config, text, overrides, &mut report);
        if let Some((dir, place)) = &settings.replay.dir
            && files::is_inside(dir, &settings.data)
        {
            let fault = "is inside the data folder, where the worlds that it keeps would be loaded";
            report.error(place, format!("replay.dir {fault}; name a folder outside it"));
        }
        let files = read_data(&settings, &mut report);
        let content = load::from_files(&files, &settings.data, &settings, &mut report);
        Self::unless_refused(settings, content, files, report)
    }

    fn unless_refused(
        settings: Settings,
        content: Content,
        data: Files,
        mut report: Report,
    ) -> Result<Self, WorldError> {
        report.sort();
        if !report.errors.is_empty() {
            return Err(WorldError(report));
        }
        let mut files = in_data_folder(data);
        files.insert(CONFIG.into(), settings.of_the_game().into());
        Ok(Self {
            settings: settings.into(),
            content: content.into(),
            warnings: report.warnings.into(),
            faults: report.faults.into(),
            source: Arc::new(Source { files, ..Source::default() }),
            origin: None,
            origin_to_be: None,
        })
    }
}

fn read_data_folder(settings: &Settings, report: &mut Report) -> Files {
    files::read_folder(&settings.data, settings.limits.content_file_bytes, report)
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.content.counts()).finish()
    }
}

/// Why a world was refused: every error, one a line, each with its file and line.
pub struct WorldError(pub(crate) Report);

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.errors.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// Writes the error as it is displayed, since `unwrap` and `?` in a test print this form.
impl fmt::Debug for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for WorldError {}
