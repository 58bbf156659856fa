//! Notices what `tilekeep account` has changed in the database, and has the hub act on it.

use std::sync::Arc;
use std::time::Duration;

use super::Shared;
use crate::lock::lock;

const PERIOD: Duration = Duration::from_secs(1);

/// Polls the count of outside changes once each period, except while nobody is logged in.
pub(super) async fn run(shared: Arc<Shared>) {
    let mut reviewed = 0;
    loop {
        tokio::time::sleep(PERIOD).await;
        if !lock(&shared.hub).has_logins() {
            continue;
        }
        // The writer reports an outage, and the change is still there when that ends.
        let Ok(changes) = shared.store.reader().outside_changes().await else { continue };
        if changes == reviewed {
            continue;
        }
        // The query is queued under the hub's lock, so that it follows all that the hub has saved.
        let (answer, review) = shared.with_hub(|hub| {
            let (query, review) = hub.begin_review();
            (shared.store.ask(query), review)
        });
        if let Ok(answer) = answer.await
            && shared.with_hub(|hub| hub.finish_review(review, answer)).is_ok()
        {
            reviewed = changes;
        }
    }
}
