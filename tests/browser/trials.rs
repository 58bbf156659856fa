//! A duel beside an NPC's editor, the report and the scenarios.

use super::network::Fault;
use super::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_duel_follows_an_unsaved_edit_and_the_checks_lead_to_what_they_find() {
    let host = Host::with_a_rat();
    host.write("data/npcs.toml", &format!("{RAT}experience = 10\n"));
    host.write(
        "data/club.toml",
        "[[item]]\nid = 3\nname = 'Club'\ntype = 'weapon'\nmin_damage = 50\nmax_damage = 50",
    );
    std::fs::create_dir(host.path("scenarios")).unwrap();
    host.write("scenarios/good.scenario", "join ann\nexpect ann holds Gold 0");
    host.write("scenarios/wrong.scenario", "join ann\n\nexpect ann holds Gem 1");
    let (served, file) = (host.serve(&ADMIN), host.read("data/npcs.toml"));
    with_page(&served, async |page| {
        let time = ".results tbody tr:nth-child(2)";
        page.script("location.hash = '#/npcs/1'", "").await;
        page.choose("Run the duel").await;
        // The walk takes 1.44 s, and the first swing kills.
        page.see(time, "1.44 s").await;
        page.see(".results", "417").await;
        page.retype("hp", "many").await;
        page.see(".duel [role=status]", "The edit has an error: hp must be").await;
        // The figures for an older edit come late, and must not stay.
        page.spoil("/duel", Fault::LateAnswer).await;
        page.retype("hp", "2").await;
        page.see_a_fault().await;
        page.retype("hp", "9").await;
        page.mend_network().await;
        page.see(&format!("{time} td:nth-child(3) b"), " s").await;

        page.click("[name=duel-gear] [value='3']").await;
        page.choose("Wear").await;
        page.see(time, "1.44 s\t1.44 s").await;
        page.see(".results dl", "Rat 9").await;
        page.choose("Play").await;
        page.see(".outcome", "You win").await;
        page.see(".results dl", "Rat 0").await;
        assert_eq!(host.read("data/npcs.toml"), file);

        page.click("nav [href='#/checks']").await;
        page.see(".report", "Items that nobody can get").await;
        page.click(".findings [href='#/items/2']").await;
        page.see("h2", "Gem").await;
        page.click("nav [href='#/checks']").await;
        page.choose("Scenarios").await;
        page.choose("Run all").await;
        page.see(".checks [role=status]", "1 of 2 scenarios passed").await;
        page.see(".findings li:has(.failed) small", "wrong.scenario:3").await;
        page.see(".findings .problem", "`expect ann holds Gem 1` failed").await;
    })
    .await;
}
