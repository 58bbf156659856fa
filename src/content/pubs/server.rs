//! The classic server pubs, as other servers read them.
//!
//! They are written here because eolib counts a text's length in UTF-8.

use std::collections::{BTreeMap, BTreeSet};

use eolib::protocol::r#pub::NpcType;

use crate::content::drops::Circumstances;
use crate::content::files::Files;
use crate::content::pubs::schema::NPCS;
use crate::content::services::{MAX_INGREDIENTS, MAX_NEEDS, Patrons, Skill, Trade};
use crate::content::town::{Home, QUESTIONS};
use crate::content::{Content, Spot};
use crate::protocol::{self, MAX_CHAR, count, text};

struct Writer(Vec<u8>);

impl Writer {
    /// Writes numbers, each given as `(width in bytes, value)`.
    fn numbers(&mut self, numbers: impl IntoIterator<Item = (usize, i32)>) {
        for (bytes, number) in numbers {
            self.0.extend(protocol::encode::<4>(number).iter().take(bytes));
        }
    }

    fn text(&mut self, words: &str) {
        let bytes = text::to_bytes(words);
        self.numbers([(1, count(bytes.len()))]);
        self.0.extend(bytes);
    }

    /// Writes a spot, with map 0 for none.
    fn spot(&mut self, spot: Option<Spot>) {
        let Spot { map, tile } = spot.unwrap_or_default();
        self.numbers([(2, map), (1, tile.x), (1, tile.y)]);
    }

    fn heading(&mut self, behavior: i32, name: &str, patrons: Patrons) {
        self.numbers([(2, behavior)]);
        self.text(name);
        self.numbers([patrons.min_level, patrons.max_level, patrons.class].map(|it| (1, it)));
    }
}

fn padded<T: Copy + Default>(list: &[T], length: usize) -> impl Iterator<Item = T> {
    (0..length).map(|position| list.get(position).copied().unwrap_or_default())
}

impl Content {
    /// Returns the five server pubs, and a message for each thing that their format cannot express.
    pub fn server_pubs(&self) -> (Files, Vec<String>) {
        let mut losses = Vec::new();
        let files = [
            ("dtd001.edf", self.drop_pub(&mut losses)),
            ("dts001.esf", self.shop_pub(&mut losses)),
            ("dsm001.emf", self.trainer_pub(&mut losses)),
            ("din001.eid", self.inn_pub(&mut losses)),
            ("ttd001.etf", self.talk_pub(&mut losses)),
        ];
        for map in self.maps.values().filter(|map| !map.not_in_file.is_empty()) {
            let keys = Vec::from_iter(map.not_in_file.iter().copied()).join(", ");
            losses.push(format!("the file of map {} cannot hold its {keys}; other servers get the file's own spawns, at all times", map.id));
        }
        let files = files.map(|(name, file)| (format!("pub/{name}"), file.0.into()));
        (files.into(), losses)
    }

    fn drop_pub(&self, losses: &mut Vec<String>) -> Writer {
        let (mut file, mut joined, mut plain) = (Writer(b"EDF".into()), Vec::new(), Vec::new());
        for (&id, kind) in &self.npcs {
            let groups = self.loot_groups(kind, &Circumstances::default());
            let Some(group) = groups.first() else { continue };
            if let Some((map, _)) = group.maps.first().filter(|_| groups.len() > 1) {
                losses.push(format!("NPC {id} drops differently from map to map, but a pub has one table for it; those of map {map} are written"));
            }
            let rolls = group.loot.rolls.iter().filter(|(roll, _)| !roll.rows.is_empty());
            joined.extend((rolls.count() > 1).then_some(id));
            plain.extend(group.loot.odds().iter().any(|it| it.terms(self).is_some()).then_some(id));
            let rows = group.loot.as_one_table();
            if !rows.is_empty() {
                file.numbers([(2, id), (2, count(rows.len()))]);
                file.numbers(
                    rows.iter()
                        .flat_map(|it| [(2, it.item), (3, it.min), (3, it.max), (2, it.rate)]),
                );
            }
        }
        for (npcs, loss) in [
            (
                joined,
                "a pub has one table for each NPC, so several rolls are joined and give one item at most",
            ),
            (
                plain,
                "a pub has no conditions, sure_by or each_player, so rows with conditions are left out",
            ),
        ] {
            let Some((first, others)) = npcs.split_first() else { continue };
            let others = (!others.is_empty()).then(|| format!(" and {} more", others.len()));
            losses.push(format!("{loss}, for NPC {first}{}", others.unwrap_or_default()));
        }
        file
    }

