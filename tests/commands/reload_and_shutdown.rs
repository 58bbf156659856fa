//! `$reload` and `$shutdown`, which only a real process can carry out.

use tilekeep::bot::{Bot, Gateway, Result};
use tilekeep::eolib::protocol::net::server::TalkServerServerPacket;

use crate::common::{Host, RAT, Served, kill_the_rat};

/// Starts a server with ann, who is made the highest admin, and bo in the game.
async fn serve_with_an_admin(host: &Host) -> Result<(Served, Bot, Bot)> {
    let served = host.serve(&["--set", "world.reload_on_save=false"]);
    let gateway = Gateway::tcp(served.address);
    gateway.join("ann").await?;
    host.ok(&["account", "admin", "ann", "5"]);
    Ok((served, gateway.join("ann").await?, gateway.join("bo").await?))
}

/// Skips what the server says until a line has these words.
async fn told(bot: &mut Bot, words: &str) -> Result<()> {
    while !bot.expect_packet::<TalkServerServerPacket>().await?.message.contains(words) {}
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn reload_applies_good_files_and_refuses_bad_ones() -> Result<()> {
    let host = Host::with_a_rat();
    let (served, mut ann, mut bo) = serve_with_an_admin(&host).await?;
    host.write("data/npcs.toml", &RAT.replace("Gold", "Gum"));
    ann.say("$reload").await?;
    told(&mut ann, "would not load").await?;
    served.wait_for_log("data/npcs.toml:8");
    assert_eq!(kill_the_rat(&mut bo).await, "Gold");

    host.write("data/npcs.toml", &RAT.replace("Gold", "Gem"));
    ann.say("$reload").await?;
    told(&mut ann, "Gem at 100%").await?;
    assert_eq!(kill_the_rat(&mut bo).await, "Gem");
    served.wait_for_log("reloaded ($reload by ann)");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shutdown_that_is_called_off_does_not_come() -> Result<()> {
    let host = Host::with_a_rat();
    let (_served, mut ann, mut bo) = serve_with_an_admin(&host).await?;
    ann.say("$shutdown cancel").await?;
    told(&mut ann, "not about to stop").await?;
    ann.say("$shutdown 6").await?;
    told(&mut bo, "stops in 6 seconds").await?;
    ann.say("$shutdown cancel").await?;
    told(&mut bo, "will not stop after all").await?;
    bo.wait(std::time::Duration::from_secs(7)).await?;
    assert_eq!(bo.who_is_online().await?, ["ann", "bo"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shutdown_counts_down_without_its_author_saves_everybody_and_exits_with_0() -> Result<()>
{
    let host = Host::with_a_rat();
    host.write(
        "data/world.toml",
        &host.read("data/world.toml").replace("\"..#\"", "\"..#\\n...\""),
    );
    let (mut served, mut ann, mut bo) = serve_with_an_admin(&host).await?;
    // Where one stands is saved lazily, so only a clean stop keeps it.
    bo.walk_to(2, 1).await?;
    ann.say("$shutdown 8").await?;
    told(&mut ann, "Stopping.").await?;
    drop(ann);
    for seconds in [8, 5] {
        told(&mut bo, &format!("stops in {seconds} seconds")).await?;
    }
    served.wait_for_log("saved and stopped");
    assert_eq!(served.wait().code(), Some(0));
    bo.expect("to be disconnected", |view| !view.is_connected()).await?;
    assert!(host.ok(&["account", "log"]).ends_with("ann: shutdown 8\n"));

    let served = host.serve(&[]);
    assert_eq!(Gateway::tcp(served.address).join("bo").await?.view().tile(), (2, 1));
    Ok(())
}
