//! Keeps the answers to changes that came with an `Idempotency-Key`. Such a change is made once,
//! however often it is sent, and its sender can ask for an answer that was lost.

use std::sync::Mutex;

use axum::Json;
use axum::body::to_bytes;
use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::watch;
use xxhash_rust::xxh3::xxh3_128;

use super::failure::{Failure, Reply};
use super::guard::in_json;
use super::who::Who;
use super::{Admin, MAX_BODY_BYTES, State};
use crate::content::settings::is_token;
use crate::lock::lock;

const KEPT_MS: i64 = 600_000;

/// Each admin's newest answers are kept, so that no admin can push out another's.
const MAX_PER_ADMIN: usize = 100;

type Outcome = Option<(StatusCode, Value)>;

struct Kept {
    admin: String,
    key: String,
    /// A hash of the request's method, address and body.
    request: u128,
    at_ms: i64,
    /// This is `None` while the change is under way.
    outcome: watch::Receiver<Outcome>,
}

impl Kept {
    fn is_under_way(&self) -> bool {
        self.outcome.borrow().is_none() && self.outcome.has_changed().is_ok()
    }
}

/// The answers, oldest first.
#[derive(Default)]
pub(super) struct Answers(Mutex<Vec<Kept>>);

impl Answers {
    /// Keeps a new request and returns `None`, or else returns the outcome of the one with its key.
    fn claim(&self, new: Kept) -> Result<Option<watch::Receiver<Outcome>>, Failure> {
        let mut all = lock(&self.0);
        all.retain(|old| old.is_under_way() || new.at_ms < old.at_ms + KEPT_MS);
        let own = || all.iter().enumerate().filter(|(_, old)| old.admin == new.admin);
        if let Some((_, old)) = own().find(|(_, old)| old.key == new.key) {
            let cause = "this Idempotency-Key has been used for another request";
            return match old.request == new.request {
                true => Ok(Some(old.outcome.clone())),
                false => Err(Failure::new(StatusCode::UNPROCESSABLE_ENTITY, cause)),
            };
        }
        if own().count() >= MAX_PER_ADMIN {
            let busy = || Failure::unavailable(format!("{MAX_PER_ADMIN} changes are under way"));
            let (oldest, _) = own().find(|(_, old)| !old.is_under_way()).ok_or_else(busy)?;
            all.remove(oldest);
        }
        all.push(new);
        Ok(None)
    }
}

/// Runs a request, unless it is a change whose key has been seen.
pub(super) async fn run_once(
    admin: &Admin,
    mut who: Who,
    request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let (mut head, body) = request.into_parts();
    let key = head.headers.get("idempotency-key").filter(|_| !head.method.is_safe());
    let key = key.map(|key| key.to_str().unwrap_or_default().to_owned());
    who.can_ask_again = key.is_some();
    let name = who.author().name;
    head.extensions.insert(who);
    let Some(key) = key else {
        return in_json(next.run(Request::from_parts(head, body)).await).await;
    };
    if !is_token(&key) {
        return Err(Failure::bad_request(
            "an Idempotency-Key is 1 to 256 visible ASCII characters",
        ));
    }
    let body = to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| Failure::too_large())?;
    let request = xxh3_128(&[format!("{} {} ", head.method, head.uri).as_bytes(), &body].concat());
    let (answer, mut outcome) = watch::channel(None);
    let at_ms = admin.server.now_ms();
    match admin.answers.claim(Kept {
        admin: name,
        key,
        request,
        at_ms,
        outcome: outcome.clone(),
    })? {
        Some(earlier) => outcome = earlier,
        // A task of its own carries the change through, even if the client hangs up.
        None => drop(tokio::spawn(async move {
            let response = next.run(Request::from_parts(head, body.into())).await;
            let response = in_json(response).await.into_response();
            let status = response.status();
            let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            answer.send_replace(Some((status, serde_json::from_slice(&body).unwrap_or_default())));
        })),
    }
    let answered = outcome.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
    let (status, body) = answered.ok_or(Failure::unavailable("the change was cut short"))?;
    Ok((status, Json(body)).into_response())
}

/// The answer to an earlier change. Both keys are null while it is under way.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct KeptAnswer {
    status: Option<u16>,
    #[cfg_attr(test, ts(type = "Json"))]
    body: Value,
}

pub(super) async fn show(admin: State, who: Who, Path(key): Path<String>) -> Reply<KeptAnswer> {
    let (all, name) = (lock(&admin.answers.0), who.author().name);
    let kept = all.iter().find(|kept| kept.admin == name && kept.key == key);
    let kept = kept.filter(|kept| kept.is_under_way() || kept.outcome.borrow().is_some());
    let kept = kept.ok_or(Failure::not_found("no change with that key is known"))?;
    let (status, body) = kept.outcome.borrow().clone().unzip();
    Ok(Json(KeptAnswer { status: status.map(u16::from), body: body.unwrap_or_default() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Claims a key for a change that is done at once, and tells whether the key was new.
    fn is_new(answers: &Answers, admin: &str, key: usize, at_ms: i64) -> bool {
        let (_, outcome) = watch::channel(Some((StatusCode::OK, Value::Null)));
        let kept = Kept { admin: admin.into(), key: key.to_string(), request: 0, at_ms, outcome };
        matches!(answers.claim(kept), Ok(None))
    }

    #[test]
    fn each_admins_last_hundred_answers_are_kept_for_ten_minutes() {
        let answers = Answers::default();
        assert!(
            is_new(&answers, "bo", 0, 0) && (0..=100).all(|key| is_new(&answers, "ann", key, 0))
        );
        let tries = [("ann", 1, 0), ("ann", 0, 0), ("bo", 0, 599_999), ("bo", 0, 600_000)];
        let found = tries.map(|(admin, key, at_ms)| is_new(&answers, admin, key, at_ms));
        assert_eq!(found, [false, true, false, true]);
    }
}
