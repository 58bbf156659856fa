//! The source's formulas, rewritten in our syntax.

use std::collections::BTreeMap;
use std::path::Path;

use eolib::protocol::r#pub::EcfRecord;

use super::formats::ini::Ini;
use super::pubs::Pubs;
use super::setup::{Setup, line_at};
use super::source::Source;
use crate::content::document::quoted;
use crate::content::formula::{self, Dialect, GROUP_KEYS, KEYS, PARTY_SHARE};
use crate::content::report::{Located, Place, Report};

/// Identifies a formula by its stat group (`None` for a world-wide formula) and its position in the
/// matching list of keys.
type Slot = (Option<u8>, usize);

type Formulas = BTreeMap<Slot, String>;

/// EOSERV's names for [`GROUP_KEYS`].
const EOSERV_GROUP_KEYS: [&str; 4] = ["damage", "accuracy", "evade", "defence"];

/// What EOSERV gives every stat group with `UseClassFormulas = no`.
const FOR_EVERY_CLASS: [&str; 4] = ["str / 2", "agi / 2", "agi / 2", "con / 2"];

/// How many stat groups have formulas of their own by default.
const USUAL_GROUPS: u8 = 4;

fn translate(text: &str, dialect: Dialect, place: &Place, report: &mut Report) -> Option<String> {
    let parsed = formula::parse(text, dialect);
    let parsed = parsed.map_err(|cause| format!("the formula {text:?} does not compile: {cause}"));
    let expression = report.ok(place, parsed)?;
    Some(if dialect == Dialect::Infix { text.into() } else { expression.to_string() })
}

fn slot_of(key: &str) -> Option<Slot> {
    let position = |keys: &[&str], key| keys.iter().position(|known| *known == key);
    match key.strip_prefix("class.").and_then(|rest| rest.split_once('.')) {
        Some((group, key)) => Some((Some(group.parse().ok()?), position(&EOSERV_GROUP_KEYS, key)?)),
        None => Some((None, position(&KEYS, key)?)),
    }
}

fn from_ini(ini: &Ini, report: &mut Report) -> Formulas {
    let dialect = if ini.is_version_1(report) { Dialect::Rpn } else { Dialect::Infix };
    // EOSERV takes a missing formula of a stat group as 0, where we would use our default.
    let slots = (0..USUAL_GROUPS)
        .flat_map(|group| (0..GROUP_KEYS.len()).map(move |key| (Some(group), key)));
    let mut formulas = Formulas::from_iter(slots.map(|slot| (slot, "0".into())));
    for entry in ini.data().filter(|entry| !entry.value.is_empty()) {
        let Some(slot) = slot_of(&entry.key) else {
            entry.warn_of_unknown_key(report);
            continue;
        };
        let formula = translate(&entry.value, dialect, &entry.place, report);
        formulas.extend(formula.map(|formula| (slot, formula)));
    }
    formulas
}

fn from_ron(path: &Path, text: &str, ron: Ron, report: &mut Report) -> Formulas {
    let stats =
        [ron.hp, ron.tp, ron.sp, ron.max_weight, ron.hit_rate, ron.damage, ron.party_exp_share];
    let mut groups = vec![(None, Vec::from(stats))];
    for (group, class) in (0..=u8::MAX).zip(ron.classes) {
        groups.push((Some(group), vec![class.damage, class.accuracy, class.evade, class.defense]));
    }
    let mut formulas = Formulas::new();
    for (group, given) in groups {
        for (position, formula) in given.into_iter().enumerate() {
            let Some(formula) = formula else { continue };
            let place = path.place().on_line(Some(line_at(text, text.find(&formula).unwrap_or(0))));
            // reoserv gives floats only to the formulas of blows and kills.
            let dialect = Dialect::Reoserv { whole_variables: group.is_some() || position < 4 };
            let formula = translate(&formula, dialect, &place, report);
            formulas.extend(formula.map(|formula| ((group, position), formula)));
        }
    }
    formulas
}

fn to_toml(formulas: &Formulas, modifiers: &str) -> String {
    let mut toml = String::from(
        "# Each replaces a default; docs/admins/formulas.md lists those, and the names to use.\n\n[formulas]\n",
    );
    toml += modifiers;
    let mut section = None;
    for (&(group, position), text) in formulas {
        if let Some(group) = group.filter(|_| std::mem::replace(&mut section, group) != group) {
            toml += &format!("\n[formulas.group.{group}]\n");
        }
        let key = if group.is_some() {
            GROUP_KEYS.get(position)
        } else {
            KEYS.iter().chain([&PARTY_SHARE]).nth(position)
        };
        toml += &format!("{} = {}\n", key.unwrap_or(&""), quoted(text));
    }
    toml
}

#[derive(serde::Deserialize)]
struct Ron {
    hp: Option<String>,
    tp: Option<String>,
    sp: Option<String>,
    max_weight: Option<String>,
    hit_rate: Option<String>,
    damage: Option<String>,
    party_exp_share: Option<String>,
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

/// Returns the text of `formulas.toml`, if the source has any formulas.
pub(super) fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> Option<String> {
    let mut formulas = Formulas::new();
    if let Some((path, found)) = setup.data_ini(source, ["FormulasFile", "formulas.ini"], from_ini)
    {
        formulas = found;
        for (_, key) in (0..).zip(KEYS).filter(|(at, _)| !formulas.contains_key(&(None, *at))) {
            source
                .report
                .warn(&path, format!("has no usable {key} formula, so our default is used"));
        }
        source.took("formulas", &path);
    } else {
        for (path, text, ron) in setup.ron(source, "Formulas") {
            formulas.extend(from_ron(&path, &text, ron, &mut source.report));
            source.took("formulas", &path);
        }
    }
    if setup.old.flag("UseClassFormulas") == Some(false) {
        let classes = pubs.classes.records::<EcfRecord>();
        let used = classes.filter_map(|(_, class)| u8::try_from(class.stat_group).ok());
        for group in used.chain(0..USUAL_GROUPS) {
            let slots = (0..).map(|position| (Some(group), position));
            formulas.extend(slots.zip(FOR_EVERY_CLASS.map(String::from)));
        }
    }
    let modifiers = String::from_iter(
        ["modifier", "pk_modifier"].into_iter().zip(["MobRate", "PKRate"]).filter_map(
            |(ours, theirs)| {
                let rate = setup.old.number(theirs, &mut source.report)?;
                Some(format!("{ours} = {}\n", rate.clamp(0.0, 1e6)))
            },
        ),
    );
    (!formulas.is_empty() || !modifiers.is_empty()).then(|| to_toml(&formulas, &modifiers))
}
