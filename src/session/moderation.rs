//! Refuses banned clients, and carries out the steps of an admin's command.

use eolib::protocol::net::server::{
    InitInitServerPacketReplyCodeDataBannedBanTypeData as BanData, *,
};
use eolib::protocol::net::{PacketAction as A, PacketFamily as F};

use super::account::Pending;
use super::greeting::init;
use super::{Job, Links, Refused, Session};
use crate::protocol::{Raw, text};
use crate::records::{Ban, Query};
use crate::sim::HubRequest;
use crate::sim::hub::command::{CommandReply, RunningCommand, Step, StepResult};
use crate::sim::moderation::{answer, refusal};

impl<L: Links> Session<L> {
    /// Asks the store whether the client is banned. `account` is empty before a login.
    pub(super) fn check_bans(&mut self, account: &str, then: Pending) {
        let caller = self.links.hub().caller(self.ids.session, account, &self.hardware_id);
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
        let step = self.with_hub(|hub| Some(hub.command(hub.author(self.ids.session)?, &line)));
        let Some(step) = step else { return false };
        self.take_step(step);
        true
    }

    pub(super) fn resume_command(&mut self, running: RunningCommand, result: StepResult) {
        let step = self.with_hub(|hub| hub.resume(running, result));
        self.take_step(step);
    }

    fn take_step(&mut self, step: Step) {
        match step {
            Step::Done(reply) => self.answer_admin(reply),
            Step::Ask(query, running) => self.ask(Pending::Command(running), query),
            Step::Hash { password, running } => {
                self.begin(Pending::Command(running), Job::Hash { password })
            }
            Step::Operate(operation, running) => {
                self.begin(Pending::Operate, Job::Operate(operation, running))
            }
        }
    }

    /// Answers by way of the hub, which puts the answer behind the hold for the command's batch.
    pub(super) fn answer_admin(&mut self, reply: CommandReply) {
        let lines = reply.map_or_else(
            |cause| vec![refusal(&cause)],
            |lines| lines.iter().map(|line| answer(line)).collect(),
        );
        let packets = lines.iter().filter_map(Raw::of).collect();
        self.tell_hub(HubRequest::Relay { to: self.ids.session, packets });
    }
}
