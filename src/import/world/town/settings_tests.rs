//! The old servers' settings and words for items, guilds, towns and accounts.

use super::tests::PUBS;
use crate::content::notice;
use crate::content::settings::{BanCover, Guests, Quake, Rules};
use crate::content::town::Wedding;
use crate::import::world::tests::{Folder, Imported};
use crate::protocol::geometry::at;

const ETHEOS: &str = "PasswordCurrentVersion = 2\n";

fn eoserv(config: &str) -> Imported {
    Folder::of(PUBS).with("config.ini", config).import(None)
}

fn reoserv(config: &str) -> Imported {
    Folder::of(PUBS).with("config/Config.toml", config).import(None)
}

#[test]
fn a_stock_eoserv_has_no_quakes_beds_or_marriage_and_a_stock_etheos_has_all_three() {
    let of = |config| {
        let imported = eoserv(config);
        assert_eq!(imported.import.lost_settings, [""; 0]);
        let Rules { hazards, society, .. } = &imported.content().rules;
        (hazards.quakes.clone(), society.inn_guests, society.has_marriage)
    };
    assert_eq!(of(""), (vec![], Guests::Nobody, false));
    assert_eq!(of(ETHEOS), (Rules::default().hazards.quakes, Guests::Anyone, true));
}

#[test]
fn eoservs_built_in_values_and_fixed_rules_arrive() {
    let imported = eoserv("");
    let Rules { economy, society, accounts, max_ground_items, .. } = &imported.content().rules;
    assert_eq!(
        (economy.tile_drop_limit, economy.map_drop_limit, *max_ground_items),
        (Some(8), Some(400), 3000)
    );
    assert_eq!((economy.chest_stack, economy.drop_stack), (10_000_000, 10_000_000));
    assert_eq!((society.max_guild_size, society.guild_disband_rank), (5000, 0));
    assert_eq!(society.guild_ranks, Rules::default().society.guild_ranks);
    assert_eq!((society.ban_ms, society.ban_covers), (Some(7_200_000), BanCover::Machine));
    assert!(
        society.citizens_must_leave_first && society.evacuates_to_jail && !society.announces_mutes
    );
    assert_eq!((&accounts.character_name_length, &accounts.skins), (&(2..=12), &(0..=3)));
    assert_eq!(
        imported.content().wording.of(&notice::guild_founded_on(2027, "01", 31)),
        "2027/01/31"
    );
}

#[test]
fn eoserv_allows_one_recent_post_unless_it_has_the_key_that_it_really_reads() {
    let posts = |config| eoserv(config).content().rules.society.board_recent_posts;
    assert_eq!(["BoardMaxRecentPosts = 2", "BoardMaxUserRecentPosts = 3"].map(posts), [1, 3]);
}

#[test]
fn a_number_beyond_our_range_becomes_the_nearest_and_is_named() {
    let imported =
        eoserv("BoardMaxPosts = 999\nPasswordMaxLength = 100\nGuildDateFormat = %B\nUnJailX = 9");
    let Rules { society, accounts, .. } = &imported.content().rules;
    assert_eq!((society.board_posts, &accounts.password_length), (250, &(6..=64)));
    for warning in [
        "config.ini:1: BoardMaxPosts becomes 250",
        "config.ini:2: PasswordMaxLength becomes 64",
        "config.ini:3: GuildDateFormat is not carried over",
        "config.ini:4: UnJailX is not carried over, since the jail's exit is map 76 at (9, 11)",
    ] {
        imported.assert_warns(warning);
    }
}

