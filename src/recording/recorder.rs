//! Carries recorded bytes from the maps to the disk, without ever making a map wait.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;

use super::shelf::{File, Shelf};
use crate::World;
use crate::lock::lock;

/// Past this, a map's file ends where it is, and a new one starts a little later.
pub(super) const MAX_QUEUED_BYTES: usize = 32 << 20;

/// How long an idle writer sleeps before it looks for old files.
const IDLE: Duration = Duration::from_secs(60);

pub(super) enum Job {
    Write(Arc<File>, Vec<u8>),
    Answer(oneshot::Sender<()>),
}

#[derive(Clone)]
pub(super) enum Way {
    /// With the bytes that are in it.
    Queue(mpsc::Sender<Job>, Arc<AtomicUsize>),
    /// For a pretend clock, which would outrun any disk.
    Direct(Arc<Mutex<Shelf>>),
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(super) way: Way,
    pub(super) max_file_bytes: u64,
}

impl Recorder {
    fn new(
        world: &World,
        way: impl FnOnce(Shelf) -> Result<Way, String>,
    ) -> Result<Option<Self>, String> {
        let Some(shelf) = Shelf::open(world)? else { return Ok(None) };
        let limits = &world.settings.replay;
        // Retention removes whole files, so several must fit.
        let max_file_bytes = limits.max_file_bytes.min(limits.max_total_bytes / 4);
        Ok(Some(Self { way: way(shelf)?, max_file_bytes }))
    }

    /// With a thread of its own, which ends with the last clone. `None` if the world does not record.
    pub fn start(world: &World) -> Result<Option<Self>, String> {
        Self::new(world, |shelf| {
            let ((sender, jobs), queued) = (mpsc::channel(), Arc::new(AtomicUsize::new(0)));
            let way = Way::Queue(sender, queued.clone());
            let thread = std::thread::Builder::new().name("recorder".into());
            let started = thread.spawn(move || write_all(shelf, &jobs, &queued));
            started.map(|_| way).map_err(|error| format!("cannot start recording: {error}"))
        })
    }

    /// One that writes as it is given bytes.
    pub fn direct(world: &World) -> Result<Option<Self>, String> {
        Self::new(world, |shelf| Ok(Way::Direct(Arc::new(Mutex::new(shelf)))))
    }

    pub(super) fn write(&self, file: &Arc<File>, bytes: Vec<u8>) {
        match &self.way {
            Way::Direct(shelf) => lock(shelf).write(file, &bytes),
            Way::Queue(_, queued) if queued.load(Ordering::Relaxed) > MAX_QUEUED_BYTES => {
                file.lose("the disk is not keeping up");
            }
            Way::Queue(sender, queued) => {
                queued.fetch_add(bytes.len(), Ordering::Relaxed);
                let _ = sender.send(Job::Write(file.clone(), bytes));
            }
        }
    }

    /// Waits until all that it has been given is written.
    pub async fn drain(&self) {
        if let Way::Queue(sender, _) = &self.way {
            let (answer, answered) = oneshot::channel();
            let _ = sender.send(Job::Answer(answer));
            let _ = answered.await;
        }
    }
}

fn write_all(mut shelf: Shelf, jobs: &mpsc::Receiver<Job>, queued: &AtomicUsize) {
    loop {
        match jobs.recv_timeout(IDLE) {
            Ok(Job::Write(file, bytes)) => {
                shelf.write(&file, &bytes);
                queued.fetch_sub(bytes.len(), Ordering::Relaxed);
            }
            Ok(Job::Answer(answer)) => drop(answer.send(())),
            Err(RecvTimeoutError::Timeout) => shelf.prune_if_due(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