    fn talk_pub(&self, losses: &mut Vec<String>) -> Writer {
        let mut file = Writer(b"ETF".into());
        for (&id, kind) in self.npcs.iter().filter(|(_, kind)| !kind.first_phase.talk.is_empty()) {
            let lines = Vec::from_iter(kind.first_phase.talk.iter().take(MAX_CHAR as usize));
            if lines.len() < kind.first_phase.talk.len() {
                losses.push(format!(
                    "NPC {id} has more lines than a pub holds; the first {MAX_CHAR} are written"
                ));
            }
            let percent = (kind.talk_chance * 100.0).round() as i32;
            let percent = percent.max((kind.talk_chance > 0.0).into());
            file.numbers([(2, id), (1, percent), (1, count(lines.len()))]);
            lines.iter().for_each(|line| file.text(line));
        }
        file
    }

    fn shop_pub(&self, losses: &mut Vec<String>) -> Writer {
        let mut file = Writer(b"ESF".into());
        for (behavior, shop) in
            self.by_behavior(&self.shops, NpcType::Shop, |it| (&it.name, &it.npcs), losses)
        {
            file.heading(behavior, &shop.name, shop.patrons);
            file.numbers([(2, count(shop.trades.len())), (1, count(shop.crafts.len()))]);
            for &Trade { item, buy, sell, max_amount } in &shop.trades {
                file.numbers([(2, item), (3, buy), (3, sell), (1, max_amount)]);
            }
            for craft in &shop.crafts {
                let parts = padded(&craft.ingredients, MAX_INGREDIENTS);
                file.numbers([(2, craft.item)]);
                file.numbers(parts.flat_map(|(item, amount)| [(2, item), (1, amount)]));
            }
        }
        file
    }

    fn trainer_pub(&self, losses: &mut Vec<String>) -> Writer {
        let mut file = Writer(b"EMF".into());
        for (behavior, trainer) in
            self.by_behavior(&self.trainers, NpcType::Trainer, |it| (&it.name, &it.npcs), losses)
        {
            file.heading(behavior, &trainer.name, trainer.patrons);
            file.numbers([(2, count(trainer.skills.len()))]);
            for &Skill { spell, price, level, class, ref needs, stats } in &trainer.skills {
                file.numbers([(2, spell), (1, level), (1, class), (4, price)]);
                file.numbers(padded(needs, MAX_NEEDS).chain(stats).map(|it| (2, it)));
            }
        }
        file
    }

    fn inn_pub(&self, losses: &mut Vec<String>) -> Writer {
        // A pub has only one default home, which is stored under behaviour id 0.
        let (default, others): (Vec<&Home>, Vec<_>) = (self.town.homes.iter())
            .partition(|home| home.from_level == Some(0) && home.npcs.is_empty());
        for Home { name, from_level, .. } in others.iter().filter(|home| !home.npcs.is_empty()) {
            losses.extend(from_level.map(|level| {
                format!("inn {name:?} is the home from level {level}, which a pub cannot say")
            }));
        }
        let kept = self.by_behavior(&others, NpcType::Inn, |it| (&it.name, &it.npcs), losses);
        let mut file = Writer(b"EID".into());
        for (behavior, home) in default.iter().map(|home| (0, home)).chain(kept) {
            file.numbers([(2, behavior)]);
            file.text(&home.name);
            file.spot(Some(home.spawn));
            file.spot(home.room);
            file.numbers([(1, home.later_spawn.is_some().into())]);
            file.spot(home.later_spawn);
            let asked = Vec::from_iter(home.questions.iter().map(|(ask, answer)| [&**ask, answer]));
            padded(&asked, QUESTIONS).flatten().for_each(|words| file.text(words));
        }
        file
    }

    /// Indexes tables by their NPCs' behaviour ids. If several tables share an id, the first wins.
    fn by_behavior<'a, T>(
        &self,
        tables: &'a [T],
        wanted: NpcType,
        heading: fn(&T) -> (&String, &BTreeSet<i32>),
        losses: &mut Vec<String>,
    ) -> BTreeMap<i32, &'a T> {
        let (what, mut keyed) = (NPCS.word("type", wanted.into()), BTreeMap::new());
        for table in tables {
            let (name, npcs) = heading(table);
            if npcs.is_empty() {
                losses.push(format!("{what} {name:?} has no NPC, and so no behavior to be filed under; it is left out"));
            }
            for kind in npcs.iter().filter_map(|id| self.npcs.get(id)) {
                keyed.entry(kind.record.behavior_id).or_insert(table);
            }
        }
        for (id, kind) in self.npcs.iter().filter(|(_, kind)| kind.record.r#type == wanted) {
            let behavior = kind.record.behavior_id;
            let opened = keyed.get(&behavior).map(|table| heading(table));
            if let Some((name, _)) = opened.filter(|(_, npcs)| !npcs.contains(id)) {
                losses.push(format!(
                    "NPC {id} shares behavior {behavior} with the keeper of {what} {name:?}, so on other servers it opens that {what}; give it a behavior of its own"
                ));
            }
        }
        keyed
    }
}
