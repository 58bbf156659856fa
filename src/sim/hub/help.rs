//! Decides how an admin's request reaches a character: through its map, or in the database.
//!
//! The driver takes the oldest open request from the store, passes it to [`Hub::give_help`], and repeats
//! that until none is left. Whatever carries a request out saves its answer in the same batch.

use super::Hub;
use crate::content::map::names_of;
use crate::content::{Content, Spot, notice};
use crate::protocol::geometry::at;
use crate::records::*;
use crate::sim::ledger::MAX_STACK;
use crate::sim::scene::Amendment;
use crate::sim::social::help::batch_for_absent;
use crate::sim::{Mail, Order, SessionId};

/// What the driver must do before it takes a request again.
#[derive(Debug)]
pub(crate) enum HelpStep {
    /// The hub's effects hold the answer.
    Answered,
    /// A map or a session must act first.
    Wait,
    /// Queue this before the hub is unlocked, so that it comes before any later login's reads.
    Ask(Query),
}

/// A request whose names have been looked up in the world.
enum Plan {
    Amend(Amendment),
    Move(Spot),
    Rename(String),
    Restore(String),
}

fn amount_of(amount: i64) -> Result<i32, String> {
    let valid = i32::try_from(amount).ok().filter(|amount| (1..=MAX_STACK).contains(amount));
    valid.ok_or(format!("the amount must be from 1 to {MAX_STACK}, not {amount}"))
}

fn destination(content: &Content, map: &str, tile: Option<(i32, i32)>) -> Result<Spot, String> {
    let id = names_of(content.maps.values().map(|map| &**map)).find(map)?;
    let map = content.maps.get(&id).ok_or(format!("there is no map {id}"))?;
    match tile.map(|(x, y)| at(x, y)).or_else(|| map.central_tile()) {
        Some(tile) if !map.contains(tile) => {
            Err(format!("map {id} ends at {}, {}", map.width - 1, map.height - 1))
        }
        Some(tile) if map.is_walkable(tile) => Ok(Spot { map: id, tile }),
        _ => Err(format!("nobody can stand on that tile of map {id}")),
    }
}

fn plan(content: &Content, request: &HelpRequest, subject: &Subject) -> Result<Plan, String> {
    let Subject { record: CharacterRecord { name, admin, .. }, account_size, .. } = subject;
    // An admin can take the name of a deleted character, so that name proves nothing.
    if *admin >= request.level && (*name != request.author || subject.is_deleted) {
        return Err(format!("you do not outrank {name}"));
    }
    let (rules, wanted) = (&content.rules.accounts, request.wanted_name(name).unwrap_or_default());
    if !wanted.is_empty() && wanted != *name && !rules.allows_character_name(&wanted) {
        let (least, most) =
            (rules.character_name_length.start(), rules.character_name_length.end());
        return Err(format!(
            "a name has {least} to {most} letters from a to z, and {wanted:?} does not"
        ));
    }
    Ok(match &request.help {
        Help::Give { item, amount } => {
            let item = content.find_item(item)?;
            Plan::Amend(Amendment::Give { item, amount: amount_of(*amount)? })
        }
        Help::Take { item, amount, from } => {
            let item = content.find_item(item)?;
            Plan::Amend(Amendment::Take { item, amount: amount_of(*amount)?, from: *from })
        }
        Help::Quest { quest, state } => {
            let (quest, state) =
                content.quests.find_state(content.quests.names().find(quest)?, state)?;
            Plan::Amend(Amendment::Quest { quest: quest.id, state: state.name.clone() })
        }
        Help::Move { map, tile } => Plan::Move(destination(content, map, *tile)?),
        Help::Rename { .. } => Plan::Rename(wanted),
        Help::Restore { .. } if *account_size >= rules.max_characters => {
            return Err(format!("the account of {name} has no room for another character"));
        }
        Help::Restore { .. } => Plan::Restore(wanted),
    })
}

