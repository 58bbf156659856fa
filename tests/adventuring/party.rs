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
fn inviting_and_asking_to_join_make_one_party() -> Result<()> {
    play(async |town| {
        for bot in &mut trio(&town).await? {
            expect_party(bot, &["ann", "bo", "cy"]).await?;
            assert!(bot.view().party()[0].leader);
        }
        Ok(())
    })
}

#[test]
fn health_bars_stay_current_across_a_warp() -> Result<()> {
    play(async |town| {
        let [mut ann, mut bo, _cy] = trio(&town).await?;
        ann.walk_to(0, 6).await?;
        tread_on_spikes(&mut bo).await?;
        ann.expect("bo's bar to fall", |view| view.party()[1].hp_percentage == 80).await
    })
}

#[test]
fn experience_is_shared_among_the_members_on_the_map() -> Result<()> {
    play(async |town| {
        let [mut ann, mut bo, mut cy] = trio(&town).await?;
        bo.walk_to(0, 6).await?;
        bo.walk_to(0, 0).await?;
        cy.walk_to(0, 6).await?;
        ann.attack("Rat").await?;
        cy.expect("new levels", |view| view.party().iter().map(|it| it.level).eq([1, 1, 0]))
            .await?;
        assert_eq!([&ann, &bo, &cy].map(|bot| bot.view().experience()), [150, 150, 0]);
        town.restart("bo", bo).await.map(drop)
    })
}

#[test]
fn a_party_ends_when_its_leader_leaves() -> Result<()> {
    play(async |town| {
        let [mut ann, mut bo, mut cy] = trio(&town).await?;
        assert_refused(bo.kick_from_party("cy").await, "leader");
        ann.leave_party().await?;
        expect_party(&mut bo, &[]).await?;
        expect_party(&mut cy, &[]).await
    })
}

#[test]
fn a_member_who_logs_out_or_is_kicked_leaves_the_party() -> Result<()> {
    play(async |town| {
        let [mut ann, bo, mut cy] = trio(&town).await?;
        drop(bo);
        expect_party(&mut cy, &["ann", "cy"]).await?;
        assert!(town.join("bo").await?.view().party().is_empty());
        ann.kick_from_party("cy").await?;
        expect_party(&mut cy, &[]).await
    })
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
