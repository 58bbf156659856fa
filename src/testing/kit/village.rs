//! The village preset: an inn, a barber, a lawyer, a priest and a jukebox.

use super::TestWorld;

// The indexes of the village's NPCs.
pub(crate) const HOST: i32 = 1;
pub(crate) const BARBER: i32 = 2;
pub(crate) const LAWYER: i32 = 3;
pub(crate) const PRIEST: i32 = 4;

pub(crate) const HARP: i32 = 6;
pub(crate) const BAND: i32 = 7;
pub(crate) const GOWN: i32 = 8;

const HOMES: &str = r#"[
    { key = "port", name = "Port", spawn = [2, 9, 9], room = [2, 3, 3], npcs = ["Host"], questions = [
        { ask = "Où?", answer = "Là" }, { ask = "Tides?", answer = "2" },
    ] },
    { name = "Hill", spawn = [2, 20, 20] },
]"#;

impl TestWorld {
    /// Adds the village, whose ids clash with the town's. A player on (5, 5) sees all its NPCs, and
    /// has a jukebox to the left.
    pub fn with_village(self) -> Self {
        let folk =
            [("Host", "inn"), ("Barber", "barber"), ("Lawyer", "lawyer"), ("Priest", "priest")];
        let setup = folk.into_iter().zip(4..).fold(self, |setup, ((name, kind), x)| {
            let setup = setup.npc(&format!("name = '{name}', type = '{kind}'"));
            setup.spawn_with(name, (x, 2), "speed = 7")
        });
        let items = "{ id = 6, name = 'Harp', type = 'weapon', spec1 = 49 },
        { id = 7, name = 'Band', type = 'ring' }, { id = 8, name = 'Gown', type = 'armor' },";
        setup
            .items(items)
            .set("spell", "[{ id = 1, name = 'Bard', type = 'bard' }]")
            .set("instruments", "['Harp']")
            .set("home", HOMES)
            .map("legend", "{ J.tile = 'jukebox' }")
            .draw('J', [(4, 5)])
    }
}
