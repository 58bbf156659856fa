//! Random play against an auditor who sees only the saved batches and what players were told.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::World;
use crate::records::{Belongings, CharacterRecord, MapRecord, MemoryStore, Standing};
use crate::sim::economy::{bank, chests, gear, shop, trade, training};
use crate::sim::{Character, Dice, dice};
use crate::testing::kit::prelude::*;

const NAMES: [&str; 3] = ["ann", "bo", "cy"];
const ITEMS: [i32; 8] = [GOLD, GOLD, ROCK, RELIC, SWORD, RING, POTION, CURSED_HAT];
const AMOUNTS: [i32; 9] = [1, 1, 2, 3, 40, 0, -1, 16_194_277, i32::MAX];
const REFILL: i64 = 50;

type Totals = BTreeMap<i32, i64>;

struct Auditor {
    world: World,
    game: TestGame,
    players: [SessionId; 3],
    dice: Dice,
    store: MemoryStore,
    /// The amount that there should be of each item.
    expected: Totals,
    /// The cases that the test is meant to cover, and that have happened.
    seen: BTreeSet<String>,
}

fn everything(record: &CharacterRecord) -> impl Iterator<Item = (i32, i32)> {
    let Belongings { worn, bank_gold, locker, .. } = record.belongings.clone();
    let worn = worn.into_iter().filter(|item| *item != 0).map(|item| (item, 1));
    record.items.clone().into_iter().chain(locker).chain(worn).chain([(GOLD, bank_gold)])
}

impl Auditor {
    fn new(world: &World, seed: u64) -> Self {
        let mut store = MemoryStore::default();
        for (name, id) in NAMES.into_iter().zip(1..) {
            let items =
                [(GOLD, 3000), (ROCK, 1), (RELIC, 2), (SWORD, 2), (POTION, 30), (CURSED_HAT, 2)]
                    .into();
            let record = Character::create(name.into(), Default::default(), &world.content);
            store.characters.insert(id, (id, CharacterRecord { id, items, ..record }));
        }
        let mut auditor = Self {
            world: world.clone(),
            game: TestGame::new(world, MapRecord::default()),
            players: [SessionId(0); 3],
            dice: dice(seed, 0, 0),
            store,
            expected: Totals::new(),
            seen: BTreeSet::new(),
        };
        auditor.expected = auditor.saved_totals();
        auditor
    }

    fn saved_totals(&self) -> Totals {
        let map = self.store.maps.get(&1).cloned().unwrap_or_default();
        let owned = self.store.characters.values().flat_map(|(_, record)| everything(record));
        let lying = map.ground.iter().map(|stack| (stack.item, stack.amount));
        let mut totals = Totals::from(ITEMS.map(|item| (item, 0)));
        for (item, amount) in
            owned.chain(lying).chain(map.chests.values().flat_map(|chest| chest.items.clone()))
        {
            assert!(amount >= 0);
            *totals.entry(item).or_default() += i64::from(amount);
        }
        totals
    }

    /// Logs in again, as they were saved, the players who have left, died or been cut off.
    fn log_in(&mut self) {
        for (n, name) in NAMES.into_iter().enumerate() {
            if !self.game.map.scene.players.contains_key(&self.players[n]) {
                let saved = self.store.characters[&(n as i32 + 1)].1.clone();
                self.players[n] = self.game.enter_as(name, (5, 5), |record| {
                    *record =
                        CharacterRecord { standing: Standing { hp: 2, ..record.standing }, ..saved }
                });
            }
        }
    }

