//! The errand of walking to a warp, and through it.

use eolib::protocol::Coords;
use eolib::protocol::net::client::DoorOpenClientPacket;

use super::{Ending, Outing};
use crate::bot::path::Path;
use crate::bot::swarm::Activity;
use crate::bot::{Result, View};
use crate::lock::lock;
use crate::protocol::geometry::distance;

/// How far off a warp may be. Searches stop there too, since one over a whole map would delay the
/// swarm's timings.
const RADIUS: i32 = 20;

const MAX_STEPS: i32 = 2 * RADIUS;

/// The number of warps that a player considers before it gives up. Some are behind walls.
const WARPS_TRIED: usize = 4;

/// The errand fails at this many refused steps.
const MAX_REFUSALS: u32 = 3;

/// Returns the warps nearby that need no key, and that the player's level allows.
fn open_warps(view: &View) -> Vec<Coords> {
    let warps = view.map.iter().flat_map(|map| map.warps());
    let open = warps.filter(|(_, warp)| warp.door <= 1 && warp.level <= view.level());
    open.map(|(tile, _)| tile).filter(|tile| distance(view.tile, *tile) <= RADIUS).collect()
}

impl Outing<'_> {
    pub(super) async fn take_a_warp(&mut self) -> Result<Ending> {
        for _ in 0..WARPS_TRIED {
            let Some(warp) = self.pick(open_warps) else { return Ok(Ending::NotBegun) };
            if let Some(path) = self.bot.look(|view| Path::find_within(view, warp, 0, RADIUS)) {
                return self.walk_through(warp, path).await.map(|()| Ending::Done);
            }
        }
        Err(self.bot.fail("found no way to a warp"))
    }

    async fn walk_through(&mut self, warp: Coords, mut path: Path) -> Result<()> {
        let life = |view: &View| (view.map(), view.deaths());
        let (at_start, mut refusals) = (self.bot.look(life), 0);
        for _ in 0..MAX_STEPS {
            self.answer_requests().await;
            self.bot.rest().await?;
            if self.bot.look(life) != at_start {
                return Err(self.bot.fail("died or was moved on the way to a warp"));
            }
            let way = self.bot.look(|view| match path.still_leads(view, warp, 0) {
                true => Some(path),
                false => Path::find_within(view, warp, 0, RADIUS),
            });
            let Some(way) = way else { break };
            path = way;
            let Some((direction, left)) = path.next_step() else { break };
            if left == 1 && self.bot.look(|view| view.has_door(warp)) {
                let opened = self.bot.gesture(&DoorOpenClientPacket { coords: warp }).await;
                self.paced(opened)?;
                self.bot.rest().await?;
            }
            let (from, mark) = (self.bot.look(View::tile), self.bot.mark());
            self.bot.timed_step(direction, self.readings).await?;
            *lock(self.readings).actions.entry(Activity::Walk).or_default() += 1;
            self.bot.rest().await?;
            let has_warped = self.bot.with_client(|client| client.has_warped_since(mark));
            if left == 1 && has_warped && self.bot.look(View::deaths) == at_start.1 {
                return Ok(());
            }
            refusals += u32::from(self.bot.look(View::tile) == from);
            if refusals == MAX_REFUSALS {
                break;
            }
        }
        Err(self.bot.fail(format!("was blocked on the way to ({}, {})", warp.x, warp.y)))
    }
}
