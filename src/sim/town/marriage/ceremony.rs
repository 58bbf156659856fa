//! A wedding, from the priest's first words to the rings. Nothing is saved before its last step.

use eolib::protocol::net::server::*;
use serde::{Deserialize, Serialize};

use super::Weddings;
use crate::content::notice::{self, Notice};
use crate::protocol::text;
use crate::records::{Cause, Marriage};
use crate::sim::SessionId;
use crate::sim::ledger::{Sink, Source};
use crate::sim::scene::{Outcome, Refusal, changes};

#[derive(Clone, Copy)]
enum Step {
    Gather,
    Welcome,
    Sermon,
    /// The priest asks the first or the second of the couple.
    Ask(usize),
    /// The priest waits for an answer. "I do" skips this step, and if it falls due the wedding is off.
    Wait(usize),
    Marry,
}

/// The steps, each with the seconds that pass before it. The world's `[wedding]` sets those before
/// the welcome.
const STEPS: [(i64, Step); 8] = [
    (0, Step::Gather),
    (0, Step::Welcome),
    (8, Step::Sermon),
    (8, Step::Ask(0)),
    (30, Step::Wait(0)),
    (3, Step::Ask(1)),
    (30, Step::Wait(1)),
    (3, Step::Marry),
];

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Ceremony {
    couple: [SessionId; 2],
    /// The priest's kind.
    priest: i32,
    /// The position of the next step.
    step: usize,
    since_ms: i64,
}

/// The wedding cannot go on.
struct CalledOff;

impl From<Refusal> for CalledOff {
    fn from(_: Refusal) -> Self {
        Self
    }
}

impl Weddings<'_> {
    pub(super) fn begin_ceremony(&mut self, couple: [SessionId; 2], priest: i32) {
        self.chapel.ceremony =
            Some(Ceremony { couple, priest, step: 0, since_ms: self.scene.now_ms });
        self.run_ceremony();
    }

    pub(super) fn run_ceremony(&mut self) {
        if let Some(ceremony) = self.chapel.ceremony.take()
            && self.officiate(ceremony).is_err()
        {
            for session in ceremony.couple {
                self.scene.notify(session, &notice::wedding_is_off());
            }
        }
    }

    /// Takes the step that is due, and puts back what is left of the ceremony.
    fn officiate(&mut self, ceremony: Ceremony) -> Result<(), CalledOff> {
        let Ceremony { couple: couple @ [first, second], priest, step, since_ms } = ceremony;
        let priest = self.priest_before(couple, priest).filter(|_| self.are_engaged(couple));
        let (priest, &(seconds, step)) =
            (priest.ok_or(CalledOff)?.index, STEPS.get(step).ok_or(CalledOff)?);
        let seconds = match step {
            Step::Welcome => self.scene.content.town.wedding.wait_seconds,
            _ => seconds,
        };
        if self.scene.now_ms < since_ms + 1000 * seconds {
            self.chapel.ceremony = Some(ceremony);
            return Ok(());
        }
        let one = text::capitalized(&self.scene.character(first)?.name);
        let other = text::capitalized(&self.scene.character(second)?.name);
        let words = match step {
            Step::Gather => {
                let mfx_id = self.scene.content.town.wedding.music;
                if mfx_id > 0 {
                    self.scene.show_everyone(&JukeboxPlayerServerPacket { mfx_id });
                }
                notice::wedding_begins(one, other)
            }
            Step::Welcome => notice::wedding_welcome(one, other),
            Step::Sermon => notice::wedding_sermon(),
            Step::Ask(whom) => {
                let (asked, name, partner) =
                    if whom == 0 { (first, one, other) } else { (second, other, one) };
                self.scene.send(asked, &PriestReplyServerPacket { reply_code: PriestReply::DoYou });
                notice::wedding_question(name, partner)
            }
            Step::Wait(_) => return Err(CalledOff),
            Step::Marry => {
                self.marry(couple)?;
                self.preach(priest, &notice::wedding_done(one, other));
                return Ok(());
            }
        };
        self.preach(priest, &words);
        self.advance(ceremony);
        Ok(())
    }

    fn advance(&mut self, ceremony: Ceremony) {
        let next = Ceremony { step: ceremony.step + 1, since_ms: self.scene.now_ms, ..ceremony };
        self.chapel.ceremony = Some(next);
    }

    pub(super) fn say_i_do(&mut self, session: SessionId) -> Outcome {
        let is_asked = |ceremony: &Ceremony| match STEPS.get(ceremony.step) {
            Some((_, Step::Wait(whom))) => ceremony.couple.get(*whom) == Some(&session),
            _ => false,
        };
        self.advance(self.chapel.ceremony.filter(is_asked).ok_or_else(notice::not_open)?);
        let (player, message) =
            (self.scene.player(session)?, self.scene.words(&notice::wedding_answer()));
        let answer = TalkPlayerServerPacket { player_id: player.id, message };
        self.scene.show(player.tile(), None, &answer);
        Ok(())
    }

    /// Gives both rings and saves both marriages, or does nothing.
    fn marry(&mut self, couple: [SessionId; 2]) -> Result<(), CalledOff> {
        let scene = &mut *self.scene;
        let ring = Some(scene.content.town.wedding.ring).filter(|ring| *ring != 0);
        for session in couple {
            let room = ring.map(|it| {
                scene.ledger().movable(it, 1, Source::Made, Sink::InventoryIgnoringWeight(session))
            });
            if let Err(refusal) = room.transpose().map_err(Refusal::from).and(scene.can_save()) {
                scene.explain(session, Err(refusal));
                return Err(CalledOff);
            }
        }
        let [one, other] = couple;
        for (session, spouse) in [(one, other), (other, one)] {
            let partner = scene.character(spouse)?.name.clone();
            changes::set_marriage(scene, session, Marriage { fiance: String::new(), partner })?;
            if let Some(ring) = ring {
                changes::give_item(scene, session, Cause::Marriage.into(), ring, 1)?;
            }
            let player = scene.player(session)?;
            let effects = vec![PlayerEffect {
                player_id: player.id,
                effect_id: scene.content.town.wedding.effect,
            }];
            scene.show(player.tile(), None, &EffectPlayerServerPacket { effects });
        }
        Ok(())
    }

    fn preach(&mut self, priest: i32, words: &Notice) {
        if let Some(priest) = self.npcs.get_mut(priest) {
            priest.outcry = Some(self.scene.words(words));
        }
    }
}