#[test]
fn etheos_gives_its_wedding_its_quakes_its_chests_delay_and_the_jails_exit() {
    let imported = eoserv(
        "WeddingRing = 1\nWeddingOutfitFemale = 3, 4\nWeddingOutfitMale = 0\nQuakeRate = 2s\nQuake1 = 1,3,2,9
        Quake2 = 1,2\nChestSpawnRandomization = 25%\nJailMap = 3\nJailX = 2\nJailY = 0\nUnJailX = 0\nUnJailY = 1",
    );
    let (town, rules) = (&imported.content().town, &imported.content().rules);
    let clothes = [vec![3], vec![]];
    assert_eq!(town.wedding, Wedding { ring: 1, clothes, music: 40, effect: 1, wait_seconds: 30 });
    assert_eq!(
        rules.hazards.quakes[..2],
        [Quake { seconds: 2..=6, strengths: 2..=8 }, Quake { seconds: 12..=24, strengths: 0..=2 }]
    );
    assert_eq!((rules.economy.chest_delay_share, rules.economy.chest_delay_ms), (0.25, 0));
    assert_eq!(town.jail_exit.map(|exit| exit.tile), Some(at(0, 1)));
    imported.assert_warns("config.ini:2: item 4 in WeddingOutfitFemale is armor for gender 1");
    imported.assert_warns("config.ini:6: Quake2 is not carried over");
}

#[test]
fn reoserv_gives_its_special_items_its_ground_its_ranks_and_its_quakes() {
    let imported = reoserv(
        "items = { infinite_use_items = [2, 9], protected_items = [1, 3] }\nnew_character.spawn_direction = 3
        guild.default_leader_rank_name = 'Chief, Café'\nboard.recent_post_time = 5",
    );
    let (town, rules) = (&imported.content().town, &imported.content().rules);
    assert_eq!((&town.reusable_items, &town.bound_items), (&[2].into(), &[1, 3].into()));
    assert_eq!((town.kit.class, i32::from(town.kit.facing)), (1, 3));
    assert_eq!((rules.max_ground_items, rules.economy.drops_replace_oldest), (250, true));
    assert_eq!(rules.society.guild_ranks[..3], ["Chief, Café", "Recruiter", ""]);
    assert_eq!(rules.society.board_recent_ms, 300_000);
    assert_eq!(rules.hazards.quakes[3], Quake { seconds: 6..=25, strengths: 6..=8 });
    imported
        .assert_warns("config/Config.toml:1: item 9 in items.infinite_use_items is not in the pub");
    let lengths =
        |imported: &Imported| imported.content().rules.accounts.character_name_length.clone();
    assert_eq!(
        (lengths(&imported), lengths(&reoserv("character.min_name_length = 5"))),
        (2..=12, 5..=12)
    );
    assert_eq!(reoserv("map.max_items = 0").content().rules.max_ground_items, 3000);
}

#[test]
fn eoservs_language_file_words_the_notices_that_have_a_twin() {
    let lines = b"announce_removed={2} schickt {1} fort [{3}]\r\njailed=H\xE4ftling\r\nguild_join={1} {7}\r\n\
        guild_leave=\r\nrehash=Neu";
    let folder = Folder::of(PUBS).with("config.ini", "ServerLanguage = .\\lang\\de.ini");
    let imported = folder.with("lang/de.ini", lines).import(None);
    let words = |notice| imported.content().wording.of(&notice);
    assert_eq!(words(notice::was_jailed("bo", "ann")), "ann schickt bo fort [Häftling]");
    assert_eq!(words(notice::guild_joined("bo")), "bo has joined the guild.");
    for warning in
        ["guild_join is empty, is too long or", "guild_leave is empty", "has no words for most"]
    {
        imported.assert_warns(&format!("lang/de.ini: {warning}"));
    }
}

#[test]
fn reoservs_language_file_words_the_notices_and_a_broken_one_is_only_a_warning() {
    let import = |lines| {
        Folder::of(PUBS)
            .with("config/Config.toml", "")
            .with("config/lang/en.ron", lines)
            .import(None)
    };
    let imported =
        import(r#"(wedding_do_you: "{partner}, take {name}?", wedding_start: "In {delay} s.",)"#);
    let words = |notice| imported.content().wording.of(&notice);
    assert_eq!(words(notice::wedding_question("Ann", "Bo")), "Ann, take Bo?");
    assert_eq!(words(notice::wedding_begins("Ann", "Bo")), "In 20 s.");
    import("(wedding_start: ").assert_warns("config/lang/en.ron: is not a list of lines");
}
