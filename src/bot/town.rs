//! Inns, barbers, music and marriage. A verb that names an NPC opens its dialog afresh.

use eolib::protocol::map::MapTileSpec;
use eolib::protocol::net::PacketFamily;
use eolib::protocol::net::client::*;
use eolib::protocol::net::server::*;
use eolib::protocol::r#pub::ItemType;

use super::answer::Verdict;
use super::{Bot, ClientPacket, Result};
use crate::protocol::{MAX_CHAR, Raw};

fn priests_objection<T>(raw: &Raw) -> Verdict<T> {
    let reply = raw.read::<PriestReplyServerPacket>()?.reply_code;
    (reply != PriestReply::DoYou).then(|| Err(format!("the priest said {reply:?}")))
}

impl Bot {
    /// Answers an innkeeper's questions, of which there are up to three, to make that town the
    /// bot's home.
    pub async fn become_citizen(&mut self, npc: &str, answers: &[&str]) -> Result<()> {
        let CitizenOpenServerPacket { session_id, behavior_id, .. } = self.open_inn(npc).await?;
        let answers = std::array::from_fn(|n| answers.get(n).copied().unwrap_or_default().into());
        self.ask_for_verdict(
            &CitizenReplyClientPacket { session_id, behavior_id, answers },
            |raw| {
                let wrong = raw.read::<CitizenReplyServerPacket>()?.questions_wrong;
                Some(if wrong == 0 { Ok(()) } else { Err(format!("wrong answers: {wrong}")) })
            },
        )
        .await
    }

    /// Tells an innkeeper that the town is no longer the bot's home.
    pub async fn give_up_citizenship(&mut self, npc: &str) -> Result<()> {
        let behavior_id = self.open_inn(npc).await?.behavior_id;
        self.ask_for_verdict(&CitizenRemoveClientPacket { behavior_id }, |raw| {
            Some(match raw.read::<CitizenRemoveServerPacket>()?.reply_code {
                InnUnsubscribeReply::Unsubscribed => Ok(()),
                _ => Err("it is no citizen here".into()),
            })
        })
        .await
    }

    /// Sleeps at an inn. Returns the price, once the bot is in its room.
    pub async fn sleep_at(&mut self, npc: &str) -> Result<i32> {
        let CitizenOpenServerPacket { session_id, behavior_id, .. } = self.open_inn(npc).await?;
        let quote: CitizenRequestServerPacket =
            self.ask(&CitizenRequestClientPacket { session_id, behavior_id }).await?;
        let accept = CitizenAcceptClientPacket { session_id, behavior_id };
        self.ask::<WarpAgreeServerPacket>(&accept).await.map(|_| quote.cost)
    }

    /// Buys a hair style and colour from a barber.
    pub async fn get_haircut(&mut self, npc: &str, style: i32, color: i32) -> Result<()> {
        let npc_index = self.wait_for_npc(npc).await?;
        let BarberOpenServerPacket { session_id } =
            self.ask(&BarberOpenClientPacket { npc_index }).await?;
        let request = BarberBuyClientPacket { hair_style: style, hair_color: color, session_id };
        self.ask::<BarberAgreeServerPacket>(&request).await.map(drop)
    }

    /// Walks up to the nearest jukebox on the map and pays for a track. Tracks count from 1.
    pub async fn play_track(&mut self, track: i32) -> Result<()> {
        let coords = self.walk_up_to(MapTileSpec::Jukebox, "jukebox").await?;
        self.ask::<JukeboxOpenServerPacket>(&JukeboxOpenClientPacket { coords }).await?;
        self.ask_for_verdict(&JukeboxMsgClientPacket { track_id: track.saturating_sub(1) }, |raw| {
            let busy =
                raw.is::<JukeboxReplyServerPacket>().then(|| Err("the jukebox is busy".into()));
            busy.or(raw.is::<JukeboxAgreeServerPacket>().then_some(Ok(())))
        })
        .await
    }

