//! The settings of `config.toml`. [`keys`] declares them, and this file reads them.

mod accounts;
mod config_file;
mod database;
mod economy;
mod fights;
mod hazards;
mod keys;
mod kinds;
mod server_list;
mod society;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::LazyLock;

pub(crate) use self::accounts::AccountRules;
pub(super) use self::config_file::config_file;
pub(crate) use self::database::Database;
pub(crate) use self::economy::{EconomyRules, MAX_GOLD};
pub(crate) use self::fights::{Criticals, FightRules, PartyShare, QuestCredit, Winners};
pub(crate) use self::hazards::{HazardRules, Quake};
pub(crate) use self::keys::*;
pub(crate) use self::server_list::{ANNOUNCE_SECONDS, ServerList};
pub(crate) use self::society::{
    BanCover, Guests, MAX_GUILD_SIZE, MAX_POSTS, RANK_CHARS, RANKS, SocietyRules,
};
use super::document::{Document, MAX_NESTING, Node, Table, check_nesting, quoted};
use super::files::decode_text;
use super::report::{Place, Report, closest};

pub(super) const SECTIONS: [&str; 8] =
    ["server", "limits", "database", "world", "rules", "admin", "replay", "server_list"];

/// The port on which a new world serves its admin page.
pub(crate) const ADMIN_PORT: u16 = 8080;

/// The server whose reading of a script holds where the servers disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum QuestDialect {
    Tilekeep,
    Eoserv,
    Reoserv,
}

/// The description of one setting that hosts see.
pub(crate) struct Declaration {
    /// The heading of the manual's section that starts at this setting. It is empty for most
    /// settings.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test writes the manual's tables"))]
    topic: &'static str,
    meaning: &'static str,
    shown: kinds::Shown,
}

type Declare = fn(&Path) -> Declaration;

/// Every key, in the order of the config file and the manual.
pub(crate) static KEYS: LazyLock<Vec<(&str, Declare)>> = LazyLock::new(|| {
    [
        keys::DECLARED,
        fights::DECLARED,
        economy::DECLARED,
        hazards::DECLARED,
        society::DECLARED,
        accounts::DECLARED,
        server_list::DECLARED,
    ]
    .concat()
});

