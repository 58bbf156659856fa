//! Who gains by a kill: the owner of its drop, and each player's share of its experience.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::IndexedRandom;

use super::{Combat, party};
use crate::content::formula::{Figures, Scope, Var};
use crate::content::settings::{PartyShare, Winners};
use crate::content::traits::MAX_EXPERIENCE;
use crate::protocol::geometry::sees;
use crate::sim::SessionId;
use crate::sim::scene::Outcome;

impl Combat<'_> {
    /// Returns the players who gain by an NPC's death, each with the weight of their claim.
    fn winners(
        &self,
        how: Winners,
        killer: SessionId,
        index: i32,
    ) -> Outcome<Vec<(SessionId, i64)>> {
        let npc = self.npcs.find(index)?;
        let claims = || {
            let claims = npc.damage_by_player().into_iter();
            claims.filter_map(|(it, damage)| Some((it, damage, self.scene.players.get(&it)?)))
        };
        Ok(match how {
            Winners::Killer => vec![(killer, 1)],
            Winners::TopDamage => {
                let claims =
                    claims().filter(|(.., it)| it.is_eligible() && it.knows_npc(npc.kind.id));
                let top =
                    claims.min_by_key(|(_, damage, it)| (Reverse(*damage), &it.character.name));
                vec![(top.map_or(killer, |(session, ..)| session), 1)]
            }
            Winners::ByDamage | Winners::Evenly => {
                let weight = |damage| if how == Winners::Evenly { 1 } else { damage };
                let hurters = claims().filter(|(_, damage, _)| *damage > 0);
                hurters.map(|(session, damage, _)| (session, weight(damage))).collect()
            }
        })
    }

    pub(super) fn drop_owner(&mut self, killer: SessionId, index: i32) -> Outcome<SessionId> {
        let mut winners =
            self.winners(self.scene.content.rules.fights.drop_owner, killer, index)?;
        if let [(only, _)] = winners[..] {
            return Ok(only);
        }
        let (tile, players) = (self.npcs.find(index)?.tile, &self.scene.players);
        winners.retain(|(it, _)| players.get(it).is_some_and(|player| sees(player.tile(), tile)));
        let drawn = winners.choose_weighted(self.dice, |(_, weight)| *weight);
        Ok(drawn.map_or(killer, |(winner, _)| *winner))
    }

    pub(super) fn experience_multiplier(&self) -> f64 {
        self.scene.content.events.experience_multiplier(&self.scene.content.rules, self.events)
    }

    /// Returns the experience that each player gets for an NPC, after parties have shared theirs.
    pub(super) fn experience_shares(
        &mut self,
        killer: SessionId,
        index: i32,
    ) -> Outcome<BTreeMap<SessionId, i32>> {
        let (kind, rules) = (&self.npcs.find(index)?.kind, &self.scene.content.rules);
        let (how, multiplier) = (rules.fights.experience_share, self.experience_multiplier());
        let whole = match how {
            Winners::Killer | Winners::TopDamage => f64::from(kind.experience(rules, multiplier)),
            _ => f64::from(kind.record.experience) * multiplier,
        };
        let winners = self.winners(how, killer, index)?;
        let total: i64 = winners.iter().map(|(_, weight)| weight).sum();

        // What a party's members earn is put together, under the first of them.
        let mut pools = Vec::<(SessionId, i32)>::new();
        for (winner, weight) in winners {
            let earned = (whole * weight as f64 / total as f64 - 1e-9).ceil() as i32;
            let party = pools.iter_mut().find(|(first, _)| {
                rules.fights.party_share != PartyShare::None
                    && party::are_allies(&self.scene.players, *first, winner)
            });
            match party {
                Some((_, pool)) => *pool = pool.saturating_add(earned),
                None => pools.push((winner, earned)),
            }
        }
        Ok(pools.into_iter().flat_map(|(first, pool)| self.split(first, pool)).collect())
    }

    /// Splits experience among a player and the members of their party who are here.
    fn split(&mut self, earner: SessionId, pool: i32) -> Vec<(SessionId, i32)> {
        let (content, members) =
            (&self.scene.content, party::members_here(&self.scene.players, earner));
        let (how, multiplier) = (content.rules.fights.party_share, self.experience_multiplier());
        if how == PartyShare::None || members.len() == 1 || pool == 0 {
            return vec![(earner, pool)];
        }
        if let Some(formula) = &content.formulas.party_share {
            // As in reoserv, the multiplier is applied to the formula's result.
            let own = Figures::NONE.with([
                (Var::Experience, f64::from(pool) / multiplier),
                (Var::Members, members.len() as f64),
            ]);
            let random = &mut || rand::RngExt::random(self.dice);
            let each = formula
                .whole(&mut Scope { own: &own, target: &Figures::NONE, random }, MAX_EXPERIENCE);
            let each = (f64::from(each) * multiplier + 1e-9) as i32;
            return members.into_iter().map(|member| (member, each)).collect();
        }
        let weight = |member: &SessionId| match self.scene.holdings(*member) {
            Ok(it) if how == PartyShare::ByLevel => it.progress().level.max(1) as u64,
            _ => 1,
        };
        let total: u64 = members.iter().map(weight).sum();
        // Shares are rounded up, so that no member gets nothing.
        let share = |member| (pool as u64 * weight(member)).div_ceil(total) as i32;
        members.iter().map(|member| (*member, share(member))).collect()
    }
}
