//! The steps from the handshake to entering the game.
//!
//! Each step fails on a reply that EndlessClient or eoweb would hang up on or misread.

use bytes::Bytes;
use eolib::data::EoSerialize;
use eolib::encrypt::server_verification_hash;
use eolib::protocol::Gender;
use eolib::protocol::net::PacketFamily as F;
use eolib::protocol::net::client::{WelcomeAgreeClientPacketFileTypeData as Wanted, *};
use eolib::protocol::net::server::{
    CharacterReplyServerPacketReplyCodeData as CharacterData,
    InitInitServerPacketReplyCodeData as InitData,
    WelcomeReplyServerPacketWelcomeCodeData as Welcome, *,
};

use super::files::Pubs;
use super::{Bot, ClientPacket, Error, Result, ServerPacket, packet_name};
use crate::content::pubs::Original;
use crate::content::pubs::schema::{ITEMS, NPCS, SPELLS, Schema};
use crate::content::report::{Place, Report};
use crate::protocol::{self, Raw, VERSION};

type Selection = WelcomeReplyServerPacketWelcomeCodeDataSelectCharacter;

const CHALLENGE: i32 = 7_654_321;
const HDID: &str = "123456789";
pub(super) const JOIN_PASSWORD: &str = "simulated";

/// The pause between logins while the account's last connection is still being saved.
const RELOGIN_MS: i64 = 200;

/// The lowest session id. A lower reply code is a verdict.
const FIRST_SESSION_ID: i32 = 10;

pub(super) fn account_of(character: &str) -> String {
    format!("{character}bot")
}

impl Bot {
    /// Registers an account.
    pub async fn create_account(&mut self, account: &str, password: &str) -> Result<()> {
        match self.try_create_account(account, password).await? {
            AccountReply::Created => Ok(()),
            refusal => Err(self.fail(format!("the account {account:?} was refused: {refusal:?}"))),
        }
    }

    /// Logs in, and returns the names of the account's characters.
    pub async fn log_in(&mut self, account: &str, password: &str) -> Result<Vec<String>> {
        match self.try_log_in(account, password).await? {
            LoginReply::OK => Ok(self.characters.iter().map(|entry| entry.name.clone()).collect()),
            refusal => Err(self.fail(format!("the login to {account:?} was refused: {refusal:?}"))),
        }
    }

    /// Creates a character on the account that is logged in. Its looks are derived from its name.
    pub async fn create_character(&mut self, name: &str) -> Result<()> {
        use CharacterReply::{Exists, Full, NotApproved};
        let request = CharacterRequestClientPacket { request_string: "NEW".into() };
        let offer: CharacterReplyServerPacket = self.ask_in_menu(&request).await?;
        let session_id @ FIRST_SESSION_ID.. = i32::from(offer.reply_code) else {
            return Err(self.mismatch(format!("{:?} in place of a session id", offer.reply_code)));
        };
        let hash = (crc32fast::hash(name.as_bytes()) >> 1) as i32;
        let request = CharacterCreateClientPacket {
            session_id,
            gender: Gender::from(hash % 2),
            hair_style: 1 + hash / 2 % 20,
            hair_color: hash / 40 % 10,
            skin: hash / 400 % 4,
            name: name.into(),
        };
        let reply: CharacterReplyServerPacket = self.ask_in_menu(&request).await?;
        match (reply.reply_code, reply.reply_code_data) {
            (_, Some(CharacterData::OK(data))) => {
                self.characters = data.characters;
                Ok(())
            }
            (code @ (Exists | Full | NotApproved), _) => {
                Err(self.fail(format!("the character {name:?} was refused: {code:?}")))
            }
            (code, _) => Err(self.mismatch(format!("{code:?} for a new character"))),
        }
    }

    /// Deletes one of the account's characters. It fails if the server goes on listing it.
    pub async fn delete_character(&mut self, name: &str) -> Result<()> {
        let character_id = self.character_id(name)?;
        let CharacterPlayerServerPacket { session_id, .. } =
            self.ask_in_menu(&CharacterTakeClientPacket { character_id }).await?;
        let reply: CharacterReplyServerPacket =
            self.ask_in_menu(&CharacterRemoveClientPacket { session_id, character_id }).await?;
        let Some(CharacterData::Deleted(data)) = reply.reply_code_data else {
            return Err(self.mismatch(format!("{:?} for a deletion", reply.reply_code)));
        };
        self.characters = data.characters;
        match self.character_id(name) {
            Ok(_) => Err(self.fail(format!("deleting {name:?} was refused: it is still listed"))),
            Err(_) => Ok(()),
        }
    }