    fn act(&mut self, player: SessionId, action: Action) {
        // What fell due is audited first, so that the next batch is this action's.
        self.game.input(None);
        self.audit();
        let id = self.game.map.scene.character(player).ok().map(|character| character.id);
        let had = id.map(|id| self.store.characters[&id].1.items.clone()).unwrap_or_default();
        self.game.act(player, action);
        let game = &mut self.game;
        let mut changes: Vec<(&str, i32, i64)> = Vec::new();
        let price =
            |item| self.world.content.shops[0].trades.iter().find(|it| it.item == item).unwrap();
        for ShopBuyServerPacket { bought_item: it, .. } in game.take(player) {
            changes.extend([
                ("buy", it.id, it.amount.into()),
                ("buy", GOLD, -i64::from(it.amount * price(it.id).buy)),
            ]);
        }
        for ShopSellServerPacket { sold_item: left, .. } in game.take(player) {
            let amount = i64::from(had[&left.id] - left.amount);
            changes.extend([
                ("sell", left.id, -amount),
                ("sell", GOLD, amount * i64::from(price(left.id).sell)),
            ]);
        }
        for ShopCreateServerPacket { .. } in game.take(player) {
            changes.extend([("craft", RING, 1), ("craft", POTION, -2), ("craft", GOLD, -5)]);
        }
        for ItemJunkServerPacket { junked_item: it, .. } in game.take(player) {
            changes.push(("junk", it.id, (-it.amount).into()));
        }
        let uses = game
            .take::<ItemReplyServerPacket>(player)
            .into_iter()
            .filter(|it| it.item_type_data.is_some());
        changes.extend(uses.map(|it| ("use", it.used_item.id, -1)));
        changes.extend(
            game.take(player).iter().map(|_: &StatSkillTakeServerPacket| ("learn", GOLD, -10)),
        );
        changes.extend(game.take(player).iter().map(|it: &LockerBuyServerPacket| {
            ("upgrade", GOLD, -1000 * i64::from(it.locker_upgrades))
        }));
        let kills = game
            .take::<NpcSpecServerPacket>(player)
            .into_iter()
            .filter(|it| it.experience.is_some());
        changes.extend(kills.map(|it| ("loot", GOLD, it.npc_killed_data.drop_amount.into())));
        changes.extend(
            game.take(player)
                .iter()
                .filter(|it: &&AvatarReplyServerPacket| it.dead)
                .map(|_| ("death", GOLD, 0)),
        );
        for (cause, item, change) in changes {
            self.seen.insert(cause.into());
            *self.expected.entry(item).or_default() += change;
        }
        self.seen.extend(self.game.names(player));
        self.audit();
    }

    /// Checks the totals after each batch, since a crash may come after any.
    fn audit(&mut self) {
        for batch in std::mem::take(&mut self.game.batches) {
            for change in batch {
                if matches!(change, Change::ChestTimer { timer, .. } if timer.item == GOLD) {
                    *self.expected.entry(GOLD).or_default() += REFILL;
                }
                self.store.apply(change).unwrap();
            }
            assert_eq!(self.saved_totals(), self.expected);
        }
        assert_eq!(self.saved_totals(), self.expected);
        for player in self.game.map.scene.players.values() {
            let (saved, holdings) =
                (&self.store.characters[&player.character.id].1, &player.character.holdings);
            assert_eq!(
                (&saved.items, &saved.belongings),
                (&holdings.items().collect(), holdings.belongings())
            );
        }
    }

    fn turn(&mut self) {
        self.log_in();
        let dice = &mut self.dice;
        let [player, other] = [(); 2].map(|()| *self.players.choose(dice).unwrap());
        let (item, amount) = (*ITEMS.choose(dice).unwrap(), *AMOUNTS.choose(dice).unwrap());
        let (side, timestamp) = (dice.random_range(0..2), self.game.timestamp());
        let uid = self.game.ground().choose(dice).map_or(0, |stack| stack.0);
        let (roll, opens) = (dice.random_range(0..28), dice.random_bool(0.8));
        // Now and then the window is not the one that the request needs.
        let dialog = match (roll, opens) {
            (0..=2, true) => self.game.talk(player, SMITH),
            (3..=5, true) => self.game.talk(player, BANKER),
            (6, true) => self.game.talk(player, SAGE),
            (7..=8, true) => {
                (self.act(player, Action::Bank(bank::Request::OpenLocker(LOCKER))), 0).1
            }
            (9..=10, true) => (self.act(player, Action::Chest(chests::Request::Open(CHEST))), 0).1,
            (17..=20, true) => (self.game.open_trade(other, player), 0).1,
            _ => self.game.dialog(player),
        };
        let action = match roll {
            0 => Action::Shop(shop::Request::Buy { dialog, item, amount }),
            1 => Action::Shop(shop::Request::Sell { dialog, item, amount }),
            2 => Action::Shop(shop::Request::Craft { dialog, item: RING }),
            3 => Action::Bank(bank::Request::Deposit { dialog, gold: amount }),
            4 => Action::Bank(bank::Request::Withdraw { dialog, gold: amount }),
            5 => Action::Bank(bank::Request::Upgrade),
            6 => Action::Training(training::Request::Learn { dialog, spell: MEND }),
            7 => Action::Bank(bank::Request::Put { tile: LOCKER, item, amount }),
            8 => Action::Bank(bank::Request::Take { tile: LOCKER, item }),
            9 => Action::Chest(chests::Request::Put { tile: CHEST, item, amount }),
            10 => Action::Chest(chests::Request::Take { tile: CHEST, item }),
            11 => Action::Drop { item, amount, tile: None },
            12 => Action::PickUp { uid },
            13 => Action::Junk { item, amount: amount.min(2) },
            14 => Action::Gear(gear::Request::Wear { item, side }),
            15 => Action::Gear(gear::Request::TakeOff { item, side }),
            16 => Action::Use { item: POTION },
            17..=19 => Action::Trade(trade::Request::Offer { item, amount }),
            20 => Action::Trade(trade::Request::Retract { item }),
            21..=24 => Action::Trade(trade::Request::Agree(true)),
            25..=26 => {
                self.game.place(other, (5, if side == 0 && other != player { 6 } else { 5 }));
                self.game
                    .map
                    .scene
                    .players
                    .values_mut()
                    .for_each(|player| player.character.standing.hp = 1);
                Action::Attack { direction: Direction::Down, timestamp }
            }
            _ => return self.disturb(player),
        };
        self.act(player, action);
        self.game.place_if_here(other, (5, 5));
        self.game.now_ms += 1000;
    }

