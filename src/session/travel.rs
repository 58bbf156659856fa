//! Carries a character from map to map, through death, and into its last save.

use eolib::protocol::net::client::{WarpAcceptClientPacket, WarpTakeClientPacket};
use eolib::protocol::net::server::*;
use rand::RngExt;

use super::loading::Loading;
use super::welcome::file_packet;
use super::{Links, SESSION_IDS, Session, Stage};
use crate::content::map::NIRVANA;
use crate::content::{Spot, rid};
use crate::protocol::{self, Raw};
use crate::records::{Batch, Change};
use crate::sim::{AdminAction, Arrival, Departure, Input, Mail, MissingIds, Order, Traveller};

/// A client has this long to accept a warp, which is enough to download the map.
const WARP_MS: i64 = 30_000;

/// Where `Warp_Request` has the map's revision id.
const RID_OFFSET: usize = 3;

/// A stay on one map, which owns the character meanwhile.
pub(super) struct Visit {
    pub map: i32,
    pub name: String,
    /// The map has been asked for the character.
    pub is_leaving: bool,
    /// The session id and destination of a warp on offer. No packet can choose where it leads.
    warp: Option<(i32, Spot)>,
    /// A warp that waits for the one on offer. A second `Warp_Request` would disconnect
    /// EndlessClient.
    next_warp: Option<Spot>,
    /// The number of sanctions that came during the login, which the map must have before any
    /// action.
    pub awaited_sanctions: usize,
}

impl<L: Links> Session<L> {
    pub(super) fn arrive(&mut self, mut traveller: Box<Traveller>, arrival: Arrival) {
        let character = &mut traveller.character;
        let (map, name) = (character.standing.spot.map, character.name.clone());
        let is_passing = self
            .orders
            .iter()
            .any(|it| matches!(**it, Order::Command { action: AdminAction::Warp(_), .. }));
        let awaited_sanctions =
            self.with_hub(|hub| hub.note_arrival(self.ids.session, character, is_passing));
        traveller.party = self.party;
        if arrival != (Arrival::Warp { same_map: true }) {
            traveller.known_map = self.content.maps.get(&map).map(|map| map.checksum());
        }
        if arrival == Arrival::Login {
            traveller.missing = MissingIds::of(&self.content);
        }
        self.outbox.loading = Loading::after(arrival, self.now_ms);
        self.stage = Stage::Playing(Visit {
            map,
            name,
            is_leaving: false,
            warp: None,
            next_warp: None,
            awaited_sanctions,
        });
        self.links.tell_map(map, Input::Arrive(self.ids.session, traveller, arrival));
        for order in &self.orders {
            self.links.tell_map(map, Input::Order(self.ids.session, order.clone()));
        }
    }

    pub(super) fn handle_mail(&mut self, mail: Mail) {
        match mail {
            Mail::Packets(packets) => self.send_bundle(&packets),
            Mail::Hold(number) => self.outbox.hold_until(number),
            Mail::Warp(to) => {
                self.overdue.get_or_insert((self.now_ms + WARP_MS, "it did not accept a warp"));
                match &mut self.stage {
                    Stage::Playing(visit) if visit.is_leaving || visit.warp.is_some() => {
                        visit.next_warp = Some(to)
                    }
                    _ => self.offer_warp(to),
                }
            }
            Mail::OldFiles(missing) => self.outbox.missing = Some(missing),
            Mail::Departed(traveller, departure) => self.handle_departure(traveller, departure),
            Mail::Hub(request) => self.tell_hub(request),
            Mail::Party(party) => {
                self.party = party;
                if let Stage::Playing(visit) = &self.stage {
                    self.links.tell_map(visit.map, Input::Party(self.ids.session, party));
                }
            }
            Mail::Order(order) => {
                if let Stage::Playing(visit) = &mut self.stage {
                    if let Order::Sanction { .. } = *order {
                        visit.awaited_sanctions = visit.awaited_sanctions.saturating_sub(1);
                    }
                    self.links.tell_map(visit.map, Input::Order(self.ids.session, order.clone()));
                    self.orders.push_back(order);
                }
            }
            Mail::Obeyed => drop(self.orders.pop_front()),
            Mail::Kicked(reason) => self.close(reason),
            Mail::Lost => {
                self.close("its map stopped");
                // Save an empty batch, whose commit shows that all of the map's earlier batches are
                // saved.
                self.save_last(Batch::new());
            }
        }
    }

