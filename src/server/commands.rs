//! Does the parts of admins' commands that need the server itself, such as a reload or a stop.

use std::sync::Arc;

use tokio::time::sleep_until;

use super::{Phase, Shared};
use crate::content::notice;
use crate::editor::Refusal;
use crate::sim::hub::command::{Author, CommandReply, Operation, RunningCommand, Step, StepResult};
use crate::sim::hub::{Context, Hub};
use crate::sim::moderation::REMINDERS;

/// An admin is told this many lines of a reload's notes and changes.
const TOLD_LINES: usize = 5;

fn with_first_error(refusal: &Refusal) -> String {
    let first = match refusal {
        Refusal::Broken(findings) => findings.iter().find(|finding| finding.is_error),
        _ => None,
    };
    refusal.summary() + &first.map(|error| format!(": {}", error.problem)).unwrap_or_default()
}

impl Shared {
    pub(super) fn with_hub<T>(&self, call: impl FnOnce(&mut Hub) -> T) -> T {
        let content = self.world.borrow().content.clone();
        let context = Context { content, now_ms: self.clock.now_ms(), store: self.store.health() };
        let mut hub = self.lock_hub();
        let (outcome, effects) = hub.at(context, call);
        self.post(effects);
        outcome
    }

    /// Runs a command for an author who is not in the game, and returns once it is saved.
    pub(crate) async fn command(&self, author: Author, line: &str) -> CommandReply {
        let steps = async {
            let mut step = self.with_hub(|hub| hub.command(author, line));
            let reply = loop {
                let (running, result) = match step {
                    Step::Done(reply) => break reply,
                    Step::Operate(operation, running) => {
                        break self.operate(operation, running).await;
                    }
                    Step::Ask(query, running) => {
                        (running, StepResult::Answer(self.store.ask(query).await.ok()?))
                    }
                    Step::Hash { password, running } => {
                        (running, StepResult::Hash(self.passwords.hash(password).await?))
                    }
                };
                step = self.with_hub(|hub| hub.resume(running, result));
            };
            let number = self.store.save(Vec::new());
            self.store.committed().wait_for(|last| *last >= number).await.ok()?;
            Some(reply)
        };
        steps.await.unwrap_or(Err("the database has closed, since the server is stopping".into()))
    }

    /// Reloads or stops the server. The command is already in the admin log, so a refusal adds a
    /// second row.
    pub(super) async fn operate(
        &self,
        operation: Operation,
        running: RunningCommand,
    ) -> CommandReply {
        let reply = self.try_to_operate(operation, &running.author.name).await;
        if let Err(cause) = &reply {
            self.with_hub(|hub| {
                hub.log_command(&running.author, running.line, Some(cause.clone()))
            });
        }
        reply
    }

    async fn try_to_operate(&self, operation: Operation, by: &str) -> CommandReply {
        let line = match operation {
            Operation::Reload => {
                let reloaded = self
                    .reload(format!("$reload by {by}"), None)
                    .await
                    .map_err(|refusal| with_first_error(&refusal))?;
                let head = format!("Reloaded, with {} changes.", reloaded.changes.len());
                let details = reloaded.notes.into_iter().chain(reloaded.changes).take(TOLD_LINES);
                return Ok([head].into_iter().chain(details).collect());
            }
            Operation::Stop { seconds } => {
                self.with_hub(|hub| hub.tell_everyone(&notice::shutdown(seconds)));
                self.stops_at_ms.send_replace(Some(self.clock.now_ms() + 1000 * seconds));
                "Stopping. $shutdown cancel calls it off."
            }
            Operation::KeepRunning => {
                self.stops_at_ms.send_replace(None).ok_or("the server is not about to stop")?;
                self.with_hub(|hub| hub.tell_everyone(&notice::shutdown_off()));
                "The server goes on."
            }
        };
        Ok(vec![line.into()])
    }
}

/// Reminds the players of a stop that an admin has ordered, and then begins it.
pub(super) async fn count_down(shared: Arc<Shared>) {
    let mut orders = shared.stops_at_ms.subscribe();
    loop {
        let stops_at_ms = *orders.borrow_and_update();
        let countdown = async {
            let Some(stops_at_ms) = stops_at_ms else { return std::future::pending().await };
            let left_ms = stops_at_ms - shared.clock.now_ms();
            for seconds in REMINDERS.into_iter().filter(|seconds| 1000 * (seconds + 1) < left_ms) {
                sleep_until(shared.clock.instant(stops_at_ms - 1000 * seconds)).await;
                shared.with_hub(|hub| hub.tell_everyone(&notice::shutdown(seconds)));
            }
            sleep_until(shared.clock.instant(stops_at_ms)).await;
        };
        tokio::select! {
            () = countdown => break,
            _ = orders.changed() => {}
        }
    }
    tracing::info!("stopping, as an admin has ordered");
    shared.phase.send_replace(Phase::Stopping);
}
