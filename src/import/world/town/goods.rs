//! The items that the old servers name in their settings: instruments, the starting kit and wedding
//! items.

use std::collections::BTreeMap;

use eolib::protocol::r#pub::{EifRecord, ItemType};

use crate::content::report::{Place, Report};
use crate::content::town::{MAX_KIT_AMOUNT, MAX_KIT_ROWS, wear_fault, wedding_clothes_fault};
use crate::import::world::formats::ini::Entry;
use crate::import::world::pubs::Pubs;
use crate::import::world::setup::Setup;
use crate::import::world::source::Source;
use crate::import::world::write;
use crate::protocol::MAX_CHAR;

/// The graphic ids of the harp and the guitar, the only instruments that clients have sounds for.
const USUAL_INSTRUMENTS: [i32; 2] = [49, 50];

struct Goods<'a> {
    setup: &'a Setup,
    pubs: &'a Pubs,
    report: &'a mut Report,
}

pub(super) fn to_toml(source: &mut Source, setup: &Setup, pubs: &Pubs) -> String {
    let mut goods = Goods { setup, pubs, report: &mut source.report };
    let table = |name: &str, keys: String| {
        if keys.is_empty() { keys } else { format!("\n[{name}]\n{keys}") }
    };
    let kit = goods.kit_items() + &goods.kit_spells() + &goods.kit_clothes();
    goods.instruments() + &table("kit", kit) + &table("wedding", goods.wedding())
}

impl Goods<'_> {
    /// Writes `instruments`. Both old servers list graphic ids, but we list the weapons that have
    /// them.
    fn instruments(&mut self) -> String {
        let of_eoserv = self.setup.old.given("InstrumentItems").map(|entry| {
            Vec::from_iter(entry.numbers(self.report).into_iter().map(|number| number as i32))
        });
        let of_reoserv =
            self.setup.old.given("bard.instrument_items").and_then(Entry::toml).and_then(|list| {
                let numbers = list.as_array()?.iter().filter_map(toml::Value::as_integer);
                Some(numbers.filter_map(|number| number.try_into().ok()).collect())
            });
        let pictures = of_eoserv.or(of_reoserv).unwrap_or(USUAL_INSTRUMENTS.into());
        let items = self.pubs.items.records::<EifRecord>();
        let instruments =
            items.filter(|(_, it)| it.r#type == ItemType::Weapon && pictures.contains(&it.spec1));
        self.pubs.items.list("instruments", instruments.map(|(id, _)| id))
    }

    /// Returns an item that suits its use, or else `None` after a warning.
    fn suitable(
        &mut self,
        (key, place): (&str, &Place),
        id: i32,
        fault: impl FnOnce(&EifRecord) -> Option<String>,
    ) -> Option<EifRecord> {
        let item = self.pubs.items.record(id);
        let Some(fault) = item.as_ref().map_or(Some("is not in the pub".into()), fault) else {
            return item;
        };
        self.report.warn(place, format!("item {id} in {key} {fault}; it is left out"));
        None
    }

    /// Reads a list such as `1,100;2,5`.
    fn pairs(&mut self, key: &str) -> Vec<([i32; 2], Place)> {
        let Some(entry @ Entry { value, place, .. }) = self.setup.old.given(key) else {
            return Vec::new();
        };
        let mut pairs = Vec::new();
        for part in value.split(';').filter(|part| !part.trim().is_empty()) {
            let numbers = Entry { value: part.into(), ..entry.clone() }.numbers(self.report);
            let fault = match numbers[..] {
                _ if pairs.len() == MAX_KIT_ROWS => format!("is past the limit of {MAX_KIT_ROWS}"),
                [id, number] => {
                    pairs.push(([id as i32, number as i32], place.clone()));
                    continue;
                }
                _ => "is not two numbers".into(),
            };
            self.report.warn(place, format!("{part:?} in {key} {fault}; it is left out"));
        }
        pairs
    }

    fn kit_items(&mut self) -> String {
        let mut amounts = BTreeMap::<i32, i32>::new();
        for ([id, amount], place) in self.pairs("StartItems") {
            let fault = |_: &_| (amount < 1).then(|| format!("has an amount of {amount}"));
            if self.suitable(("StartItems", &place), id, fault).is_some() {
                let total = amounts.entry(id).or_default();
                *total = total.saturating_add(amount).min(MAX_KIT_AMOUNT);
            }
        }
        let items = &self.pubs.items;
        let line = |(id, amount)| {
            items.line(id, |item| format!("{{ item = {item}, amount = {amount} }},"))
        };
        write::list("items", amounts.into_iter().map(line))
    }

    fn kit_spells(&mut self) -> String {
        let mut spells = Vec::new();
        for ([id, level], place) in self.pairs("StartSpells") {
            let mut warn = |fault: &str| {
                self.report.warn(&place, format!("spell {id} in StartSpells {fault}"))
            };
            if !self.pubs.spells.has(id) {
                warn("is not in the pub; it is left out");
                continue;
            }
            if level != 0 {
                warn(&format!("is at level {level}; here it starts at 0"));
            }
            spells.push(id);
        }
        self.pubs.spells.list("spells", spells)
    }

    fn kit_clothes(&mut self) -> String {
        let mut toml = String::new();
        let keys = [("StartEquipFemale", "female_wears"), ("StartEquipMale", "male_wears")];
        for ((theirs, ours), gender) in keys.into_iter().zip(0..) {
            let Some(entry) = self.setup.old.given(theirs) else { continue };
            let (mut worn, mut types) = (Vec::new(), Vec::new());
            for id in
                entry.numbers(self.report).into_iter().map(|id| id as i32).filter(|id| *id != 0)
            {
                let fault = |item: &_| wear_fault(item, gender, &types);
                if let Some(item) = self.suitable((theirs, &entry.place), id, fault) {
                    worn.push(id);
                    types.push(item.r#type);
                }
            }
            toml += &self.pubs.items.list(ours, worn);
        }
        toml
    }

    fn wedding(&mut self) -> String {
        let (setup, mut toml) = (self.setup, String::new());
        let number = |key| {
            let entry = setup.old.given(&format!("marriage.{key}"))?;
            Some(entry.number(&mut Report::default()) as i32).filter(|it| *it > 0)
        };
        let keys = [
            ("ring_item_id", "ring", None),
            ("female_armor_id", "dress", Some(0)),
            ("male_armor_id", "suit", Some(1)),
        ];
        for (theirs, ours, gender) in keys {
            let Some(id) = number(theirs) else { continue };
            let fault = |item: &_| wedding_clothes_fault(item, gender?);
            if self.suitable((theirs, &setup.old.place), id, fault).is_some() {
                toml += &self.pubs.items.line(id, |item| format!("{ours} = {item}"));
            }
        }
        match number("mfx_id") {
            Some(music @ ..=MAX_CHAR) => toml += &format!("music = {music}\n"),
            Some(music) => self.report.warn(
                &setup.old.place,
                format!("mfx_id is {music}, which clients cannot be sent; it is left out"),
            ),
            None => {}
        }
        toml
    }
}
