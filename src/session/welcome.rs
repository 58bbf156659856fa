//! Choosing a character, downloading its files and entering the game.

use bytes::Bytes;
use eolib::protocol::net::client::{WelcomeAgreeClientPacketFileTypeData as Wanted, *};
use eolib::protocol::net::server::*;
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::account::Pending;
use super::{Links, Session, Stage, Ticket};
use crate::content::{Content, rid};
use crate::protocol::{self, Malformed, Raw};
use crate::records::Query;
use crate::sim::{Arrival, Character, Traveller};

/// Where `Welcome_Reply` has the revision ids of the map and of the four pubs.
const RID_OFFSETS: [usize; 5] = [10, 17, 23, 29, 35];

/// Returns an `Init_Init` that carries a file, behind its reply code and a pub's part number.
pub(super) fn file_packet(code: InitReply, part: &[u8], file: &[u8]) -> Raw {
    Raw::with_body::<InitInitServerPacket>([&[code.into()], part, file].concat())
}

fn map_for_login(content: &Content, character: &Character) -> Bytes {
    content.maps.get(&character.standing.spot.map).map(|map| map.download()).unwrap_or_default()
}

fn selection(content: &Content, character: &Character, session_id: i32) -> Option<Raw> {
    let (map_file, Character { standing, stats, .. }) =
        (map_for_login(content, character), character);
    let (progress, guild) = (character.holdings.progress(), &character.ties.guild);
    let [str, intl, wis, agi, con, cha] = stats.primary;
    let [eif_length, enf_length, esf_length, ecf_length] =
        content.pubs.each_ref().map(|file| file.length);
    let data = WelcomeReplyServerPacketWelcomeCodeDataSelectCharacter {
        session_id,
        character_id: character.id,
        map_id: standing.spot.map,
        map_file_size: protocol::count(map_file.len()).min(protocol::MAX_THREE),
        eif_length,
        enf_length,
        esf_length,
        ecf_length,
        name: character.name.clone(),
        class_id: content.shown_class(character.class),
        title: character.repute.title.clone(),
        guild_name: guild.name.clone(),
        guild_rank_name: guild.rank_name.clone(),
        guild_tag: guild.padded_tag(),
        guild_rank: guild.own_rank(),
        admin: character.admin.into(),
        usage: character.played_minutes,
        level: progress.level,
        experience: progress.experience,
        stats: CharacterStatsWelcome {
            hp: standing.hp,
            max_hp: stats.max_hp,
            tp: standing.tp,
            max_tp: stats.max_tp,
            max_sp: stats.max_sp,
            stat_points: progress.stat_points,
            skill_points: progress.skill_points,
            karma: character.repute.karma,
            secondary: stats.secondary(),
            base: CharacterBaseStatsWelcome { str, wis, intl, agi, con, cha },
        },
        equipment: character.outfit(content).welcome(),
        settings: ServerSettings {
            jail_map: content.town.jail.map_or(0, |jail| jail.map),
            rescue_map: content.start.map,
            rescue_coords: content.start.tile,
            ..ServerSettings::default()
        },
        ..Default::default()
    };
    let welcome_code_data = Some(WelcomeReplyServerPacketWelcomeCodeData::SelectCharacter(data));
    let raw = Raw::of(&WelcomeReplyServerPacket {
        welcome_code: WelcomeCode::SelectCharacter,
        welcome_code_data,
    })?;
    let rids = [rid::of(&map_file)].into_iter().chain(content.pubs.iter().map(|file| file.rid()));
    Some(
        RID_OFFSETS.into_iter().zip(rids).fold(raw, |raw, (offset, rid)| raw.patched(offset, &rid)),
    )
}

