//! Turns the old server's settings into ours. Any that was changed and is not read gets a warning.

mod fights;
mod network;
mod old;
mod society;
mod stock;
#[cfg(test)]
mod tests;

use std::fmt::Display;

pub(super) use self::old::OldSettings;
pub(super) use self::stock::Server;
use super::pubs::Pubs;
use super::source::Source;
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::report::Report;
use crate::content::settings::Settings;

/// How an old value is written as ours.
#[derive(Clone, Copy)]
enum As {
    Whole,
    Number,
    /// A share from 0 to 1 becomes a percentage.
    Percent,
    Flag,
    /// Seconds become milliseconds.
    Ms,
    /// reoserv's ticks become seconds, or milliseconds.
    TicksInSeconds,
    TicksInMs,
}

/// Our key, and the key of EOSERV or reoserv that gives its value.
type Twin = (&'static str, As, &'static str);

/// EOSERV turns these timers off at 0, which their twins do not take.
const NEVER_AT_0: [&str; 2] = ["RecoverSpeed", "NPCRecoverSpeed"];

/// The new world's settings, while they are worked out.
struct NewSettings<'a> {
    old: &'a OldSettings,
    pubs: &'a Pubs,
    source: &'a mut Source,
    /// Our keys, with their values as TOML.
    values: Vec<(String, String)>,
}

/// Returns the keys of the new `config.toml`, with their values as TOML.
pub(super) fn carry(source: &mut Source, old: &OldSettings, pubs: &Pubs) -> Vec<(String, String)> {
    let mut new = NewSettings { old, pubs, source, values: Vec::new() };
    fights::carry(&mut new);
    society::carry(&mut new);
    network::carry(&mut new);
    if let Some(server) = old.server {
        let dialect = if server == Server::Reoserv { "reoserv" } else { "eoserv" };
        new.values.push(("rules.quest_dialect".into(), quoted(dialect)));
        let what = format!("{}'s settings, as {} of ours", server.name(), new.values.len());
        new.source.took(what, old.place.file.as_ref());
    }
    new.values
}

impl NewSettings<'_> {
    /// Returns an old number, or `None` if the old server has no such key.
    fn number(&mut self, theirs: &str) -> Option<f64> {
        self.old.number(theirs, &mut self.source.report)
    }

    fn ticks_in_ms(&mut self, ticks: f64) -> f64 {
        ticks * self.number("world.tick_rate").unwrap_or_default()
    }

    /// Sets each of our keys whose twin the old server has.
    fn carry(&mut self, twins: &[Twin]) {
        for &(ours, kind, theirs) in twins {
            if let As::Flag = kind {
                self.old.flag(theirs).into_iter().for_each(|is_on| self.set(ours, is_on, theirs));
                continue;
            }
            let Some(number) = self.number(theirs) else { continue };
            let exact = match kind {
                // EOSERV cuts a count down to a whole number, but not a time.
                As::Whole if !ours.ends_with("_seconds") => number.trunc(),
                As::Ms => (number * 1000.0).round(),
                As::TicksInSeconds => (self.ticks_in_ms(number) / 1000.0).round(),
                As::TicksInMs => self.ticks_in_ms(number).round(),
                _ => number,
            };
            // A wrong port is no nearer than any other, so only a rule is held to its highest value.
            let most =
                Settings::most(ours).filter(|_| ours.starts_with("rules.")).unwrap_or(f64::MAX);
            let exact = if exact == 0.0 && NEVER_AT_0.contains(&theirs) { most } else { exact };
            let value = if let As::Whole = kind { exact.round() } else { exact }.min(most);
            let toml =
                if let As::Percent = kind { quoted(&percent(value)) } else { value.to_string() };
            if value != exact {
                self.lose(
                    theirs,
                    &format!("becomes {toml}, which is the nearest that {ours} takes"),
                );
            }
            self.set(ours, toml, theirs);
        }
    }

    /// Sets one of our keys to a TOML value. If it cannot take that, warns of the old key `theirs`.
    fn set(&mut self, ours: &str, value: impl Display, theirs: &str) {
        let mut trial = Report::default();
        Settings::new("".as_ref()).set(&format!("{ours}={value}"), &mut trial);
        match trial.errors.first() {
            Some(error) => self.lose(theirs, &format!("is not carried over: {}", error.message)),
            None => self.values.push((ours.into(), value.to_string())),
        }
    }

    fn fix(&mut self, values: &[(&str, &str)]) {
        values.iter().for_each(|(ours, value)| self.set(ours, value, ""));
    }

    /// Warns that an old setting is not carried over, or not in full. `outcome` follows its key.
    fn lose(&mut self, theirs: &str, outcome: &str) {
        if let Some(entry) = self.old.get(theirs) {
            self.source.lose_setting(entry, outcome);
        }
    }
}
