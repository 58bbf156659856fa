//! Imports the players of an EOSERV or reoserv database into a new tilekeep database.
//!
//! Data that can be mended, or that its owner already could not reach, gets a warning and shows in
//! the totals. A problem that only the host can resolve is an error, and then no database is made.

mod audit;
mod character;
mod contents;
mod eoserv;
mod map_saves;
mod reoserv;
mod snapshot;
mod table;

use std::error::Error;
use std::path::Path;

use self::audit::Audit;
pub(crate) use self::audit::Total;
use self::contents::Contents;
use self::snapshot::Snapshot;
use self::table::Tables;
use crate::content::Content;
use crate::content::report::{Place, Report};
use crate::content::settings::{Database, Rules};
use crate::import::world::OldServer;
use crate::store;

/// The result of importing an old database.
#[derive(Debug, Default)]
pub(crate) struct Imported {
    /// The bytes of the new file, or `None` if there are errors.
    pub database: Option<Vec<u8>>,
    pub totals: Vec<Total>,
    pub report: Report,
    /// The tables and columns that were not used.
    pub left: Vec<String>,
    pub took_map_saves: bool,
}

/// Imports the database at `path`. If the world was refused, `content` is `None` and this only
/// looks for faults.
pub(crate) async fn import(
    path: &Path,
    old: &OldServer,
    content: Option<&Content>,
    now_ms: i64,
) -> Imported {
    let (mut audit, mut imported) = (Audit::default(), Imported::default());
    let place = Place::file(path.display().to_string());
    audit.place = place.clone();
    if let Some(sign) = snapshot::sign_of_use(path) {
        audit.warn(format!(
            "the old server may still be running, since {sign}; if so, stop it and import again, \
             or what it has not saved yet is lost"
        ));
    }
    let rules = content.map_or_else(Rules::default, |content| content.rules.clone());
    let read = read(path, old, &rules, now_ms, &mut audit);
    let read = read.map_err(|fault| audit.error(fault.to_string()));
    if let (Ok((mut contents, has_map_saves)), Some(content)) = (read, content) {
        contents.warn_of_the_unknown(content, &mut audit);
        if let Some(folder) = old.map_saves.as_ref().filter(|_| has_map_saves) {
            contents.changes.extend(map_saves::read(folder, content, now_ms, &mut audit));
            (audit.place, imported.took_map_saves) = (place, true);
        }
        if audit.report.errors.is_empty() {
            match write(&contents, &mut audit).await {
                Ok((database, totals)) => {
                    imported.database = Some(database).filter(|_| audit.report.errors.is_empty());
                    imported.totals = totals;
                }
                Err(fault) => audit.error(format!("the new database cannot be made: {fault}")),
            }
        }
    }
    Imported { report: audit.report, left: audit.unused, ..imported }
}

/// Reads the old database, and also returns whether it is reoserv's. That is detected from its
/// tables, since the settings may be absent.
fn read(
    path: &Path,
    old: &OldServer,
    rules: &Rules,
    now_ms: i64,
    audit: &mut Audit,
) -> Result<(Contents, bool), Box<dyn Error>> {
    let snapshot = Snapshot::take(path)?;
    let mut tables = Tables::list(&snapshot.connection, audit)?;
    // reoserv drops the old tables once it has copied them.
    if tables.has("Account") {
        return Err("it has the tables of an older reoserv, such as Account; start reoserv 1.16 \
                    or later on it once, which upgrades them, and import again"
            .into());
    }
    let columns = tables.columns("accounts")?;
    let [is_eoserv, is_reoserv] =
        ["username", "real_name"].map(|column| columns.iter().any(|it| it == column));
    let mut contents = if is_eoserv {
        let salt = eoserv_salt(old, tables.audit);
        eoserv::read(&mut tables, old, salt, now_ms)
    } else if is_reoserv {
        reoserv::read(&mut tables, old, rules)
    } else {
        return Err("it has no accounts table of EOSERV's or reoserv's".into());
    };
    tables.finish()?;
    contents.leave_out_orphans(audit);
    Ok((contents, !is_eoserv))
}

/// Returns EOSERV's password salt. It returns one even after reporting an error, so that the rows
/// can still be checked for their own faults.
fn eoserv_salt<'a>(old: &'a OldServer, audit: &mut Audit) -> &'a [u8] {
    if let Some(place) = &old.seose_compat {
        audit.report.error(
            place.clone(),
            "SeoseCompat is on, so passwords went through a second hash that tilekeep does not \
             have; to bring the players anyway, turn it off here, import, and give each a new \
             password with `tilekeep account`",
        );
    }
    if old.salt.is_none() {
        audit.error(
            "EOSERV's passwords cannot be checked without its PasswordSalt; import the folder \
             that holds its config.ini, or give --password-salt"
                .into(),
        );
    }
    old.salt.as_deref().unwrap_or_default()
}

/// Returns the bytes of the new database, and its totals.
async fn write(
    contents: &Contents,
    audit: &mut Audit,
) -> Result<(Vec<u8>, Vec<Total>), Box<dyn Error>> {
    let folder = snapshot::private_folder()?;
    let (new, whole) = (folder.path().join("new"), folder.path().join("whole"));
    store::import::create(&new, contents.entries()).await?;
    // Renaming the file separates it from its write-ahead log, so the totals count exactly what the
    // host gets.
    std::fs::rename(&new, &whole)?;
    let totals = audit.compare(store::import::count(&Database::File(whole.clone())).await?);
    Ok((std::fs::read(whole)?, totals))
}
