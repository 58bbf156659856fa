//! A checked world with its settings, ready to be served.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::document::Document;
use super::files::{self, Files, decode_text};
use super::report::{Place, Problem, Report};
use super::settings::Settings;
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
        let document = Document::parse("inline world", toml, &mut report);
        let content = document
            .as_ref()
            .and_then(|document| document.root().table(&mut report))
            .map(|mut root| {
                settings.read(&mut root, Path::new(""), &mut report);
                load::from_table(root, &settings, &mut report)
            });
        Self::conclude(settings, content, report)
    }

    /// The same world with another `world.seed`.
    pub fn with_seed(mut self, seed: u64) -> Self {
        Arc::make_mut(&mut self.settings).seed = Some(seed);
        self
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
        let (folder, text) = (config.parent().unwrap_or(Path::new("")), decode_text(text));
        let mut settings = Settings::new(folder);
        let document = Document::parse(&config.display().to_string(), &text, &mut report);
        if let Some(mut root) =
            document.as_ref().and_then(|document| document.root().table(&mut report))
        {
            settings.read(&mut root, folder, &mut report);
            root.finish(&mut report);
        }
        overrides.iter().for_each(|assignment| settings.set(assignment, &mut report));
        let files = read_data(&settings.data, &mut report);
        let content = load::from_files(&files, &settings.data, &settings, &mut report);
        Self::conclude(settings, Some(content), report)
    }

    fn conclude(
        settings: Settings,
        content: Option<Content>,
        mut report: Report,
    ) -> Result<Self, WorldError> {
        report.sort();
        match content {
            Some(content) if report.errors.is_empty() => Ok(Self {
                settings: settings.into(),
                content: content.into(),
                warnings: report.warnings.into(),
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
