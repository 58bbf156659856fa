//! From approval to the rings, and divorce.

use super::*;

async fn begin_wedding(game: &Gateway) -> Result<(Bot, Bot)> {
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    ann.get_engaged("Lawyer", "Bo").await?;
    assert_refused(ann.propose("Priest", "bo").await, "NoPermission");
    bo.get_engaged("Lawyer", "ann").await?;
    ann.propose("Priest", "bo").await?;
    bo.accept_proposal().await?;
    bo.say_i_do().await?;
    Ok((ann, bo))
}

async fn wed(game: &Gateway) -> Result<(Bot, Bot)> {
    let (mut ann, mut bo) = begin_wedding(game).await?;
    ann.say_i_do().await?;
    for bot in [&mut ann, &mut bo] {
        bot.expect("a ring", |view| view.holds("Band") == 1).await?;
    }
    Ok((ann, bo))
}

#[test]
fn a_wedding_outlives_a_crash() -> Result<()> {
    play(async |game, harness| {
        let (mut ann, _bo) = wed(&game).await?;
        ann.expect("the priest's last words", |view| {
            view.heard("Then Bo and Ann are married. Wish them joy!")
        })
        .await?;
        assert_eq!(ann.view().holds("Gold"), 19_500);
        harness.crash();
        for (name, partner) in [("ann", "bo"), ("bo", "ann")] {
            let mut bot = game.join(name).await?;
            assert_eq!(details(&mut bot, name).await?.partner, partner);
            assert_eq!((bot.view().holds("Band"), bot.view().holds("Gold")), (1, 19_500));
            assert_refused(bot.get_engaged("Lawyer", "cy").await, "AlreadyMarried");
        }
        Ok(())
    })
}

#[test]
fn a_logout_calls_a_wedding_off_and_the_approval_stands() -> Result<()> {
    play(async |game, _| {
        let (mut ann, bo) = begin_wedding(&game).await?;
        drop(bo);
        ann.expect("the news", |view| view.heard("The wedding is called off.")).await?;
        let mut bo = game.join("bo").await?;
        bo.propose("Priest", "ann").await?;
        ann.accept_proposal().await
    })
}

#[test]
fn a_divorce_reaches_a_partner_wherever_they_are() -> Result<()> {
    for whereabouts in ["another map", "the menu", "offline"] {
        play(async |game, harness| {
            let (mut ann, mut bo) = wed(&game).await?;
            bo.walk_to(9, 4).await?;
            if whereabouts != "another map" {
                bo = game.connect().await?;
                ann.wait(seconds(1)).await?;
            }
            if whereabouts == "the menu" {
                bo.log_in("bobot", "simulated").await?;
            }
            assert_refused(ann.divorce("Lawyer", "cy").await, "WrongName");
            ann.divorce("Lawyer", "bo").await?;
            assert_eq!(ann.view().holds("Gold"), 9500);
            match whereabouts {
                "the menu" => bo.enter("bo").await?,
                "offline" => bo = game.join("bo").await?,
                _ => {
                    find_packet(&mut bo, |reply: MarriageReplyServerPacket| {
                        (reply.reply_code == MarriageReply::DivorceNotification).then_some(())
                    })
                    .await?
                }
            }
            assert_eq!(details(&mut bo, "bo").await?.partner, "", "{whereabouts}");
            harness.crash();
            for name in ["ann", "bo"] {
                assert_eq!(details(&mut game.join(name).await?, name).await?.partner, "");
            }
            Ok(())
        })?;
    }
    Ok(())
}
