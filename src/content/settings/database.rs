//! The database that `database.url` names.

use std::fmt;
use std::path::{Path, PathBuf};

use url::Url;

/// Only these options are allowed, since the driver would log any other with its value.
const POSTGRES_OPTIONS: [&str; 9] =
    ["sslmode", "sslrootcert", "sslcert", "sslkey", "host", "port", "user", "password", "options"];

/// The database to use. Neither `Display` nor `Debug` shows a password.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Database {
    Memory,
    File(PathBuf),
    Postgres(Url),
}

impl Database {
    /// Parses a database URL. Errors never include the URL, since a mistyped one may hold a
    /// password.
    pub fn parse(url: &str, folder: &Path) -> Result<Self, String> {
        match url.split_once("://") {
            _ if ["sqlite://:memory:", "sqlite::memory:"].contains(&url) => Ok(Self::Memory),
            Some(("sqlite", path)) if !path.is_empty() && !path.contains('?') => {
                Ok(Self::File(folder.join(path)))
            }
            Some(("postgres" | "postgresql", _)) => postgres(url).map(Self::Postgres),
            _ => Err("must be sqlite://PATH, with no options after the path, or \
                      postgres://USER:PASSWORD@HOST/NAME"
                .into()),
        }
    }
}

fn postgres(url: &str) -> Result<Url, String> {
    // If a password has an unescaped / or #, its remainder would be taken for the database's name.
    let url =
        Url::parse(url).ok().filter(|url| !url.path().contains('@') && url.fragment().is_none());
    let url = url.ok_or(
        "must be like postgres://USER:PASSWORD@HOST:PORT/NAME; in a password, write / # ? and % \
         as %2F, %23, %3F and %25",
    )?;
    match url.query_pairs().all(|(option, _)| POSTGRES_OPTIONS.contains(&&*option)) {
        true => Ok(url),
        false => Err(format!("has an option that is none of {}", POSTGRES_OPTIONS.join(", "))),
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("memory"),
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(url) => {
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                write!(f, "postgres://{}{port}{}", url.host_str().unwrap_or_default(), url.path())
            }
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_password_is_shown_whether_the_url_is_good_or_bad() {
        let cases = [
            (
                "postgres://ann:secret@db.example:5433/game?sslmode=require",
                "Ok(postgres://db.example:5433/game)",
            ),
            ("postgresql:///game?host=/run/postgresql&password=secret", "Ok(postgres:///game)"),
            ("postgres://ann:12/secret@host/game", "as %2F"),
            ("postgres://ann:12#secret@host/game", "as %2F"),
            ("postgres://ann:x?secret@host/game", "as %2F"),
            ("postgres://host/game?pasword=secret", "none of sslmode"),
            ("mysql://ann:secret@host/game", "must be sqlite://PATH"),
        ];
        for (url, expected) in cases {
            let shown = format!("{:?}", Database::parse(url, Path::new("")));
            assert!(shown.contains(expected) && !shown.contains("secret"), "{url}: {shown}");
        }
    }
}