    /// Enters the game as one of the account's characters, downloading any files that the bot
    /// lacks.
    pub async fn enter(&mut self, name: &str) -> Result<()> {
        let character_id = self.character_id(name)?;
        let WelcomeReplyServerPacket { welcome_code: code, welcome_code_data: data } =
            self.ask_in_menu(&WelcomeRequestClientPacket { character_id }).await?;
        let Some(Welcome::SelectCharacter(selection)) = data else {
            return Err(self.fail(format!("the character {name:?} could not be chosen: {code:?}")));
        };
        let session_id = selection.session_id;
        // reoserv sends another id, which costs EndlessClient only its own paperdoll.
        if self.with_client(|client| client.is_strict() && session_id != client.view.player_id) {
            return Err(self.mismatch("a session id in Welcome_Reply that is not the player id"));
        }
        self.fetch_files(&selection).await?;
        let WelcomeReplyServerPacket { welcome_code: code, welcome_code_data: data } =
            self.ask_in_menu(&WelcomeMsgClientPacket { session_id, character_id }).await?;
        let Some(Welcome::EnterGame(game)) = data else {
            return Err(self.fail(format!("entering the game was refused: {code:?}")));
        };
        let nearby = game.nearby.characters.iter();
        match nearby.filter(|it| it.name.eq_ignore_ascii_case(name)).count() {
            1 => self.send(&GlobalOpenClientPacket {}),
            times => Err(self.mismatch(format!("a first view that has the player {times} times"))),
        }
    }

    fn character_id(&self, name: &str) -> Result<i32> {
        let entry = self.characters.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
        Ok(entry.ok_or_else(|| self.fail(format!("the account has no character {name:?}")))?.id)
    }

    fn mismatch(&self, what: impl std::fmt::Display) -> Error {
        self.fail(format!("the server sent what a real client cannot take: {what}"))
    }

    /// Sends a menu request. Like EndlessClient, the bot treats the next menu reply of any kind as
    /// the answer.
    async fn ask_in_menu<P: ServerPacket>(&mut self, request: &impl ClientPacket) -> Result<P> {
        let mark = self.begin(request, 0)?;
        let is_of_a_menu = |raw: &Raw| {
            raw.is::<InitInitServerPacket>()
                || matches!(raw.family, F::Account | F::Login | F::Character | F::Welcome)
        };
        let what = packet_name::<P>();
        let first = |raw: &Raw| is_of_a_menu(raw).then(|| raw.clone());
        let raw = self.until(&what, |client| client.find(mark, first)).await?;
        if let Some(reply) =
            self.with_client(|client| client.take(mark, Raw::read)).filter(|_| raw.is::<P>())
        {
            return Ok(reply);
        }
        match raw.read().and_then(|init: InitInitServerPacket| init.reply_code_data) {
            // Both clients know this answer to a login.
            Some(InitData::Banned(_)) if P::FAMILY == F::Login => Err(self.fail("it is banned")),
            _ => Err(self.mismatch(format!("{raw} in place of {what}"))),
        }
    }

    pub(super) async fn shake_hands(&mut self) -> Result<()> {
        let request =
            InitInitClientPacket { challenge: CHALLENGE, version: VERSION, hdid: HDID.into() };
        let reply: InitInitServerPacket = self.ask_in_menu(&request).await?;
        let expected = server_verification_hash(CHALLENGE);
        match reply.reply_code_data {
            Some(InitData::OK(data)) if data.challenge_response == expected => Ok(()),
            Some(InitData::OK(_)) => Err(self.fail("the server failed the handshake's challenge")),
            _ => Err(self.fail(format!("the handshake was refused: {:?}", reply.reply_code))),
        }
    }

    pub(super) async fn join(&mut self, name: &str) -> Result<()> {
        if !self.open_account(name).await? {
            self.create_character(name).await?;
        }
        self.enter(name).await
    }

    /// Logs in to the bot's account for a character, and returns whether that character exists.
    pub(super) async fn open_account(&mut self, name: &str) -> Result<bool> {
        let account = account_of(name);
        let made = self.try_create_account(&account, JOIN_PASSWORD).await?;
        let deadline_ms = self.now_ms() + self.patience_ms;
        loop {
            match self.try_log_in(&account, JOIN_PASSWORD).await? {
                LoginReply::OK => break,
                LoginReply::LoggedIn if self.now_ms() < deadline_ms => {
                    self.sleep_until(self.now_ms() + RELOGIN_MS).await?
                }
                refusal => return Err(self.fail(format!(
                    "{name:?} could not join: its account was {made:?}, and its login {refusal:?}"
                ))),
            }
        }
        Ok(self.characters.iter().any(|entry| entry.name == name))
    }

