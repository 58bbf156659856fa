//! Walking, turning and sitting.

use eolib::protocol::net::PacketFamily;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::{Coords, Direction};

use super::answer::refusal;
use super::path::Path;
use super::view::View;
use super::{Bot, ClientPacket, Result, STEP_MS};
use crate::protocol::Raw;
use crate::protocol::geometry::{at, distance};

/// A walk that has had to take this many longer paths counts as making no progress.
const MAX_DETOURS: u32 = 50;

/// The result of one try at getting nearer to something.
pub(super) enum Progress {
    /// The bot took a step. This many steps were left before it did.
    Stepped(i32),
    Blocked,
}

impl Bot {
    /// Walks to a tile of the bot's map, going round walls and everyone in view. If the tile is a
    /// warp, the bot opens any door there, and the verb returns on the other side.
    pub async fn walk_to(&mut self, x: i32, y: i32) -> Result<()> {
        self.walk_near(at(x, y), 0).await
    }

    /// Tries one step, whatever is in the way, and follows any warp there. Returns false if the
    /// server refused the step.
    pub async fn step(&mut self, direction: Direction) -> Result<bool> {
        self.rest().await?;
        let mark = self.begin_step(direction)?;
        let verdict = |raw: &Raw| {
            let is_refusal = raw.is::<RefreshReplyServerPacket>();
            (is_refusal || raw.is::<WalkReplyServerPacket>() || raw.is::<WarpRequestServerPacket>())
                .then_some(!is_refusal)
        };
        let is_taken =
            self.until("an answer to a step", |client| client.find(mark, verdict)).await?;
        self.until("its warp to end", |client| (!client.is_warping()).then_some(is_taken)).await
    }

    pub(super) fn begin_step(&mut self, direction: Direction) -> Result<u64> {
        let to = self.look(|view| view.ahead(direction));
        self.shared.change(|client| {
            (client.view.stepping_to, client.view.direction) = (Some(to), direction)
        });
        let walk_action = WalkAction { direction, timestamp: self.timestamp(), coords: to };
        self.begin(&WalkPlayerClientPacket { walk_action }, STEP_MS)
    }

    /// Turns on the spot.
    pub async fn face(&mut self, direction: Direction) -> Result<()> {
        self.gesture(&FacePlayerClientPacket { direction }).await?;
        self.shared.change(|client| client.view.direction = direction);
        Ok(())
    }

    /// Sits down on the floor.
    pub async fn sit(&mut self) -> Result<()> {
        let sit_action_data = Some(SitRequestClientPacketSitActionData::Sit(Default::default()));
        let request = SitRequestClientPacket { sit_action: SitAction::Sit, sit_action_data };
        self.change_seat(&request, true).await
    }

    /// Stands up, from the floor or from a chair.
    pub async fn stand(&mut self) -> Result<()> {
        let sit_action = SitAction::Stand;
        if self.look(|view| view.seat == SitState::Chair) {
            self.change_seat(&ChairRequestClientPacket { sit_action, sit_action_data: None }, false)
                .await
        } else {
            self.change_seat(&SitRequestClientPacket { sit_action, sit_action_data: None }, false)
                .await
        }
    }

    async fn change_seat(&mut self, request: &impl ClientPacket, sits: bool) -> Result<()> {
        let mark = self.gesture(request).await?;
        let verdict = self.until(if sits { "to sit" } else { "to stand" }, |client| {
            let refused = || client.find(mark, |raw| refusal(PacketFamily::Sit, raw)).map(Err);
            (client.view.is_sitting() == sits).then_some(Ok(())).or_else(refused)
        });
        verdict.await?.map_err(|cause| self.fail(format!("{request:?} was refused: {cause}")))
    }

    /// Walks to within `reach` of `goal`. It gives up when the bot has come no nearer for as long
    /// as its patience.
    pub(super) async fn walk_near(&mut self, goal: Coords, reach: i32) -> Result<()> {
        self.rest().await?;
        let (deaths, is_warp) = self.look(|view| {
            (view.deaths(), view.map.as_ref().is_some_and(|map| map.warp(goal).is_some()))
        });
        let (mut nearest, mut nearest_at_ms) = (i32::MAX, self.now_ms());
        let mut detours = 0..MAX_DETOURS;
        while self.look(|view| distance(view.tile, goal) > reach) {
            let progress = self.advance(|_| Some(goal), reach).await?;
            match progress {
                // Stop at the warp, since what happens on the other side is not part of the walk.
                Progress::Stepped(1) if is_warp => break,
                _ if self.look(View::deaths) != deaths => {
                    return Err(self.fail(format!("died on the way to ({}, {})", goal.x, goal.y)));
                }
                Progress::Stepped(left) if left < nearest || detours.next().is_some() => {
                    (nearest, nearest_at_ms) = (left, self.now_ms())
                }
                _ if self.now_ms() - nearest_at_ms > self.patience_ms => {
                    return Err(self.fail(format!("found no way to ({}, {})", goal.x, goal.y)));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes one step towards `goal` once the last action is over. If the way is blocked, the bot
    /// waits for as long as a step takes.
    pub(super) async fn advance(
        &mut self,
        goal: impl Fn(&View) -> Option<Coords>,
        reach: i32,
    ) -> Result<Progress> {
        if self.look(View::is_sitting) {
            self.stand().await?;
        }
        let deaths = self.look(View::deaths);
        self.rest().await?;
        let is_stuck = self.with_client(|client| client.has_warp_request());
        let kept = self.path.take();
        self.path = self.look(|view| {
            let goal = goal(view).filter(|_| view.deaths() == deaths && !is_stuck)?;
            kept.filter(|path| path.still_leads(view, goal, reach))
                .or_else(|| Path::find(view, goal, reach))
        });
        let Some((direction, left)) = self.path.as_mut().and_then(Path::next_step) else {
            self.ready_at_ms = self.now_ms() + STEP_MS;
            return Ok(Progress::Blocked);
        };
        let to = self.look(|view| view.ahead(direction));
        let mark = self.with_client(|client| client.mark());
        if self.look(|view| view.has_door(to)) {
            self.gesture(&DoorOpenClientPacket { coords: to }).await?;
        }
        if self.step(direction).await? {
            return Ok(Progress::Stepped(left));
        }
        // Fail on a refusal. A player or NPC in the way may move, but a lock or a level limit will
        // not change.
        self.check_refusal(&format!("the step to ({}, {})", to.x, to.y), PacketFamily::Walk, mark)?;
        Ok(Progress::Blocked)
    }
}
