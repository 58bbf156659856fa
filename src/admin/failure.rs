//! The API's error replies, and the problems that they list.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::editor::{Finding, Key, Refusal, User};

pub(super) const MAX_PROBLEMS: usize = 200;

/// What a route answers: a `T` as JSON, or a failure.
pub(super) type Reply<T> = Result<Json<T>, Failure>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Failure {
    #[serde(skip)]
    status: StatusCode,
    error: String,
    /// The problems of an edit that would break the world.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    problems: Option<Vec<Problem>>,
    /// All that uses an entry which cannot be deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    users: Option<Vec<User>>,
}

impl Failure {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self { status, error: cause.to_string(), problems: None, users: None }
    }

    pub fn bad_request(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn not_found(cause: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, cause)
    }

    pub fn too_large() -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "a request holds at most 1 MiB")
    }

    pub fn unavailable(cause: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, cause)
    }

    /// Describes a refused edit. Only problems in the entry `about` name their field.
    pub fn of(refusal: &Refusal, about: Option<&Key>) -> Self {
        let (status, problems) = match refusal {
            Refusal::Missing(_) => (StatusCode::NOT_FOUND, None),
            Refusal::Stale(_) | Refusal::InUse(..) => (StatusCode::CONFLICT, None),
            Refusal::Impossible(_) => (StatusCode::BAD_REQUEST, None),
            Refusal::Broken(findings) => {
                (StatusCode::UNPROCESSABLE_ENTITY, Some(problems(findings, about)))
            }
        };
        let users = if let Refusal::InUse(_, users) = refusal { Some(users.clone()) } else { None };
        Self { status, error: refusal.summary(), problems, users }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::of(&refusal, None)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Problem {
    level: Level,
    file: String,
    line: Option<usize>,
    /// A path such as `drops.1.chance`, if the problem is in the entry that was sent.
    field: Option<String>,
    message: String,
}

impl Problem {
    pub fn new(finding: &Finding, names_its_field: bool) -> Self {
        Self {
            level: if finding.is_error { Level::Error } else { Level::Warning },
            file: finding.problem.place.file.clone(),
            line: finding.problem.place.line,
            field: names_its_field.then(|| finding.field.clone()),
            message: finding.problem.message.clone(),
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Error,
    Warning,
}

/// Lists every error, and the warnings in the entry `about`.
pub(super) fn problems(findings: &[Finding], about: Option<&Key>) -> Vec<Problem> {
    let is_about = |finding: &Finding| about.is_some() && finding.entry.as_ref() == about;
    let shown = findings.iter().filter(|finding| finding.is_error || is_about(finding));
    shown.take(MAX_PROBLEMS).map(|finding| Problem::new(finding, is_about(finding))).collect()
}
