use eolib::data::{EoReader, EoSerialize};
use eolib::protocol::r#pub::server::{DropFile, ShopFile, SkillMasterFile, TalkFile};
use serde_json::json;

use crate::World;
use crate::content::Content;
use crate::content::services::tests::{GOODS, OFFERS};
use crate::content::services::{Craft, Patrons, Places, Shop, Skill, Trade, Trainer};
use crate::content::weapon::Reach;
use crate::import::world::tests::{EPF_HEADER, Folder};
use crate::protocol::encode;

fn with_offers(offers: &str) -> World {
    World::inline(&format!("{GOODS}\n{offers}")).unwrap()
}

fn offers(content: &Content) -> (Vec<Shop>, Vec<Trainer>) {
    let shops = content.shops.iter().map(|it| Shop { places: Places::default(), ..it.clone() });
    let trainers =
        content.trainers.iter().map(|it| Trainer { places: Places::default(), ..it.clone() });
    (shops.collect(), trainers.collect())
}

fn heal() -> Skill {
    Skill { spell: 2, price: 100, level: 3, class: 2, needs: vec![1], stats: [4, 5, 6, 7, 8, 9] }
}

#[test]
fn an_ini_is_keyed_by_npc_in_version_1_and_by_behaviour_in_version_2() {
    let imported = Folder::of(GOODS)
        .with("config.ini", "MaxShopBuy = 9")
        .with(
            "data/shops.ini",
            "2.name = Cart\n2.trade = 2,100,20\n2.craft = 3, 0,0, 4,2, 1,5, 0,0",
        )
        .with("data/skills.ini", "Version = 2\n7.learn = 2,100,3,2, 0,1,0,0, 4,5,6,7,8,9")
        .import(None);
    let shop = imported.content().shop_of(2).unwrap();
    assert_eq!(shop.name, "Cart");
    assert_eq!(shop.trades, [Trade { item: 2, buy: 100, sell: 20, max_amount: 9 }]);
    assert_eq!(shop.crafts, [Craft { item: 3, ingredients: vec![(4, 2), (1, 5)] }]);
    assert_eq!(imported.content().trainer_of(3).unwrap().skills, [heal()]);
    imported.assert_warns("new/data/npcs.toml:3: NPC 1 is of type shop, but has nothing to offer");
}

