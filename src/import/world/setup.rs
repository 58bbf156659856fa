//! What the old server's own configuration says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::ini::{Entry, Ini};
use super::rules::{self, Rule};
use super::source::{Outside, Source, child, place};
use super::weapons;
use crate::content::Spot;
use crate::content::document::{MAX_NESTING, check_nesting};
use crate::content::report::{Place, Report};
use crate::content::settings::Settings;
use crate::content::weapon::Reach;
use crate::protocol::MAX_CHAR;
use crate::protocol::geometry::at;

#[derive(Default)]
pub(super) struct Setup {
    /// Its main file.
    pub place: Place,
    pub eoserv: Ini,
    /// reoserv's settings, the overlay first.
    layers: Vec<toml::Table>,
    /// reoserv's `config` folder.
    pub reoserv: Option<PathBuf>,
    /// `None` if neither the host nor the source says.
    pub drop_mode: Option<u8>,
    pub drop_rate: f64,
    pub mob_rate: Option<f64>,
    pub highest_map: Option<i32>,
    pub max_shop_buy: Option<i32>,
    pub ranged_distance: Option<i32>,
    /// Where reoserv lists them, no other weapon is ranged.
    pub weapon_ranges: Option<BTreeMap<i32, Reach>>,
    pub generate_pub: bool,
    pub start: Option<(Spot, Place)>,
    /// For `[rules]`.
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
                place(above),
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

    /// The file or folder that an EOSERV key names, or else `default` in `folder`.
    pub fn path(
        &self,
        source: &mut Source,
        key: &str,
        folder: &Path,
        default: &str,
    ) -> Option<PathBuf> {
        let Some(Entry { value, place }) = self.eoserv.get(key) else {
            return child(folder, default);
        };
        let fault = match source.resolve(value) {
            Ok(Some(path)) => return Some(path),
            Ok(None) => "is missing",
            Err(Outside) => "is outside the world's folder",
        };
        let fallback = child(folder, default);
        let instead =
            fallback.as_ref().map(|path| format!("; {} is used instead", source.short(path)));
        source.report.warn(
            place.clone(),
            format!("{key} names {value:?}, which {fault}{}", instead.unwrap_or_default()),
        );
        fallback
    }

    /// The same for an ini file of the data folder.
    pub fn data_ini(
        &self,
        source: &mut Source,
        key: &str,
        default: &str,
    ) -> Option<(PathBuf, Ini)> {
        let path = self.path(source, key, &source.data.clone(), default)?;
        let ini = Ini::read(source, &path);
        Some((path, ini))
    }

    fn read_eoserv(&mut self, source: &mut Source, path: &Path) {
        let ini = Ini::read(source, path);
        let report = &mut source.report;
        if let Some(entry) = ini.get("DropRateMode") {
            self.drop_mode = Some(entry.number(report) as u8).filter(|mode| (1..=3).contains(mode));
            if self.drop_mode.is_none() {
                report.warn(
                    entry.place.clone(),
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
        let start = spot(
            ["StartMap", "StartX", "StartY"].map(|key| ini.number(key, report).unwrap_or(0.0)),
        );
        // Map 0 means the first home.
        self.start = ini
            .get("StartMap")
            .filter(|_| start.map != 0)
            .map(|entry| (start, entry.place.clone()));
        let rules = rules::of_eoserv(&ini, report);
        self.take_rules(rules, source, path);
        self.eoserv = ini;
    }

    fn read_reoserv(&mut self, source: &mut Source, path: &Path, folder: PathBuf) {
        let paths = [child(&folder, "Config.local.toml"), Some(path.into())];
        self.layers = paths.iter().flatten().filter_map(|path| read_toml(source, path)).collect();
        self.generate_pub =
            self.text(["server", "generate_pub"]).is_some_and(|flag| flag == "true");
        if let [Some(map), Some(x), Some(y)] =
            ["spawn_map", "spawn_x", "spawn_y"].map(|key| self.number(["new_character", key]))
        {
            self.start = Some((spot([map, x, y]), place(path)));
        }
        let ranges = self.value(["combat", "weapon_ranges"]).and_then(toml::Value::as_array);
        self.weapon_ranges =
            ranges.map(|rows| weapons::of_reoserv(rows, &place(path), &mut source.report));
        let rules = rules::of_reoserv(|key| self.number(key), &place(path), &mut source.report);
        self.take_rules(rules, source, path);
        self.reoserv = Some(folder);
    }

    /// One of reoserv's settings.
    pub fn value(&self, [section, key]: [&str; 2]) -> Option<&toml::Value> {
        self.layers.iter().find_map(|layer| layer.get(section)?.get(key))
    }

    /// reoserv takes a number or a flag in quotes as well.
    pub fn text(&self, key: [&str; 2]) -> Option<String> {
        self.value(key).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    pub fn number(&self, key: [&str; 2]) -> Option<f64> {
        self.text(key)?.parse::<f64>().ok().filter(|number| number.is_finite())
    }

    fn take_rules(&mut self, rules: Vec<Rule>, source: &mut Source, path: &Path) {
        self.place = place(path);
        for (key, value) in rules {
            let mut trial = Report::default();
            Settings::new(path).set(&format!("rules.{key}={value}"), &mut trial);
            match trial.errors.first() {
                Some(error) => source.report.warn(
                    place(path),
                    format!("a setting is left at our default: {}", error.message),
                ),
                None => self.rules.push((key, value)),
            }
        }
        let keys: Vec<&str> = self.rules.iter().map(|(key, _)| *key).collect();
        source.took(
            format!(
                "only these settings: {}",
                if keys.is_empty() { "none".into() } else { keys.join(", ") }
            ),
            path,
        );
    }

    /// One of reoserv's `.ron` files, and then its `.local.ron` overlay, each with its text.
    pub fn ron<T: serde::de::DeserializeOwned>(
        &self,
        source: &mut Source,
        stem: &str,
    ) -> Vec<(PathBuf, String, T)> {
        let paths = ["ron", "local.ron"]
            .into_iter()
            .filter_map(|extension| child(self.reoserv.as_ref()?, &format!("{stem}.{extension}")));
        let options = ron::Options::default()
            .with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME);
        let read = |path: PathBuf| {
            let text = source.read_text(&path)?;
            let parsed = options.from_str(&text).map_err(|error| {
                source.report.error(
                    Place::line(path.display().to_string(), error.span.start.line),
                    format!("not valid RON: {}", error.code),
                );
            });
            let value = parsed.ok()?;
            Some((path, text, value))
        };
        paths.filter_map(read).collect()
    }
}

/// The line that a byte of a text is on.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

/// A fault comes with its line.
pub(super) fn parse_toml(text: &str) -> Result<toml::Table, (usize, String)> {
    check_nesting(text, MAX_NESTING)?;
    text.parse().map_err(|error: toml::de::Error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        (line, format!("not valid TOML: {}", error.message()))
    })
}

fn read_toml(source: &mut Source, path: &Path) -> Option<toml::Table> {
    let parsed = parse_toml(&source.read_text(path)?).map_err(|(line, cause)| {
        source.report.error(Place::line(path.display().to_string(), line), cause);
    });
    parsed.ok()
}
