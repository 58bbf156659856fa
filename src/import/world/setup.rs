//! What the old server's own configuration says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::formats::ini::{Entry, Ini};
use super::rules::{self, Rule};
use super::source::{Outside, Source, child};
use super::{weapons, write};
use crate::content::Spot;
use crate::content::document::{MAX_NESTING, check_nesting};
use crate::content::report::{Located, Place, Report};
use crate::content::settings::{Settings, config_file};
use crate::content::weapon::Reach;
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::at;
use serde::de::DeserializeOwned;

#[derive(Default)]
pub(super) struct Setup {
    /// The place of the server's main settings file.
    pub place: Place,
    pub eoserv: Ini,
    /// reoserv's settings files, with the local overlay first.
    layers: Vec<toml::Table>,
    /// reoserv's `config` folder.
    pub reoserv: Option<PathBuf>,
    /// EOSERV's `DropRateMode`, if the host or the source gives one.
    pub drop_mode: Option<u8>,
    pub drop_rate: f64,
    pub mob_rate: Option<f64>,
    pub highest_map: Option<i32>,
    pub max_shop_buy: Option<i32>,
    pub ranged_distance: Option<i32>,
    /// The ranged weapons, if reoserv lists them. No other weapon is then ranged.
    pub weapon_ranges: Option<BTreeMap<i32, Reach>>,
    pub generate_pub: bool,
    pub start: Option<(Spot, Place)>,
    /// The keys that go under `[rules]`.
    pub rules: Vec<Rule>,
}

pub(super) fn spot(numbers: [f64; 3]) -> Spot {
    let [map, x, y] = numbers.map(|number| number as i32);
    Spot { map, tile: at(x, y) }
}

impl Setup {
    pub fn read(source: &mut Source, drop_mode: Option<u8>) -> Self {
        let mut setup = Self { drop_rate: 1.0, ..Self::default() };
        let reoserv = child(&source.root, "config")
            .and_then(|folder| Some((child(&folder, "Config.toml")?, folder)));
        if let Some(path) = child(&source.root, "config.ini") {
            setup.read_eoserv(source, &path);
        } else if let Some((path, folder)) = reoserv {
            setup.read_reoserv(source, &path, folder);
        } else if let Ok(root) = source.root.canonicalize()
            && let Some(above) = root.parent().filter(|above| {
                ["config.ini", "config/Config.toml"].iter().any(|name| above.join(name).exists())
            })
        {
            source.report.warn(
                above,
                "holds a server's settings, which are not read; import that folder to use them",
            );
        }
        // No old server removes ground items unless it is told to.
        if setup.rules.iter().all(|(key, _)| *key != rules::ITEM_EXPIRY) {
            setup.rules.push((rules::ITEM_EXPIRY, "0".into()));
        }
        setup.drop_mode = drop_mode.or(setup.drop_mode);
        setup
    }

    /// Returns the new world's config file, with the source's start point and rules.
    pub fn config_file(&self, start: Option<Spot>) -> String {
        let start = start.map(|start| ("world.start".into(), write::spot(start)));
        let rules = self.rules.iter().map(|(key, value)| (format!("rules.{key}"), value.clone()));
        config_file(&Vec::from_iter(rules.chain(start)))
    }

    /// Returns the file or folder that an EOSERV key names, or else `fallback`.
    pub fn path(
        &self,
        source: &mut Source,
        key: &str,
        fallback: Option<PathBuf>,
    ) -> Option<PathBuf> {
        let Some(Entry { value, place, .. }) = self.eoserv.get(key) else { return fallback };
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

    fn read_eoserv(&mut self, source: &mut Source, path: &Path) {
        let ini = Ini::read(source, path);
        let report = &mut source.report;
        if let Some(entry) = ini.get("DropRateMode") {
            self.drop_mode = Some(entry.number(report) as u8).filter(|mode| (1..=3).contains(mode));
            if self.drop_mode.is_none() {
                report.warn(
                    &entry.place,
                    format!("DropRateMode is {:?}, not 1, 2 or 3", entry.value),
                );
            }
        }
        self.drop_rate = ini.number("DropRate", report).unwrap_or(1.0).max(0.0);
        self.mob_rate = ini.number("MobRate", report).map(|rate| rate.clamp(0.0, 1e6));
        self.highest_map = ini.number("Maps", report).map(|id| id as i32);
        self.max_shop_buy =
            ini.number("MaxShopBuy", report).map(|most| (most as i32).clamp(1, MAX_CHAR));
        self.ranged_distance = ini.number("RangedDistance", report).map(|tiles| tiles as i32);
        let start = ["StartMap", "StartX", "StartY"].map(|key| ini.number(key, report));
        let start = spot(start.map(Option::unwrap_or_default));
        // Map 0 means the first home.
        let entry = ini.get("StartMap").filter(|_| start.map != 0);
        self.start = entry.map(|entry| (start, entry.place.clone()));
        let rules = rules::of_eoserv(&ini, report);
        self.take_rules(rules, source, path);
        self.eoserv = ini;
    }

    fn read_reoserv(&mut self, source: &mut Source, path: &Path, folder: PathBuf) {
        let paths = [child(&folder, "Config.local.toml"), Some(path.into())];
        for path in paths.iter().flatten() {
            let Some(text) = source.read_text(path) else { continue };
            self.layers.extend(or_report(parse_toml(&text), path, &mut source.report));
        }
        self.generate_pub =
            self.text(["server", "generate_pub"]).is_some_and(|flag| flag == "true");
        let start = self.spot("new_character", ["spawn_map", "spawn_x", "spawn_y"]);
        self.start = start.map(|start| (start, path.place()));
        let ranges = self.value(["combat", "weapon_ranges"]).and_then(toml::Value::as_array);
        self.weapon_ranges =
            ranges.map(|rows| weapons::of_reoserv(rows, &path.place(), &mut source.report));
        let rules = rules::of_reoserv(|key| self.number(key), &path.place(), &mut source.report);
        self.take_rules(rules, source, path);
        self.reoserv = Some(folder);
    }

    /// Returns one of reoserv's settings.
    pub fn value(&self, [section, key]: [&str; 2]) -> Option<&toml::Value> {
        self.layers.iter().find_map(|layer| layer.get(section)?.get(key))
    }

    /// Returns one of reoserv's settings as text, since reoserv takes a number or a flag in quotes
    /// as well.
    pub fn text(&self, key: [&str; 2]) -> Option<String> {
        self.value(key).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    pub fn number(&self, key: [&str; 2]) -> Option<f64> {
        self.text(key)?.parse::<f64>().ok().filter(|number| number.is_finite())
    }

    /// Reads the spot that three of reoserv's settings give.
    pub fn spot(&self, section: &str, keys: [&str; 3]) -> Option<Spot> {
        let [map, x, y] = keys.map(|key| self.number([section, key]));
        Some(spot([map?, x?, y?]))
    }

    fn take_rules(&mut self, rules: Vec<Rule>, source: &mut Source, path: &Path) {
        self.place = path.place();
        let mut settings = Settings::new(path);
        for (key, value) in rules {
            let mut trial = Report::default();
            settings.set(&format!("rules.{key}={value}"), &mut trial);
            match trial.errors.first().map(|error| &error.message) {
                Some(cause) => {
                    source.report.warn(path, format!("a setting is left at our default: {cause}"))
                }
                None => self.rules.push((key, value)),
            }
        }
        let keys = Vec::from_iter(self.rules.iter().map(|(key, _)| *key)).join(", ");
        let keys = if keys.is_empty() { "none" } else { &keys };
        source.took(format!("only these settings: {keys}"), path);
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
