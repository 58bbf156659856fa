//! The kinds of value that a setting can take. Each function's arguments hold the default.

use std::fmt::Display;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Database, is_token};
use crate::content::Spot;
use crate::content::document::{Node, Whole, quoted};
use crate::content::report::{Located, Place, Report};

type Reader<T> = Box<dyn Fn(Node<'_>, &mut Report) -> Option<T>>;

pub(super) struct Kind<T> {
    pub default: T,
    /// Reads a value, or reports a wrong one and returns `None`.
    pub read: Reader<T>,
    pub shown: Shown,
}

/// The description of a setting's values that hosts see.
pub(crate) struct Shown {
    /// The default as TOML, or an example for a setting that is unset by default.
    pub value: String,
    /// What happens without the setting, if it is unset by default.
    pub unset: Option<&'static str>,
    pub allowed: String,
    /// The highest value of a number, in the unit that hosts write.
    pub most: Option<f64>,
}

impl<T: 'static> Kind<T> {
    pub fn new(
        default: T,
        value: impl Display,
        allowed: impl Display,
        read: impl Fn(Node<'_>, &mut Report) -> Option<T> + 'static,
    ) -> Self {
        let shown = Shown {
            value: value.to_string(),
            unset: None,
            allowed: allowed.to_string(),
            most: None,
        };
        Self { default, read: Box::new(read), shown }
    }

    fn up_to(mut self, most: impl Display) -> Self {
        self.shown.most = most.to_string().parse().ok();
        self
    }

    /// Converts from the unit that hosts write to the one that the code uses.
    pub fn map<U: 'static>(self, convert: fn(T) -> U) -> Kind<U> {
        let Self { default, read, shown } = self;
        let read: Reader<U> = Box::new(move |node, report| read(node, report).map(convert));
        Kind { default: convert(default), read, shown }
    }

    /// Makes the default an example only. `outcome` says what happens without the setting.
    pub fn unset(self, outcome: &'static str) -> Kind<Option<T>> {
        let Kind { read, shown, .. } = self.map(Some);
        Kind { default: None, read, shown: Shown { unset: Some(outcome), ..shown } }
    }

    /// Makes a setting that is off unless it is set, and that `"off"` turns off again.
    pub fn or_off(self) -> Kind<Option<T>> {
        let Kind { default, read, mut shown } = self.unset("off");
        shown.allowed += ", or `\"off\"`";
        let is_off =
            |node: Node<'_>| node.source().trim_matches(['"', '\'']).eq_ignore_ascii_case("off");
        let read: Reader<Option<T>> =
            Box::new(
                move |node, report| if is_off(node) { Some(None) } else { read(node, report) },
            );
        Kind { default, read, shown }
    }
}

fn span<T: Display>(range: &RangeInclusive<T>) -> String {
    format!("{} to {}", range.start(), range.end())
}

pub(super) fn whole<T: Whole>(default: T, range: RangeInclusive<T>) -> Kind<T> {
    let most = *range.end();
    Kind::new(default, default, span(&range), move |node, report| {
        node.integer(report, range.clone())
    })
    .up_to(most)
}

/// Hosts write whole seconds, and the field holds milliseconds.
pub(super) fn seconds(default: i64, range: RangeInclusive<i64>) -> Kind<i64> {
    whole(default, range).map(|seconds| 1000 * seconds)
}

pub(super) fn number(default: f64, range: RangeInclusive<f64>) -> Kind<f64> {
    let most = *range.end();
    Kind::new(default, default, span(&range), move |node, report| {
        node.number(report, range.clone())
    })
    .up_to(most)
}

/// Hosts write `"10%"` or `"1/10"`, and the field holds a share from 0 to 1.
pub(super) fn percent(default: u8) -> Kind<f64> {
    let (share, value) = (f64::from(default) / 100.0, format!("\"{default}%\""));
    Kind::new(share, value, "0% to 100%", |node, report| node.chance(report)).up_to(1)
}

pub(super) fn flag(default: bool) -> Kind<bool> {
    Kind::new(default, default, "true or false", |node, report| node.flag(report))
}

