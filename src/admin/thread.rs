//! The admin port's own thread, so that no map waits while a long reply is built and written.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::sync::oneshot;

use super::{Admin, accept, sign_ins};

/// The thread ends, with its listener and its connections, when this is dropped.
pub(crate) struct Thread {
    is_wanted: oneshot::Sender<Infallible>,
    is_listening: oneshot::Receiver<Infallible>,
}

impl Thread {
    pub fn start(admin: Arc<Admin>, listener: TcpListener) -> io::Result<Self> {
        let (listener, (is_wanted, dropped)) = (listener.into_std()?, oneshot::channel());
        let (listening, is_listening) = oneshot::channel();
        let serve = async move {
            tokio::select! {
                () = accept(admin.clone(), TcpListener::from_std(listener)?) => {}
                () = sign_ins::keep_reviewing(admin) => {}
                _ = dropped => {}
            }
            drop(listening);
            Ok(())
        };
        std::thread::Builder::new().name("admin".into()).spawn(|| {
            let runtime = Builder::new_current_thread().enable_all().build();
            if let Err(error) = runtime.and_then(|runtime| runtime.block_on(serve)) {
                tracing::error!("the game goes on without its admin page: {error}");
            }
        })?;
        Ok(Self { is_wanted, is_listening })
    }

    /// Returns once the port is free.
    pub async fn stop(self) {
        drop(self.is_wanted);
        let _ = self.is_listening.await;
    }
}
