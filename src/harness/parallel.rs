//! Plays many runs on several threads.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::lock::lock;

/// The limits on nesting in a world's formulas assume a stack of this size.
const STACK_BYTES: usize = 8 << 20;

/// Plays each run, and hands the outcomes to `gather` as they come. The default is one thread for
/// each core.
pub(super) fn play_all<R, T: Send>(
    runs: impl Iterator<Item = R> + Send,
    threads: Option<NonZero<usize>>,
    play: impl Fn(R) -> T + Sync,
    gather: impl FnMut(T),
) -> Result<(), String> {
    let runs = Mutex::new(runs);
    let next_run = || lock(&runs).next();
    let threads = threads.or(thread::available_parallelism().ok());
    // The runs log where the caller does, which is nowhere inside a running server.
    let log = &tracing::dispatcher::get_default(Clone::clone);
    thread::scope(|scope| {
        let (sender, outcomes) = mpsc::channel();
        for _ in 0..threads.map_or(1, NonZero::get) {
            let (sender, play) = (sender.clone(), &play);
            let work = move || {
                let _log = tracing::dispatcher::set_default(log);
                while let Some(run) = next_run() {
                    let _ = sender.send(play(run));
                }
            };
            let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            started.map_err(|error| format!("cannot start a thread: {error}"))?;
        }
        drop(sender);
        outcomes.into_iter().for_each(gather);
        Ok(())
    })
}

/// Plays one run, and turns a panic into words, so that the other runs go on.
pub(super) fn survive<T>(play: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(play)).map_err(|panic| cause_of_panic(&*panic))
}

pub(super) fn cause_of_panic(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
    let first_line = text.lines().next().unwrap_or_default();
    format!("this is a fault of tilekeep, which panicked: {first_line}")
}
