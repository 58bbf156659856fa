//! The signals that stop or reload a server, on each system.
//!
//! Each is listened for as soon as its listener is made, so that one during start-up is not lost.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{self, CtrlBreak, CtrlC, CtrlClose, CtrlLogoff, CtrlShutdown};

use crate::server::Handle;

#[derive(PartialEq, Eq)]
pub(super) enum Stop {
    AfterNotice,
    /// The system is about to end the process, so there is time only to save.
    #[cfg_attr(unix, expect(dead_code, reason = "only Windows has such signals"))]
    AtOnce,
}

#[cfg(unix)]
pub(super) struct StopSignals(Signal, Signal);

#[cfg(unix)]
impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.0.recv() => Stop::AfterNotice,
            _ = self.1.recv() => Stop::AfterNotice,
        }
    }
}

/// Keep this until the last save is made. tokio holds Windows back only from an event that has a
/// listener, and then for the 5 s or so that Windows allows.
#[cfg(windows)]
pub(super) struct StopSignals(CtrlC, CtrlBreak, CtrlClose, CtrlLogoff, CtrlShutdown);

#[cfg(windows)]
impl StopSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(
            windows::ctrl_c()?,
            windows::ctrl_break()?,
            windows::ctrl_close()?,
            windows::ctrl_logoff()?,
            windows::ctrl_shutdown()?,
        ))
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.0.recv() => Stop::AfterNotice,
            _ = self.1.recv() => Stop::AfterNotice,
            _ = self.2.recv() => Stop::AtOnce,
            _ = self.3.recv() => Stop::AtOnce,
            _ = self.4.recv() => Stop::AtOnce,
        }
    }
}

/// Returns a function that has a server reload on SIGHUP, which would otherwise end the process.
#[cfg(unix)]
pub(super) fn reload_on_sighup() -> io::Result<impl FnOnce(Handle)> {
    let mut hang_up = signal(SignalKind::hangup())?;
    Ok(|handle: Handle| {
        tokio::spawn(async move {
            while hang_up.recv().await.is_some() {
                handle.reload_and_log("SIGHUP").await;
            }
        });
    })
}

#[cfg(windows)]
pub(super) fn reload_on_sighup() -> io::Result<impl FnOnce(Handle)> {
    Ok(drop)
}