    async fn try_create_account(&mut self, account: &str, password: &str) -> Result<AccountReply> {
        let reply: AccountReplyServerPacket =
            self.ask_in_menu(&AccountRequestClientPacket { username: account.into() }).await?;
        let session_id = match reply.reply_code {
            AccountReply::Unrecognized(session_id @ FIRST_SESSION_ID..) => session_id,
            AccountReply::Unrecognized(code) => {
                return Err(self.mismatch(format!("the session id {code}")));
            }
            verdict => return Ok(verdict),
        };
        let request = AccountCreateClientPacket {
            session_id,
            username: account.into(),
            password: password.into(),
            full_name: "Simulated client".into(),
            location: "Test".into(),
            email: "bot@example.invalid".into(),
            computer: "bot".into(),
            hdid: HDID.into(),
        };
        Ok(self.ask_in_menu::<AccountReplyServerPacket>(&request).await?.reply_code)
    }

    async fn try_log_in(&mut self, account: &str, password: &str) -> Result<LoginReply> {
        let request =
            LoginRequestClientPacket { username: account.into(), password: password.into() };
        let reply: LoginReplyServerPacket = self.ask_in_menu(&request).await?;
        if let Some(LoginReplyServerPacketReplyCodeData::OK(data)) = reply.reply_code_data {
            self.characters = data.characters;
        }
        if reply.reply_code == LoginReply::Busy {
            self.expect("the server to hang up after Busy", |view| !view.is_connected()).await?;
        }
        Ok(reply.reply_code)
    }

    async fn fetch_files(&mut self, selection: &Selection) -> Result<()> {
        let Selection { session_id, map_id, eif_length, enf_length, esf_length, .. } = *selection;
        let files = self.with_client(|client| client.files.clone());
        let revision = (selection.map_rid, selection.map_file_size);
        let map = match files.maps.get(map_id, &revision) {
            Some(map) => map,
            None => {
                let file = self.download(session_id, FileType::Emf, map_id).await?;
                files.put_map(map_id, revision, file.into()).map_err(|cause| self.fail(cause))?
            }
        };
        let revision = [
            (selection.eif_rid, eif_length),
            (selection.enf_rid, enf_length),
            (selection.esf_rid, esf_length),
        ];
        let pubs = match files.pubs.get((), &revision) {
            Some(pubs) => pubs,
            None => {
                let items =
                    self.download_pub(session_id, FileType::Eif, &ITEMS, eif_length).await?;
                let npcs = self.download_pub(session_id, FileType::Enf, &NPCS, enf_length).await?;
                let spells =
                    self.download_pub(session_id, FileType::Esf, &SPELLS, esf_length).await?;
                files.pubs.put((), revision, Pubs { items, npcs, spells })
            }
        };
        self.shared.change(|client| (client.view.map, client.view.pubs) = (Some(map), pubs));
        Ok(())
    }

    /// Downloads a pub, asking for further parts while the last one was full and fewer than
    /// `length` records have come.
    async fn download_pub<R: EoSerialize + Default>(
        &mut self,
        session_id: i32,
        file_type: FileType,
        schema: &Schema,
        length: i32,
    ) -> Result<Vec<R>> {
        let mut records = Vec::new();
        for part in 1.. {
            let file = self.download(session_id, file_type, part).await?;
            let read =
                Original::read(schema, vec![(Place::default(), file)], &mut Report::default());
            let read = read.ok_or_else(|| {
                self.fail(format!("the server's {} are not a pub", schema.plural))
            })?;
            records.extend(read.rows.iter().map(|row| row.record(schema)));
            if !read.fills_a_part() || protocol::count(records.len()) >= length {
                break;
            }
        }
        Ok(records)
    }

    /// Downloads the map with the id `file_id`, or the part of a pub with that number.
    async fn download(
        &mut self,
        session_id: i32,
        file_type: FileType,
        file_id: i32,
    ) -> Result<Bytes> {
        let file_type_data = Some(match file_type {
            FileType::Eif => Wanted::Eif(WelcomeAgreeClientPacketFileTypeDataEif { file_id }),
            FileType::Enf => Wanted::Enf(WelcomeAgreeClientPacketFileTypeDataEnf { file_id }),
            FileType::Esf => Wanted::Esf(WelcomeAgreeClientPacketFileTypeDataEsf { file_id }),
            _ => Wanted::Emf(WelcomeAgreeClientPacketFileTypeDataEmf { file_id }),
        });
        let request = WelcomeAgreeClientPacket { file_type, session_id, file_type_data };
        let mark = self.begin(&request, 0)?;
        // The file follows the reply code, and in a pub the part number too.
        let start = if file_type == FileType::Emf { 1 } else { 2 };
        let file = |raw: &Raw| {
            (raw.is::<InitInitServerPacket>() && raw.body.len() >= start)
                .then(|| raw.body.slice(start..))
        };
        self.until("a file", |client| client.take(mark, file)).await
    }
}
