use super::Server;
use crate::content::settings::{PartyShare, QuestDialect, Rules, Winners};
use crate::import::world::formats::ini::Entry;
use crate::import::world::tests::{Folder, Imported};
use crate::records::Looks;
use crate::sim::Character;

const ETHEOS: &str = "PasswordCurrentVersion = 2\n";

/// A world in which every setting has something to act on.
fn folder() -> Folder {
    let tables = r#"
        item = [{ id = 1, name = "Gold" }, { id = 2, name = "Bow", type = "weapon", subtype = "ranged", spec1 = 49 }]
        class = [{ id = 1, name = "Peasant" }, { id = 2, name = "Odd", stat_group = 9 }]
        npc = [
            { id = 1, name = "Rat", type = "passive", hp = 1 },
            { id = 2, name = "Clerk", type = "shop" },
            { id = 3, name = "Boss", type = "aggressive", hp = 1, behavior = 1 },
        ]"#;
    Folder::of(tables)
        .with("data/drops.ini", "1 = 1,1,1,10, 2,1,1,10")
        .with("data/shops.ini", "2.name = Bows\n2.trade = 2,5,1")
}

fn eoserv(config: &str) -> Imported {
    folder().with("config.ini", config).import(None)
}

fn reoserv(config: &str) -> Imported {
    folder().with("config/Config.toml", config).import(None)
}

fn rules(imported: &Imported) -> &Rules {
    &imported.content().rules
}

/// Returns another value of the same shape.
fn changed(value: &str) -> String {
    match (value, value.parse::<f64>()) {
        ("yes", _) => "no".into(),
        ("no", _) => "yes".into(),
        (_, Ok(number)) if number < 1.0 && number > 0.0 => (number / 2.0).to_string(),
        (_, Ok(0.0 | 1.0)) => "2".into(),
        (_, Ok(2.0)) => "0".into(),
        (_, Ok(number)) => (number / 2.0).floor().to_string(),
        (_, _) if value.starts_with('[') => "[2]".into(),
        _ if value.starts_with(|c: char| c.is_ascii_digit()) => format!("2{value}"),
        _ => "other".into(),
    }
}

