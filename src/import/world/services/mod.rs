//! Imports shops and trainers from any of the old formats, each with the NPCs that open it.

mod mend;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeSet;

use eolib::protocol::r#pub::NpcType;

use self::mend::Mender;
use super::formats::ini::Ini;
use super::formats::server_pubs;
use super::keepers::{Keyed, keepers};
use super::pubs::Pubs;
use super::setup::Setup;
use super::source::Source;
use crate::content::report::{Place, Report};
use crate::content::services::{Skill, Trainer, spells_in_rings};
use crate::protocol::MAX_CHAR;

/// EOSERV's `MaxShopBuy`, where the source does not give it.
const USUAL_MAX_BUY: i32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Service {
    Shop,
    Trainer,
}

/// One shop or trainer as the source has it. Each row's numbers are in the ini's order, and a
/// trade's last number is its maximum amount.
#[derive(Default)]
struct Found {
    key: i32,
    keyed: Keyed,
    place: Place,
    name: String,
    /// The lowest level, the highest level and the class of the players who are served.
    patrons: [i32; 3],
    trades: Vec<(Place, [i32; 4])>,
    crafts: Vec<(Place, [i32; 9])>,
    skills: Vec<(Place, [i32; 14])>,
}

/// Returns the `[[shop]]` entries and the `[[trainer]]` entries.
pub(super) fn read(source: &mut Source, setup: &Setup, pubs: &Pubs) -> [String; 2] {
    let [mut shops, mut trainers] =
        [Service::Shop, Service::Trainer].map(|service| find(source, setup, pubs, service));
    source.counts.extend([
        ("shops", shops.len()),
        ("trade_rows", shops.iter().map(|shop| shop.trades.len()).sum()),
        ("craft_rows", shops.iter().map(|shop| shop.crafts.len()).sum()),
        ("skill_masters", trainers.len()),
        ("skill_rows", trainers.iter().map(|trainer| trainer.skills.len()).sum()),
    ]);
    // Without the pubs every row would look faulty, and the import is refused anyway.
    if !source.report.errors.is_empty() {
        (shops, trainers) = Default::default();
    }
    let report = &mut source.report;
    let shops = shops.iter().zip(keepers_of(&shops, NpcType::Shop, pubs, report));
    let trainers = trainers.iter().zip(keepers_of(&trainers, NpcType::Trainer, pubs, report));
    let mut mender = Mender { pubs, report, subject: Default::default() };
    let shops = Vec::from_iter(shops.filter_map(|(found, npcs)| mender.shop(found, npcs)));
    let mut trainers =
        Vec::from_iter(trainers.filter_map(|(found, npcs)| mender.trainer(found, npcs)));
    break_rings(&mut trainers, report);

    let mut writer = write::Writer { pubs, notes: Vec::new() };
    let shops = shops.iter().map(|shop| writer.shop(shop)).collect();
    let trainers = trainers.iter().map(|trainer| writer.trainer(trainer)).collect();
    [shops, trainers]
}

fn find(source: &mut Source, setup: &Setup, pubs: &Pubs, service: Service) -> Vec<Found> {
    let (folder, ini, names, magics) = match service {
        Service::Shop => {
            ("shops", ["ShopsFile", "shops.ini"], ["serv_shops.epf", "dts001.esf"], ["ESF"; 2])
        }
        Service::Trainer => (
            "skill_masters",
            ["SkillsFile", "skills.ini"],
            ["serv_trainers.epf", "dsm001.emf"],
            ["ETF", "EMF"],
        ),
    };
    let from_ini = |ini: &Ini, report: &mut _| {
        let has_shops = matches!(service, Service::Shop) && ini.data().next().is_some();
        let max_buy = has_shops.then(|| setup.old.number("MaxShopBuy", report)).flatten();
        let max_buy = max_buy.map_or(USUAL_MAX_BUY, |most| (most as i32).clamp(1, MAX_CHAR));
        read::from_ini(ini, service, max_buy, report)
    };
    let mut copies = Vec::from_iter(setup.data_ini(source, ini, from_ini));
    copies.extend(pubs.read_json(source, setup, folder, |record, report| {
        read::from_json(record, service, report)
    }));
    copies.extend(server_pubs::read(source, names, magics, |cursor, dialect, place| {
        read::from_pub(cursor, dialect, place, service)
    }));
    let has_rows = |it: &Found| it.trades.len() + it.crafts.len() + it.skills.len() > 0;
    for (_, found) in copies.iter_mut().filter(|(_, found)| !found.iter().any(has_rows)) {
        found.clear();
    }
    source.first_with_rows(&folder.replace('_', " "), copies)
}

fn keepers_of(
    found: &[Found],
    wanted: NpcType,
    pubs: &Pubs,
    report: &mut Report,
) -> Vec<BTreeSet<i32>> {
    let keys = Vec::from_iter(found.iter().map(|it| (Some(it.key), it.keyed, &it.place)));
    keepers(&keys, wanted, pubs, report)
}

/// Leaves out the spells whose prerequisites lead back to them. Nobody could learn these on the old
/// server either.
fn break_rings(trainers: &mut [Trainer], report: &mut Report) {
    let ringed = spells_in_rings(&Vec::from_iter(trainers.iter().flat_map(|it| &it.skills)));
    for Trainer { name, skills, places, .. } in trainers {
        for Skill { spell, .. } in skills.extract_if(.., |skill| ringed.contains(&skill.spell)) {
            let fault = format!("{name:?} teaches spell {spell}, whose needs lead back to it");
            report.warn(&places.entry, format!("{fault}; it is left out"));
        }
    }
}
