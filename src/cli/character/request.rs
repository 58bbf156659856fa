//! Stores a request, and waits for the server to carry it out. With no server, it does so itself.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::Common;
use crate::World;
use crate::admin::token;
use crate::cli::output::{note, print, printable};
use crate::cli::{AUTHOR, Outcome, now_ms};
use crate::content::commands::MAX_ADMIN;
use crate::content::settings::Database;
use crate::records::{Help, HelpRequest, Verdict};
use crate::server::help::{PATIENCE, without_a_server};
use crate::store::{Access, IN_USE, Store, Transaction};

const PERIOD: Duration = Duration::from_millis(50);

pub(super) fn make(Common { name, reason, key, world }: Common, help: Help) -> Outcome {
    let key = key.unwrap_or_else(token::random);
    let request = HelpRequest::new(key, AUTHOR.into(), MAX_ADMIN + 1, &name, help, &reason)?;
    // A running server has a world of its own, so the files matter only if there is no server.
    let files = world.load();
    if let Some(Ok(_)) =
        world.transact(Access::Write, async |it| it.submit(&request, now_ms()).await)?
    {
        note("this was done before, with the same key, and is not done again");
    }
    let answer = world.with_database(async |database| {
        let waited = timeout(PATIENCE, wait(database, files, &request)).await;
        match waited.unwrap_or(Err("the server has not answered".into())) {
            Ok(verdict) => verdict.map_err(|cause| printable(&cause)),
            Err(cause) => give_up(database, &request, &cause).await,
        }
    })?;
    print(&printable(&answer))
}

async fn verdict(database: &Database, request: &HelpRequest) -> Result<Option<Verdict>, String> {
    Transaction::run(database, Access::Read, async |it| it.verdict(request).await).await
}

async fn wait(
    database: &Database,
    files: Result<World, String>,
    request: &HelpRequest,
) -> Result<Verdict, String> {
    let answered = async || loop {
        match verdict(database, request).await? {
            Some(verdict) => return Ok(verdict),
            None => sleep(PERIOD).await,
        }
    };
    // The server may be stopped, or may stop while this waits.
    let opened = async {
        loop {
            match Store::open(database).await {
                Err(cause) if cause.ends_with(IN_USE) => {}
                opened => return opened,
            }
        }
    };
    let (store, writer) = tokio::select! {
        verdict = answered() => return verdict,
        opened = opened => opened?,
    };
    without_a_server(&files?, store, writer).await?;
    answered().await
}

/// Withdraws a request, so that a failure means that nothing was done.
async fn give_up(database: &Database, request: &HelpRequest, cause: &str) -> Verdict {
    let withdrawn =
        Transaction::run(database, Access::Write, async |it| it.withdraw(&request.key).await);
    if withdrawn.await == Ok(true) {
        return Err(format!("{cause}; nothing was changed"));
    }
    verdict(database, request).await.ok().flatten().unwrap_or(Err(format!(
        "{cause}; this may still be done, but only once; to learn how it went, run it again with --key {:?}",
        request.key
    )))
}
