use tilekeep::eolib::protocol::net::server::{InitInitServerPacket, InitReply};

use super::*;

pub const DATABASE: &str = "old/players.sdb";
pub const SETTINGS: &str = "DBType = sqlite\nDBHost = players.sdb\nPasswordSalt = Sea #salt\n";

/// The digests are `sha256sum`'s, and Ann's title is in Windows-1252.
const ROWS: &str = "
CREATE TABLE accounts (username, password, fullname, location, email, created, hdid, lastip, lastused);
CREATE TABLE characters (
    name, account, title, home, fiance, partner, admin, class, gender, race, hairstyle, haircolor,
    map, x, y, direction, level, exp, hp, tp, str, int, wis, agi, con, cha, statpoints, skillpoints,
    karma, sitting, hidden, bankmax, goldbank, usage, inventory, bank, paperdoll, spells, guild,
    guild_rank, quest);
CREATE TABLE guilds (tag, name, description, created, ranks, bank);
CREATE TABLE bans (ip, hdid, username, setter, expires);

INSERT INTO accounts VALUES
    ('ann lee', '9b98fd864b4161e27a2b3b87ee5859fd9bfb7fd6cc1f60af53a3069a328c6703',
     'Ann Lee', 'Home', 'ann@example.com', 1600000000, -2, '192.0.2.9', 1700000000),
    ('bobby', 'bd54fc4f1a598af154635eebb5921761d0090cb44772425fe33c5dc62fe5567f',
     '', '', '', 1600000000, 5, NULL, NULL);
INSERT INTO characters VALUES (
    'ann', 'ann lee', CAST(x'436166e9' AS TEXT), 'port', NULL, 'bob', 3, 2, 1, 3, 7, 5,
    1, 3, 2, 1, 3, 4000, 9, 8, 1, 2, 3, 4, 5, 6, 7, 11,
    1200, 0, 0, 2, 70000, 90, '1,500;2,12;', '2,150;', '0,0,0,0,0,0,0,0,3,0,4,0,0,0,0,', '1,4;',
    'TEA', 0, '5,hunt,{killednpcs/1=3};6,done,{c=2,d=20000};7,end,{};');
INSERT INTO characters (name, account, partner, map, guild, guild_rank)
    VALUES ('bob', 'bobby', 'ann', 1, 'TEA', 9);
INSERT INTO guilds VALUES ('TEA', 'tea party', 'at six', 1700000000, 'Host,Usher,,,,,,,Guest,', 7000);
INSERT INTO bans VALUES (-1073741311, -3, 'mallory', 'ann', 0), (NULL, NULL, 'eve', NULL, 4000000000);
";

pub async fn host() -> Host {
    let host = old_server();
    host.write("old/config.ini", SETTINGS);
    host.write("old/data/home.ini", "port.name = Saltport\nport.location = 1, 1, 1\n");
    host.alter(DATABASE, ROWS).await;
    host
}

