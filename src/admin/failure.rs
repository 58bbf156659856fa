//! How the API says no.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::editor::{Finding, Key, Refusal};

pub(super) type Answer = Result<Json<Value>, Failure>;

pub(super) struct Failure {
    status: StatusCode,
    body: Value,
}

impl Failure {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self { status, body: json!({ "error": cause.into() }) }
    }

    pub fn wrong(cause: String) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn missing(cause: String) -> Self {
        Self::new(StatusCode::NOT_FOUND, cause)
    }

    pub fn unavailable(cause: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, cause.to_string())
    }

    /// Only problems in the entry `about` are given a field.
    pub fn of(refusal: &Refusal, about: Option<&Key>) -> Self {
        let status = match refusal {
            Refusal::Missing(_) => StatusCode::NOT_FOUND,
            Refusal::Stale(_) => StatusCode::CONFLICT,
            Refusal::Impossible(_) => StatusCode::BAD_REQUEST,
            Refusal::Broken(findings) => {
                let body =
                    json!({ "error": refusal.summary(), "problems": problems(findings, about) });
                return Self { status: StatusCode::UNPROCESSABLE_ENTITY, body };
            }
        };
        Self::new(status, refusal.summary())
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::of(&refusal, None)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self.body)).into_response()
    }
}

const MAX_PROBLEMS: usize = 200;

/// Every error, and the warnings in the entry `about`.
pub(super) fn problems(findings: &[Finding], about: Option<&Key>) -> Value {
    let is_about = |finding: &Finding| about.is_some() && finding.entry.as_ref() == about;
    let shown = findings.iter().filter(|finding| finding.is_error || is_about(finding));
    let rows = shown.take(MAX_PROBLEMS).map(|finding| {
        json!({
            "level": if finding.is_error { "error" } else { "warning" },
            "file": finding.problem.place.file,
            "line": finding.problem.place.line,
            "field": is_about(finding).then_some(&finding.field),
            "message": finding.problem.message,
        })
    });
    rows.collect()
}
