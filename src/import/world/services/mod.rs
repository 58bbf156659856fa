//! Shops and trainers from any of their homes, each with the NPCs that open it.

mod homes;
mod mend;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeSet;

use eolib::protocol::r#pub::NpcType;

use self::mend::Mender;
use super::keepers::{Keyed, keepers};
use super::setup::Setup;
use super::source::{Source, child};
use super::tables::Tables;
use super::{json, server_pubs};
use crate::content::Counts;
use crate::content::report::{Place, Report};
use crate::content::services::{Trainer, spells_in_rings};

/// EOSERV's `MaxShopBuy`, where the source does not give it.
const USUAL_MAX_BUY: i32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Service {
    Shop,
    Trainer,
}

/// One table as the source has it. Rows are in the ini's order; a trade ends in its maximum amount.
#[derive(Default)]
struct Found {
    key: i32,
    keyed: Keyed,
    place: Place,
    name: String,
    /// The least level, the highest and the class.
    patrons: [i32; 3],
    trades: Vec<(Place, [i32; 4])>,
    crafts: Vec<(Place, [i32; 9])>,
    skills: Vec<(Place, [i32; 14])>,
}

pub(super) struct Services {
    /// Entries, by the stem of the file that they go in.
    pub toml: [(&'static str, String); 2],
    pub counts: Counts,
}

pub(super) fn read(source: &mut Source, setup: &Setup, tables: &Tables) -> Services {
    let [mut shops, mut trainers] =
        [Service::Shop, Service::Trainer].map(|service| find(source, setup, tables, service));
    let counts = vec![
        ("shops", shops.len()),
        ("trade_rows", shops.iter().map(|shop| shop.trades.len()).sum()),
        ("craft_rows", shops.iter().map(|shop| shop.crafts.len()).sum()),
        ("skill_masters", trainers.len()),
        ("skill_rows", trainers.iter().map(|trainer| trainer.skills.len()).sum()),
    ];
    // Without the pubs every row would look faulty, and the import is refused anyway.
    if !source.report.errors.is_empty() {
        (shops, trainers) = Default::default();
    }
    let report = &mut source.report;
    let shops = shops.iter().zip(keepers_of(&shops, NpcType::Shop, tables, report));
    let trainers = trainers.iter().zip(keepers_of(&trainers, NpcType::Trainer, tables, report));
    let mut mender = Mender { tables, report, subject: Default::default() };
    let shops = Vec::from_iter(shops.filter_map(|(found, npcs)| mender.shop(found, npcs)));
    let mut trainers =
        Vec::from_iter(trainers.filter_map(|(found, npcs)| mender.trainer(found, npcs)));
    break_rings(&mut trainers, report);

    let mut writer = text::Writer::new(tables);
    let shops = shops.iter().map(|shop| writer.shop(shop)).collect();
    let trainers = trainers.iter().map(|trainer| writer.trainer(trainer)).collect();
    Services { toml: [("shops", shops), ("trainers", trainers)], counts }
}

fn find(source: &mut Source, setup: &Setup, tables: &Tables, service: Service) -> Vec<Found> {
    let (folder, [setting, ini], pubs, magics) = match service {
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
    let mut homes = Vec::new();
    if let Some((path, ini)) = setup.data_ini(source, setting, ini) {
        let max_buy = setup.max_shop_buy.unwrap_or(USUAL_MAX_BUY);
        homes.push((path, homes::from_ini(&ini, service, max_buy, &mut source.report)));
    }
    let uses_json = setup.generate_pub || tables.npcs().json.is_some();
    if let Some(path) = child(&source.pubs, folder).filter(|_| uses_json) {
        let records = json::read_folder(source, &path);
        let found =
            records.iter().map(|record| homes::from_json(record, service, &mut source.report));
        homes.push((path, found.collect()));
    }
    homes.extend(server_pubs::read(source, pubs, magics, |cursor, dialect, place| {
        homes::from_pub(cursor, dialect, place, service)
    }));
    let has_rows = |it: &Found| it.trades.len() + it.crafts.len() + it.skills.len() > 0;
    for (_, found) in homes.iter_mut().filter(|(_, found)| !found.iter().any(has_rows)) {
        found.clear();
    }
    source.first_with_rows(&folder.replace('_', " "), homes)
}

fn keepers_of(
    found: &[Found],
    wanted: NpcType,
    tables: &Tables,
    report: &mut Report,
) -> Vec<BTreeSet<i32>> {
    let keys = Vec::from_iter(found.iter().map(|it| (Some(it.key), it.keyed, &it.place)));
    keepers(&keys, wanted, tables, report)
}

/// Nobody could learn these on the old server either.
fn break_rings(trainers: &mut [Trainer], report: &mut Report) {
    let ringed = spells_in_rings(&Vec::from_iter(trainers.iter().flat_map(|it| &it.skills)));
    for Trainer { name, skills, places, .. } in trainers {
        for skill in skills.extract_if(.., |skill| ringed.contains(&skill.spell)) {
            report.warn(
                places.entry.clone(),
                format!(
                    "{name:?} teaches spell {}, whose needs lead back to it; it is left out",
                    skill.spell
                ),
            );
        }
    }
}