#[test]
fn faulty_rows_are_counted_then_mended_or_left_out_with_a_warning() {
    let shops = "1.trade = 9,1,1, 1,1,1, 2,0,5, 2,7,6, 3,20000000,0
        1.craft = 3,4,200,4,100,0,0,0,0, 3,5,1,0,0,0,0,0,0, 2,9,1,0,0,0,0,0,0, 5,0,0,0,0,0,0,0,0
        2.trade = 2,1
        2.craft =
        4.name = Nest
        4.pets = 1";
    let skills = "3.name = Hut\n3.learn = 1,0,0,0,1,0,0,0,0,0,0,0,0,0, 2,0,0,9,0,0,0,0,0,0,0,0,0,0";
    let imported = Folder::of(GOODS)
        .with("data/shops.ini", shops)
        .with("data/skills.ini", skills)
        .import(None);
    let counts = ["shops", "trade_rows", "craft_rows", "skill_masters", "skill_rows"];
    assert_eq!(counts.map(|key| imported.count(key)), [3, 5, 4, 1, 2]);
    let shop = imported.content().shop_of(1).unwrap();
    let prices = shop.trades.iter().map(|it| (it.item, it.buy, it.sell));
    assert_eq!(Vec::from_iter(prices), [(2, 7, 5), (3, 16_194_276, 0)]);
    assert_eq!(shop.crafts, [Craft { item: 3, ingredients: vec![(4, 252)] }]);
    for warning in [
        "shops.ini:1: shop 1 trades item 9 that the pub does not have; it is left out",
        "shops.ini:1: shop 1 trades item 1 that is gold itself",
        "shops.ini:1: shop 1 trades item 2 twice",
        "shops.ini:1: shop 1 trades item 3 with a price of 20000000",
        "shops.ini:2: shop 1 crafts item 3 with an amount of 300",
        "shops.ini:2: shop 1 crafts item 3 a second way",
        "shops.ini:2: shop 1 crafts item 2 from item 9",
        "shops.ini:2: shop 1 crafts item 5 from nothing",
        "shops.ini:3: 2.trade has 2 numbers, not whole rows of 3",
        r#"shops.ini:6: the key "4.pets" is not imported"#,
        r#"skills.ini:2: "Hut" teaches spell 1, whose needs lead back to it"#,
        "skills.ini:2: skill master 3 teaches spell 2 to class 9",
    ] {
        imported.assert_warns(&format!("data/{warning}"));
    }
    assert!(imported.warnings.iter().any(|it| it.contains(r#"no NPC opens shop "Nest""#)));
    assert!(!imported.warnings.iter().any(|it| it.contains("2.craft")));
}

#[test]
fn reoservs_json_wins_over_its_pubs_and_its_settings_give_ranges_and_rules() {
    let head = |name: &str| json!({ "behavior_id": 7, "name": name, "min_level": 1, "max_level": 2, "class_requirement": 2 });
    let (mut shop, mut trainer) = (head("Forge"), head("School"));
    shop["trades"] = json!([{ "item_id": 2, "buy_price": 9, "max_amount": 3 }]);
    shop["crafts"] = json!([{ "itemId": 3, "ingredients": [{ "item_id": 4, "amount": 2 }] }]);
    trainer["skills"] = json!([{
        "id": 2, "price": 100, "level_requirement": 3, "class_requirement": 2, "skill_requirements": [1, "2", 0, 0],
        "str_requirement": 4, "int_requirement": 5, "wis_requirement": 6, "agi_requirement": 7,
        "con_requirement": 8, "cha_requirement": 9,
    }]);
    let config = "server.generate_pub = true\nworld.spike_rate = 8\nworld.spike_damage = 0.5\nbank.base_size = 30
        combat.weapon_ranges = [{ weapon = 2, range = 12, arrows = true }, { weapon = 3, rnage = 7 }, { weapon = 1, range = 2 }]";
    let goods = GOODS
        .replace(r#""Sword""#, r#""Sword", type = "weapon""#)
        .replace(r#""Axe""#, r#""Axe", type = "weapon", subtype = "ranged""#);
    let imported = Folder::of(&goods)
        .with("config/Config.toml", config)
        .with("data/pub/shops/1.json", shop.to_string())
        .with("data/pub/shops/2.json", json!({ "craft": [], "trades": [] }).to_string())
        .with("data/pub/skill_masters/1.json", trainer.to_string())
        .with("data/pub/dts001.esf", &with_offers(OFFERS).content.server_pubs().0["pub/dts001.esf"])
        .import(None);
    let (content, shop) = (imported.content(), imported.content().shop_of(1).unwrap());
    assert_eq!(shop.patrons, Patrons { min_level: 1, max_level: 2, class: 2 });
    assert_eq!(shop.trades, [Trade { item: 2, buy: 9, sell: 0, max_amount: 3 }]);
    assert_eq!(shop.crafts, [Craft { item: 3, ingredients: vec![(4, 2)] }]);
    assert_eq!(content.trainer_of(3).unwrap().skills, [heal()]);
    imported.assert_warns("data/pub/shops/1.json: missing, and so read as 0: sell_price");
    imported.assert_warns("data/pub/dts001.esf: its shops are skipped, because data/pub/shops has");
    for warning in [
        "shops/2.json: crafts is missing",
        "shops/2.json: name is missing",
        r#"1.json: skill_requirements has "2""#,
        "the weapon_ranges row { weapon = 3, rnage = 7 }",
        "combat.weapon_ranges gives a range to item 1, which is no weapon",
    ] {
        assert!(imported.warnings.iter().any(|it| it.contains(warning)), "{warning}");
    }
    let far = Reach { tiles: 10, needs_arrows: true };
    assert_eq!([2, 3].map(|id| content.reach_of(id)), [far, Reach::MELEE]);
    let rules = &content.rules;
    assert_eq!(
        (rules.hazards.spike_ms, rules.hazards.spike_damage_share, rules.economy.locker_slots),
        (1000, 0.5, 30)
    );
}

#[test]
fn eoservs_settings_give_bows_and_its_gun_their_range_and_set_the_rules() {
    let items = r#"item = [
        { id = 2, name = "Bow", type = "weapon", subtype = "ranged" }, { id = 365, name = "Gun", type = "weapon" },
    ]"#;
    let config = "RangedDistance = 7\nMaxBankGold = 1,000,000\nSpikeTime = 2.5s\nWarpSuck = 0";
    let imported = Folder::of(items).with("config.ini", config).import(None);
    let reaches = [true, false].map(|needs_arrows| Reach { tiles: 7, needs_arrows });
    assert_eq!([2, 365].map(|id| imported.content().reach_of(id)), reaches);
    let rules = &imported.content().rules;
    assert_eq!(rules.economy.max_bank_gold, 1_000_000);
    assert_eq!((rules.hazards.spike_ms, rules.hazards.warp_pull_ms), (2500, 0));
    assert!(!imported.warnings.iter().any(|it| it.starts_with("config.ini")));
}

#[test]
fn spikes_and_drains_that_eoserv_has_off_stay_off() {
    let imported = Folder::new().with("config.ini", "SpikeTime = 0\nDrainTime = 0").import(None);
    let hazards = &imported.content().rules.hazards;
    assert_eq!((hazards.spike_ms, hazards.drain_ms), (0, 0));
    assert!(!imported.warnings.iter().any(|it| it.starts_with("config.ini")));
}

#[test]
fn an_epf_file_is_keyed_as_more_npcs_match() {
    let epf = |key: i32| {
        let shorts =
            |numbers: &[i32]| numbers.iter().flat_map(|it| encode::<2>(*it)).collect::<Vec<_>>();
        let head = [
            &shorts(&[key])[..],
            &encode::<1>(0),
            &shorts(&[0, 999]),
            &encode::<1>(0),
            &shorts(&[1]),
        ];
        let skill = [
            &shorts(&[2, 3])[..],
            &encode::<1>(2),
            &encode::<3>(100),
            &shorts(&[1, 0, 0, 0, 4, 5, 6, 7, 8, 9]),
        ];
        [b"ETF", EPF_HEADER, &head.concat(), &skill.concat()].concat()
    };
    for (key, is_by_npc) in [(3, true), (7, false)] {
        let imported = Folder::of(GOODS).with("data/pub/serv_trainers.epf", epf(key)).import(None);
        assert_eq!(imported.content().trainer_of(3).unwrap().skills, [heal()]);
        assert_eq!(imported.warnings.iter().any(|it| it.contains("read as NPC ids")), is_by_npc);
    }
    let cut = Folder::of(GOODS).with("data/pub/serv_trainers.epf", &epf(3)[..30]).import(None);
    assert_eq!(cut.errors, ["data/pub/serv_trainers.epf: is cut short in record 1"]);
}

#[test]
fn what_is_exported_imports_again_and_eolib_reads_it() {
    let rat = r#"hp = 1, talk = ["Süß!"], talk_chance = "40%", drops = [{ item = 4, amount = [1, 300], chance = "1/8" }]"#;
    let toml =
        format!("{}\n{}", GOODS.replace("hp = 1", rat), OFFERS.replace(r#""Smith", 2"#, "1"));
    let original = World::inline(&toml).unwrap().content;
    let (files, losses) = original.server_pubs();
    assert_eq!(losses, [""; 0]);
    let folder = files.iter().fold(Folder::of(&toml), |folder, (name, bytes)| {
        folder.with(&format!("data/{name}"), bytes)
    });
    let imported = folder.import(None);
    assert_eq!(offers(imported.content()), offers(&original));
    let [before, after] = [&*original, imported.content()].map(|content| &content.npcs[&4]);
    assert!(after.drops.rows().eq(before.drops.rows()));
    assert_eq!(after.first_phase.talk, before.first_phase.talk);
    assert_eq!(after.talk_chance, 0.4);

    let reader = |name: &str| EoReader::new(files[&format!("pub/{name}")].clone());
    let shop = &ShopFile::deserialize(&reader("dts001.esf")).unwrap().shops[0];
    assert_eq!(
        (shop.behavior_id, &*shop.name, shop.crafts[0].item_id),
        (7, "Schmiede für Äxte", 3)
    );
    let skill =
        &SkillMasterFile::deserialize(&reader("dsm001.emf")).unwrap().skill_masters[0].skills[1];
    assert_eq!((skill.price, skill.int_requirement, skill.wis_requirement), (2_000_000_000, 5, 6));
    assert_eq!(DropFile::deserialize(&reader("dtd001.edf")).unwrap().npcs[0].drops[0].rate, 8000);
    assert_eq!(
        TalkFile::deserialize(&reader("ttd001.etf")).unwrap().npcs[0].messages[0].message,
        "Süß!"
    );
}

#[test]
fn an_export_says_which_shops_other_servers_cannot_tell_apart() {
    let shops = r#"shop = [{ name = "A", npcs = [1] }, { name = "B", npcs = [2] }, { name = "C", npcs = [] }]"#;
    let toml = format!("{}\n{shops}", GOODS.replace("behavior = 8", "behavior = 7"));
    assert_eq!(
        World::inline(&toml).unwrap().content.server_pubs().1,
        [
            r#"shop "C" has no NPC, and so no behavior to be filed under; it is left out"#,
            r#"NPC 2 shares behavior 7 with the keeper of shop "A", so on other servers it opens that shop; give it a behavior of its own"#,
        ]
    );
}
