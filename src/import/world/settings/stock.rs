//! What each old server's settings are until a host changes them.

use crate::content::report::Report;
use crate::import::world::formats::ini::Entry;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Server {
    /// EOSERV up to its last release, 0.7.0.
    EoservRelease,
    /// EOSERV as it was left after that release.
    Eoserv,
    Etheos,
    Reoserv,
}

/// The keys that tell the versions of EOSERV apart. The first version with a key in use is taken.
const TELLING_KEYS: [(Server, &[&str]); 4] = [
    (Server::Eoserv, &["MaxHPTP", "AutoSplitPubFiles"]),
    (
        Server::Etheos,
        &["PasswordCurrentVersion", "BcryptWorkload", "WorldDumpFile", "SpeechFile", "WeddingRing"],
    ),
    (Server::Eoserv, &["CriticalFirstHit"]),
    (Server::EoservRelease, &["UseClassFormulas", "SLNURL"]),
];

/// The built-in values that differ from the first in `eoserv.txt`.
const OWN_DEFAULTS: [(Server, &str, &str); 3] = [
    (Server::EoservRelease, "CriticalRate", "0.08"),
    (Server::Eoserv, "SkillPerLevel", "4"),
    (Server::Eoserv, "UseClassFormulas", "yes"),
];

/// One setting of a stock server.
pub(super) struct Stock {
    pub key: &'static str,
    /// What the server uses if its files do not give the key.
    pub default: &'static str,
    values: &'static str,
    /// Why a changed value may not be carried over.
    pub note: Option<&'static str>,
}

impl Server {
    /// Returns the version of EOSERV that has these keys in its settings.
    pub(super) fn with_keys(is_given: impl Fn(&str) -> bool) -> Self {
        let mut versions = TELLING_KEYS.into_iter();
        let found = versions.find(|(_, keys)| keys.iter().any(|key| is_given(key)));
        found.map_or(Self::Eoserv, |(server, _)| server)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::EoservRelease | Self::Eoserv => "EOSERV",
            Self::Etheos => "etheos",
            Self::Reoserv => "reoserv",
        }
    }

    pub(super) fn settings(self) -> impl Iterator<Item = Stock> {
        let text = match self {
            Self::Reoserv => include_str!("reoserv.txt"),
            _ => include_str!("eoserv.txt"),
        };
        text.lines().filter(|line| !line.starts_with('#')).filter_map(move |line| {
            let (line, note) = line.split_once(" # ").map_or((line, None), |(a, b)| (a, Some(b)));
            let (key, values) = line.split_once(" =")?;
            let own = OWN_DEFAULTS.iter().find(|own| (own.0, own.1) == (self, key));
            let default = own.map_or(values.split('|').next()?.trim(), |own| own.2);
            Some(Stock { key, default, values, note })
        })
    }
}

impl Stock {
    /// Says whether an entry has a stock value, however it is spelt.
    pub fn matches(&self, entry: &Entry) -> bool {
        self.values.split('|').any(|value| {
            let stock = Entry { value: value.trim().into(), ..entry.clone() };
            match (stock.value.as_str(), plain_numbers(&stock).zip(plain_numbers(entry))) {
                ("yes" | "no", _) => stock.is_on() == entry.is_on(),
                (_, Some((ours, theirs))) => ours == theirs,
                (text, None) => {
                    text == entry.value || stock.toml().is_some_and(|it| Some(it) == entry.toml())
                }
            }
        })
    }
}

/// Returns the numbers of a value that has nothing else, in millionths.
fn plain_numbers(entry: &Entry) -> Option<Vec<i64>> {
    let (mut as_one, mut as_list) = (Report::default(), Report::default());
    let numbers = match entry.number(&mut as_one) {
        number if as_one.warnings.is_empty() => vec![number],
        _ => entry.numbers(&mut as_list),
    };
    let millionths = numbers.into_iter().map(|number| (number * 1e6).round() as i64);
    (as_list.warnings.is_empty() && !entry.value.is_empty()).then(|| millionths.collect())
}
