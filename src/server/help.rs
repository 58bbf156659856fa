//! Carries out admins' requests to help a character, for a running server or in place of one.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::Shared;
use super::clock::Clock;
use crate::World;
use crate::records::{Answer, Health, HelpQuery, HelpRequest, OpenRequest, Query, Verdict};
use crate::sim::hub::{Context, HelpStep, Hub};
use crate::store::{Store, Writer};

/// The wait for a map to obey, or for a session to end.
const PAUSE: Duration = Duration::from_millis(25);

/// How long whoever makes a request waits for its answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(15);

/// Carries out requests until none is open. `help` passes one to the hub, queues the query that the
/// hub may ask for, and says whether to wait.
async fn work(store: &Store, clock: &Clock, mut help: impl FnMut(OpenRequest) -> bool) {
    while let Ok(Answer::OpenRequest(Some(open))) =
        store.ask(Query::Help(HelpQuery::Take { at_ms: clock.now_ms() })).await
    {
        if help(*open) {
            sleep(PAUSE).await;
        }
    }
}

fn pass_to(hub: &mut Hub, store: &Store, open: OpenRequest) -> bool {
    match hub.give_help(open) {
        HelpStep::Answered => false,
        HelpStep::Wait => true,
        // The next request that is taken shows whether this was saved.
        HelpStep::Ask(query) => {
            drop(store.ask(query));
            false
        }
    }
}

pub(super) async fn run(shared: Arc<Shared>) {
    loop {
        shared.help_is_wanted.notified().await;
        if !shared.is_serving() {
            return;
        }
        let help = |open| shared.with_hub(|hub| pass_to(hub, &shared.store, open));
        work(&shared.store, &shared.clock, help).await;
    }
}

impl Shared {
    /// Makes a request, and returns its verdict once that is saved, or `None` if the server stops.
    pub async fn help(&self, request: HelpRequest) -> Option<Verdict> {
        let submit =
            Query::Help(HelpQuery::Submit { request: request.into(), at_ms: self.now_ms() });
        while self.is_serving() {
            let answer = self.store.ask(submit.clone());
            self.help_is_wanted.notify_one();
            match answer.await.ok()? {
                Answer::Verdict(Some(verdict)) => return Some(verdict),
                _ => sleep(PAUSE).await,
            }
        }
        None
    }
}

/// Carries out the open requests in a database that no server has, and closes it.
pub(crate) async fn without_a_server(
    world: &World,
    store: Store,
    mut writer: Writer,
) -> Result<(), String> {
    let clock = Clock::start();
    let mut hub = Hub::new(world, writer.society().await?, clock.now_ms());
    let help = |open| {
        let context = Context {
            content: world.content.clone(),
            now_ms: clock.now_ms(),
            store: Health::Keeping,
        };
        let (must_wait, effects) = hub.at(context, |hub| pass_to(hub, &store, open));
        effects.carry_out(|batch| store.save(batch), |_, _| {});
        must_wait
    };
    let worked = async {
        work(&store, &clock, help).await;
        store.close();
        std::future::pending().await
    };
    tokio::select! {
        written = writer.run() => written,
        never = worked => never,
    }
}
