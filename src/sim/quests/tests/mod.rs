mod bargains;
pub(super) mod cost;
mod dialects;
mod dialogs;
mod fork;
mod language;
mod prices;
mod recycler;
mod safety;
mod search;

use super::{Request, Trigger};
use crate::content::Spot;
use crate::records::QuestProgress;
use crate::testing::kit::prelude::*;

/// The indexes of two quest NPCs, whose behaviour ids are 1 and 2.
const ADA: i32 = NEXT_NPC;
const BEN: i32 = NEXT_NPC + 1;

/// The id of a kind of NPC that dies at a blow.
const PINATA: i32 = 5;

/// Builds the town with these quests. A script without a main block gets one.
fn setup(scripts: &[(i32, &str)]) -> TestWorld {
    with_speakers(scripts, [1, 2])
}

fn with_speakers(scripts: &[(i32, &str)], behaviors: [i32; 2]) -> TestWorld {
    let entry = |(id, script): &(i32, &str)| {
        let main = format!("main {{ questname \"Q{id}\" }}");
        let main = if script.contains("main {") { "" } else { &main };
        format!("{{ id = {id}, script = '''{main} {script}''' }},")
    };
    let setup = TestWorld::town()
        .set("quest", format!("[{}]", String::from_iter(scripts.iter().map(entry))));
    ["Ada", "Ben"].into_iter().zip(behaviors).zip(3..).fold(setup, |setup, ((name, id), x)| {
        let keys = format!("name = '{name}', type = 'quest', behavior = {id}");
        setup.npc(&keys).spawn_with(name, (x, 2), "speed = 7")
    })
}

/// Starts a game in which Ann has talked to Ada, and so begun this script as quest 1.
fn begun(script: &str, items: &[(i32, i32)]) -> (TestGame, SessionId) {
    let (mut game, ann) = setup(&[(1, script)]).with_ann(items);
    assert!(game.map.scene.content.quests.playable(1).is_some(), "{script}");
    game.talk_to(ann, ADA);
    (game, ann)
}

impl TestGame {
    fn talk_to(&mut self, session: SessionId, npc_index: i32) {
        self.act(session, Action::Quest(Request::Talk { npc_index, quest: 0 }));
    }

    /// Answers the open dialog of quest 1.
    fn reply(&mut self, session: SessionId, link: Option<i32>) {
        let dialog = self.dialog(session);
        self.act(session, Action::Quest(Request::Answer { dialog, quest: 1, link }));
    }

    /// Takes the lines of each dialog that has arrived.
    fn pages(&mut self, session: SessionId) -> Vec<String> {
        let lines = |dialog: QuestDialogServerPacket| {
            Vec::from_iter(dialog.dialog_entries.into_iter().map(|entry| entry.line)).join("|")
        };
        self.take(session).into_iter().map(lines).collect()
    }

    fn state(&self, session: SessionId, quest: i32) -> &str {
        self.progress_in(session, quest).map_or("", |progress| &progress.state)
    }

    /// Walks a step down and a step back.
    fn pace(&mut self, session: SessionId) {
        self.walk(session, Direction::Down);
        self.walk(session, Direction::Up);
    }

    /// Logs Ann out and in again, with her items and quests.
    fn relog(&mut self, session: SessionId) -> SessionId {
        let holdings = self.character(session).holdings.clone();
        self.leave(session);
        self.enter_as("ann", (5, 5), |record| {
            record.items = holdings.items().collect();
            record.belongings = holdings.belongings().clone();
        })
    }

    fn saves_of_quests(&self) -> usize {
        self.changes().filter(|change| matches!(change, Change::Quest { .. })).count()
    }
}

fn spot(map: i32, x: i32, y: i32) -> Spot {
    Spot { map, tile: at(x, y) }
}

fn at_state(state: &str) -> QuestProgress {
    QuestProgress { state: state.into(), ..QuestProgress::default() }
}