#[test]
fn each_changed_setting_changes_the_world_or_is_named_in_a_warning() {
    let mut silent = Vec::new();
    for (server, file, start) in
        [(Server::Etheos, "config.ini", ETHEOS), (Server::Reoserv, "config/Config.toml", "")]
    {
        let folder = folder().with("data/pub/spells/1.json", r#"{ "name": "Mend" }"#);
        let import = |config: &str| folder.import_with(file, config);
        let stock = import(start).files;
        for setting in server.settings() {
            let (key, value) = (setting.key, changed(setting.default));
            let value = match server {
                Server::Reoserv if !value.starts_with('[') => format!("{value:?}"),
                _ => value,
            };
            let other = import(&format!("{start}{key} = {value}"));
            let name = key.rsplit('.').next().unwrap();
            let is_named = other.report.warnings.iter().any(|it| it.message.contains(name));
            let entry = Entry {
                key: key.into(),
                value: changed(setting.default),
                place: Default::default(),
            };
            if !is_named && other.files == stock && !setting.matches(&entry) {
                silent.push(key);
            }
        }
    }
    assert_eq!(silent, [""; 0]);
}

#[test]
fn a_stock_value_in_any_spelling_gets_no_warning() {
    let config = "TimedSave = 5m\nIgnoreHDID = false\nPacketRateWalk = 400ms\nClockMaxDelta = 1,000\n\
        LogOut = -\nStyleConsole = TRUE\nBotCharacters =\nDBPass = secret";
    assert_eq!(eoserv(config).import.lost_settings, [""; 0]);
    let config = "[smtp]\nport = '587'\n[server]\nenforce_sequence = true\n[database]\nname = 'x'";
    assert_eq!(reoserv(config).import.lost_settings, [""; 0]);
}

#[test]
fn a_lost_setting_is_named_with_its_line_and_never_with_its_value() {
    let imported = eoserv("SeeDistance = 14\nExpRat = 2\nPetKey = hunter2\nDropDistance = 99");
    assert_eq!(imported.import.lost_settings, ["DropDistance", "ExpRat", "PetKey", "SeeDistance"]);
    for warning in [
        "config.ini:1: SeeDistance was changed, and is not carried over: players see as far as",
        "config.ini:2: ExpRat is not carried over, since a stock EOSERV has no such setting; did you mean \"ExpRate\"?",
        "config.ini:4: DropDistance becomes 10, which is the nearest",
    ] {
        imported.assert_warns(warning);
    }
    let mail = reoserv("[smtp]\n\npassword = 'hunter2'");
    mail.assert_warns("config/Config.toml:3: smtp.password was changed, and is not carried over");
    assert!(!imported.warnings.iter().chain(&mail.warnings).any(|it| it.contains("hunter2")));
}

#[test]
fn a_veteran_of_etheos_keeps_the_stats_that_ignore_the_class() {
    let stats = |config: &str, class| {
        let imported = eoserv(config);
        let mut record = Character::create("ann".into(), Looks::default(), imported.content());
        (record.class, record.progress.base) = (class, [40, 0, 0, 20, 10, 0]);
        let stats = Character::load(record, imported.content()).stats;
        [stats.min_damage, stats.max_damage, stats.accuracy, stats.evade, stats.armor]
    };
    for class in 0..=2 {
        assert_eq!(stats(ETHEOS, class), [20, 20, 10, 10, 5], "class {class}");
        assert_eq!(stats("UseClassFormulas = no", class), [20, 20, 10, 10, 5]);
    }
    assert_eq!(stats(&format!("{ETHEOS}UseClassFormulas = yes"), 1), [13, 13, 6, 4, 2]);
    assert_eq!(stats("MaxHPTP = 64000", 1), [13, 13, 6, 4, 2], "EOSERV dropped that setting");
}

#[test]
fn a_key_that_the_files_lack_has_the_value_that_is_built_into_that_version() {
    let of = |config| {
        let imported = eoserv(config);
        (rules(&imported).skill_points_per_level, rules(&imported).fights.critical_chance)
    };
    assert_eq!([ETHEOS, "", "SLNURL = x"].map(of), [(3, 0.0), (4, 0.0), (3, 0.08)]);
    let imported = eoserv("");
    let Rules { fights, act_ms, chase_distance, .. } = rules(&imported);
    assert_eq!((*act_ms, *chase_distance), ([900, 600, 1300, 1900, 3700, 7500, 15_000], 18));
    assert_eq!(
        (fights.npc_extra_damage, fights.experience_share, fights.party_share),
        (3, Winners::ByDamage, PartyShare::ByLevel)
    );
}

#[test]
fn eoservs_rates_arrive_as_it_acts_on_them() {
    let imported = eoserv(
        "HPRecoverRate = 15%\nDeathRecover = 25\nNPCAdjustMaxDam = 0\nCriticalRate = 8%\nPKRate = 50%\n\
        NPCMovementRate = 1s, 0, 250ms\nGlobalPK = yes\nPKExcept = 5,6\nJailMap = 3\nPartyShareMode = 0",
    );
    let rules @ Rules { fights, .. } = rules(&imported);
    assert_eq!((rules.standing_recover_share, rules.standing_tp_share), (0.15, Some(0.1)));
    assert_eq!((rules.respawn_hp_share, fights.npc_extra_damage), (0.25, 0));
    assert_eq!((fights.critical_chance, fights.party_share), (0.08, PartyShare::None));
    assert_eq!((fights.pk_damage_share, imported.content().formulas.pk_modifier), (1.0, 0.5));
    assert_eq!(rules.act_ms[..4], [1000, 600, 250, 1900]);
    assert!(fights.pk_everywhere && fights.pk_except == [3, 5, 6].into());
    assert_eq!(self::rules(&eoserv("DeathRecover = 50%")).respawn_hp_share, 0.005);
}

#[test]
fn pk_stays_off_if_its_exceptions_cannot_be_carried() {
    let imported = eoserv("GlobalPK = yes\nPKExcept = 99999");
    assert!(!rules(&imported).fights.pk_everywhere);
    assert_eq!(imported.import.lost_settings, ["PKExcept", "GlobalPK"]);
}

#[test]
fn reoservs_ticks_fixed_rules_and_party_formula_arrive() {
    let config = "[world]\ntick_rate = 100\n[npcs]\nact_rate = 4\nspeed_1 = 8\nspeed_6 = 0";
    let formulas = r#"(party_exp_share: "floor(exp / members)")"#;
    let folder = folder().with("config/Config.toml", config).with("config/Formulas.ron", formulas);
    let imported = folder.import(None);
    let rules @ Rules { fights, .. } = rules(&imported);
    assert_eq!(rules.act_ms, [800, 800, 1200, 1600, 3200, 6000, 3_600_000]);
    assert_eq!((fights.kill_steal_protection_ms, &fights.kill_steal_except), (24_000, &[3].into()));
    assert_eq!((rules.standing_recover_share, rules.recover_extra), (0.2, 1));
    let formula = imported.content().formulas.party_share.as_ref().map(ToString::to_string);
    assert_eq!(formula.unwrap(), "floor(experience / members)");
}

#[test]
fn quests_are_read_in_the_dialect_of_their_server() {
    let dialects = [eoserv(""), reoserv("")].map(|it| rules(&it).quest_dialect);
    assert_eq!(dialects, [QuestDialect::Eoserv, QuestDialect::Reoserv]);
}

#[test]
fn a_source_with_no_settings_keeps_our_rules() {
    let expected = Rules { item_expiry_ms: 0, ..Rules::default() };
    assert_eq!(rules(&folder().import(None)), &expected);
}

#[test]
fn a_ban_covers_no_machine_where_the_old_server_ignored_machine_ids() {
    let config = |text| eoserv(text).import.files.unwrap()["config.toml"].clone();
    for (text, covers) in [("", "machine"), ("IgnoreHDID = yes", "address")] {
        let line = format!("\nban_covers = {covers:?}\n");
        assert!(String::from_utf8_lossy(&config(text)).contains(&line), "{text}");
    }
}

#[test]
fn a_stock_admin_ini_gets_no_warning_and_its_game_masters_carry_any_weight() {
    let with = |levels| folder().with("config.ini", "").with("admin.ini", levels).import(None);
    let stock = with("class = 1\nkillnpc = 4\nsettitle = 2\nsetadmin = 3\ndress = 2\ndress2 = 3");
    assert_eq!(stock.import.lost_settings, [""; 0]);
    assert_eq!(rules(&stock).weightless_admin_level, Some(4));
    let levels = ["unlimitedweight = 0", "unlimitedweight = 1", "unlimitedweight = 5"];
    assert_eq!(levels.map(|it| rules(&with(it)).weightless_admin_level), [Some(0), Some(2), None]);
}

#[test]
fn a_switch_is_read_as_eoserv_reads_it_and_an_odd_one_is_named() {
    for (value, is_on) in
        [("no # since 2020", false), ("0.5", false), ("yes ; x", false), ("1 x", true)]
    {
        let imported = eoserv(&format!("Deadly = {value}"));
        assert_eq!(rules(&imported).death_drops_items, is_on, "{value}");
        let reading = if is_on { "on" } else { "off" };
        imported
            .assert_warns(&format!("config.ini:1: Deadly is no plain yes or no, and is {reading}"));
    }
}

#[test]
fn numbers_are_cut_as_eoserv_cuts_them_and_a_timer_of_0_never_comes() {
    let imported =
        eoserv("StatPerLevel = 2.5\nRecoverSpeed = 0\nGhostTimer = 1.6\nMaxSkillLevel = 99999");
    let rules = rules(&imported);
    assert_eq!(
        (rules.stat_points_per_level, rules.ghost_ms, rules.max_spell_level),
        (2, 2000, 64_008)
    );
    assert_eq!(rules.recover_ms, 365 * 86_400_000);
    assert_eq!(imported.import.lost_settings, ["GhostTimer", "MaxSkillLevel"]);
}

#[test]
fn a_forks_wedding_key_does_not_make_the_last_eoserv_an_etheos() {
    let imported = eoserv("MaxHPTP = 500\nWeddingRing = 1");
    assert_eq!(rules(&imported).max_derived_stat, 500);
}