/// A choice between two or more words, of which the first is the default.
pub(super) fn choice<T: Copy + 'static, const N: usize>(
    options: [(&'static str, T); N],
) -> Kind<T> {
    let (word, default) = options[0];
    let words = options.map(|(word, _)| word).join(", ");
    let allowed =
        words.rsplit_once(", ").map_or(word.into(), |(rest, last)| format!("{rest} or {last}"));
    Kind::new(default, quoted(word), allowed, move |node, report| node.choice(report, &options))
}

pub(super) fn text(default: &str) -> Kind<String> {
    Kind::new(default.into(), quoted(default), "text", |node, report| {
        node.string(report).map(String::from)
    })
}

pub(super) fn path(folder: &Path, default: &str) -> Kind<PathBuf> {
    let folder = folder.to_owned();
    Kind::new(folder.join(default), quoted(default), "a path", move |node, report| {
        Some(folder.join(node.string(report)?))
    })
}

pub(super) fn replay_dir(folder: &Path, example: &str) -> Kind<(PathBuf, Place)> {
    let folder = folder.to_owned();
    Kind::new(Default::default(), quoted(example), "a path", move |node, report| {
        match node.string(report)? {
            "" => node.fail(report, "replay.dir is empty; leave it out to record nothing"),
            dir => Some((folder.join(dir), node.place())),
        }
    })
}

pub(super) fn database(folder: &Path, file: &str) -> Kind<Database> {
    let (folder, url) = (folder.to_owned(), quoted(&format!("sqlite://{file}")));
    Kind::new(Database::File(folder.join(file)), url, "a URL", move |node, report| {
        let database = Database::parse(node.string(report)?, &folder);
        report.ok(&node, database.map_err(|fault| format!("database.url {fault}")))
    })
}

pub(super) fn spot(example: [i32; 3]) -> Kind<(Spot, Place)> {
    Kind::new(Default::default(), format!("{example:?}"), "[map, x, y]", |node, report| {
        Some((node.spot(report)?, node.place()))
    })
}

/// Hosts write `[least, most]`.
pub(super) fn bounds(default: [i32; 2], range: RangeInclusive<i32>) -> Kind<[i32; 2]> {
    let allowed = format!("[least, most], from {}", span(&range));
    Kind::new(default, format!("{default:?}"), allowed, move |node, report| {
        node.bounds(report, range.clone())
    })
}

pub(super) fn by_speed(default: [i32; 7], range: RangeInclusive<i32>) -> Kind<[i32; 7]> {
    Kind::new(default, format!("{default:?}"), span(&range), move |node, report| {
        node.integers(report, "seven numbers, for speeds 0 to 6", default.map(|_| range.clone()))
    })
}

pub(super) fn addresses(most: usize) -> Kind<Vec<IpAddr>> {
    let address = |node: Node<'_>, report: &mut Report| {
        let address = node.as_str().and_then(|text| text.parse::<IpAddr>().ok());
        address.or_else(|| node.expected(report, "an address such as \"127.0.0.1\""))
    };
    Kind::new(Vec::new(), "[]", format!("up to {most} addresses"), move |node, report| {
        let nodes = node.short_list(report, most).into_iter();
        Some(nodes.filter_map(|node| Some(address(node, report)?.to_canonical())).collect())
    })
}

pub(super) fn hostnames() -> Kind<Vec<String>> {
    Kind::new(Vec::new(), "[]", "a list of names", |node, report| {
        let names = node.list(report).into_iter().filter_map(|name| name.string(report));
        Some(names.map(str::to_ascii_lowercase).collect())
    })
}

pub(super) fn token(example: &str) -> Kind<String> {
    let allowed = "1 to 256 ASCII characters, with no spaces";
    // `--set` reads a token of digits as a number. The value is never echoed.
    Kind::new(String::new(), quoted(example), allowed, move |node, report| {
        match node.as_str().unwrap_or(node.source()) {
            token if is_token(token) => Some(token.into()),
            _ => node.fail(report, format!("admin.token must be {allowed}")),
        }
    })
}
