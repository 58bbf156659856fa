//! The admin port: the web page, its JSON API, and viewers. `docs/admins/api.md` lists the routes.
//!
//! Each reply is a struct beside its handler. The page's types in `api.d.ts` are generated from
//! those structs by a test.

pub(crate) mod accounts;
mod answers;
mod bulk;
mod checks;
mod drop_log;
mod duels;
mod entries;
mod entry_lists;
mod entry_path;
mod failure;
mod gold;
mod guard;
pub(crate) mod help;
mod history;
pub(crate) mod ledger;
mod maps;
pub(crate) mod moderation;
mod monitoring;
mod new_entries;
mod observed;
pub(crate) mod odds;
pub(crate) mod players;
mod quests;
mod routes;
mod sign_ins;
mod spawns;
mod starter;
#[cfg(test)]
mod tests;
mod thread;
pub(crate) mod token;
pub(crate) mod viewers;
mod who;
mod world;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router, middleware};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use include_dir::{Dir, include_dir};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinSet;
use tracing::subscriber::NoSubscriber;

use self::answers::Answers;
use self::failure::Failure;
pub(super) use self::guard::Ends;
use self::sign_ins::SignIns;
pub(super) use self::thread::Thread;
use self::token::Secrets;
use crate::World;
use crate::server::{Handle, next_socket};

/// This limit counts connections that have not shown a token yet, but not viewers.
pub(super) const MAX_CONNECTIONS: usize = 128;

const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 16 * 1024;
const MAX_BODY_BYTES: usize = 1 << 20;

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/admin/page");

pub(crate) struct Admin {
    server: Handle,
    pub(super) address: SocketAddr,
    secrets: Secrets,
    sign_ins: SignIns,
    /// Passwords are checked one at a time.
    password_turn: Arc<Mutex<()>>,
    answers: Answers,
    pub(super) viewers: Arc<Semaphore>,
    /// Previews run one at a time, since each loads a whole world.
    previews: Arc<Semaphore>,
    highest_ids: Arc<new_entries::HighestIds>,
    /// Duels, reports and scenarios run one at a time too, and keep no preview waiting.
    trials: Arc<Semaphore>,
}

type State = axum::extract::State<Arc<Admin>>;

impl Admin {
    pub(super) fn new(server: Handle, address: SocketAddr, token: String) -> Self {
        Self {
            server,
            address,
            secrets: Secrets::new(token),
            sign_ins: SignIns::default(),
            password_turn: Arc::default(),
            answers: Answers::default(),
            viewers: Arc::new(Semaphore::new(viewers::MAX_VIEWERS)),
            previews: Arc::new(Semaphore::new(1)),
            highest_ids: Arc::default(),
            trials: Arc::new(Semaphore::new(1)),
        }
    }

    /// Returns a link that signs a browser in. Unless `shows_token` is true, the link holds a
    /// short-lived, single-use code instead of the token. If `opens_map` is true, the link leads to
    /// the live map.
    pub fn sign_in_link(&self, shows_token: bool, opens_map: bool) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let query = if opens_map { "?screen=map" } else { "" };
        // Browsers send no fragment, so no proxy can log the secret.
        format!("http://{address}/{query}#{}", self.secrets.fragment(shows_token))
    }
}

/// Runs slow work on another thread, so that it holds up no other request.
async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work).await.map_err(Failure::unavailable)
}

/// Runs a duel, a report or scenarios on a copy of the world, once the last such work has ended.
/// What the copy logs is dropped, since it would look like the real game's.
async fn in_turn<T: Send + 'static>(
    admin: &Admin,
    work: impl FnOnce(&World) -> T + Send + 'static,
) -> Result<T, Failure> {
    let turn = admin.trials.clone().acquire_owned().await.map_err(Failure::unavailable)?;
    let world = admin.server.world();
    in_background(move || {
        let _turn = turn;
        tracing::subscriber::with_default(NoSubscriber::new(), || work(&world))
    })
    .await
}

fn router(admin: Arc<Admin>) -> Router {
    routes::all()
        .fallback(page)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(admin.clone(), guard::guard))
        .with_state(admin)
}

async fn page(uri: Uri) -> Result<Response, Failure> {
    let name = Some(uri.path().trim_start_matches('/')).filter(|name| !name.is_empty());
    let file = PAGE.files().find(|file| file.path() == name.unwrap_or("index.html"));
    let file = file.ok_or_else(|| Failure::not_found("there is no such route"))?;
    let kind = match file.path().extension().and_then(|extension| extension.to_str()) {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, kind)], file.contents()).into_response())
}

async fn accept(admin: Arc<Admin>, listener: TcpListener) {
    let mut connections = JoinSet::new();
    // This parses the entries ahead of the first editor. A reload does so for each later world.
    let (world, highest_ids) = (admin.server.world(), admin.highest_ids.clone());
    tokio::task::spawn_blocking(move || highest_ids.note(&world));
    loop {
        let (socket, address) = next_socket(&listener).await;
        while connections.try_join_next().is_some() {}
        match socket.local_addr() {
            Ok(local) if connections.len() < MAX_CONNECTIONS => {
                let ends = Ends { local: local.ip().to_canonical(), peer: address };
                connections.spawn(serve(admin.clone(), socket, ends));
            }
            _ => {
                tracing::info!(%address, "refused a connection: the admin port has {MAX_CONNECTIONS}")
            }
        }
    }
}

pub(super) async fn serve(
    admin: Arc<Admin>,
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    ends: Ends,
) {
    let service = TowerToHyperService::new(router(admin).layer(Extension(ends)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    // An error means that the client disconnected or sent invalid HTTP. It affects only that
    // client.
    let _ = http.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
}