/// Defines each settings struct with its defaults and its reader, and lists their keys for
/// [`KEYS`]. The fields after `and` have no key. Paths are relative to `$folder`.
macro_rules! settings {
    ($folder:ident; $(
        $(#[$attribute:meta])*
        struct $name:ident {$(
            $(topic $topic:literal)?
            $(#[doc = $meaning:literal])+
            $key:literal => $field:ident: $type:ty = $kind:expr;
        )*}
        $(and {$($(#[$note:meta])* $other:ident: $other_type:ty = $value:expr;)*})?
    )*) => {
        $(
            $(#[$attribute])*
            pub(crate) struct $name {
                $($(#[doc = $meaning])+ pub $field: $type,)*
                $($($(#[$note])* pub $other: $other_type,)*)?
            }

            #[allow(unused_variables, reason = "only some settings are paths")]
            impl $name {
                /// Returns the defaults of a config file in `folder`.
                pub fn new($folder: &Path) -> Self {
                    Self { $($field: $kind.default,)* $($($other: $value,)*)? }
                }

                /// Sets the field of `key`, if this struct has it and the value is good.
                pub(super) fn take(&mut self, key: &str, node: Node<'_>, $folder: &Path, report: &mut Report) {
                    $(if key == $key && let Some(value) = ($kind.read)(node, report) {
                        self.$field = value;
                    })*
                }
            }
        )*

        #[allow(unused_variables, reason = "only some settings are paths")]
        pub(super) const DECLARED: &[(&str, super::Declare)] = &[$($(
            ($key, |$folder| {
                let kind: Kind<$type> = $kind;
                super::Declaration { topic: concat!($($topic)?), meaning: concat!($($meaning),+), shown: kind.shown }
            }),
        )*)*];
    };
}
use settings;

impl Default for Rules {
    fn default() -> Self {
        // The rules ask for the default prices during play, so the defaults are built once and
        // cached.
        static DEFAULTS: LazyLock<Rules> = LazyLock::new(|| Rules::new(Path::new("")));
        DEFAULTS.clone()
    }
}

/// Whether a key affects the game. The limits on content are included, since without them a copy of
/// the world might not load.
fn is_of_the_game(key: &str) -> bool {
    key.starts_with("rules.") || key.starts_with("limits.content_") || key == "world.start"
}

/// Whether text can be the admin's token, which travels in an HTTP header.
pub(crate) fn is_token(text: &str) -> bool {
    (1..=256).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// Returns the known key that an unknown key was probably meant to be. Only the part after the dot
/// is compared, since a line is easily put under the wrong section.
fn meant(key: &str) -> Option<&'static str> {
    let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let mut known = KEYS.iter().map(|(known, _)| *known);
    let names: Vec<String> = known.clone().map(name).collect();
    let nearest = closest(&name(key), names.iter().map(String::as_str))?;
    // Two sections have a `port`, so prefer the section in which the key was written.
    let in_place = key.rsplit_once('.').map(|(section, _)| format!("{section}.{nearest}"));
    let exact = known.clone().find(|known| Some(*known) == in_place.as_deref());
    exact.or_else(|| known.find(|known| name(known) == nearest))
}

impl Settings {
    /// Returns the highest value of a key that takes a number.
    pub fn most(key: &str) -> Option<f64> {
        let (_, declare) = KEYS.iter().find(|(known, _)| *known == key)?;
        declare(Path::new("")).shown.most
    }

    /// Writes the keys that shape the game as TOML. They hold no secret, and a reload applies them.
    pub(super) fn of_the_game(&self) -> String {
        let keys = self.written.iter().filter(|(key, _)| is_of_the_game(key));
        keys.map(|(key, value)| format!("{key} = {value}\n")).collect()
    }

    /// Says which changed keys need a restart. It names no value, since one may be a secret.
    pub fn changes_that_need_a_restart(&self, running: &Self) -> Option<String> {
        let keys = KEYS.iter().map(|(key, _)| *key).filter(|key| {
            !is_of_the_game(key)
                && !["world.data", "world.reload_on_save"].contains(key)
                && self.written.get(key) != running.written.get(key)
        });
        let mut keys = Vec::from_iter(keys);
        keys.sort_by_key(|key| SECTIONS.iter().position(|section| key.starts_with(section)));
        let keys = keys.join(", ");
        (!keys.is_empty()).then(|| format!("a change to {keys} takes effect at the next start"))
    }

    /// Reads a config file's settings, with `overrides` as `--set` takes them.
    pub fn parse(config: &Path, text: &[u8], overrides: &[&str], report: &mut Report) -> Self {
        let (folder, text) = (config.parent().unwrap_or(Path::new("")), decode_text(text));
        let mut settings = Self::new(folder);
        let document = Document::parse(&config.display().to_string(), &text, MAX_NESTING, report);
        if let Some(mut root) = document.as_ref().map(Document::root) {
            settings.read(&mut root, folder, report);
            root.finish(report);
        }
        overrides.iter().for_each(|assignment| settings.set(assignment, report));
        settings.server_list.check(report);
        settings
    }

    /// Takes the sections that hold settings out of a file's top level.
    pub(super) fn read(&mut self, root: &mut Table<'_>, folder: &Path, report: &mut Report) {
        for section in SECTIONS {
            for node in root.entries(report, section) {
                self.apply(&format!("{section}.{}", node.key), node, folder, report);
            }
        }
    }

    /// Applies `KEY=VALUE` from the command line. The value is read as TOML if possible, or else as
    /// a string.
    pub fn set(&mut self, assignment: &str, report: &mut Report) {
        let Some((key, value)) = assignment.split_once('=') else {
            return report
                .error(Place::file(format!("--set {assignment}")), "write it as KEY=VALUE");
        };
        let key = key.trim();
        let is_toml = check_nesting(&format!("key = {}", value.trim()), MAX_NESTING).is_ok()
            && toml::de::DeValue::parse(value.trim()).is_ok();
        let text =
            format!("{} = {}", quoted(key), if is_toml { value.to_owned() } else { quoted(value) });
        let Some(document) = Document::parse(&format!("--set {key}"), &text, MAX_NESTING, report)
        else {
            return;
        };
        for node in document.without_lines().root().into_entries() {
            self.apply(key, node, Path::new(""), report);
        }
    }

    fn apply(&mut self, key: &str, node: Node<'_>, folder: &Path, report: &mut Report) {
        if let Some((key, _)) = KEYS.iter().find(|(known, _)| *known == key) {
            self.take(key, node, folder, report);
            self.limits.take(key, node, folder, report);
            self.admin.take(key, node, folder, report);
            self.replay.take(key, node, folder, report);
            self.server_list.take(key, node, folder, report);
            self.rules.take(key, node, folder, report);
            self.rules.fights.take(key, node, folder, report);
            self.rules.economy.take(key, node, folder, report);
            self.rules.hazards.take(key, node, folder, report);
            self.rules.society.take(key, node, folder, report);
            self.rules.accounts.take(key, node, folder, report);
            self.written.insert(key, node.source().into());
        } else {
            let hint = meant(key)
                .map_or("; docs/hosts/configuration.md lists the keys".into(), |key| {
                    format!("; did you mean {key:?}?")
                });
            report.error(node, format!("unknown key {key:?}{hint}"));
        }
    }
}
