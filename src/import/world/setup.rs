//! What the old server's own configuration says.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::formats::ini::{Entry, Ini};
use super::settings::OldSettings;
use super::source::{Outside, Source, child};
use crate::content::Spot;
use crate::content::document::{MAX_NESTING, check_nesting};
use crate::content::report::{Located, Place, Report};
use crate::protocol::geometry::at;

pub(super) const START_KEYS: [[&str; 3]; 2] = [
    ["StartMap", "StartX", "StartY"],
    ["new_character.spawn_map", "new_character.spawn_x", "new_character.spawn_y"],
];

#[derive(Default)]
pub(super) struct Setup {
    pub old: OldSettings,
    /// reoserv's `config` folder.
    pub reoserv: Option<PathBuf>,
    /// The `DropRateMode` that the host gave in place of the source's.
    pub drop_mode: Option<u8>,
    pub generate_pub: bool,
}

pub(super) fn spot(numbers: [f64; 3]) -> Spot {
    let [map, x, y] = numbers.map(|number| number as i32);
    Spot { map, tile: at(x, y) }
}

impl Setup {
    pub fn read(source: &mut Source, drop_mode: Option<u8>) -> Self {
        let mut setup = Self { drop_mode, ..Self::default() };
        let reoserv = child(&source.root, "config")
            .and_then(|folder| Some((child(&folder, "Config.toml")?, folder)));
        if let Some(path) = child(&source.root, "config.ini") {
            setup.old = OldSettings::of_eoserv(source, &path);
        } else if let Some((path, folder)) = reoserv {
            let overlay = child(&folder, "Config.local.toml");
            setup.old = OldSettings::of_reoserv(source, &path, overlay.as_deref());
            setup.generate_pub = setup.old.flag("server.generate_pub") == Some(true);
            setup.reoserv = Some(folder);
        } else if let Some(above) = source.server_above() {
            source.report.warn(
                above,
                "holds a server's settings, which are not read; import that folder to use them",
            );
        }
        setup
    }

    /// Returns the start point that the settings give, with its place.
    pub fn start(&self, report: &mut Report) -> Option<(Spot, Place)> {
        START_KEYS.into_iter().find_map(|keys| self.spot(keys, report))
    }

    /// Reads the spot that three settings give, unless they give no map. Map 0 is none.
    pub fn spot(&self, [map, x, y]: [&str; 3], report: &mut Report) -> Option<(Spot, Place)> {
        let entry = self.old.get(map)?;
        let map = Some(entry.number(report)).filter(|map| *map != 0.0)?;
        let [x, y] = [x, y].map(|key| self.old.number(key, report));
        Some((spot([map, x?, y?]), entry.place.clone()))
    }

    /// Returns the file or folder that an EOSERV key names, or else `fallback`.
    pub fn path(
        &self,
        source: &mut Source,
        key: &str,
        fallback: Option<PathBuf>,
    ) -> Option<PathBuf> {
        let Some(Entry { value, place, .. }) = self.old.given(key) else { return fallback };
        let fault = match source.resolve(value) {
            Ok(Some(path)) => return Some(path),
            Ok(None) => "is missing",
            Err(Outside) => "is outside the world's folder",
        };
        let mut message = format!("{key} names {value:?}, which {fault}");
        message.extend(
            fallback.iter().map(|path| format!("; {} is used instead", source.short(path))),
        );
        source.report.warn(place, message);
        fallback
    }

    /// Returns the file or folder that an EOSERV key names, or else `name` in the data folder.
    pub fn data_path(&self, source: &mut Source, key: &str, name: &str) -> Option<PathBuf> {
        self.path(source, key, child(&source.data, name))
    }

    /// Reads the ini file that an EOSERV key names, or else `name` in the data folder.
    pub fn data_ini<T>(
        &self,
        source: &mut Source,
        [key, name]: [&str; 2],
        read: impl FnOnce(&Ini, &mut Report) -> T,
    ) -> Option<(PathBuf, T)> {
        let path = self.data_path(source, key, name)?;
        let ini = Ini::read(source, &path);
        Some((path, read(&ini, &mut source.report)))
    }

    /// Reads one of reoserv's `.ron` files and then its `.local.ron` overlay, each with its text.
    pub fn ron<T: DeserializeOwned>(
        &self,
        source: &mut Source,
        stem: &str,
    ) -> Vec<(PathBuf, String, T)> {
        let options = ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        let read = |extension| {
            let path = child(self.reoserv.as_ref()?, &format!("{stem}.{extension}"))?;
            let text = source.read_text(&path)?;
            let parsed = options.from_str(&text);
            let parsed = parsed
                .map_err(|error| (error.span.start.line, format!("not valid RON: {}", error.code)));
            let value = or_report(parsed, &path, &mut source.report)?;
            Some((path, text, value))
        };
        ["ron", "local.ron"].into_iter().filter_map(read).collect()
    }

    /// Reads the list in a `.ron` file. An overlay's list replaces the base file's list entirely.
    pub fn ron_list<T: DeserializeOwned, R>(
        &self,
        source: &mut Source,
        stem: &str,
        list: fn(T) -> Option<Vec<R>>,
    ) -> Option<(PathBuf, Vec<R>)> {
        self.ron(source, stem).into_iter().rev().find_map(|(path, _, ron)| Some((path, list(ron)?)))
    }
}

/// Returns the line that a byte of a text is on.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

/// Parses TOML. The error holds a line number and a message.
pub(super) fn parse_toml(text: &str) -> Result<toml::Table, (usize, String)> {
    check_nesting(text, MAX_NESTING)?;
    text.parse().map_err(|error: toml::de::Error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        (line, format!("not valid TOML: {}", error.message()))
    })
}

fn or_report<T>(parsed: Result<T, (usize, String)>, path: &Path, report: &mut Report) -> Option<T> {
    parsed.map_err(|(line, cause)| report.error(path.place().on_line(Some(line)), cause)).ok()
}
