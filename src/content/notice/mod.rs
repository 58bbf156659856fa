//! What the server itself tells players, and the host's own wording of it.
//!
//! A notice's name is a key of `[wording]`, and so never changes.

mod adventuring;
mod quests;
mod society;
#[cfg(test)]
mod tests;
mod town;
mod wording;

pub(crate) use self::adventuring::*;
pub(crate) use self::quests::*;
pub(crate) use self::society::*;
pub(crate) use self::town::*;
pub(crate) use self::wording::{MAX_NOTICE_CHARS, Wording, pieces};

/// A notice's key, the names of its blanks, and its English text.
#[derive(Debug, PartialEq, Eq)]
struct Template {
    key: &'static str,
    blanks: &'static [&'static str],
    english: &'static str,
}

fn templates() -> impl Iterator<Item = &'static Template> {
    [adventuring::TEMPLATES, quests::TEMPLATES, society::TEMPLATES, town::TEMPLATES]
        .into_iter()
        .flatten()
}

/// A message for a player, which [`Wording::of`] turns into text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Notice {
    template: &'static Template,
    /// The value of each blank.
    values: Vec<String>,
}

/// Defines a function for each notice, with an argument for each blank.
macro_rules! notices {
    ($($key:ident($($blank:ident),*) = $english:literal;)*) => {
        pub(super) const TEMPLATES: &[super::Template] = &[$(super::notices!(template $key $english $($blank)*),)*];

        $(pub(crate) fn $key($($blank: impl std::fmt::Display),*) -> super::Notice {
            let template = &super::notices!(template $key $english $($blank)*);
            super::Notice { template, values: vec![$($blank.to_string()),*] }
        })*
    };
    (template $key:ident $english:literal $($blank:ident)*) => {
        super::Template { key: stringify!($key), blanks: &[$(stringify!($blank)),*], english: $english }
    };
}
use notices;
