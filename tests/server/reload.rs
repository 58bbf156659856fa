//! Editing the files of a running server.

use std::fs;
use std::io::Write;
use std::time::Duration;

use serde_json::json;
use tilekeep::bot::{self, Gateway};

use crate::common::{ADMIN, Host, RAT, eventually, kill_the_rat};

#[tokio::test(flavor = "multi_thread")]
async fn a_broken_save_changes_nothing_and_a_good_one_is_live_with_nobody_disconnected()
-> bot::Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;

    host.write("data/npcs.toml", &RAT.replace("Gold", "Gum"));
    served.wait_for_log(r#"data/npcs.toml:8: there is no item named "Gum"; did you mean "Gem"?"#);
    assert_eq!(kill_the_rat(&mut ann).await, "Gold");
    assert_eq!(served.get("status")["problems"][0]["line"], 8);

    // The file is replaced by a rename, as editors do it.
    host.write("data/.npcs.swp", &RAT.replace("Gold", "Gem"));
    fs::rename(host.path("data/.npcs.swp"), host.path("data/npcs.toml")).unwrap();
    served.wait_for_log("Rat (NPC 1): drops + Gem at 100%");
    assert_eq!(kill_the_rat(&mut ann).await, "Gem");
    assert_eq!(served.get("status")["problems"], json!([]));
    assert!(eventually(|| served.get("history")[0]["origin"] == "a saved file"));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_for_the_map_or_the_world_and_the_multiplier_reach_the_real_roll() -> bot::Result<()>
{
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", RAT.split("drops").next().unwrap());
    host.write("config.toml", "world.start = [1, 0, 0]\nrules.drop_multiplier = 1000");
    let served = host.serve(&[]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    fs::create_dir(host.path("data/event")).unwrap();
    for (scope, item) in [("maps = [1]", "Gem"), ("global = true", "Gold")] {
        let drops = format!("drops = [{{ item = '{item}', chance = '0.1%' }}]");
        host.write(
            "data/event/loot.toml",
            &format!("[[drop_table]]\nname = '{item}'\n{scope}\n{drops}"),
        );
        served.wait_for_log(&format!("drop table \"{item}\" is new"));
        assert_eq!(kill_the_rat(&mut ann).await, item);
    }
    Ok(())
}

#[test]
fn the_config_file_and_a_replaced_data_folder_are_followed_and_what_must_wait_is_said() {
    let host = Host::with_a_rat();
    let served = host.serve(&[]);
    host.write("config.toml", "world.start = [1, 0, 0]\nrules.sight = 3\nadmin.token = 'hush'");
    served.wait_for_log("rules.sight unset -> 3");
    served.wait_for_log("a change to admin.token takes effect at the next start");

    let next = Host::with_a_rat();
    next.write("data/npcs.toml", &RAT.replace("\"Rat\"", "\"Vole\""));
    fs::rename(host.path("data"), host.path("old")).unwrap();
    fs::rename(next.path("data"), host.path("data")).unwrap();
    served.wait_for_log(
        "clients cache NPCs, so players see any new ids, names and graphics at their next login",
    );
    host.write("data/npcs.toml", RAT);
    served.wait_for_log(r#"name "Vole" -> "Rat""#);
    assert!(!served.log().contains("hush"));
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn with_reload_on_save_off_an_edit_waits_for_sighup() -> bot::Result<()> {
    let host = Host::with_a_rat();
    let served = host.serve(&["--set", "world.reload_on_save=false"]);
    let mut ann = Gateway::tcp(served.address).join("ann").await?;
    host.write("data/npcs.toml", &RAT.replace("Gold", "Gem"));
    for _ in 0..3 {
        assert_eq!(kill_the_rat(&mut ann).await, "Gold");
    }
    served.signal("HUP");
    served.wait_for_log("reloaded (SIGHUP)");
    assert_eq!(kill_the_rat(&mut ann).await, "Gem");
    Ok(())
}

#[test]
fn a_file_that_is_still_being_written_does_not_go_live() {
    let host = Host::with_a_rat();
    let served = host.serve(&[]);
    host.write("data/npcs.toml", &RAT.replace("hp = 1", "hp = 2"));
    served.wait_for_log("hp 1 -> 2");
    // Only Linux tells that a file with some of its text is still open.
    let cut = if cfg!(target_os = "linux") { RAT.find("drops").unwrap() } else { 0 };
    let mut file = fs::File::create(host.path("data/npcs.toml")).unwrap();
    for part in [&RAT[..cut], &RAT[cut..]] {
        std::thread::sleep(Duration::from_millis(700));
        file.write_all(part.as_bytes()).unwrap();
    }
    drop(file);
    served.wait_for_log("hp 2 -> 1");
    assert!(
        !served.log().contains("is gone") && !served.log().contains("drops -"),
        "{}",
        served.log()
    );
}

#[cfg(unix)]
#[test]
fn a_file_is_followed_through_a_link() {
    let host = Host::with_a_rat();
    fs::rename(host.path("data/npcs.toml"), host.path("rat.toml")).unwrap();
    std::os::unix::fs::symlink(host.path("rat.toml"), host.path("data/npcs.toml")).unwrap();
    let served = host.serve(&[]);
    for hp in [22, 333] {
        host.write("rat.toml", &RAT.replace("hp = 1", &format!("hp = {hp}")));
        served.wait_for_log(&format!("-> {hp}"));
    }
}
