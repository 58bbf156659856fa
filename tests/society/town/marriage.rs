//! Divorce.

use super::*;

async fn wed(game: &Gateway) -> Result<(Bot, Bot)> {
    let (mut ann, mut bo) = (game.join("ann").await?, game.join("bo").await?);
    ann.get_engaged("Lawyer", "Bo").await?;
    assert_refused(ann.propose("Priest", "bo").await, "NoPermission");
    bo.get_engaged("Lawyer", "ann").await?;
    ann.propose("Priest", "bo").await?;
    bo.accept_proposal().await?;
    bo.say_i_do().await?;
    ann.say_i_do().await?;
    for bot in [&mut ann, &mut bo] {
        bot.expect("a ring", |view| view.holds("Band") == 1).await?;
    }
    Ok((ann, bo))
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
