//! Players in a MySQL dump, with no server.

use super::*;

/// A MariaDB dump of an EOSERV database in Latin-1, with one player.
pub const PLAYERS: &str = include_str!("players.sql");

pub async fn assert_the_veteran_plays(host: &Host) -> Result<()> {
    assert_eq!(host.rows("title", "characters").await, ["Café d'Or; (1)"]);
    assert_eq!(host.rows("full_name, location", "accounts").await, [r"a\b|-- x"]);
    let (_server, mut veteran) = host.log_in_twice("veteran", "barspassword").await?;
    veteran.enter("veteran").await?;
    assert_eq!(veteran.view().holds("Gold"), 1234);
    Ok(())
}

#[tokio::test]
async fn a_dumps_veteran_logs_in_with_his_gold_and_his_title() -> Result<()> {
    let host = old_server();
    host.write("players.sql", PLAYERS);
    let flags = ["--database", "players.sql", "--password-salt", "ChangeMe"];
    assert_total(&host.json(&[IMPORT, flags].concat()), "carried_gold", [1234, 0, 1234]);
    assert_the_veteran_plays(&host).await
}

#[test]
fn a_dump_that_is_cut_off_is_refused_with_its_line() {
    let host = old_server();
    host.write("old/config.ini", "PasswordSalt = ChangeMe");
    for end in ["'1,12", "UNLOCK TABLES;"] {
        let cut = &PLAYERS[..PLAYERS.find(end).unwrap() + end.len()];
        host.write("cut.sql", cut);
        let fault = format!("cut.sql:{}: the dump is cut off", cut.lines().count());
        assert_says(&host.refuses(&["--database", "cut.sql"]), &[&fault]);
    }
}
