//! A checked world with its settings, ready to be served.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::Xxh3;

use super::document::Document;
use super::files::{self, Files};
use super::report::{Place, Problem, Report};
use super::settings::{SECTIONS, Settings};
use super::{Content, load, starter};

/// A world and its settings, loaded and checked. Clones share the content.
///
/// Serve it with [`Server::start`](crate::Server::start), or play it in memory with a
/// [`Harness`](crate::harness::Harness).
#[derive(Clone)]
pub struct World {
    pub(crate) settings: Arc<Settings>,
    pub(crate) content: Arc<Content>,
    pub(crate) warnings: Arc<[Problem]>,
    /// With its hash, once that has been asked for.
    source: Arc<(Files, OnceLock<u64>)>,
}

impl World {
    /// Loads the world that a config file describes.
    ///
    /// Each of `overrides` is `KEY=VALUE`, as `--set` takes it.
    pub fn load(config: impl AsRef<Path>, overrides: &[&str]) -> Result<Self, WorldError> {
        let (config, mut report) = (config.as_ref(), Report::default());
        let Some(text) =
            report.ok(&Place::file(config.display().to_string()), files::read_file(config))
        else {
            return Err(WorldError(report));
        };
        Self::assemble(config, &text, overrides, report, files::read_folder)
    }

    /// The world that is built into the program, with its database in the current folder.
    pub fn starter(overrides: &[&str]) -> Result<Self, WorldError> {
        Self::from_memory(&starter::files(), overrides)
    }

    /// A world written as one TOML text, which holds both settings and content.
    ///
    /// Its defaults suit a test: any free port, a database in memory, no limit per address,
    /// and seed 0.
    pub fn inline(toml: &str) -> Result<Self, WorldError> {
        let mut report = Report::default();
        let mut settings = Settings {
            port: 0,
            database: None,
            max_connections_per_ip: 0,
            seed: Some(0),
            ..Settings::new(Path::new(""))
        };
        settings.admin.token_file = None;
        let document = Document::parse("inline world", toml, &mut report);
        let content = document
            .as_ref()
            .and_then(|document| document.root().table(&mut report))
            .map(|mut root| {
                settings.read(&mut root, Path::new(""), &mut report);
                load::from_table(root, &settings, &mut report)
            });
        let mut data = toml.parse::<toml::Table>().unwrap_or_default();
        data.retain(|key, _| !SECTIONS.contains(&key));
        let files = Files::from([("world.toml".into(), data.to_string().into())]);
        Self::conclude(settings, content, files, report)
    }

    /// The same world with another `world.seed`.
    pub fn with_seed(mut self, seed: u64) -> Self {
        Arc::make_mut(&mut self.settings).seed = Some(seed);
        self
    }

    /// A world folder that gives the same content: its data, and only the settings of the game.
    pub(crate) fn source(&self) -> &Files {
        &self.source.0
    }

    /// Names a version of the content. Recordings hold it, so how it is made must never change.
    pub(crate) fn content_hash(&self) -> u64 {
        *self.source.1.get_or_init(|| {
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
        let config = files.get("config.toml").cloned().unwrap_or_default();
        Self::assemble(
            Path::new("config.toml"),
            &config,
            overrides,
            Report::default(),
            |folder, report| {
                if folder != Path::new("data") {
                    return files::read_folder(folder, report);
                }
                files
                    .iter()
                    .filter_map(|(name, bytes)| {
                        Some((name.strip_prefix("data/")?.into(), bytes.clone()))
                    })
                    .collect()
            },
        )
    }

    fn assemble(
        config: &Path,
        text: &[u8],
        overrides: &[&str],
        mut report: Report,
        read_data: impl FnOnce(&Path, &mut Report) -> Files,
    ) -> Result<Self, WorldError> {
        let settings = Settings::parse(config, text, overrides, &mut report);
        if let Some((dir, place)) = &settings.replay.dir
            && files::is_inside(dir, &settings.data)
        {
            report.error( place.clone(),
                "replay.dir is inside the data folder, where the worlds that it keeps would be loaded; name a folder outside it",
            );
        }
        let files = read_data(&settings.data, &mut report);
        let content = load::from_files(&files, &settings.data, &settings, &mut report);
        Self::conclude(settings, Some(content), files, report)
    }

    fn conclude(
        settings: Settings,
        content: Option<Content>,
        data: Files,
        mut report: Report,
    ) -> Result<Self, WorldError> {
        report.sort();
        let keys = settings.of_the_game.iter().map(|(key, value)| format!("{key} = {value}\n"));
        let config = ("config.toml".into(), String::from_iter(keys).into());
        let data = data.into_iter().map(|(name, bytes)| (format!("data/{name}"), bytes));
        match content {
            Some(content) if report.errors.is_empty() => Ok(Self {
                settings: settings.into(),
                content: content.into(),
                warnings: report.warnings.into(),
                source: Arc::new((data.chain([config]).collect(), OnceLock::new())),
            }),
            _ => Err(WorldError(report)),
        }
    }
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

/// As it is displayed, since `unwrap` and `?` in a test print this form.
impl fmt::Debug for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for WorldError {}
