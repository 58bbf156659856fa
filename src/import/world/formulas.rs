//! The source's formulas, rewritten in our syntax.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::ini::Ini;
use super::setup::{Setup, line_at};
use super::source::{Source, place};
use crate::content::document::quoted;
use crate::content::formula::{self, Dialect, GROUP_KEYS, KEYS};
use crate::content::report::{Place, Report};

/// By stat group, with `None` for the formulas of the whole world, and then by position in the
/// list of keys.
#[derive(Default)]
struct Formulas(BTreeMap<(Option<u8>, usize), String>);

impl Formulas {
    fn add(
        &mut self,
        group: Option<u8>,
        position: usize,
        text: &str,
        dialect: Dialect,
        place: &Place,
        report: &mut Report,
    ) {
        let parsed = formula::parse(text, dialect)
            .map_err(|cause| format!("the formula {text:?} does not compile: {cause}"));
        if let Some(expression) = report.ok(place, parsed) {
            self.0.insert(
                (group, position),
                if dialect == Dialect::Infix { text.into() } else { expression.to_string() },
            );
        }
    }

    fn read_ini(&mut self, ini: &Ini, report: &mut Report) {
        let dialect = if ini.number("Version", report).unwrap_or(1.0) < 2.0 {
            Dialect::Rpn
        } else {
            Dialect::Infix
        };
        for (key, entry) in
            ini.entries.iter().filter(|(key, entry)| *key != "Version" && !entry.value.is_empty())
        {
            let in_group = key
                .strip_prefix("class.")
                .and_then(|rest| rest.split_once('.'))
                .and_then(|(group, stat)| {
                    let position = ["damage", "accuracy", "evade", "defence"]
                        .iter()
                        .position(|known| *known == stat)?;
                    Some((Some(group.parse().ok()?), position))
                });
            match in_group
                .or(KEYS.iter().position(|known| known == key).map(|position| (None, position)))
            {
                Some((group, position)) => {
                    self.add(group, position, &entry.value, dialect, &entry.place, report)
                }
                None => {
                    report.warn(entry.place.clone(), format!("the key {key:?} is not imported"))
                }
            }
        }
        // EOSERV takes a missing one as 0, where we would use our default.
        for key in (0..4)
            .flat_map(|group| (0..GROUP_KEYS.len()).map(move |position| (Some(group), position)))
        {
            self.0.entry(key).or_insert("0".into());
        }
    }

    fn read_ron(&mut self, file: &str, text: &str, ron: Ron, report: &mut Report) {
        let stats = [ron.hp, ron.tp, ron.sp, ron.max_weight, ron.hit_rate, ron.damage]
            .into_iter()
            .enumerate()
            .map(|entry| (None, entry));
        let groups = ron.classes.into_iter().zip(0..=u8::MAX).flat_map(|(class, group)| {
            [class.damage, class.accuracy, class.evade, class.defense]
                .into_iter()
                .enumerate()
                .map(move |entry| (Some(group), entry))
        });
        for (group, (position, formula)) in stats.chain(groups) {
            let Some(formula) = formula else { continue };
            let place = Place::line(file, line_at(text, text.find(&formula).unwrap_or(0)));
            // Only the two combat formulas are given floats.
            let dialect = Dialect::Reoserv { whole_variables: group.is_some() || position < 4 };
            self.add(group, position, &formula, dialect, &place, report);
        }
    }

    fn to_toml(&self, modifier: Option<f64>) -> String {
        let mut toml = String::from(
            "# Each replaces a default; docs/formulas.md lists those, and the names to use.\n\n[formulas]\n",
        );
        if let Some(modifier) = modifier {
            let _ = writeln!(toml, "modifier = {modifier}");
        }
        let mut section = None;
        for (&(group, position), text) in &self.0 {
            if let Some(group) = group.filter(|_| std::mem::replace(&mut section, group) != group) {
                let _ = writeln!(toml, "\n[formulas.group.{group}]");
            }
            let key = if group.is_some() { GROUP_KEYS.get(position) } else { KEYS.get(position) };
            let _ = writeln!(toml, "{} = {}", key.unwrap_or(&""), quoted(text));
        }
        toml
    }
}

#[derive(serde::Deserialize)]
struct Ron {
    hp: Option<String>,
    tp: Option<String>,
    sp: Option<String>,
    max_weight: Option<String>,
    hit_rate: Option<String>,
    damage: Option<String>,
    #[serde(default)]
    classes: Vec<RonClass>,
}

#[derive(serde::Deserialize)]
struct RonClass {
    damage: Option<String>,
    accuracy: Option<String>,
    evade: Option<String>,
    defense: Option<String>,
}

/// The text of `formulas.toml`, if the source has any formulas.
pub(super) fn read(source: &mut Source, setup: &Setup) -> Option<String> {
    let mut formulas = Formulas::default();
    if let Some((path, ini)) = setup.data_ini(source, "FormulasFile", "formulas.ini") {
        formulas.read_ini(&ini, &mut source.report);
        for (_, key) in KEYS
            .iter()
            .enumerate()
            .filter(|(position, _)| !formulas.0.contains_key(&(None, *position)))
        {
            source
                .report
                .warn(place(&path), format!("has no usable {key} formula, so our default is used"));
        }
        source.took("formulas", &path);
    } else {
        for (path, text, ron) in setup.ron(source, "Formulas") {
            formulas.read_ron(&path.display().to_string(), &text, ron, &mut source.report);
            source.took("formulas", &path);
        }
    }
    (!formulas.0.is_empty()).then(|| formulas.to_toml(setup.mob_rate))
}