    fn offer_warp(&mut self, to: Spot) {
        let session_id = self.dice.random_range(SESSION_IDS);
        self.content = self.links.content();
        // A reload may have just taken the map away.
        let to = if self.content.maps.contains_key(&to.map) { to } else { self.content.start };
        let (Stage::Playing(visit), Some(map)) = (&mut self.stage, self.content.maps.get(&to.map))
        else {
            return;
        };
        visit.warp = Some((session_id, to));
        let mut request = WarpRequestServerPacket {
            warp_type: WarpType::Local,
            map_id: to.map,
            warp_type_data: None,
            session_id,
        };
        let raw = if visit.map == to.map {
            Raw::of(&request)
        } else {
            let map_file_size = protocol::count(map.file.len()).min(protocol::MAX_THREE);
            let data =
                WarpRequestServerPacketWarpTypeDataMapSwitch { map_rid: [0, 0], map_file_size };
            (request.warp_type, request.warp_type_data) =
                (WarpType::MapSwitch, Some(WarpRequestServerPacketWarpTypeData::MapSwitch(data)));
            Raw::of(&request).map(|raw| raw.patched(RID_OFFSET, &rid::of(&map.download())))
        };
        self.send_all(raw);
    }

    /// Returns where the warp with this session id leads.
    fn destination(&self, session_id: i32) -> Option<Spot> {
        let Stage::Playing(visit) = &self.stage else { return None };
        visit.warp.filter(|(offered, _)| *offered == session_id).map(|(_, to)| to)
    }

    pub(super) fn download_for_warp(&mut self, request: WarpTakeClientPacket) {
        let map =
            self.destination(request.session_id).and_then(|to| self.content.maps.get(&to.map));
        self.send_all(map.map(|map| file_packet(InitReply::WarpMap, &[], &map.download())));
    }

    pub(super) fn accept_warp(&mut self, request: WarpAcceptClientPacket) {
        if self.destination(request.session_id).is_some() {
            self.overdue = None;
            self.leave_map();
        }
    }

    pub(super) fn leave_map(&mut self) {
        if let Stage::Playing(visit) = &mut self.stage
            && !std::mem::replace(&mut visit.is_leaving, true)
        {
            self.links.tell_map(visit.map, Input::Leave(self.ids.session));
        }
    }

    fn handle_departure(&mut self, mut traveller: Box<Traveller>, departure: Departure) {
        let Stage::Playing(visit) = &self.stage else { return };
        let character = &mut traveller.character;
        let stays_in_jail = departure == Departure::Died
            && self.with_hub(|hub| hub.keep_in_jail(self.ids.session, visit.map));
        let arrival = match (departure, visit.warp.filter(|_| !self.is_closed)) {
            (Departure::Died, _) => {
                character.standing.spot = Spot { map: NIRVANA, ..Spot::default() };
                Some(Arrival::Death)
            }
            (Departure::Left, Some((_, to))) => {
                character.standing.spot = to;
                Some(Arrival::Warp { same_map: to.map == visit.map })
            }
            (Departure::Left, None) => None,
        };
        let Some(arrival) = arrival.filter(|_| !self.is_closed) else {
            let (character, standing) = (character.id, character.standing);
            let minutes = ((self.now_ms - self.entered_ms + 30_000) / 60_000) as i32;
            return self.save_last(vec![
                Change::Standing { character, standing },
                Change::Played { character, minutes },
            ]);
        };
        // The next map must carry out the pending warp before it obeys any later order.
        if let Some(to) = visit.next_warp {
            self.orders
                .push_front(Order::Command { author: None, action: AdminAction::Warp(to) }.into());
        }
        self.overdue = None;
        let home = character.home(&self.links.content());
        self.arrive(traveller, arrival);
        if arrival == Arrival::Death && !stays_in_jail {
            // This warp has no deadline, since the dead may stay in Nirvana.
            self.offer_warp(home);
        }
    }

    fn save_last(&mut self, batch: Batch) {
        if let Stage::Playing(_) = self.stage {
            self.stage = Stage::Saving(self.links.save(batch));
        }
    }
}