#[tokio::test]
async fn eoservs_players_log_in_with_their_old_passwords_and_own_what_they_owned() -> Result<()> {
    let host = host().await;
    let report = host.json(&IMPORT);
    assert!(!report["warnings"].to_string().contains("players.sdb"), "{report:#}");
    for (key, total) in [("accounts", 2), ("carried_gold", 500), ("guild_gold", 7000)] {
        assert_total(&report, key, [total, 0, total]);
    }
    assert_anns_rows(&host, 0).await;
    assert_eq!(host.rows("home", "characters").await, ["port", ""]);
    let details = "full_name, email, created_at_ms, last_address, last_machine, last_login_ms";
    assert_eq!(
        host.rows(details, "accounts WHERE id = 1").await,
        ["Ann Lee|ann@example.com|1600000000000|192.0.2.9|4294967294|1700000000000"]
    );
    assert_eq!(
        host.rows("quest_id, state, is_finished, tallies, done_today, done_at_ms", "quests").await,
        [r#"5|hunt|0|{"npc 1":3}|0|0"#, "6||0|{}|2|1728000000000", "7|end|1|{}|0|0"]
    );
    assert_eq!(
        host.rows("account, address, machine, author, quote(until_ms)", "bans").await,
        ["mallory|192.0.2.1|4294967293|ann|NULL", "eve||||4000000000000"]
    );

    let (server, mut ann) = host.log_in_twice("Ann Lee", "café€ 1").await?;
    assert_is_ann(&mut ann).await?;
    // New accounts and characters take ids of their own.
    Gateway::tcp(server.address).join("cy").await?;
    assert_eq!(host.rows("id, account_id", "characters WHERE name = 'cy'").await, ["3|3"]);
    Ok(())
}

#[tokio::test]
async fn a_ban_keeps_its_account_out_until_it_expires() -> Result<()> {
    let host = host().await;
    let bans = "INSERT INTO bans (username, expires) VALUES ('Bobby', 0), ('ann lee', 1700000000)";
    host.alter(DATABASE, bans).await;
    host.ok(&IMPORT);
    let server = host.serve(&["--config", "new"]);
    let game = Gateway::tcp(server.address);
    let mut bob = game.connect().await?;
    assert!(bob.log_in("bobby", "hunter2").await.is_err());
    assert_eq!(bob.expect_packet::<InitInitServerPacket>().await?.reply_code, InitReply::Banned);
    assert_eq!(game.connect().await?.log_in("ann lee", "café€ 1").await?, ["ann"]);
    Ok(())
}

#[tokio::test]
async fn the_salt_is_the_bytes_of_the_settings_or_of_the_flag() -> Result<()> {
    let latin = "288d9dc28c8f00874bc5655ebcbfab07acfb8c3db5ea1f15cea1337c03a2554f";
    let utf8 = "eaaa1a5eddb5bf989cae5fc6a737f776a6616844ca0a416b2f18a258a2ba9ce0";
    let empty = "5091271db4f5c6187388262e7e019597b2fefed0f1eec03fdbe5c4e1c30e9315";
    let unset = "fe18a288cf9ad830b221e71bc9482103c1987a3d4d7079096bb935fa7753ec23";
    for (line, flag, digest) in [
        (&b"PasswordSalt = s\xe9l"[..], &[][..], latin),
        ("PasswordSalt = sél".as_bytes(), &[], utf8),
        (b"PasswordSalt =", &[], empty),
        (b"", &[], unset),
        (b"PasswordSalt = other", &["--password-salt", "sél"], utf8),
    ] {
        let host = host().await;
        let settings = [b"DBType = sqlite\nDBHost = players.sdb\n", line].concat();
        fs::write(host.path("old/config.ini"), settings).unwrap();
        host.alter(DATABASE, &format!("UPDATE accounts SET password = '{digest}'")).await;
        host.ok(&[&IMPORT, flag].concat());
        let server = host.serve(&["--config", "new"]);
        let mut bot = Gateway::tcp(server.address).connect().await?;
        assert_eq!(bot.log_in("bobby", "hunter2").await?, ["bob"]);
    }
    Ok(())
}

#[tokio::test]
async fn passwords_that_went_through_seoses_hash_work() -> Result<()> {
    let host = host().await;
    host.write("old/config.ini", &format!("{SETTINGS}SeoseCompat = yes"));
    // This hashes what EOSERV's own `seose_str_hash` makes of the password.
    let digest = "edab51fd7d66365e875383a78662cd81f515a4fa125ba4b32584b4ee9a0e1545";
    host.alter(DATABASE, &format!("UPDATE accounts SET password = '{digest}'")).await;
    host.ok(&IMPORT);
    host.log_in_twice("bobby", "hunter2").await.map(drop)
}

#[tokio::test]
async fn lost_realms_fame_comes_along_and_its_further_lockers_join_the_locker() {
    let host = host().await;
    let columns = "ALTER TABLE characters ADD weaponbank DEFAULT '3,1;';
                   ALTER TABLE characters ADD fame DEFAULT 40;
                   ALTER TABLE characters ADD cosmeticsbank DEFAULT '2,5;'";
    host.alter(DATABASE, columns).await;
    assert_total(&host.json(&IMPORT), "locker_items", [162, 0, 162]);
    let anns = host.rows("item_id, amount", "lockers WHERE character_id = 1").await;
    assert_eq!(anns, ["2|155", "3|1"]);
    assert_eq!(host.rows("fame", "characters").await, ["40", "40"]);
}