    fn disturb(&mut self, player: SessionId) {
        let trouble = ["disconnect", "crash", "stall"].choose(&mut self.dice).unwrap();
        self.seen.insert(trouble.to_string());
        self.audit();
        match *trouble {
            "disconnect" => self.game.leave(player),
            "crash" => {
                let now_ms = self.game.now_ms;
                self.game = TestGame::new(
                    &self.world,
                    self.store.maps.get(&1).cloned().unwrap_or_default(),
                );
                (self.game.now_ms, self.players) = (now_ms, [SessionId(0); 3]);
            }
            _ => {
                self.game.store = Health::Behind;
                (0..5).for_each(|_| self.turn());
                self.game.store = Health::Keeping;
            }
        }
    }
}

impl TestGame {
    fn place_if_here(&mut self, session: SessionId, tile: (i32, i32)) {
        if self.map.scene.players.contains_key(&session) {
            self.place(session, tile);
        }
    }
}

#[test]
fn every_total_changes_only_by_what_was_spawned_bought_crafted_or_destroyed() {
    let world = TestWorld::town()
        .set("rules.item_expiry_seconds", 0)
        .set("rules.drop_owner", "'killer'")
        .map("pk", true)
        .map("chests", format!("[{{ at = [4, 5], refills = [{{ item = 'Gold', amount = {REFILL}, minutes = 1 }}] }}]"))
        .spawn_with("Pinata", (5, 6), "speed = 7, respawn_seconds = 40")
        .world();
    let mut seen = BTreeSet::new();
    for seed in 0..40 {
        println!("seed {seed}");
        let mut auditor = Auditor::new(&world, seed);
        (0..500).for_each(|_| auditor.turn());
        seen.extend(auditor.seen);
    }
    let covered = "buy sell craft junk use learn upgrade loot death disconnect crash stall Trade_Use Item_Drop Item_Get \
                   Bank_Reply Locker_Reply Locker_Get Chest_Reply Chest_Get Paperdoll_Agree Paperdoll_Remove";
    assert_eq!(Vec::from_iter(covered.split(' ').filter(|what| !seen.contains(*what))), [""; 0]);
}

#[test]
fn a_transfer_whose_credit_fails_is_refused_and_leaves_its_source_as_it_was() {
    use super::{Refusal, Sink, Source};
    let refill = "[{ at = [4, 5], refills = [{ item = 'Gold', amount = 1, minutes = 1 }] }]";
    let mut game = TestWorld::town().map("chests", refill).start();
    let ann = game.enter_as("ann", (5, 5), |record| {
        (record.items, record.belongings.locker) = ([(GOLD, 9)].into(), [(GOLD, 1)].into());
        (record.belongings.bank_gold, record.belongings.worn[0]) = (1, GOLD);
    });
    game.act(ann, Action::Chest(chests::Request::Open(CHEST)));
    for amount in [1, 2] {
        game.act(ann, Action::Drop { item: GOLD, amount, tile: None });
    }
    let (before, no_such_slot) = (game.map.state_hash(), Sink::Worn(ann, 99));
    for source in [
        Source::Inventory(ann),
        Source::Worn(ann, 0),
        Source::Bank(ann),
        Source::Locker(ann),
        Source::Chest(CHEST),
        Source::Ground { uid: 1 },
        Source::Ground { uid: 2 },
    ] {
        assert_eq!(
            game.map.scene.ledger().movable(GOLD, 1, source, no_such_slot),
            Ok(1),
            "{source:?}"
        );
        let refusal = game
            .map
            .scene
            .ledger()
            .transfer(crate::records::Cause::Gear, GOLD, 1, source, no_such_slot)
            .unwrap_err();
        assert_eq!(
            (refusal, game.map.scene.ledger().saves.mark()),
            (Refusal::Nothing, (0, 0)),
            "{source:?}"
        );
        assert_eq!(game.map.state_hash(), before, "{source:?}");
        assert_eq!(game.map.scene.ground.tiles().on(at(5, 5)).count(), 2, "{source:?}");
    }
}
