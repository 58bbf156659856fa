//! Notices what `tilekeep account` and `tilekeep character` have written to the database.

use std::sync::Arc;
use std::time::Duration;

use super::Shared;
use crate::lock::lock;

const PERIOD: Duration = Duration::from_millis(500);

pub(super) async fn run(shared: Arc<Shared>) {
    let mut reviewed = 0;
    loop {
        tokio::time::sleep(PERIOD).await;
        // The writer reports an outage, and the change is still there when that ends.
        let Ok(outside) = shared.reader().outside().await else { continue };
        if outside.has_open_requests {
            shared.help_is_wanted.notify_one();
        }
        if outside.changes != reviewed
            && lock(&shared.hub).has_logins()
            && check_logins(&shared).await.is_some()
        {
            reviewed = outside.changes;
        }
    }
}

/// Checks every login against the database. Returns `None` if that must be done again.
async fn check_logins(shared: &Shared) -> Option<()> {
    // The read must follow all that the hub has saved, which this empty batch does.
    let ((query, review), saved) =
        shared.with_hub(|hub| (hub.begin_review(), shared.store.save(Vec::new())));
    shared.store.committed().wait_for(|last| *last >= saved).await.ok()?;
    let answer = shared.reader().ask(query).await.ok()?;
    shared.with_hub(|hub| hub.finish_review(review, answer)).ok()
}
