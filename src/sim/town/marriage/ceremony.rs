//! A wedding, from the priest's first words to the rings. Nothing is saved before its last step.

use eolib::protocol::net::server::*;
use serde::{Deserialize, Serialize};

use crate::content::notice::{self, Notice};
use crate::protocol::text;
use crate::records::Marriage;
use crate::sim::ledger::{Sink, Source};
use crate::sim::{MapSim, SessionId};

/// In the client's own files.
const HEARTS: i32 = 1;

#[derive(Clone, Copy)]
enum Step {
    Gather,
    Welcome,
    Sermon,
    /// Of the first or the second of the couple.
    Ask(usize),
    /// Their "I do" skips it; if it falls due, the wedding is off.
    Wait(usize),
    Marry,
}

/// Each with the seconds that pass before it.
const STEPS: [(i64, Step); 8] = [
    (0, Step::Gather),
    (15, Step::Welcome),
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
    /// A kind.
    priest: i32,
    /// The position of the next step.
    step: usize,
    since_ms: i64,
}

impl MapSim {
    pub(super) fn begin_ceremony(&mut self, couple: [SessionId; 2], priest: i32) -> Option<()> {
        self.chapel.ceremony = Some(Ceremony { couple, priest, step: 0, since_ms: self.now_ms });
        self.run_ceremony()
    }

    pub(super) fn run_ceremony(&mut self) -> Option<()> {
        let ceremony = self.chapel.ceremony.take()?;
        if self.officiate(ceremony).is_none() {
            for session in ceremony.couple {
                self.refuse::<()>(session, notice::wedding_is_off());
            }
        }
        Some(())
    }

    /// Takes the step that is due, and puts back what is left. `None` calls the wedding off.
    fn officiate(&mut self, ceremony: Ceremony) -> Option<()> {
        let Ceremony { couple, priest, step, since_ms } = ceremony;
        let priest = self.priest_before(couple, priest).filter(|_| self.are_engaged(couple))?.index;
        let (seconds, step) = *STEPS.get(step)?;
        if self.now_ms < since_ms + 1000 * seconds {
            self.chapel.ceremony = Some(ceremony);
            return Some(());
        }
        let [one, other] = couple.map(|it| Some(text::capitalized(&self.character(it)?.name)));
        let (one, other) = (one?, other?);
        let words = match step {
            Step::Gather => {
                let mfx_id = self.content.town.wedding.music;
                (mfx_id > 0).then(|| self.show_everyone(&JukeboxPlayerServerPacket { mfx_id }));
                notice::wedding_begins(one, other)
            }
            Step::Welcome => notice::wedding_welcome(one, other),
            Step::Sermon => notice::wedding_sermon(),
            Step::Ask(whom) => {
                self.priest_says(*couple.get(whom)?, PriestReply::DoYou);
                let (name, partner) = if whom == 0 { (one, other) } else { (other, one) };
                notice::wedding_question(name, partner)
            }
            Step::Wait(_) => return None,
            Step::Marry => {
                self.marry(couple)?;
                self.preach(priest, &notice::wedding_done(one, other));
                return Some(());
            }
        };
        self.preach(priest, &words);
        self.go_on(ceremony);
        Some(())
    }

    fn go_on(&mut self, ceremony: Ceremony) {
        let next = Ceremony { step: ceremony.step + 1, since_ms: self.now_ms, ..ceremony };
        self.chapel.ceremony = Some(next);
    }

    pub(super) fn say_i_do(&mut self, session: SessionId) -> Option<()> {
        let is_asked = |ceremony: &Ceremony| match STEPS.get(ceremony.step) {
            Some((_, Step::Wait(whom))) => ceremony.couple.get(*whom) == Some(&session),
            _ => false,
        };
        let Some(ceremony) = self.chapel.ceremony.filter(is_asked) else {
            return self.refuse(session, notice::not_open());
        };
        self.go_on(ceremony);
        let player = self.players.get(&session)?;
        let message = self.words(&notice::wedding_answer());
        self.show(player.tile(), None, &TalkPlayerServerPacket { player_id: player.id, message })
    }

    /// Both rings and both marriages, or nothing.
    fn marry(&mut self, couple: [SessionId; 2]) -> Option<()> {
        let ring = Some(self.content.town.wedding.ring).filter(|ring| *ring != 0);
        for session in couple {
            let room = ring.map(|ring| self.movable(ring, 1, Source::Made, Sink::Burden(session)));
            self.or_explain(session, room.transpose().and(self.can_save()))?;
        }
        let [one, other] = couple;
        for (session, spouse) in [(one, other), (other, one)] {
            let partner = self.character(spouse)?.name.clone();
            self.set_marriage(session, Marriage { fiance: String::new(), partner });
            if let Some(ring) = ring {
                self.give_item(session, ring, 1).ok()?;
            }
            let player = self.players.get(&session)?;
            let effects = vec![PlayerEffect { player_id: player.id, effect_id: HEARTS }];
            self.show(player.tile(), None, &EffectPlayerServerPacket { effects });
        }
        Some(())
    }

    fn preach(&mut self, priest: i32, words: &Notice) -> Option<()> {
        self.npcs.get_mut(priest)?.outcry = Some(self.words(words));
        Some(())
    }
}
