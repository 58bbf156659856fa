//! Signing in and out.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};

use crate::admin::failure::{Failure, Reply};
use crate::admin::guard::ClientAddress;
use crate::admin::who::Who;
use crate::admin::{Admin, State};
use crate::protocol::text;
use crate::server::LoginRefusal;

const NAME_CHARS: usize = 64;

/// The code of a link, or else an account and its password.
#[derive(Deserialize)]
pub(in crate::admin) struct Proof {
    code: Option<String>,
    account: Option<String>,
    password: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(in crate::admin) struct SignedIn {
    token: String,
}

pub(in crate::admin) async fn sign_in(
    admin: State,
    Extension(address): Extension<ClientAddress>,
    Json(proof): Json<Proof>,
) -> Reply<SignedIn> {
    let token = match proof {
        Proof { code: Some(code), .. } => {
            let cause = "this link has been used or has expired";
            admin.secrets.trade(&code).ok_or(Failure::new(StatusCode::UNAUTHORIZED, cause))?
        }
        Proof { account: Some(account), password: Some(password), .. } => {
            with_password(&admin, address, &account, password).await?
        }
        _ => {
            let cause = "give an account and a password, or the code of a link";
            return Err(Failure::new(StatusCode::UNPROCESSABLE_ENTITY, cause));
        }
    };
    Ok(Json(SignedIn { token }))
}

async fn with_password(
    admin: &Admin,
    ClientAddress(address): ClientAddress,
    typed: &str,
    password: String,
) -> Result<String, Failure> {
    let account = text::clean(typed.trim(), NAME_CHARS).to_lowercase();
    // The check goes on if the client hangs up, so that every hash is counted as a guess.
    let turn = admin.password_turn.clone().lock_owned().await;
    let (server, name) = (admin.server.clone(), account.clone());
    let checked = tokio::spawn(async move {
        let _turn = turn;
        server.check_password(address, &name, password).await
    });
    let found = checked.await.map_err(Failure::unavailable)?.map_err(|refusal| match refusal {
        LoginRefusal::Wrong => {
            Failure::new(StatusCode::UNAUTHORIZED, "the account or the password is wrong")
        }
        LoginRefusal::TooManyGuesses => Failure::new(
            StatusCode::TOO_MANY_REQUESTS,
            "this address has given too many wrong passwords; try again later",
        ),
        LoginRefusal::Unavailable(cause) => Failure::unavailable(cause),
    })?;
    let begun = admin.sign_ins.begin(&account, found, admin.server.now_ms());
    let sign_in = begun.map_err(|cause| Failure::new(StatusCode::FORBIDDEN, cause))?;
    tracing::info!(account, %address, "signed in to the admin page");
    Ok(sign_in.token.clone())
}

#[derive(Serialize)]
pub(in crate::admin) struct SignedOut {
    /// This is false for the token, which only its host can change.
    ended: bool,
}

pub(in crate::admin) async fn sign_out(who: Who) -> Json<SignedOut> {
    let ended = who.sign_in().inspect(|sign_in| sign_in.end("the admin signed out"));
    Json(SignedOut { ended: ended.is_some() })
}
