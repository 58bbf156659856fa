//! Packets from three players and a guest, through real sessions, maps and a hub.
//!
//! An input is steps with [`STEP`] between them. A step is a byte for who acts and how long to wait
//! afterwards, a family, an action and a body. Family 0, which no packet has, makes it an event.

use std::time::Duration;

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as WelcomeData, *};

use super::{FAIR, pieces};
use crate::World;
use crate::bot::{Bot, Gateway};
use crate::harness::Harness;
use crate::protocol::{Raw, encode};

pub(super) const STEP: &[u8] = b"\0\n";

/// No fuzzer could guess these two. In a body, the first stands for the last id of a session or a
/// post that its sender was given, and the second for a timestamp.
pub(super) const ID: &[u8] = b"\0I";
pub(super) const NOW: &[u8] = b"\0T";

/// Ann is an admin. The guest has only shaken hands.
pub(super) const CAST: [&str; 4] = ["ann", "bo", "cy", "guest"];

pub(super) const WAITS_MS: [u64; 8] = [0, 50, 200, 500, 1000, 2000, 5000, 20_000];

pub(super) const EVENTS: [&str; 8] =
    ["leave", "crash", "stall", "resume", "hold_warps", "take_warps", "reload", "bytes"];

/// Long enough for a wedding and for pings. It also keeps an input from passing for a hang.
const MAX_PLAY: Duration = Duration::from_secs(150);

/// Plays the steps in the fair.
pub fn session(input: &[u8]) {
    play(&FAIR, input, |_, _| {});
}

/// `hear` is given each packet that anybody receives, with the number of the step before it.
pub(super) fn play(world: &World, input: &[u8], mut hear: impl FnMut(usize, &Raw)) {
    let harness = Harness::new(world);
    harness.run(async |game| {
        let mut table = Table { harness: &harness, world, game, seats: Default::default() };
        // In this order, so that their player ids are 2 and 3.
        table.seat(0).await;
        table.seat(1).await;
        for (number, step) in pieces(input, STEP).enumerate() {
            let &[head, family, action, ref body @ ..] = step else { continue };
            let who = usize::from(head) % CAST.len();
            match family {
                0 => table.stage(who, action, body).await,
                _ => table.send(who, family, action, body).await,
            };
            table.wait(WAITS_MS.get(usize::from(head) / CAST.len() % WAITS_MS.len())).await;
            for place in &mut table.seats {
                place.take_if(|seat| !seat.listen(|raw| hear(number, raw)));
            }
            if harness.elapsed() > MAX_PLAY {
                break;
            }
        }
    });
}

struct Table<'a> {
    harness: &'a Harness,
    world: &'a World,
    game: Gateway,
    seats: [Option<Seat>; CAST.len()],
}

struct Seat {
    bot: Bot,
    session_id: i32,
    heard: u64,
}

impl Table<'_> {
    /// One who has left or was turned out comes back, unless the server refuses them.
    async fn seat(&mut self, who: usize) -> Option<&mut Seat> {
        let (name, place) = (*CAST.get(who)?, self.seats.get_mut(who)?);
        if place.is_none() {
            let mut bot = self.game.connect().await.ok()?;
            if name != "guest" {
                let account = format!("{name}bot");
                // This is refused to one who has been here before.
                let _ = bot.create_account(&account, "secret").await;
                if bot.log_in(&account, "secret").await.ok()?.is_empty() {
                    bot.create_character(name).await.ok()?;
                    if who == 0 && self.harness.set_admin(name, 5) {
                        // The seeds know Ann by the player id of her second connection.
                        drop(bot);
                        bot = self.game.connect().await.ok()?;
                        bot.log_in(&account, "secret").await.ok()?;
                    }
                }
                bot.enter(name).await.ok()?;
            }
            *place = Some(Seat { bot, session_id: 0, heard: 0 });
        }
        place.as_mut()
    }

    async fn send(&mut self, who: usize, family: u8, action: u8, body: &[u8]) -> Option<()> {
        let now = encode::<3>((self.harness.elapsed().as_millis() / 10) as i32);
        let seat = self.seat(who).await?;
        let body = Vec::from_iter(pieces(body, ID)).join(&encode::<2>(seat.session_id)[..]);
        let body = Vec::from_iter(pieces(&body, NOW)).join(&now[..]);
        seat.bot.send_body(family.into(), action.into(), &body).ok()
    }

    async fn stage(&mut self, who: usize, event: u8, body: &[u8]) -> Option<()> {
        match *EVENTS.get(usize::from(event) % EVENTS.len())? {
            "leave" => *self.seats.get_mut(who)? = None,
            "crash" => self.harness.crash(),
            "stall" => self.harness.stall_store(true),
            "resume" => self.harness.stall_store(false),
            "hold_warps" => self.seat(who).await?.bot.hold_warps(true),
            "take_warps" => self.seat(who).await?.bot.hold_warps(false),
            "reload" => self.harness.reload(self.world),
            _ => self.seat(who).await?.bot.send_bytes(body),
        }
        Some(())
    }

    /// Without a wait, the next packet arrives together with this one.
    async fn wait(&mut self, ms: Option<&u64>) {
        let Some(&ms @ 1..) = ms else { return };
        let until = self.harness.elapsed() + Duration::from_millis(ms);
        for Seat { bot, .. } in self.seats.iter_mut().flatten() {
            let _ = bot.wait(until.saturating_sub(self.harness.elapsed())).await;
        }
    }
}

impl Seat {
    /// False once its connection is closed.
    fn listen(&mut self, mut hear: impl FnMut(&Raw)) -> bool {
        let (packets, closed) = self.bot.overhear(&mut self.heard);
        for raw in &packets {
            self.session_id = session_id(raw).unwrap_or(self.session_id);
            hear(raw);
        }
        // The bot's own word for a frame, a map or an answer that it could not make sense of.
        assert!(closed.as_ref().is_none_or(|cause| !cause.contains("no client")), "{closed:?}");
        closed.is_none()
    }
}

fn session_id(raw: &Raw) -> Option<i32> {
    macro_rules! carried_by {
        ($($kind:ty),*) => {$(
            if let Some(packet) = raw.read::<$kind>() {
                return Some(packet.session_id);
            }
        )*};
    }
    carried_by!(BankOpenServerPacket, BarberOpenServerPacket, CitizenOpenServerPacket);
    carried_by!(ShopOpenServerPacket, StatSkillOpenServerPacket, GuildOpenServerPacket);
    carried_by!(MarriageOpenServerPacket, PriestOpenServerPacket, PriestRequestServerPacket);
    carried_by!(QuestDialogServerPacket, WarpRequestServerPacket, CharacterPlayerServerPacket);
    if let Some(BoardOpenServerPacket { posts, .. }) = raw.read() {
        return Some(posts.first()?.post_id);
    }
    if let Some(AccountReplyServerPacket { reply_code: AccountReply::Unrecognized(id), .. }) =
        raw.read()
    {
        return Some(id);
    }
    match raw.read::<WelcomeReplyServerPacket>().and_then(|reply| reply.welcome_code_data) {
        Some(WelcomeData::SelectCharacter(selection)) => Some(selection.session_id),
        _ => match raw.read::<CharacterReplyServerPacket>()?.reply_code {
            CharacterReply::Unrecognized(id) => Some(id),
            _ => None,
        },
    }
}
