//! Keeps out the banned, and does what the steps of an admin's command need.

use eolib::protocol::net::server::{
    InitInitServerPacketReplyCodeDataBannedBanTypeData as BanData, *,
};
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::account::Pending;
use super::greeting::init;
use super::{Job, Links, Refused, Session};
use crate::protocol::{Raw, text};
use crate::records::{Ban, Query};
use crate::sim::hub::HubRequest;
use crate::sim::hub::command::{Case, Finding, Step, Verdict};
use crate::sim::moderation::{answer, refusal};

impl<L: Links> Session<L> {
    /// Asks the store whether the client is banned. `account` is empty before a login.
    pub(super) fn check_bans(&mut self, account: &str, then: Pending) {
        let caller = self.links.hub().caller(self.seat.session, account, &self.hardware_id);
        self.ask(then, Query::Admit { caller, at_ms: self.now_ms });
    }

    /// Tells a client of its ban. Unlike a login's refusal, this reply can say for how long, up to
    /// 255 minutes.
    pub(super) fn refuse_as_banned(&mut self, ban: &Ban) {
        let minutes = ban.until_ms.map(|until_ms| {
            (until_ms.saturating_sub(self.now_ms + 1) / 60_000 + 1).clamp(1, 255) as u8
        });
        let data = InitInitServerPacketReplyCodeDataBanned {
            ban_type: if minutes.is_some() {
                InitBanType::Temporary
            } else {
                InitBanType::Permanent
            },
            ban_type_data: minutes.map(|minutes_remaining| {
                BanData::Temporary(InitInitServerPacketReplyCodeDataBannedBanTypeDataTemporary {
                    minutes_remaining,
                })
            }),
        };
        self.send(&init(InitReply::Banned, InitInitServerPacketReplyCodeData::Banned(data)));
        tracing::info!(ban = ban.id, "refused one who is banned");
        self.refuse(Refused::Banned, "it is banned");
    }

    /// Starts a line of local chat as a command if it is an admin's and begins with `$`, and says
    /// whether it did.
    pub(super) fn start_if_a_command(&mut self, raw: &Raw) -> bool {
        let is_chat = matches!((raw.family, raw.action), (F::Talk, A::Report | A::Player | A::Use));
        let Some(line) = raw.body.strip_prefix(b"$").filter(|_| is_chat) else { return false };
        let line = text::from_bytes(line);
        let step = self.with_hub(|hub| Some(hub.command(hub.author(self.seat.session)?, &line)));
        let Some(step) = step else { return false };
        self.take_step(step);
        true
    }

    pub(super) fn resume_command(&mut self, case: Case, finding: Finding) {
        let step = self.with_hub(|hub| hub.resume(case, finding));
        self.take_step(step);
    }

    fn take_step(&mut self, step: Step) {
        match step {
            Step::Done(verdict) => self.answer_admin(verdict),
            Step::Ask(query, case) => self.ask(Pending::Command(case), query),
            Step::Hash { password, case } => {
                self.begin(Pending::Command(case), Job::Hash { password })
            }
            Step::Operate(operation, case) => {
                self.begin(Pending::Operate, Job::Operate(operation, case))
            }
        }
    }

    /// Answers by way of the hub, which puts the answer behind the hold for the command's batch.
    pub(super) fn answer_admin(&mut self, verdict: Verdict) {
        let lines = verdict.map_or_else(
            |cause| vec![refusal(&cause)],
            |lines| lines.iter().map(|line| answer(line)).collect(),
        );
        let packets = lines.iter().filter_map(Raw::of).collect();
        self.tell_hub(HubRequest::Relay { to: self.seat.session, packets });
    }
}
