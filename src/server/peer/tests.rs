use std::pin::Pin;

use eolib::protocol::net::server::TalkServerServerPacket;
use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncReadExt, DuplexStream, duplex};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::coop::unconstrained;

use super::*;
use crate::Server;
use crate::bot::{self, Gateway};
use crate::protocol::Raw;
use crate::protocol::wire::ClientEnd;
use crate::testing::kit::TestWorld;

/// A peer with no task, so that whatever reaches the client was written by the sender.
struct Rig {
    peer: Arc<Peer>,
    mailbox: Mailbox,
    client: DuplexStream,
    received: bytes::BytesMut,
    _server: Server,
}

impl Rig {
    async fn new(socket_bytes: usize) -> Self {
        let server = Server::start(&TestWorld::new().world()).await.unwrap();
        let ids = lock(&server.handle().hub).connect(None).unwrap();
        let (peer, (client, socket)) = (Peer::new(&server.handle(), ids), duplex(socket_bytes));
        peer.state().socket = Some(Socket::other(socket));
        let mailbox = peer.state().session.links.mailbox.clone();
        Self { peer, mailbox, client, received: Default::default(), _server: server }
    }

    fn deliver(&self, number: u8) {
        let packet = Raw::with_body::<TalkServerServerPacket>(vec![number; 6]);
        self.mailbox.deliver(Mail::Packets(Bundle::from_iter([packet])));
    }

    /// Does what the task would, and returns the number of events that it handled.
    fn run_task(&self) -> usize {
        let step = || std::future::poll_fn(|cx| self.peer.poll_step(cx));
        std::iter::from_fn(|| unconstrained(step()).now_or_never()).count()
    }

    fn heard(&mut self) -> Vec<u8> {
        while unconstrained(self.client.read_buf(&mut self.received)).now_or_never().is_some() {}
        let packets = std::iter::from_fn(|| ClientEnd::default().read(&mut self.received).unwrap());
        packets.map(|raw| raw.body[0]).collect()
    }
}

#[tokio::test]
async fn a_map_writes_to_an_idle_peer_itself_however_often() {
    let mut rig = Rig::new(10_000).await;
    (0..=255).for_each(|number| rig.deliver(number));
    assert_eq!((rig.heard(), rig.run_task()), (Vec::from_iter(0..=255), 0));
}

#[tokio::test]
async fn no_packet_passes_a_hold_whether_that_is_still_in_the_mail_or_in_force() {
    let mut rig = Rig::new(10_000).await;
    rig.mailbox.deliver(Mail::Hold(9));
    rig.deliver(1);
    rig.run_task();
    rig.deliver(2);
    rig.run_task();
    assert!(rig.heard().is_empty());
    rig.peer.state().handle(Event::Committed(9));
    rig.deliver(3);
    rig.run_task();
    assert_eq!(rig.heard(), [1, 2, 3]);
}

#[tokio::test]
async fn a_map_never_waits_for_a_peer_that_is_in_use_nor_passes_its_own_letter() {
    let mut rig = Rig::new(10_000).await;
    let in_use = rig.peer.state();
    rig.deliver(1);
    drop(in_use);
    rig.deliver(2);
    assert!(rig.heard().is_empty());
    rig.run_task();
    assert_eq!(rig.heard(), [1, 2]);
}

#[tokio::test]
async fn what_a_full_socket_does_not_take_is_left_to_the_task_which_is_woken() {
    let mut rig = Rig::new(15).await;
    rig.run_task();
    rig.deliver(1);
    assert!(rig.peer.task.take().is_some(), "it was woken for nothing");
    rig.run_task();
    rig.deliver(2);
    assert!(rig.peer.task.take().is_none(), "it was not woken");
    assert_eq!(rig.heard(), [1]);
    rig.run_task();
    assert_eq!(rig.heard(), [2]);
}

#[tokio::test]
async fn a_tcp_socket_that_fills_up_loses_and_repeats_nothing() {
    let (rig, listener) = (Rig::new(1).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    rig.peer.state().socket = Some(Socket::Tcp(listener.accept().await.unwrap().0));
    let (mut expected, wire) = (bytes::BytesMut::new(), crate::protocol::wire::ServerEnd::new(0));
    let mut past_full = 0;
    for number in (0..=255).cycle() {
        let packet = Raw::with_body::<TalkServerServerPacket>(vec![number; 9001]);
        wire.write(&packet, &mut expected).unwrap();
        rig.mailbox.deliver(Mail::Packets(Bundle::from_iter([packet])));
        past_full += usize::from(!rig.peer.state().session.output().is_empty());
        if past_full == 3 {
            break;
        }
    }
    let mut received = vec![0; expected.len()];
    let task = async {
        loop {
            std::future::poll_fn(|cx| rig.peer.poll_step(cx)).await;
        }
    };
    tokio::select! {
        read = client.read_exact(&mut received) => read.unwrap(),
        () = tokio::time::sleep(std::time::Duration::from_secs(60)) => panic!("bytes were lost"),
        never = task => never,
    };
    assert!(received == expected);
}

struct Panicking;

impl AsyncRead for Panicking {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, _: &mut ReadBuf) -> Poll<io::Result<()>> {
        panic!("planted by a test")
    }
}

#[tokio::test]
async fn a_connection_that_panics_saves_its_character_and_frees_its_account() -> bot::Result<()> {
    let server = Server::start(&TestWorld::new().world()).await.unwrap();
    let game = Gateway::tcp(server.address());
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    ann.walk_to(7, 5).await?;
    let peer = lock(&server.handle().mailboxes).values().next().unwrap().0.upgrade().unwrap();
    // The real socket stays open, so that only the panic can end the session.
    let _socket =
        peer.state().socket.replace(Socket::other(tokio::io::join(Panicking, tokio::io::sink())));
    peer.task.wake();
    bo.expect("ann to go", |view| view.players().count() == 0).await?;
    assert_eq!(game.join("ann").await?.view().tile(), (7, 5));
    assert_eq!(lock(&server.handle().hub).connection_count(), 2);
    Ok(())
}

#[tokio::test]
async fn mail_to_a_crowd_wakes_a_few_at_a_time_and_each_of_them_once() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    struct Wakes(AtomicUsize);
    impl std::task::Wake for Wakes {
        fn wake(self: Arc<Self>) {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
    let (rig, wakes) = (Rig::new(1).await, Arc::new(Wakes(AtomicUsize::new(0))));
    let shared = rig._server.handle();
    let peers = Vec::from_iter((0..200).map(|_| {
        let ids = lock(&shared.hub).connect(None).unwrap();
        let peer = Peer::new(&shared, ids);
        peer.task.register(&wakes.clone().into());
        lock(&shared.mailboxes).insert(ids.session, Mailbox(Arc::downgrade(&peer)));
        (ids.session, peer)
    }));
    let sessions = || peers.iter().map(|(session, _)| *session);
    (0..2).for_each(|_| shared.post(crate::sim::Effects::mail_to(sessions())));
    let mut woken = vec![wakes.0.load(Ordering::Relaxed)];
    for _ in 0..100 {
        tokio::task::yield_now().await;
        woken.push(wakes.0.load(Ordering::Relaxed));
    }
    woken.dedup();
    assert_eq!((woken.first(), woken.last()), (Some(&WOKEN_AT_ONCE), Some(&200)));
    assert!(woken.len() > 2, "the rest were woken at once");
    assert!(peers.iter().all(|(_, peer)| lock(&peer.inbox).len() == 2));
}