impl<L: Links> Session<L> {
    /// Puts a menu request off if an admin has changed the account's characters, and says whether it
    /// did.
    pub(super) fn read_menu_again_first(&mut self, raw: &Raw) -> bool {
        let is_entering =
            matches!((&self.stage, raw.family, raw.action), (Stage::Chosen(_), F::Welcome, A::Msg));
        let is_outdated = self.links.hub().must_read_menu_again(self.ids.session, is_entering);
        let Some(account) = self.account.as_ref().filter(|_| is_outdated) else { return false };
        let query = Query::Characters { account: account.id };
        self.ask(Pending::ReadMenuAgain { then: raw.clone() }, query);
        true
    }

    pub(super) fn go_on_with_new_menu(&mut self, request: &Raw) {
        // The client was sent these when it chose the character, and no packet corrects them now.
        let as_sent =
            |it: &Character| (it.name.clone(), it.standing.spot.map, it.holdings.belongings().worn);
        if let Stage::Chosen(chosen) = &self.stage {
            let record = self.own_character(chosen.id).map(|(_, record)| record.clone());
            match record.map(|record| Character::load(record, &self.content)) {
                Ok(new) if as_sent(&new) == as_sent(chosen) => {
                    self.stage = Stage::Chosen(new.into())
                }
                _ => return self.close("an admin changed its character as it logged in"),
            }
        }
        if let Err(malformed) = self.route(request) {
            self.refuse_as_malformed(&malformed);
        }
    }

    pub(super) fn choose(&mut self, request: WelcomeRequestClientPacket) -> Result<(), Malformed> {
        self.content = self.links.content();
        self.update_menu();
        let mut character =
            Character::load(self.own_character(request.character_id)?.1.clone(), &self.content);
        character.ties = self.links.hub().ties(&character.name);
        let session_id = self.issue(Ticket::Enter);
        let reply = selection(&self.content, &character, session_id);
        self.stage = Stage::Chosen(Box::new(character));
        self.send_all(reply);
        Ok(())
    }

    pub(super) fn download(&mut self, request: WelcomeAgreeClientPacket) -> Result<(), Malformed> {
        self.check_ticket(Ticket::Enter, request.session_id)?;
        let Stage::Chosen(character) = &self.stage else { return Ok(()) };
        let [items, npcs, spells, classes] = &self.content.pubs;
        let (code, file, part) = match request.file_type_data {
            Some(Wanted::Emf(_)) => {
                // Whatever id the request names, a client gets only the map that it is on.
                self.send_all([file_packet(
                    InitReply::FileEmf,
                    &[],
                    &map_for_login(&self.content, character),
                )]);
                return Ok(());
            }
            Some(Wanted::Eif(wanted)) => (InitReply::FileEif, items, wanted.file_id),
            Some(Wanted::Enf(wanted)) => (InitReply::FileEnf, npcs, wanted.file_id),
            Some(Wanted::Esf(wanted)) => (InitReply::FileEsf, spells, wanted.file_id),
            Some(Wanted::Ecf(wanted)) => (InitReply::FileEcf, classes, wanted.file_id),
            None => return Err(Malformed("it asked for an unknown kind of file".into())),
        };
        let part = part.max(1);
        let bytes = file
            .parts
            .get(part as usize - 1)
            .ok_or_else(|| Malformed(format!("{code:?} has no part {part}")))?;
        self.send_all([file_packet(code, &protocol::encode::<1>(part), bytes)]);
        Ok(())
    }

    pub(super) fn enter(&mut self, request: WelcomeMsgClientPacket) -> Result<(), Malformed> {
        self.check_ticket(Ticket::Enter, request.session_id)?;
        if let Stage::Chosen(character) = std::mem::replace(&mut self.stage, Stage::Menu) {
            tracing::info!(
                character = character.name,
                "entered the game on {}",
                character.standing.spot
            );
            (self.entered_ms, self.overdue) = (self.now_ms, None);
            let next_recovery_ms = self.now_ms + self.content.rules.recover_ms;
            let traveller = Traveller::new(self.ids.player_id, *character, next_recovery_ms);
            self.arrive(Box::new(traveller), Arrival::Login);
        }
        Ok(())
    }
}
