//! Carries recorded bytes from the maps to the disk, without ever making a map wait.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;

use super::folder::{File, Folder};
use crate::World;
use crate::lock::lock;

/// With more bytes than this in the queue, a map's file ends where it is, and a new one starts a
/// little later.
pub(super) const MAX_QUEUED_BYTES: usize = 32 << 20;

/// How long an idle writer sleeps before it looks for old files.
const IDLE: Duration = Duration::from_secs(60);

pub(super) enum Job {
    Write(Arc<File>, Vec<u8>),
    Answer(oneshot::Sender<()>),
}

#[derive(Clone)]
pub(super) enum Output {
    /// A thread writes what is queued. The number counts the bytes in the queue.
    Queue(mpsc::Sender<Job>, Arc<AtomicUsize>),
    /// The caller writes at once, since a pretend clock would outrun any queue.
    Direct(Arc<Mutex<Folder>>),
}

#[derive(Clone)]
pub(crate) struct Recorder {
    pub(super) output: Output,
    pub(super) max_file_bytes: u64,
}

impl Recorder {
    fn new(
        world: &World,
        output: impl FnOnce(Folder) -> Result<Output, String>,
    ) -> Result<Option<Self>, String> {
        let Some(folder) = Folder::open(world)? else { return Ok(None) };
        let limits = &world.settings.replay;
        // Retention removes whole files, so several must fit.
        let max_file_bytes = limits.max_file_bytes.min(limits.max_total_bytes / 4);
        Ok(Some(Self { output: output(folder)?, max_file_bytes }))
    }

    /// Starts a recorder whose thread ends with its last clone. Returns `None` if the world does
    /// not record.
    pub fn start(world: &World) -> Result<Option<Self>, String> {
        Self::new(world, |folder| {
            let ((sender, jobs), queued) = (mpsc::channel(), Arc::new(AtomicUsize::new(0)));
            let output = Output::Queue(sender, queued.clone());
            let thread = std::thread::Builder::new().name("recorder".into());
            let started = thread.spawn(move || write_all(folder, &jobs, &queued));
            started.map(|_| output).map_err(|error| format!("cannot start recording: {error}"))
        })
    }

    /// Returns a recorder that writes as it is given bytes, if the world records.
    pub fn direct(world: &World) -> Result<Option<Self>, String> {
        Self::new(world, |folder| Ok(Output::Direct(Arc::new(Mutex::new(folder)))))
    }

    pub(super) fn write(&self, file: &Arc<File>, bytes: Vec<u8>) {
        match &self.output {
            Output::Direct(folder) => lock(folder).write(file, &bytes),
            Output::Queue(_, queued) if queued.load(Ordering::Relaxed) > MAX_QUEUED_BYTES => {
                file.lose("the disk is not keeping up");
            }
            Output::Queue(sender, queued) => {
                queued.fetch_add(bytes.len(), Ordering::Relaxed);
                let _ = sender.send(Job::Write(file.clone(), bytes));
            }
        }
    }

    /// Waits until all that it has been given is written.
    pub async fn drain(&self) {
        if let Output::Queue(sender, _) = &self.output {
            let (answer, answered) = oneshot::channel();
            let _ = sender.send(Job::Answer(answer));
            let _ = answered.await;
        }
    }
}

fn write_all(mut folder: Folder, jobs: &mpsc::Receiver<Job>, queued: &AtomicUsize) {
    loop {
        match jobs.recv_timeout(IDLE) {
            Ok(Job::Write(file, bytes)) => {
                folder.write(&file, &bytes);
                queued.fetch_sub(bytes.len(), Ordering::Relaxed);
            }
            Ok(Job::Answer(answer)) => drop(answer.send(())),
            Err(RecvTimeoutError::Timeout) => folder.prune_if_due(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
