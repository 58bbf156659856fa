//! The SQL of admins' requests to help a character.

use super::connection::Connection;
use super::error::Result;
use super::moderation::{self, Whose};
use super::statement::{Statement, sql};
use super::transaction::{Transaction, failed};
use super::{changes, characters, deleted};
use crate::records::*;

pub(super) async fn answer(db: &mut Connection, query: &HelpQuery) -> Result<Answer> {
    Ok(match query {
        HelpQuery::Submit { request, at_ms } => Answer::Verdict(submit(db, request, *at_ms).await?),
        HelpQuery::Take { at_ms } => Answer::OpenRequest(take(db, *at_ms).await?.map(Box::new)),
        HelpQuery::SaveIfUnchanged { key, subject, batch } => {
            let open = "SELECT 1 FROM help_requests WHERE request_key = $1 AND answer IS NULL";
            let own = characters::read(db, subject.account).await?;
            if db.first_row(sql!(open, key)).await?.is_none()
                || own.len() != subject.account_size
                || !subject.is_deleted && !own.contains(&subject.record)
            {
                return Ok(Answer::Outdated);
            }
            db.run(changes::statements(batch.clone())).await?;
            Answer::Done
        }
    })
}

pub(super) fn set_answer(key: &str, verdict: &Verdict) -> Statement {
    let update = "UPDATE help_requests SET answer = $2, is_refused = $3 WHERE request_key = $1";
    let (Ok(answer) | Err(answer)) = verdict;
    sql!(update, key, answer, verdict.is_err())
}

/// Returns whether an open request is about to give a character this name.
pub(super) async fn is_reserved(db: &mut Connection, name: &str) -> Result<bool> {
    let select = "SELECT 1 FROM help_requests WHERE answer IS NULL AND reserved_name = $1";
    Ok(db.first_row(sql!(select, name)).await?.is_some())
}

async fn submit(db: &mut Connection, request: &HelpRequest, at_ms: i64) -> Result<Option<Verdict>> {
    let insert = "INSERT INTO help_requests (request_key, at_ms, request) VALUES ($1, $2, $3)
                  ON CONFLICT (request_key) DO NOTHING";
    db.execute(sql!(insert, request.key, at_ms, serde_json::json!(request).to_string())).await?;
    verdict(db, request).await
}

async fn verdict(db: &mut Connection, request: &HelpRequest) -> Result<Option<Verdict>> {
    let select = sql!("SELECT * FROM help_requests WHERE request_key = $1", request.key);
    let Some(row) = db.first_row(select).await? else { return Ok(None) };
    let stored = serde_json::from_str::<HelpRequest>(&row.text("request")?).ok();
    if stored.is_none_or(|it| HelpRequest { level: request.level, ..it } != *request) {
        return Ok(Some(Err(format!("the key {:?} was used for another request", request.key))));
    }
    let is_refused = row.is_not_zero("is_refused")?;
    Ok(row.optional_text("answer")?.map(|answer| if is_refused { Err(answer) } else { Ok(answer) }))
}

async fn take(db: &mut Connection, now_ms: i64) -> Result<Option<OpenRequest>> {
    // One that is taken comes first, so that requests are carried out one at a time.
    let oldest = "SELECT request_key, request FROM help_requests WHERE answer IS NULL
                  ORDER BY is_taken DESC, at_ms, request_key LIMIT 1";
    while let Some(row) = db.first_row(sql!(oldest)).await? {
        let key = row.text(0)?;
        let Ok(request) = serde_json::from_str(&row.text(1)?) else {
            db.execute(set_answer(&key, &Err("the stored request cannot be read".into()))).await?;
            continue;
        };
        let request = HelpRequest { key, ..request };
        let mut subject = find_subject(db, &request, now_ms).await?;
        let name = subject.as_ref().ok().and_then(|it| request.wanted_name(&it.record.name));
        let has_it = sql!("SELECT 1 FROM characters WHERE name = $1", name);
        if let Some((name, _)) = name.as_ref().zip(db.first_row(has_it).await?) {
            subject = Err(match request.help {
                Help::Rename { .. } if *name == request.character => {
                    format!("{name} is its name already")
                }
                Help::Rename { .. } => format!("the name {name} is taken"),
                _ => format!("the name {name} is taken; restore it under another"),
            });
        }
        let mark = "UPDATE help_requests SET is_taken = 1, reserved_name = $2
                    WHERE request_key = $1 AND (is_taken = 0 OR reserved_name IS DISTINCT FROM $2)";
        db.execute(sql!(mark, request.key, name)).await?;
        return Ok(Some(OpenRequest { request, subject }));
    }
    Ok(None)
}

async fn find_subject(
    db: &mut Connection,
    HelpRequest { character: name, help, .. }: &HelpRequest,
    now_ms: i64,
) -> Result<Result<Subject, String>> {
    if let Help::Restore { .. } = help {
        let found = deleted::find(db, name, now_ms).await?;
        return Ok(match &found[..] {
            [deleted] => {
                let (account, record) = (deleted.account, deleted.record.clone());
                Ok(Subject {
                    account,
                    record,
                    is_deleted: true,
                    account_size: characters::read(db, account).await?.len(),
                })
            }
            [] => Err(format!(
                "there is no character {name:?} that was deleted in the last {RESTORE_DAYS} days"
            )),
            _ => {
                let ids =
                    Vec::from_iter(found.iter().map(|it| it.record.id.to_string())).join(", ");
                Err(format!(
                    "several deleted characters are called {name}; use one of the ids {ids}"
                ))
            }
        });
    }
    let AccountSummary { account, characters, .. } =
        moderation::summary(db, Whose::Character(name)).await?.unwrap_or_default();
    let account_size = characters.len();
    Ok(match characters.into_iter().find(|record| record.name == *name) {
        Some(record) => Ok(Subject { account, record, is_deleted: false, account_size }),
        None if !deleted::find(db, name, now_ms).await?.is_empty() => {
            Err(format!("there is no character {name:?}, but a deleted one can be restored"))
        }
        None => Err(moderation::explain_absence(db, Whose::Character(name)).await?),
    })
}

impl Transaction {
    /// Stores a request for whoever holds the database to carry out, unless its key is known. Returns
    /// the verdict that a request with that key has had.
    pub async fn submit(
        &mut self,
        request: &HelpRequest,
        at_ms: i64,
    ) -> Result<Option<Verdict>, String> {
        submit(&mut self.db, request, at_ms).await.map_err(failed)
    }

    pub async fn verdict(&mut self, request: &HelpRequest) -> Result<Option<Verdict>, String> {
        verdict(&mut self.db, request).await.map_err(failed)
    }

    /// Removes a request that no server has taken, and returns whether it could.
    pub async fn withdraw(&mut self, key: &str) -> Result<bool, String> {
        let delete =
            "DELETE FROM help_requests WHERE request_key = $1 AND is_taken = 0 RETURNING 1";
        Ok(self.db.first_row(sql!(delete, key)).await.map_err(failed)?.is_some())
    }
}
