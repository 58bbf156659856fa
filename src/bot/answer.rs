//! Waiting for the server to confirm a request, or to refuse it.

use eolib::protocol::net::PacketFamily;
use eolib::protocol::net::server::{NpcKillStealProtectionState::Protected, *};

use super::client::Client;
use super::{Bot, ClientPacket, Result, ServerPacket};
use crate::protocol::Raw;

/// The state of a request: `None` while it is unanswered, and then its outcome or the reason for
/// its refusal.
pub(super) type Verdict<T> = Option<std::result::Result<T, String>>;

/// Returns the reason if a packet refuses a request of this family.
pub(super) fn refusal(family: PacketFamily, raw: &Raw) -> Option<String> {
    let cause = if let Some(MessageOpenServerPacket { message }) = raw.read() {
        return Some(message);
    } else if let Some(cause) = super::guild::refusal(raw) {
        return Some(cause);
    } else if let Some(StatSkillReplyServerPacket { reply_code, .. }) = raw.read() {
        match reply_code {
            SkillMasterReply::RemoveItems => "it must take off its equipment first",
            SkillMasterReply::WrongClass => "it is of the wrong class",
            SkillMasterReply::Unrecognized(_) => "the skill master gave no known reason",
        }
    } else if let Some(PartyReplyServerPacket { reply_code, .. }) = raw.read() {
        match reply_code {
            PartyReplyCode::AlreadyInAnotherParty => "they are already in another party",
            PartyReplyCode::AlreadyInYourParty => "they are already in its party",
            PartyReplyCode::PartyIsFull => "the party is full",
            PartyReplyCode::Unrecognized(_) => "the party gave no known reason",
        }
    } else if raw.is::<ItemSpecServerPacket>() {
        "it is protected"
    } else if raw.is::<ItemAgreeServerPacket>() {
        "it has no such item"
    } else if raw.is::<PaperdollPingServerPacket>() {
        "it is of the wrong class"
    } else if raw.is::<ChestSpecServerPacket>() {
        "the chest is full"
    } else if let Some(ChestCloseServerPacket { key }) = raw.read() {
        if key.is_some() { "the chest is locked" } else { "the chest is broken" }
    } else if raw.is::<LockerSpecServerPacket>() {
        "the locker is full"
    } else if raw.is::<DoorCloseServerPacket>() {
        "the door is locked"
    } else if raw.is::<TradeCloseServerPacket>() && family == PacketFamily::Trade {
        "the trade was cancelled"
    } else if is_protected(raw) && matches!(family, PacketFamily::Attack | PacketFamily::Spell) {
        "the NPC is protected, as another player is fighting it"
    } else {
        return None;
    };
    Some(cause.into())
}

/// Returns whether a blow met kill-steal protection. Only the attacker's copy has that flag.
pub(super) fn is_protected(raw: &Raw) -> bool {
    let blow = raw.read().map(|hit: NpcReplyServerPacket| hit.kill_steal_protection);
    let spell = raw.read().map(|hit: CastReplyServerPacket| hit.kill_steal_protection);
    blow.or(spell).flatten() == Some(Protected)
}

impl Bot {
    /// Sends a request, and returns the packet that confirms it.
    pub(crate) async fn ask<P: ServerPacket>(&mut self, request: &impl ClientPacket) -> Result<P> {
        self.ask_for(request, Raw::read).await
    }

    /// Sends a request, and returns what `read` finds in the packet that confirms it.
    pub(super) async fn ask_for<T>(
        &mut self,
        request: &impl ClientPacket,
        read: impl Fn(&Raw) -> Option<T>,
    ) -> Result<T> {
        let mark = self.gesture(request).await?;
        self.answer(request, mark, |client| client.find(mark, &read).map(Ok)).await
    }

    /// Sends a request, and waits for a packet that `confirms` it.
    pub(super) async fn ask_until(
        &mut self,
        request: &impl ClientPacket,
        confirms: impl Fn(&Raw) -> bool,
    ) -> Result<()> {
        self.ask_for(request, |raw| confirms(raw).then_some(())).await
    }

    /// Sends a request that is answered only if it is refused, and waits a moment for a refusal.
    pub(super) async fn tell<R: ClientPacket>(&mut self, request: &R) -> Result<()> {
        let mark = self.gesture(request).await?;
        self.rest().await?;
        self.check_refusal(&format!("{request:?}"), R::FAMILY, mark)
    }

    /// Waits for a verdict on a request that went out at `mark`, or else for a refusal.
    pub(super) async fn answer<R: ClientPacket, T>(
        &self,
        request: &R,
        mark: u64,
        verdict: impl Fn(&Client) -> Verdict<T>,
    ) -> Result<T> {
        let what = format!("an answer to {request:?}");
        let answer = self.until(&what, |client| {
            let refused = || client.find(mark, |raw| refusal(R::FAMILY, raw)).map(Err);
            match verdict(client) {
                // Prefer the server's reason, which is more informative than the bot's.
                Some(Err(cause)) => refused().or(Some(Err(cause))),
                verdict => verdict.or_else(refused),
            }
        });
        answer.await?.map_err(|cause| self.fail(format!("{request:?} was refused: {cause}")))
    }

    /// Fails if a refusal has come since `mark`. `what` names the request.
    pub(super) fn check_refusal(&self, what: &str, family: PacketFamily, mark: u64) -> Result<()> {
        let cause = self.with_client(|client| client.find(mark, |raw| refusal(family, raw)));
        cause.map_or(Ok(()), |cause| Err(self.fail(format!("{what} was refused: {cause}"))))
    }
}
