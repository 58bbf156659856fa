use eolib::protocol::net::client::PlayersListClientPacket;
use eolib::protocol::net::server::TalkServerServerPacket;
use futures_util::FutureExt;
use tokio::io::{AsyncReadExt, DuplexStream, duplex};

use super::*;
use crate::Server;
use crate::lock::lock;
use crate::packet::Raw;
use crate::testing::Scene;
use crate::wire::ClientEnd;

/// A line with no task, so that whatever reaches the client was written by the sender.
struct Rig {
    line: Arc<Mutex<Line>>,
    mailbox: Mailbox,
    client: DuplexStream,
    received: bytes::BytesMut,
    _server: Server,
}

impl Rig {
    async fn new(socket_bytes: usize) -> Self {
        let server = Server::start(&Scene::new().world()).await.unwrap();
        let seat = lock(&server.shared.hub).connect(None).unwrap();
        let (line, (client, socket)) = (Line::new(&server.shared, seat), duplex(socket_bytes));
        lock(&line).socket = Some(Box::pin(socket));
        let mailbox = lock(&line).session.links.mailbox.clone();
        Self { line, mailbox, client, received: Default::default(), _server: server }
    }

    fn deliver(&self, number: u8) {
        let packet = Raw::with_body::<TalkServerServerPacket>(vec![number; 6]);
        self.mailbox.deliver(0, Mail::Packets(Bundle::from_iter([packet])));
    }

    /// Does what the task would. Gives how many events it had.
    fn run_task(&self) -> usize {
        let step = || std::future::poll_fn(|cx| lock(&self.line).poll_step(cx));
        std::iter::from_fn(|| unconstrained(step()).now_or_never()).count()
    }

    fn heard(&mut self) -> Vec<u8> {
        while unconstrained(self.client.read_buf(&mut self.received)).now_or_never().is_some() {}
        let packets = std::iter::from_fn(|| ClientEnd::default().read(&mut self.received).unwrap());
        packets.map(|raw| raw.body[0]).collect()
    }
}

#[tokio::test]
async fn a_map_writes_to_an_idle_line_itself_however_often() {
    let mut rig = Rig::new(10_000).await;
    (0..=255).for_each(|number| rig.deliver(number));
    assert_eq!((rig.heard(), rig.run_task()), (Vec::from_iter(0..=255), 0));
}

#[tokio::test]
async fn no_packet_passes_a_hold_whether_that_is_still_in_the_mail_or_in_force() {
    let mut rig = Rig::new(10_000).await;
    rig.mailbox.deliver(0, Mail::Hold(9));
    rig.deliver(1);
    rig.run_task();
    rig.deliver(2);
    rig.run_task();
    assert!(rig.heard().is_empty());
    lock(&rig.line).handle(Event::Committed(9));
    rig.deliver(3);
    rig.run_task();
    assert_eq!(rig.heard(), [1, 2, 3]);
}

#[tokio::test]
async fn a_map_never_waits_for_a_line_that_is_in_use_nor_passes_its_own_letter() {
    let mut rig = Rig::new(10_000).await;
    let in_use = lock(&rig.line);
    rig.deliver(1);
    drop(in_use);
    rig.deliver(2);
    assert!(rig.heard().is_empty());
    rig.run_task();
    assert_eq!(rig.heard(), [1, 2]);
}

#[tokio::test]
async fn a_maps_write_does_not_lose_the_wake_up_of_a_client_that_is_being_slowed() {
    let rig = Rig::new(100_000).await;
    let mut line = lock(&rig.line);
    let ask = Raw::of(&PlayersListClientPacket {}).unwrap();
    (0..200).for_each(|_| ClientEnd::default().write(&ask, &mut line.session.input).unwrap());
    line.handle(Event::Wake);
    let deadline_ms = line.session.deadline_ms().unwrap();
    line.session.relay(deadline_ms, &Bundle::default());
    assert!(!line.session.input.is_empty());
    assert_eq!(line.session.deadline_ms(), Some(deadline_ms));
}

#[tokio::test]
async fn what_a_full_socket_does_not_take_is_left_to_the_task_which_is_woken() {
    let mut rig = Rig::new(15).await;
    rig.deliver(1);
    rig.deliver(2);
    assert_eq!((rig.heard(), rig.run_task()), (vec![1], 1));
    assert_eq!(rig.heard(), [2]);
}
