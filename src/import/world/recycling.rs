//! The table of the recycler that lost-realm's fork of EOSERV has.

use super::formats::ini::{Entry, Ini};
use super::pubs::Pubs;
use super::setup::Setup;
use super::source::{Source, child};
use super::write::{self, ExtraKeys};
use crate::content::document::quoted;
use crate::content::drops::percent;
use crate::content::recycling::{KEY, MAX_AMOUNT};
use crate::content::report::Report;

/// The fork's source fixes which item each material is.
const MATERIALS: [(&str, i32); 3] = [("metal", 54), ("wood", 57), ("cloth", 56)];

/// Returns the extra key of each item that can be recycled.
pub(super) fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> ExtraKeys {
    let usual = child(&source.data, "extras").and_then(|folder| child(&folder, "recycle.ini"));
    let Some(path) = setup.path(source, "RecycleFile", usual) else { return ExtraKeys::new() };
    let (ini, mut keys) = (Ini::read(source, &path), ExtraKeys::new());
    let Some(listed) = ini.get("RecycleIDs") else {
        source.report.warn(&path, "has no RecycleIDs, so nothing can be recycled");
        return keys;
    };
    let report = &mut source.report;
    for id in listed.numbers(report).into_iter().map(|id| id as i32).filter(|id| *id != 0) {
        let rows =
            MATERIALS.into_iter().filter_map(|material| row(&ini, id, material, pubs, report));
        match write::list(KEY, rows) {
            list if pubs.items.has(id) && !list.is_empty() => drop(keys.insert(id, list)),
            _ => report.warn(
                &listed.place,
                format!("item {id} does not exist or has no materials, so it cannot be recycled"),
            ),
        }
    }
    source.took("recycling", &path);
    keys
}

/// Returns the row for one material of an item, if it can give any.
fn row(
    ini: &Ini,
    id: i32,
    (word, material): (&str, i32),
    pubs: &Pubs,
    report: &mut Report,
) -> Option<String> {
    let keys = ["chance", "minamount", "maxamount"].map(|field| format!("{id}.{word}{field}"));
    let [chance, least, most] =
        keys.each_ref().map(|key| ini.number(key, report).unwrap_or(0.0) as i32);
    let Entry { place, .. } = ini.get(&keys[0]).filter(|_| chance > 0)?;
    let fault = if !pubs.items.has(material) || material == id {
        format!("{word} is item {material}, which item {id} cannot give")
    } else if least < 0 || least > most || most > MAX_AMOUNT {
        format!(
            "item {id} gives {least} to {most} {word}, which is no range within 0 to {MAX_AMOUNT}"
        )
    } else {
        let chance = quoted(&percent(f64::from(chance.min(100)) / 100.0));
        let write =
            |item| format!("{{ item = {item}, chance = {chance}, amount = [{least}, {most}] }},");
        return Some(pubs.items.line(material, write));
    };
    report.warn(place, format!("{fault}; that is left out"));
    None
}

#[cfg(test)]
mod tests {
    use crate::content::recycling::Material;
    use crate::import::world::tests::Folder;

    #[test]
    fn the_materials_of_listed_items_come_over_and_each_slip_is_named() {
        let items =
            String::from_iter((1..=56).map(|id| format!("{{ id = {id}, name = 'I{id}' }},")));
        let ini = "RecycleIDs = 6,8,99\r
            6.metalchance = 60\n6.metalminamount = 1\n6.metalmaxamount = 2\n6.clothchance = 0
            6.woodchance = 5
            8.clothchance = 30\n8.clothminamount = 3\n8.clothmaxamount = 2
            9.metalchance = 60\n9.metalminamount = 1\n9.metalmaxamount = 2";
        let folder = Folder::of(&format!("item = [{items}]\nnpc = [{{ id = 1, name = 'Rat' }}]"));
        let imported = folder.with("data/extras/recycle.ini", ini).import(Some(3));
        let metal = Material { item: 54, chance: 0.6, amount: 1..=2 };
        assert_eq!(imported.content().recycling, [(6, vec![metal])].into());
        for warning in [
            "1: item 8 does not",
            "1: item 99 does not",
            "6: wood is item 57",
            "7: item 8 gives 3 to 2",
        ] {
            imported.assert_warns(&format!("data/extras/recycle.ini:{warning}"));
        }
    }
}
