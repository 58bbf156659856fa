//! The ways to items and spells but for drops and quests.

use std::rc::Rc;

use eolib::protocol::r#pub::ItemType;

use super::{Builder, EXPERIENCE, FIANCE, PRIEST, RECYCLER};
use crate::content::GOLD;
use crate::content::services::Patrons;
use crate::report::facts::{Fact, How};
use crate::report::titles;

fn served(npc: i32, patrons: Patrons) -> [Fact<'static>; 3] {
    [Fact::Meets(npc), Fact::Level(patrons.min_level), Fact::OfClass(patrons.class)]
}

impl Builder<'_, '_> {
    pub(super) fn goods(&mut self) {
        let kit = &self.content.town.kit;
        let items = kit.items.keys().chain(kit.worn.iter().flatten()).map(|id| Fact::Item(*id));
        for given in items.chain(kit.spells.keys().map(|id| Fact::Spell(*id))) {
            self.graph.link(given, &[]);
        }
        self.uses();
        self.chests();
        self.shops();
        self.trainers();
        self.wedding();
    }

    fn uses(&mut self) {
        let Self { content, graph, .. } = self;
        for (&id, item) in &content.items {
            match item.r#type {
                ItemType::Key => graph.link(Fact::Key(item.spec1), &[Fact::Item(id)]),
                ItemType::ExpReward => graph.link(EXPERIENCE, &[Fact::Item(id)]),
                _ => {}
            }
        }
        for (&id, materials) in &content.recycling {
            let words = format!("recycling {} gives it", titles::item(content, id));
            let how = Rc::new(How { words, place: content.item_places.get(&id).cloned() });
            for material in materials {
                let mut needs = vec![Fact::Item(id), RECYCLER];
                if material.chance <= 0.0 || *material.amount.end() == 0 {
                    needs = vec![Fact::Other("its chance or its amount is 0")];
                }
                graph.add(Fact::Item(material.item), &needs, &how);
            }
        }
    }

    fn chests(&mut self) {
        let Self { content, floors, graph } = self;
        for (floor, map) in floors.0.values().map(|floor| (floor, floor.map)) {
            for (tile, chest) in map.fixtures.chests() {
                let words =
                    format!("the chest at {} holds it", titles::spot(content, map.id, tile));
                let how = How::new(words, map.place.on_line(chest.line));
                let mut sides = floor.areas_beside(tile);
                sides.extend(floor.area(tile));
                if sides.is_empty() {
                    sides.insert(Fact::Other("nobody can stand beside that chest"));
                }
                for side in sides {
                    let key = (chest.key > 0).then_some(Fact::Key(chest.key));
                    let needs = Vec::from_iter([side].into_iter().chain(key));
                    chest
                        .refills
                        .iter()
                        .for_each(|it| graph.add(Fact::Item(it.item), &needs, &how));
                }
            }
        }
    }

    fn shops(&mut self) {
        let Self { content, graph, .. } = self;
        for (position, shop) in content.shops.iter().enumerate() {
            let open = Fact::Shop(position);
            shop.npcs.iter().for_each(|npc| graph.link(open, &served(*npc, shop.patrons)));
            let how = |verb: &str, list, item| {
                How::new(
                    format!("the shop {:?} {verb} it", shop.name),
                    shop.places.of_row(list, item),
                )
            };
            for trade in &shop.trades {
                let item = Fact::Item(trade.item);
                if trade.buy > 0 {
                    graph.add(
                        item,
                        &[open, Fact::Purse(trade.buy)],
                        &how("sells", "trades", trade.item),
                    );
                }
                if trade.sell > 0 {
                    graph.link(Fact::Item(GOLD), &[open, item]);
                }
            }
            for craft in &shop.crafts {
                let parts = craft.ingredients.iter().map(|(item, _)| Fact::Item(*item));
                let needs = Vec::from_iter([open].into_iter().chain(parts));
                graph.add(Fact::Item(craft.item), &needs, &how("crafts", "crafts", craft.item));
            }
        }
    }

    fn trainers(&mut self) {
        for trainer in &self.content.trainers {
            for (npc, skill) in
                trainer.npcs.iter().flat_map(|it| trainer.skills.iter().map(move |s| (it, s)))
            {
                let mut needs = Vec::from(served(*npc, trainer.patrons));
                needs.extend([Fact::Level(skill.level), Fact::OfClass(skill.class)]);
                needs.push(Fact::Purse(skill.price));
                needs.extend(skill.needs.iter().map(|spell| Fact::Spell(*spell)));
                self.graph.link(Fact::Spell(skill.spell), &needs);
            }
        }
    }

    fn wedding(&mut self) {
        let (wedding, rules) = (&self.content.town.wedding, &self.content.rules.society);
        let dressed = Fact::Other("nobody can get the clothes for one");
        for clothes in &wedding.clothes {
            clothes.iter().for_each(|item| self.graph.link(dressed, &[Fact::Item(*item)]));
            if clothes.is_empty() {
                self.graph.link(dressed, &[]);
            }
        }
        let mut needs = vec![PRIEST, FIANCE, dressed, Fact::Level(rules.wedding_level)];
        if !rules.has_marriage {
            needs = vec![Fact::Other("rules.marriage is off")];
        }
        if wedding.ring != 0 {
            let how = Rc::new(How { words: "a wedding gives it".into(), place: None });
            self.graph.add(Fact::Item(wedding.ring), &needs, &how);
        }
    }
}
