//! Brings the players of an EOSERV or reoserv database into a new database of ours.
//!
//! What can be mended, or was out of its owner's reach already, is a warning and shows in the
//! totals. What only the host can decide is an error, and then there is no new database.

mod books;
mod eoserv;
mod map_saves;
mod person;
mod reoserv;
mod roll;
mod snapshot;
mod table;
mod write;

use std::error::Error;
use std::path::Path;

use sqlx::Connection;

use self::books::Books;
pub(crate) use self::books::Total;
use self::roll::Roll;
use self::snapshot::Snapshot;
use self::table::Tables;
use crate::content::Content;
use crate::content::report::{Place, Report};
use crate::content::settings::{Database, Rules};
use crate::import::world::database::OldServer;
use crate::store::link::script;
use crate::store::open;

/// What came of reading an old database.
#[derive(Debug, Default)]
pub(crate) struct Arrivals {
    /// The whole of the new file; `None` if there are errors.
    pub database: Option<Vec<u8>>,
    pub totals: Vec<Total>,
    pub report: Report,
    /// Tables and columns that were not used.
    pub left: Vec<String>,
    pub took_map_saves: bool,
}

/// Without `content`, which is for a world that was refused, it only looks for faults.
pub(crate) async fn bring(
    path: &Path,
    old: &OldServer,
    content: Option<&Content>,
    now_ms: i64,
) -> Arrivals {
    let (mut books, mut arrivals) = (Books::default(), Arrivals::default());
    let place = Place::file(path.display().to_string());
    books.place = place.clone();
    if let Some(sign) = snapshot::sign_of_life(path) {
        books.warn(format!(
            "the old server may still be running, since {sign}; if so, stop it and import again, \
             or what it has not saved yet is lost"
        ));
    }
    let rules = content.map_or_else(Rules::default, |content| content.rules.clone());
    let read = read(path, old, &rules, now_ms, &mut books).await;
    let read = read.map_err(|fault| books.error(fault.to_string()));
    if let (Ok((mut roll, has_map_saves)), Some(content)) = (read, content) {
        roll.warn_of_the_unknown(content, &mut books);
        if let Some(folder) = old.map_saves.as_ref().filter(|_| has_map_saves) {
            roll.changes.extend(map_saves::read(folder, content, now_ms, &mut books));
            (books.place, arrivals.took_map_saves) = (place, true);
        }
        if books.report.errors.is_empty() {
            match settle(&roll, &mut books).await {
                Ok((database, totals)) => {
                    arrivals.database = Some(database).filter(|_| books.report.errors.is_empty());
                    arrivals.totals = totals;
                }
                Err(fault) => books.error(format!("the new database cannot be made: {fault}")),
            }
        }
    }
    Arrivals { report: books.report, left: books.passed_over, ..arrivals }
}

/// Also says whether it is reoserv's. The tables tell, since the settings may be absent.
async fn read(
    path: &Path,
    old: &OldServer,
    rules: &Rules,
    now_ms: i64,
    books: &mut Books,
) -> Result<(Roll, bool), Box<dyn Error>> {
    let mut snapshot = Snapshot::take(path).await?;
    let mut tables = Tables::list(&mut snapshot.connection, books).await?;
    // reoserv drops the old tables once it has copied them.
    if tables.has("Account") {
        return Err("it has the tables of an older reoserv, such as Account; start reoserv 1.16 \
                    or later on it once, which upgrades them, and import again"
            .into());
    }
    let columns = tables.columns("accounts").await?;
    let [is_eoserv, is_reoserv] =
        ["username", "real_name"].map(|column| columns.iter().any(|it| it == column));
    let mut roll = if is_eoserv {
        let salt = eoserv_salt(old, tables.books);
        eoserv::read(&mut tables, old, salt, now_ms).await
    } else if is_reoserv {
        reoserv::read(&mut tables, old, rules).await
    } else {
        return Err("it has no accounts table of EOSERV's or reoserv's".into());
    };
    tables.finish().await?;
    snapshot.connection.close().await?;
    roll.leave_out_orphans(books);
    Ok((roll, !is_eoserv))
}

/// After an error the rows are still read, for their own faults.
fn eoserv_salt<'a>(old: &'a OldServer, books: &mut Books) -> &'a [u8] {
    if let Some(place) = &old.seose_compat {
        books.report.error(
            place.clone(),
            "SeoseCompat is on, so passwords went through a second hash that tilekeep does not \
             have; to bring the players anyway, turn it off here, import, and give each a new \
             password with `tilekeep account`",
        );
    }
    if old.salt.is_none() {
        books.error(
            "EOSERV's passwords cannot be checked without its PasswordSalt; import the folder \
             that holds its config.ini, or give --password-salt"
                .into(),
        );
    }
    old.salt.as_deref().unwrap_or_default()
}

async fn settle(roll: &Roll, books: &mut Books) -> Result<(Vec<u8>, Vec<Total>), Box<dyn Error>> {
    let folder = snapshot::private_folder()?;
    let path = folder.path().join("new");
    let mut link = open::open(&Database::File(path.clone())).await?.link;
    script(&mut *link, "BEGIN").await?;
    write::write(&mut *link, roll).await?;
    script(&mut *link, "COMMIT").await?;
    link.hang_up().await?;
    // Under a new name it has no log beside it, so what is counted is what the host gets.
    // Opening it also moves the counters past the new rows.
    let copy = folder.path().join("whole");
    std::fs::rename(&path, &copy)?;
    let mut link = open::open(&Database::File(copy.clone())).await?.link;
    let totals = books.balance(&mut *link).await?;
    link.hang_up().await?;
    Ok((std::fs::read(copy)?, totals))
}
