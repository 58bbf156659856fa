//! Connections that flood, trickle or never read, among players who only walk.
//!
//! Limits by address are off, as if each came from an address of its own.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::client::*;
use tilekeep::eolib::protocol::{Direction, Emote};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use crate::common::engine::Engine;
use crate::gauges::{cpu_seconds, memory_mb};
use crate::walkers::{Walkers, lanes};
use crate::world::{TrialWorld, name};

const TARGET: Duration = Duration::from_millis(20);

/// How many hostile connections play. They stand in the plaza, in view of the walkers.
const IN_THE_GAME: usize = 100;

/// This allows `limits.outbound_kb` for each one that plays, and as much again for all else.
const MOST_GROWTH_MB: f64 = 200.0;

#[derive(Clone, Copy)]
enum Abuser {
    /// Sends twice the packets that are allowed, and reads the answers.
    Floods,
    NeverReads,
    /// Sends one byte of a frame each second.
    Trickles,
    SendsNoise,
    GuessesPasswords,
}

impl Abuser {
    fn all() -> impl Iterator<Item = Self> {
        use Abuser::*;
        let mix = [
            (Floods, 50),
            (NeverReads, 50),
            (Trickles, 50),
            (SendsNoise, 25),
            (GuessesPasswords, 25),
        ];
        mix.into_iter().flat_map(|(abuser, count)| std::iter::repeat_n(abuser, count))
    }

    /// Misbehaves until the server closes the connection.
    async fn visit(self, game: &Gateway, address: SocketAddr, n: usize) {
        match self {
            Self::Floods | Self::NeverReads => {
                let Ok(mut bot) = game.join(&name(n)).await else { return };
                bot.freeze(matches!(self, Self::NeverReads));
                while send_burst(&mut bot, n).await.is_ok() {}
            }
            Self::Trickles => {
                let Ok(mut socket) = TcpStream::connect(address).await else { return };
                for byte in [200, 2].into_iter().chain(std::iter::repeat(7)) {
                    if socket.write_u8(byte).await.is_err()
                        || timeout(Duration::from_secs(1), socket.read_u8()).await.is_ok()
                    {
                        return;
                    }
                }
            }
            Self::SendsNoise => {
                let Ok(mut socket) = TcpStream::connect(address).await else { return };
                while socket.write_all(&rand::random::<[u8; 4096]>()).await.is_ok() {}
            }
            Self::GuessesPasswords => {
                let Ok(mut bot) = game.connect().await else { return };
                while bot.view().is_connected() {
                    if bot.log_in("victimbot", "a wrong guess").await.is_ok() {
                        return;
                    }
                }
            }
        }
    }
}

/// Repeats one request, which has a large answer or is told to everybody near.
async fn send_burst(bot: &mut Bot, n: usize) -> Result<()> {
    let player_id = bot.view().player_id();
    let everybody = Vec::from_iter(1..=150);
    for _ in 0..20 {
        match n % 8 {
            0 => bot.send(&RefreshRequestClientPacket {}),
            1 => bot.send(&PlayersRequestClientPacket {}),
            2 => bot.send(&TalkReportClientPacket { message: "spam ".repeat(20) }),
            3 => bot.send(&EmoteReportClientPacket { emote: Emote::Angry }),
            4 => bot.send(&FacePlayerClientPacket { direction: Direction::Up }),
            5 => bot.send(&WalkPlayerClientPacket::default()),
            6 => bot.send(&PlayerRangeRequestClientPacket { player_ids: everybody.clone() }),
            _ => bot.send(&PaperdollRequestClientPacket { player_id }),
        }?;
    }
    bot.wait(Duration::from_millis(100)).await
}

pub async fn siege(engine: Engine, seconds: u64) {
    let posts = (0..IN_THE_GAME as i32).map(|n| (n % 20, 5 + n / 20));
    let world = TrialWorld::new(engine, 0, &Vec::from_iter(lanes().chain(posts))).await;
    let served = world.serve();
    let (address, game) = (served.address, Gateway::tcp(served.address));
    // Its password has a hash of full strength.
    game.join("victim").await.unwrap();
    let mut walkers = Walkers::join(&game, 0..50).await;
    println!("in peace: {}", walkers.walk(5).await);
    let (memory, cpu) = (memory_mb(&served, "VmRSS"), cpu_seconds(&served));

    // They get a thread of their own, so that their work is not timed as the server's.
    let abusers =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let visits = Arc::new(AtomicU64::new(0));
    for (abuser, n) in Abuser::all().zip(50..) {
        let (game, visits) = (game.clone(), visits.clone());
        abusers.spawn(async move {
            loop {
                visits.fetch_add(1, Relaxed);
                abuser.visit(&game, address, n).await;
                sleep(Duration::from_millis(100)).await;
            }
        });
    }
    let trips = walkers.walk(seconds).await;
    let (cpu, players) = ((cpu_seconds(&served) - cpu) / seconds as f64, served.metric("players"));
    abusers.shutdown_background();

    let most = memory_mb(&served, "VmHWM");
    println!("under siege: {trips}");
    println!("{} hostile connections in all; {players} players at the end", visits.load(Relaxed));
    println!(
        "the server used {cpu:.2} of a core; its memory went from {memory:.0} MB to at most {most:.0} MB"
    );
    for cause in
        ["malformed_packet", "too_slow", "not_reading", "wrong_password", "too_many_actions"]
    {
        println!("  {cause}: {}", served.metric(&format!("refusals_total{{cause=\"{cause}\"}}")));
    }
    assert!(players > 100.0, "the abusers were not in the game");
    assert!(trips.percentile(99) < TARGET && most < memory + MOST_GROWTH_MB);
}
