//! The kit, citizenship, sleep and respawning.

use tilekeep::eolib::protocol::Direction;

use super::*;

/// Kills the player, by two spikes that take all its HP.
async fn die(bot: &mut Bot) -> Result<()> {
    let deaths = bot.view().deaths();
    bot.walk_to(7, 2).await?;
    while bot.view().deaths() == deaths {
        let direction = if bot.view().tile().0 == 9 { Direction::Left } else { Direction::Right };
        bot.step(direction).await?;
    }
    Ok(())
}

async fn respawn(bot: &mut Bot) -> Result<(i32, (i32, i32))> {
    die(bot).await?;
    bot.expect("to wake at home", |view| view.map() == 2 && view.hp() > 0).await?;
    let home = place(bot);
    bot.walk_to(0, 2).await.map(|()| home)
}

#[test]
fn a_new_character_has_the_kit_of_its_gender_once() -> Result<()> {
    play(async |game, harness| {
        let mut outfits = Vec::new();
        for name in ["ann", "bo", "cy", "di", "ed"] {
            game.join(name).await?.junk("Tome", 1).await?;
            harness.crash();
            let mut bot = game.join(name).await?;
            let view = bot.view();
            assert_eq!(
                (view.holds("Gold"), view.holds("Tome"), view.knows("Bard")),
                (20_000, 0, Some(0))
            );
            let gender = i32::from(details(&mut bot, name).await?.gender);
            outfits.push(format!("{gender}: {}", bot.paperdoll(name).await?.join(" ")));
        }
        outfits.sort();
        outfits.dedup();
        assert_eq!(outfits, ["0: Dress Harp", "1: Suit Harp"]);
        Ok(())
    })
}

#[test]
fn the_dead_wake_at_the_home_of_their_level_unless_they_are_citizens() -> Result<()> {
    play(async |game, _| {
        let mut ann = game.join("ann").await?;
        assert_eq!(respawn(&mut ann).await?, (2, (1, 0)));
        ann.use_item("Tome").await?;
        assert_eq!(respawn(&mut ann).await?, (2, (2, 0)));
        assert_refused(ann.become_citizen("Host", &["là"]).await, "wrong answers: 2");
        ann.become_citizen("Host", &["LÀ", "2", "9"]).await?;
        assert_eq!(ann.expect_packet::<CitizenOpenServerPacket>().await?.questions[0], "Où?");
        assert_eq!(details(&mut ann, "ann").await?.home, "Port");
        assert_eq!(respawn(&mut ann).await?, (2, (3, 0)));
        ann.give_up_citizenship("Host").await?;
        assert_refused(ann.give_up_citizenship("Host").await, "no citizen");
        assert_eq!(details(&mut ann, "ann").await?.home, "Road");
        Ok(())
    })
}

#[test]
fn a_citizen_who_is_dead_when_the_server_crashes_wakes_at_home() -> Result<()> {
    play(async |game, harness| {
        game.join("ann").await?.become_citizen("Host", &["là", "2", "9"]).await?;
        harness.crash();
        let mut ann = game.join("ann").await?;
        ann.hold_warps(true);
        die(&mut ann).await?;
        ann.wait(seconds(1)).await?;
        harness.crash();
        assert_eq!(place(&game.join("ann").await?), (2, (3, 0)));
        Ok(())
    })
}

#[test]
fn a_night_at_the_inn_heals_a_citizen_for_good() -> Result<()> {
    play(async |game, harness| {
        let mut ann = game.join("ann").await?;
        assert_refused(ann.sleep_at("Host").await, "Only citizens of Port");
        ann.become_citizen("Host", &["là", "2", "9"]).await?;
        assert_refused(ann.sleep_at("Host").await, "no need");
        ann.walk_to(8, 2).await?;
        assert_eq!(ann.sleep_at("Host").await?, 5);
        let state = |bot: &Bot| (place(bot), bot.view().hp(), bot.view().holds("Gold"));
        assert_eq!(state(&ann), ((2, (4, 0)), 10, 19_995));
        harness.crash();
        assert_eq!(state(&game.join("ann").await?), state(&ann));
        Ok(())
    })
}
