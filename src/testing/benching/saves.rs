//! A real store, on an SQLite file with full sync.

use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use crate::content::settings::Database;
use crate::protocol::geometry::at;
use crate::records::*;
use crate::store::Store;

pub struct Saves {
    store: Store,
    runtime: Runtime,
    kills: i32,
    _folder: TempDir,
}

impl Saves {
    pub fn open() -> Self {
        // The system's temporary folder is avoided, since it may be in memory.
        let folder = TempDir::new_in(std::env::current_exe().unwrap().parent().unwrap()).unwrap();
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let database = Database::File(folder.path().join("bench.db"));
        let (store, writer) = runtime.block_on(Store::open(&database)).unwrap();
        runtime.spawn(writer.run());
        let saves = Self { store, runtime, kills: 0, _folder: folder };
        let character = CharacterRecord { name: "ann".into(), ..CharacterRecord::default() };
        saves.ask(Query::CreateAccount(AccountRecord::default()));
        saves.ask(Query::CreateCharacter { account: 1, character: character.into(), at_ms: 0 });
        saves
    }

    fn ask(&self, query: Query) -> Answer {
        self.runtime.block_on(self.store.ask(query)).unwrap()
    }

    /// Makes one commit, with a batch for each kill and one for picking up its drop.
    pub fn loot(&mut self, kills: usize) {
        let mut last = 0;
        for _ in 0..kills {
            self.kills += 1;
            let (character, map, serial) = (1, 1, self.kills.into());
            let item = GroundRecord {
                serial,
                item: 1,
                amount: 1,
                tile: at(2, 3),
                owner: character,
                protected_until_ms: 0,
                dropped_at_ms: 0,
                npc: 1,
            };
            let killer = Credit { character, name: "ann".into() };
            let drops = vec![(item, killer.clone())];
            let progress = Progress { experience: self.kills, ..Progress::default() };
            let (stack, purse) =
                (Holder::Ground { map, serial }, Holder::Character(character, Pocket::Inventory));
            let row = |cause: Cause, from, to| Move {
                by: character,
                ..Move::new(0, cause.into(), (1, 1), from, to)
            };
            self.store.save(vec![
                Change::GroundPut { map, item },
                row(Cause::Loot, Holder::Nobody, stack.clone()).into(),
                Change::Progress { character, progress },
                Change::Kill(Kill { at_ms: 0, map, npc: 1, killer, experience: 1, drops }),
            ]);
            last = self.store.save(vec![
                Change::GroundAmount { map, serial, amount: 0 },
                Change::Holding { character, item: 1, amount: self.kills },
                row(Cause::Pickup, stack, purse).into(),
            ]);
        }
        self.runtime.block_on(self.store.committed().wait_for(|number| *number >= last)).unwrap();
    }

    /// Returns the serial number of the last drop, as the database has it.
    pub fn last_serial(&self) -> i64 {
        match self.ask(Query::Map { id: 1 }) {
            Answer::Map(saved) => saved.last_serial,
            _ => 0,
        }
    }
}
