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
