//! The CPU time and memory of a process.

use std::time::Instant;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) struct Usage {
    pid: u32,
    at: Instant,
    /// The user and system time of all its threads.
    cpu_ms: u64,
    pub resident_bytes: u64,
}

impl Usage {
    pub fn read(pid: u32) -> Result<Self, String> {
        let (mut system, id) = (System::new(), Pid::from_u32(pid));
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
        // A process that has ended, and has not been waited for, is listed with no memory.
        let process = system.process(id).filter(|process| process.memory() > 0);
        let process = process.ok_or(format!("no process with the id {pid} is running here"))?;
        let (cpu_ms, resident_bytes) = (process.accumulated_cpu_time(), process.memory());
        Ok(Self { pid, at: Instant::now(), cpu_ms, resident_bytes })
    }

    /// Returns the CPU seconds per second since this reading, and the memory now.
    pub fn since(&self) -> Result<(f64, u64), String> {
        let now = Self::read(self.pid)?;
        let cpu_seconds = now.cpu_ms.saturating_sub(self.cpu_ms) as f64 / 1000.0;
        Ok((cpu_seconds / (now.at - self.at).as_secs_f64(), now.resident_bytes))
    }
}
