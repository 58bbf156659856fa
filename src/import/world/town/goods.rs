//! What the old servers' settings say of instruments and other special items, of new characters, and
//! of weddings.

use std::collections::BTreeMap;

use eolib::protocol::r#pub::{EifRecord, ItemType};

use crate::content::report::{Place, Report};
use crate::content::town::{
    FACINGS, MAX_KIT_AMOUNT, MAX_KIT_ROWS, MAX_WEDDING_WAIT_SECONDS, wear_fault,
    wedding_clothes_fault,
};
use crate::import::world::formats::ini::Entry;
use crate::import::world::pubs::Pubs;
use crate::import::world::settings::Server;
use crate::import::world::setup::Setup;
use crate::import::world::source::Source;
use crate::import::world::write;
use crate::protocol::{MAX_CHAR, MAX_SHORT};

/// The graphic ids of the harp and the guitar, the only instruments that clients have sounds for.
const USUAL_INSTRUMENTS: [i32; 2] = [49, 50];

/// The keys of a wedding's ring, dress, suit and music.
const ETHEOS_WEDDING: [&str; 4] =
    ["WeddingRing", "WeddingOutfitFemale", "WeddingOutfitMale", "WeddingMusic"];
const REOSERV_WEDDING: [&str; 4] = [
    "marriage.ring_item_id",
    "marriage.female_armor_id",
    "marriage.male_armor_id",
    "marriage.mfx_id",
];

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
    let kit = goods.kit_items() + &goods.kit_spells() + &goods.kit_clothes() + &goods.kit_stance();
    let lists = goods.instruments()
        + &goods.item_list("reusable_items", "items.infinite_use_items")
        + &goods.item_list("bound_items", "items.protected_items");
    lists + &table("kit", kit) + &table("wedding", goods.wedding())
}

impl Goods<'_> {
    /// Writes `instruments`. Both old servers list graphic ids, but we list the weapons that have
    /// them.
    fn instruments(&mut self) -> String {
        let given =
            ["InstrumentItems", "bard.instrument_items"].map(|key| self.setup.old.given(key));
        let given = given.into_iter().flatten().next().map(|entry| self.ids(entry));
        let pictures = given.unwrap_or(USUAL_INSTRUMENTS.into());
        let items = self.pubs.items.records::<EifRecord>();
        let instruments =
            items.filter(|(_, it)| it.r#type == ItemType::Weapon && pictures.contains(&it.spec1));
        self.pubs.items.list("instruments", instruments.map(|(id, _)| id))
    }

    /// Reads a list of ids, in TOML's brackets or without them. 0 is no id.
    fn ids(&mut self, entry: &Entry) -> Vec<i32> {
        let bare = Entry { value: entry.value.trim_matches(['[', ']']).into(), ..entry.clone() };
        bare.numbers(self.report).into_iter().map(|id| id as i32).filter(|id| *id != 0).collect()
    }

    /// Returns the items of an old setting that suit their use. An item that only a built-in value
    /// names is left out with no warning, since the host never chose it.
    fn items(&mut self, theirs: &str, fault: impl Fn(&EifRecord) -> Option<String>) -> Vec<i32> {
        let Some(entry) = self.setup.old.get(theirs) else { return Vec::new() };
        let mut ids = self.ids(entry);
        match self.setup.old.given(theirs) {
            Some(_) => {
                ids.retain(|id| self.suitable((theirs, &entry.place), *id, &fault).is_some())
            }
            None => {
                ids.retain(|id| self.pubs.items.record(*id).is_some_and(|it| fault(&it).is_none()))
            }
        }
        ids
    }

    fn item_list(&mut self, ours: &str, theirs: &str) -> String {
        let ids = self.items(theirs, |_| None);
        self.pubs.items.list(ours, ids)
    }

    /// Writes an old number as a key of ours that takes 0 to `most`.
    fn number(&mut self, ours: &str, theirs: &str, most: i32) -> String {
        let Some(entry) = self.setup.old.get(theirs) else { return String::new() };
        let number = entry.number(self.report) as i32;
        if (0..=most).contains(&number) {
            return format!("{ours} = {number}\n");
        }
        self.report.warn(&entry.place, format!("{theirs} is not from 0 to {most}; it is left out"));
        String::new()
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
        let mut levels = BTreeMap::new();
        for ([id, level], place) in self.pairs("StartSpells") {
            if self.pubs.spells.has(id) {
                levels.insert(id, level.clamp(0, MAX_SHORT));
            } else {
                let message =
                    format!("spell {id} in StartSpells is not in the pub; it is left out");
                self.report.warn(&place, message);
            }
        }
        let spells = &self.pubs.spells;
        let line = |(id, level)| {
            spells.line(id, |spell| format!("{{ spell = {spell}, level = {level} }},"))
        };
        write::list("spells", levels.into_iter().map(line))
    }

    /// Writes a new character's class and facing. EOSERV's are the defaults of its table's columns.
    fn kit_stance(&mut self) -> String {
        let key = "new_character.spawn_direction";
        let Some(entry) = self.setup.old.get(key) else {
            let of_eoserv = self.setup.old.server.map(|_| "class = 0\nfacing = \"up\"\n");
            return of_eoserv.unwrap_or_default().into();
        };
        let facing = FACINGS.get(entry.number(self.report) as usize);
        if facing.is_none() {
            self.report.warn(&entry.place, format!("{key} is not from 0 to 3; it is left out"));
        }
        facing.map(|facing| format!("facing = \"{facing}\"\n")).unwrap_or_default()
    }

    fn kit_clothes(&mut self) -> String {
        let mut toml = String::new();
        let keys = [("StartEquipFemale", "female_wears"), ("StartEquipMale", "male_wears")];
        for ((theirs, ours), gender) in keys.into_iter().zip(0..) {
            let Some(entry) = self.setup.old.given(theirs) else { continue };
            let (mut worn, mut types) = (Vec::new(), Vec::new());
            for id in self.ids(entry) {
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
        let ([ring, dress, suit, music], mut toml) = match self.setup.old.server {
            // etheos waits for 20 ticks of 1.5 s, although its priest says 20 seconds.
            Some(Server::Etheos) => (ETHEOS_WEDDING, String::from("wait_seconds = 30\n")),
            Some(Server::Reoserv) => {
                let most_seconds = MAX_WEDDING_WAIT_SECONDS as i32;
                let wait = self.number(
                    "wait_seconds",
                    "marriage.ceremony_start_delay_seconds",
                    most_seconds,
                );
                (
                    REOSERV_WEDDING,
                    wait + &self.number("effect", "marriage.celebration_effect_id", MAX_SHORT),
                )
            }
            _ => return String::new(),
        };
        let ring = self.items(ring, |_| None).into_iter().next();
        toml.extend(ring.map(|id| self.pubs.items.line(id, |item| format!("ring = {item}"))));
        for (ours, theirs, gender) in [("dress", dress, 0), ("suit", suit, 1)] {
            let ids = self.items(theirs, |item| wedding_clothes_fault(item, gender));
            toml += &self.pubs.items.list(ours, ids.into_iter().take(MAX_KIT_ROWS));
        }
        toml + &self.number("music", music, MAX_CHAR)
    }
}
