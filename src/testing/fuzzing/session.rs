//! Packets from three players and a guest, through real sessions, maps and a hub.
//!
//! An input is steps with [`STEP`] between them. A step is a byte for who acts and how long to wait
//! afterwards, a family, an action and a body. Family 0, which no packet has, makes it an event.

use std::time::Duration;

use eolib::protocol::net::server::{WelcomeReplyServerPacketWelcomeCodeData as WelcomeData, *};

use super::{FAIR, pieces};
use crate::World;
use crate::bot::{self, Bot, Gateway};
use crate::harness::Harness;
use crate::protocol::{Raw, encode};

pub(super) const STEP: &[u8] = b"\0\n";

/// Placeholders for values that no fuzzer could guess. In a body, `ID` stands for the last id of a
/// session or a post that the sender was given, and `NOW` for a timestamp.
pub(super) const ID: &[u8] = b"\0I";
pub(super) const NOW: &[u8] = b"\0T";

/// Ann is an admin. The guest has only shaken hands.
pub(super) const NAMES: [&str; 4] = ["ann", "bo", "cy", "guest"];

pub(super) const WAITS_MS: [u64; 8] = [0, 50, 200, 500, 1000, 2000, 5000, 20_000];

pub(super) const EVENTS: [&str; 8] =
    ["leave", "crash", "stall", "resume", "hold_warps", "take_warps", "reload", "bytes"];

/// The limit on pretend time for one input. It is long enough for a wedding and for pings, and
/// short enough that an input is not mistaken for a hang.
const MAX_PLAY: Duration = Duration::from_secs(150);

/// Plays the steps in the fair.
pub fn session(input: &[u8]) {
    play(&FAIR, input, |_, _| {});
}

/// Plays the steps in `world`. `hear` is given each packet that anybody receives, with the number
/// of the step before it.
pub(super) fn play(world: &World, input: &[u8], mut hear: impl FnMut(usize, &Raw)) {
    let harness = Harness::new(world);
    harness.run(async |gateway| {
        let mut game = Game { harness: &harness, world, gateway, players: Default::default() };
        // Connect the players in this order, so that their player ids are 2 and 3.
        game.player(0).await;
        game.player(1).await;
        for (number, step) in pieces(input, STEP).enumerate() {
            let &[head, family, action, ref body @ ..] = step else { continue };
            let who = usize::from(head) % NAMES.len();
            if family == 0 {
                game.cause_event(who, action, body).await;
            } else if game.send(who, family, action, body).await.is_err() {
                // The body is too long for a frame.
                continue;
            }
            game.wait(WAITS_MS[usize::from(head) / NAMES.len() % WAITS_MS.len()]).await;
            for place in &mut game.players {
                place.take_if(|player| !player.listen(|raw| hear(number, raw)));
            }
            if harness.elapsed() > MAX_PLAY {
                break;
            }
        }
    });
}

struct Game<'a> {
    harness: &'a Harness,
    world: &'a World,
    gateway: Gateway,
    players: [Option<Player>; NAMES.len()],
}

struct Player {
    bot: Bot,
    session_id: i32,
    heard: u64,
}

impl Game<'_> {
    /// Returns a player, who first connects if they have no connection. Returns `None` if the
    /// server refuses them.
    async fn player(&mut self, who: usize) -> Option<&mut Player> {
        let (name, place) = (NAMES[who], &mut self.players[who]);
        if place.is_none() {
            let mut bot = self.gateway.connect().await.ok()?;
            if name != "guest" {
                let account = format!("{name}bot");
                // The account exists already if the player has been here before.
                let _ = bot.create_account(&account, "secret").await;
                if bot.log_in(&account, "secret").await.ok()?.is_empty() {
                    bot.create_character(name).await.ok()?;
                    if who == 0 && self.harness.set_admin(name, 5) {
                        // The seeds know Ann by the player id of her second connection.
                        drop(bot);
                        bot = self.gateway.connect().await.ok()?;
                        bot.log_in(&account, "secret").await.ok()?;
                    }
                }
                bot.enter(name).await.ok()?;
            }
            *place = Some(Player { bot, session_id: 0, heard: 0 });
        }
        place.as_mut()
    }

    async fn send(&mut self, who: usize, family: u8, action: u8, body: &[u8]) -> bot::Result<()> {
        let now = encode::<3>((self.harness.elapsed().as_millis() / 10) as i32);
        let Some(player) = self.player(who).await else { return Ok(()) };
        let body = Vec::from_iter(pieces(body, ID)).join(&encode::<2>(player.session_id)[..]);
        let body = Vec::from_iter(pieces(&body, NOW)).join(&now[..]);
        player.bot.send_body(family.into(), action.into(), &body)
    }

    async fn cause_event(&mut self, who: usize, event: u8, body: &[u8]) {
        match EVENTS[usize::from(event) % EVENTS.len()] {
            "leave" => self.players[who] = None,
            "crash" => self.harness.crash(),
            "stall" => self.harness.stall_store(true),
            "resume" => self.harness.stall_store(false),
            "reload" => self.harness.reload(self.world),
            event => {
                let Some(Player { bot, .. }) = self.player(who).await else { return };
                match event {
                    "hold_warps" => bot.hold_warps(true),
                    "take_warps" => bot.hold_warps(false),
                    _ => bot.send_bytes(body),
                }
            }
        }
    }

    /// Without a wait, the next packet arrives together with this one.
    async fn wait(&mut self, ms: u64) {
        if ms == 0 {
            return;
        }
        let until = self.harness.elapsed() + Duration::from_millis(ms);
        for Player { bot, .. } in self.players.iter_mut().flatten() {
            let _ = bot.wait(until.saturating_sub(self.harness.elapsed())).await;
        }
    }
}

impl Player {
    /// Passes each new packet to `hear`, and returns whether the connection is still open.
    fn listen(&mut self, mut hear: impl FnMut(&Raw)) -> bool {
        let (packets, closed) = self.bot.overhear(&mut self.heard);
        for raw in &packets {
            self.session_id = session_id(raw).unwrap_or(self.session_id);
            hear(raw);
        }
        // A bot's error contains "no client" if it could not make sense of a frame, a map or an
        // answer.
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