    /// Plays a note, from 1 to 36, on the bot's weapon. The protocol does not confirm this.
    pub async fn play_note(&mut self, note: i32) -> Result<()> {
        let instrument_id = self.look(|view| {
            let mut items = (1..).map_while(|id| view.pubs.item(id));
            let held = items.find(|item| item.r#type == ItemType::Weapon && view.wears(&item.name));
            held.map_or(0, |item| item.spec1.min(MAX_CHAR))
        });
        self.gesture(&JukeboxUseClientPacket { instrument_id, note_id: note }).await.map(drop)
    }

    /// Buys a lawyer's approval to marry a character.
    pub async fn get_engaged(&mut self, npc: &str, name: &str) -> Result<()> {
        self.ask_lawyer(npc, MarriageRequestType::MarriageApproval, name).await
    }

    /// Has a lawyer end the bot's marriage to a character.
    pub async fn divorce(&mut self, npc: &str, name: &str) -> Result<()> {
        self.ask_lawyer(npc, MarriageRequestType::Divorce, name).await
    }

    /// Asks a priest for a wedding to a character. The server answers only a refusal, so this verb
    /// waits a moment for one.
    pub async fn propose(&mut self, npc: &str, name: &str) -> Result<()> {
        let npc_index = self.wait_for_npc(npc).await?;
        let opened = |raw: &Raw| {
            let open = raw.read::<PriestOpenServerPacket>();
            open.map(|open| Ok(open.session_id)).or(priests_objection(raw))
        };
        let session_id =
            self.ask_for_verdict(&PriestOpenClientPacket { npc_index }, opened).await?;
        let request = PriestRequestClientPacket { session_id, name: name.into() };
        let mark = self.gesture(&request).await?;
        self.rest().await?;
        self.check_refusal("the proposal", PacketFamily::Priest, mark)?;
        self.answer(&request, mark, |client| client.find(mark, priests_objection).or(Some(Ok(()))))
            .await
    }

    /// Waits for a proposal and accepts it. It returns when the priest next speaks.
    pub async fn accept_proposal(&mut self) -> Result<()> {
        let PriestRequestServerPacket { session_id, .. } = self.expect_packet().await?;
        self.ask_for_verdict(&PriestAcceptClientPacket { session_id }, |raw| {
            let speech = raw.read::<NpcPlayerServerPacket>().filter(|it| !it.chats.is_empty());
            priests_objection(raw).or(speech.map(|_| Ok(())))
        })
        .await
    }

    /// Waits for the priest's question, and says "I do". It waits a minute longer than the bot's
    /// patience.
    pub async fn say_i_do(&mut self) -> Result<()> {
        let deadline_ms = self.now_ms() + 60_000 + self.patience_ms;
        let question = |raw: &Raw| {
            raw.read::<PriestReplyServerPacket>().filter(|it| it.reply_code == PriestReply::DoYou)
        };
        let asked = self.watch(deadline_ms, |client| client.take(0, question)).await;
        asked.ok_or_else(|| self.fail("was not asked by a priest"))?;
        let own_id = self.look(|view| view.player_id);
        let said =
            |raw: &Raw| raw.read().is_some_and(|it: TalkPlayerServerPacket| it.player_id == own_id);
        self.ask_until(&PriestUseClientPacket { session_id: 0 }, said).await
    }

    async fn open_inn(&mut self, npc: &str) -> Result<CitizenOpenServerPacket> {
        let npc_index = self.wait_for_npc(npc).await?;
        self.ask(&CitizenOpenClientPacket { npc_index }).await
    }

    async fn ask_lawyer(
        &mut self,
        npc: &str,
        request_type: MarriageRequestType,
        name: &str,
    ) -> Result<()> {
        let npc_index = self.wait_for_npc(npc).await?;
        let MarriageOpenServerPacket { session_id } =
            self.ask(&MarriageOpenClientPacket { npc_index }).await?;
        let request = MarriageRequestClientPacket { request_type, session_id, name: name.into() };
        self.ask_for_verdict(&request, |raw| {
            match raw.read::<MarriageReplyServerPacket>()?.reply_code {
                MarriageReply::Success => Some(Ok(())),
                MarriageReply::DivorceNotification => None,
                refusal => Some(Err(format!("the lawyer said {refusal:?}"))),
            }
        })
        .await
    }

    /// Sends a request whose refusals have packets of their own, which `verdict` reads.
    async fn ask_for_verdict<T>(
        &mut self,
        request: &impl ClientPacket,
        verdict: impl Fn(&Raw) -> Verdict<T>,
    ) -> Result<T> {
        let mark = self.gesture(request).await?;
        self.answer(request, mark, |client| client.find(mark, &verdict)).await
    }
}