impl Hub {
    pub fn give_help(&mut self, OpenRequest { request, subject }: OpenRequest) -> HelpStep {
        if let Some((key, session)) = self.awaited_help.take()
            && key == request.key
        {
            // A session that has ended may have saved the answer after this request was read, so it
            // is read once more.
            self.awaited_help = self.connections.contains_key(&session).then_some((key, session));
            return HelpStep::Wait;
        }
        let content = self.context.content.clone();
        let planned =
            subject.and_then(|subject| Ok((plan(&content, &request, &subject)?, subject)));
        let (plan, subject) = match planned {
            Ok(planned) => planned,
            Err(cause) => return self.answer(&request, Err(cause)),
        };
        let (account, id, name) = (subject.account, subject.record.id, subject.record.name.clone());
        let lessee = self.leases.get(&account).copied();
        let member = lessee.and_then(|session| self.members.get(&session));
        let playing = lessee.filter(|_| member.is_some_and(|member| member.character == id));
        if let Some(connection) = lessee.and_then(|session| self.connections.get_mut(&session)) {
            // The subject may have been read before a deletion that was queued after it.
            let is_entering = connection.is_entering && member.is_none();
            if std::mem::take(&mut connection.has_deleted) || is_entering {
                return HelpStep::Wait;
            }
        }
        match (plan, playing) {
            (Plan::Move(to), _) => {
                self.impose(Some(account), id, Sanction::Move(to), None);
                self.answer(&request, Ok(format!("Moved {name} to {to}.")))
            }
            (Plan::Amend(amendment), Some(session)) => {
                self.awaited_help = Some((request.key.clone(), session));
                self.order(session, Order::Help { amendment, request: Some(request.into()) });
                HelpStep::Wait
            }
            (Plan::Amend(amendment), None) => {
                let (now_ms, record) = (self.context.now_ms, subject.record.clone());
                let batch = batch_for_absent(&content, now_ms, record, &amendment, &request);
                self.save_if_unchanged(request.key, subject, batch)
            }
            // No packet tells a client that its own name has changed.
            (Plan::Rename(new_name), Some(session)) => {
                self.awaited_help = Some((request.key, session));
                self.tell([session], &notice::you_are_renamed(new_name));
                self.effects.mail(session, Mail::Kicked("an admin is renaming it"));
                HelpStep::Wait
            }
            (Plan::Rename(new_name), None) => {
                self.outdate_menu(account);
                let verdict = format!("Renamed {name} to {new_name}.");
                let change = SocietyChange::Rename { name, new_name };
                let concerned = self.apply_change(change.clone());
                self.effects.save(Change::Society(change), concerned);
                self.answer(&request, Ok(verdict))
            }
            (Plan::Restore(name), _) => {
                let (now_ms, verdict) = (self.context.now_ms, format!("Restored {name}."));
                // Nobody could demote the character while it was deleted.
                let mut record =
                    Box::new(CharacterRecord { name, admin: 0, ..subject.record.clone() });
                record.repute.hidden = false;
                let mut batch = vec![Change::Restore { account, record: record.clone() }];
                batch.extend(record.whole_moves(now_ms, Cause::Restoration.noted(request.note())));
                batch.extend(request.answered(now_ms, Ok(verdict)));
                self.save_if_unchanged(request.key, subject, batch)
            }
        }
    }

    fn save_if_unchanged(&mut self, key: String, subject: Subject, batch: Batch) -> HelpStep {
        self.outdate_menu(subject.account);
        HelpStep::Ask(Query::Help(HelpQuery::SaveIfUnchanged {
            key,
            subject: subject.into(),
            batch,
        }))
    }

    fn answer(&mut self, request: &HelpRequest, verdict: Verdict) -> HelpStep {
        for change in request.answered(self.context.now_ms, verdict) {
            self.effects.save(change, []);
        }
        HelpStep::Answered
    }

    fn outdate_menu(&mut self, account: i32) {
        if let Some(connection) =
            self.leases.get(&account).and_then(|it| self.connections.get_mut(it))
        {
            connection.is_menu_outdated = true;
        }
    }

    /// Says whether a session must read its characters again before it uses one. If it need not and
    /// `is_entering`, requests wait until the character is in the game.
    pub fn must_read_menu_again(&mut self, session: SessionId, is_entering: bool) -> bool {
        let Some(connection) = self.connections.get_mut(&session) else { return false };
        connection.is_entering = is_entering && !connection.is_menu_outdated;
        std::mem::take(&mut connection.is_menu_outdated)
    }
}
