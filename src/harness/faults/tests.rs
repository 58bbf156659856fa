use std::ops::Range;

use super::injector::Fault;
use super::*;
use crate::bot;
use crate::records::Query;

const KINDS_OF_MOVE: &str = "pick up,drop,junk,use,gear,shop,craft,bank,locker,locker upgrade,chest,trade,\
                     guild fee,guild bank,kill,party share";

/// Runs these seeds, and stops at the fifth failure.
fn simulate_all(seeds: Range<u64>) -> Tally {
    let mut total = Tally::default();
    let failures =
        seeds.clone().filter_map(|seed| simulate(seed, None).map(|it| total.add(it)).err());
    let failures = Vec::from_iter(failures.take(5));
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    println!("seeds {seeds:?} pass\n{total}");
    total
}

#[test]
fn a_few_seeds_pass() {
    simulate_all(0..3);
}

/// `TILEKEEP_SEEDS` is one seed, or a range such as `0..10000`.
#[test]
#[ignore = "slow unless it is built for release"]
fn many_seeds_pass() {
    let seeds = std::env::var("TILEKEEP_SEEDS").unwrap_or("0..200".into());
    let number = |text: &str| text.parse::<u64>().expect("TILEKEEP_SEEDS is N or FROM..TO");
    let seeds = match seeds.split_once("..") {
        Some((from, to)) => number(from)..number(to),
        None => number(&seeds)..number(&seeds) + 1,
    };
    assert!(!seeds.is_empty(), "TILEKEEP_SEEDS names no seed");
    let Tally { moves, events, faults, .. } = simulate_all(seeds.clone());
    // A few seeds can miss something by chance.
    if seeds.count() >= 100 {
        assert_eq!(
            Vec::from_iter(KINDS_OF_MOVE.split(',').filter(|it| !moves.contains_key(it))),
            [""; 0]
        );
        assert!(
            ["logins", "warps", "deaths", "kills with several drops"]
                .iter()
                .all(|event| events.contains_key(event))
        );
        assert_eq!(Vec::from_iter(faults.into_keys()), Fault::ALL);
    }
}

#[test]
fn a_seed_gives_the_same_bytes_each_time() {
    let [first, again] = [3, 3].map(|seed| simulate(seed, None).unwrap());
    assert_eq!(first, again);
    assert_ne!(first.digest, 0);
}

#[track_caller]
fn assert_caught(bug: Bug, finding: &str) {
    // With some seeds, another check finds the bug first.
    let mut reports = (0..8).filter_map(|seed| Some((seed, simulate(seed, Some(bug)).err()?)));
    let caught = reports.find(|(_, report)| report.contains(finding));
    let (seed, report) = caught.expect("that check caught it with no seed");
    assert!(report.contains(&format!("TILEKEEP_SEEDS={seed} cargo test")), "{report}");
}

#[test]
fn a_reply_that_is_sent_before_its_commit_is_caught() {
    assert_caught(Bug::ReplyBeforeCommit, "before it was committed");
}

#[test]
fn a_trade_that_is_saved_in_two_batches_is_caught() {
    assert_caught(Bug::TradeInTwoBatches, "(trade) though it was saved in parts");
}

#[test]
fn a_retry_that_applies_its_batches_again_is_caught() {
    assert_caught(Bug::RetryAppliesTwice, "ledger: ");
}

#[test]
fn loot_that_is_doubled_together_with_its_row_is_caught() {
    assert_caught(Bug::LootIsDoubled, "totals: ");
}

#[test]
fn a_move_that_leaves_no_row_in_the_ledger_is_caught() {
    assert_caught(Bug::MoveWithoutARow, "ledger: ");
}

#[test]
fn an_account_that_is_freed_while_its_character_is_on_a_map_is_caught() {
    assert_caught(Bug::HangUpFreesTheAccount, "twice: there are two of");
}

#[test]
fn an_account_and_a_character_whose_commits_are_doubled_are_made_once_and_announced()
-> bot::Result<()> {
    let simulator = Simulator::new(Injector::always(Fault::DoubledCommit));
    simulator.pretend.run(async {
        let mut bot = simulator.gateway.connect().await?;
        bot.create_account("annie", "secret").await?;
        bot.log_in("annie", "secret").await?;
        bot.create_character("ann").await?;
        bot.enter("ann").await
    })?;
    let machine = simulator.machine();
    assert!(machine.injector.tally.faults() > 2);
    assert_eq!(machine.disk.store.characters.len(), 1);
    Ok(())
}

#[test]
fn an_imported_password_whose_renewal_is_doubled_still_lets_its_owner_in() -> bot::Result<()> {
    let simulator = Simulator::new(Injector::always(Fault::DoubledCommit));
    simulator.pretend.run(async {
        let mut bot = simulator.gateway.connect().await?;
        bot.create_account("annie", "secret").await?;
        let hash = format!("$reoserv${}$annold", hex::encode("$ann"));
        simulator.machine().disk.store.answer(Query::SetPassword { account: 1, hash });
        bot.log_in("annie", "old").await.map(drop)
    })
}
