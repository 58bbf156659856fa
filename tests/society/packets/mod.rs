//! Each of the protocol's 128 client packets, sent as it is, with its reply or its effect.

mod adventuring;
mod basics;
mod society;

use std::collections::BTreeSet;

use tilekeep::World;
use tilekeep::bot::{Bot, ClientPacket, Gateway, Result, ServerPacket};
use tilekeep::eolib::protocol::net::client::*;
use tilekeep::eolib::protocol::net::server::*;
use tilekeep::eolib::protocol::net::{Item, ThreeItem};
use tilekeep::eolib::protocol::{Coords, Direction};
use tilekeep::harness::Harness;

use crate::common::scenario::*;

const GOLD: i32 = 1;
const FANG: i32 = 2;
const HARP: i32 = 3;
const TOME: i32 = 4;

/// The players of a tour. Only Ann is an admin.
const ANN: usize = 0;
const BO: usize = 1;
const CY: usize = 2;

struct Tour {
    game: Gateway,
    bots: Vec<Bot>,
    /// The kinds of packet whose outcome has been checked.
    covered: BTreeSet<String>,
    timestamp: i32,
}

fn at(x: i32, y: i32) -> Coords {
    Coords { x, y }
}

impl Tour {
    fn cover<P: ClientPacket>(&mut self) {
        self.covered.insert(format!("{:?}_{:?}", P::FAMILY, P::ACTION));
    }

    fn id(&self, who: usize) -> i32 {
        self.bots[who].view().player_id()
    }

    /// Sends a packet and lets a second pass. Returns the packets of a kind that `to` got
    /// meanwhile.
    async fn all<R: ServerPacket, P: ClientPacket>(
        &mut self,
        from: usize,
        packet: P,
        to: usize,
    ) -> Result<Vec<R>> {
        self.take::<R>(to).await;
        self.cover::<P>();
        self.bots[from].send(&packet)?;
        self.bots[from].wait(seconds(1)).await?;
        self.timestamp += 100;
        Ok(self.take(to).await)
    }

    async fn take<R: ServerPacket>(&mut self, who: usize) -> Vec<R> {
        let (bot, mut taken) = (&mut self.bots[who], Vec::new());
        bot.set_patience(seconds(0));
        while let Ok(packet) = bot.expect_packet().await {
            taken.push(packet);
        }
        bot.set_patience(seconds(10));
        taken
    }

    /// Sends a packet, and returns the last packet of a kind that `to` gets.
    async fn shows<R: ServerPacket>(
        &mut self,
        from: usize,
        packet: impl ClientPacket,
        to: usize,
    ) -> Result<R> {
        let sent = format!("{packet:?}");
        let last = self.all(from, packet, to).await?.pop();
        Ok(last.unwrap_or_else(|| {
            panic!(
                "{sent} brought no {:?}_{:?}\n{}",
                R::FAMILY,
                R::ACTION,
                self.bots[from].describe()
            )
        }))
    }

    /// Sends a packet from Ann, and returns the reply.
    async fn ask<R: ServerPacket>(&mut self, packet: impl ClientPacket) -> Result<R> {
        self.shows(ANN, packet, ANN).await
    }
}

#[test]
fn each_of_the_128_client_packets_has_its_reply_or_effect() -> Result<()> {
    let world = World::inline(include_str!("fair.toml")).unwrap();
    let mut covered = BTreeSet::new();
    macro_rules! tours {
        ($($tour:path),*) => {$(
            let harness = Harness::new(&world);
            covered.extend(harness.run(async |game| {
                drop(game.join("ann").await?);
                assert!(harness.set_admin("ann", 5));
                let bots = vec![game.join("ann").await?, game.join("bo").await?, game.join("cy").await?];
                let mut tour = Tour { game, bots, covered: BTreeSet::new(), timestamp: 0 };
                $tour(&mut tour).await.map(|()| tour.covered)
            })?);
        )*};
    }
    tours!(basics::menus, basics::moving, basics::looking, basics::chat, basics::no_ops);
    tours!(adventuring::items, adventuring::services, adventuring::fights, adventuring::company);
    tours!(society::guilds, society::boards, society::quests, society::town, society::wedding);
    // `ClientPacket` is sealed, and has just the protocol's kinds.
    assert_eq!(covered.len(), 128, "{covered:?}");
    Ok(())
}
