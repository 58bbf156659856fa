//! Parties.

use futures_util::future::join3;

use super::*;

async fn expect_party(bot: &mut Bot, names: &[&str]) -> Result<()> {
    let has_them = |view: &View| view.party().iter().map(|it| &it.name).eq(names);
    bot.expect(&format!("a party of {names:?}"), has_them).await
}

/// Makes a party of three, led by ann.
async fn trio(town: &Town<'_>) -> Result<[Bot; 3]> {
    let (mut ann, mut bo) = (town.join("ann").await?, town.join("bo").await?);
    let mut cy = town.join("cy").await?;
    team_up(&mut ann, "bo", &mut bo).await?;
    cy.ask_to_join("ann").await?;
    ann.accept_party().await?;
    Ok([ann, bo, cy])
}

#[test]
fn a_kill_a_logout_and_a_warp_in_one_party_are_all_answered_after_a_stalled_save() -> Result<()> {
    play(async |town| {
        let [mut ann, bo, mut cy] = trio(&town).await?;
        let mut dee = town.join("dee").await?;
        ann.walk_to(3, 1).await?;
        cy.walk_to(0, 5).await?;
        town.harness.stall_store(true);
        let outage = async {
            dee.wait(seconds(1)).await?;
            drop(bo);
            dee.wait(seconds(1)).await?;
            // An onlooker is not kept waiting, so it shows that the kill fell within the stall.
            assert!(dee.view().ground().any(|stack| stack.name == "Gold"));
            town.harness.stall_store(false);
            Ok(())
        };
        let (kill, warp, outage) = join3(ann.attack("Purse"), cy.walk_to(0, 6), outage).await;
        kill.and(warp).and(outage)?;
        expect_party(&mut cy, &["ann", "cy"]).await?;
        assert_eq!((ann.pick_up("Gold").await?, cy.view().map()), (1000, 2));
        ann.attack("Purse").await?;
        town.join("bo").await?;
        town.restart("ann", ann).await.map(drop)
    })
}
