//! `ledger` lists the moves of items and gold, and audits all that is held against them.

use clap::{Args, Subcommand, value_parser};
use serde_json::json;

use super::output::{counted, date_and_time, note, print, print_json, printable};
use super::{AUTHOR, Outcome, WorldChoice, now_ms};
use crate::admin::ledger::{Holders, MoveRow, Question};
use crate::content::settings::MAX_GOLD;
use crate::protocol::MAX_THREE;
use crate::records::{AdminLogEntry, Change, Discrepancy, Holder, check_line};
use crate::sim::replay;
use crate::store::ledger::{Audit, MAX_STEPS};
use crate::store::{Access, Transaction};

const MAX_ROWS: i64 = 100_000;

#[derive(Subcommand)]
pub(super) enum Ledger {
    /// List moves of items and gold, oldest first
    Show(Show),
    /// Check that all that is held equals the opening balances plus the moves
    Audit {
        #[command(flatten)]
        world: WorldChoice,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Record what the audit cannot explain as corrections, after an edit of the database
    Accept {
        /// Why, for the ledger and the admin log
        #[arg(long, value_name = "TEXT")]
        reason: String,
        #[command(flatten)]
        world: WorldChoice,
    },
}

#[derive(Args)]
pub(super) struct Show {
    /// Only this character's, with what became of the stacks that it dropped or won
    #[arg(long, value_name = "NAME")]
    character: Option<String>,
    /// Only this item's, by id or name
    #[arg(long)]
    item: Option<String>,
    /// From this time on, such as 2h, 3d, 2027-12-24 or "2027-12-24 18:00" in UTC
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Before this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Follow the item of the move with this number from hand to hand
    #[arg(long, value_name = "MOVE", conflicts_with_all = ["character", "item", "since", "until"])]
    follow: Option<i64>,
    /// At most this many, which are the newest
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=MAX_ROWS))]
    last: u32,
    #[command(flatten)]
    world: WorldChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(command: Ledger) -> Outcome {
    match command {
        Ledger::Show(arguments) => show(arguments),
        Ledger::Audit { world, json } => audit(&world, json),
        Ledger::Accept { reason, world } => accept(&world, reason.trim()),
    }
}

fn item_in_words(id: i32, name: &str) -> String {
    if name.is_empty() { format!("item {id}") } else { name.into() }
}

fn line(
    MoveRow { id, at_ms, item, item_name, amount, why, from, to, note, .. }: &MoveRow,
) -> String {
    let note = note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
    let (time, item) = (date_and_time(*at_ms), item_in_words(*item, item_name));
    replay::printable(&format!(
        "{id:>8}  {time}  {why:<11} {amount} {item} from {} to {}{note}",
        from.text, to.text
    ))
}

fn show(Show { character, item, since, until, follow, last, world, json }: Show) -> Outcome {
    let question = Question { character, item, since, until, before: None, follow, last: None };
    let content = world.load()?.content;
    let answer =
        async |it: &mut Transaction| question.answer(it, &content, now_ms(), last + 1).await;
    let mut rows = world.transact(Access::Read, answer)??;
    match follow {
        Some(_) if rows.len() == MAX_STEPS => note("the trail may go on; follow its last move"),
        None if rows.len() > last as usize => {
            rows.pop();
            note(&format!("these are the last {last} moves; --last or --until shows earlier ones"));
        }
        _ => {}
    }
    rows.reverse();
    match () {
        () if json => print_json(json!(rows)),
        () if rows.is_empty() => print("There are no such moves."),
        () => print(&Vec::from_iter(rows.iter().map(line)).join("\n")),
    }
}

/// Audits, and returns the holder of each discrepancy in words.
fn run_audit(world: &WorldChoice) -> Result<(Audit, Vec<String>), String> {
    world.transact(Access::Read, async |transaction| {
        let audit = transaction.audit().await?;
        let characters = audit.discrepancies.iter().filter_map(|it| it.holder.character());
        let names = Holders::read(transaction, characters.collect()).await?;
        let holders = audit.discrepancies.iter().map(|it| names.in_words(&it.holder)).collect();
        Ok((audit, holders))
    })
}

fn lines(world: &WorldChoice, audit: &Audit, holders: &[String]) -> String {
    // A fault in the world's files costs only the items' names.
    let world = world.try_load().ok();
    let line = |(Discrepancy { item, held, explained, .. }, holder): (&Discrepancy, &String)| {
        let item =
            item_in_words(*item, world.as_ref().map_or("", |it| it.content.item_name(*item)));
        printable(&format!("{holder} has {held} {item}, and the ledger explains {explained}"))
            + "\n"
    };
    audit.discrepancies.iter().zip(holders).map(line).collect()
}

fn audit(world: &WorldChoice, as_json: bool) -> Outcome {
    let (audit, holders) = run_audit(world)?;
    let Audit { holdings, moves, discrepancies } = &audit;
    if as_json {
        let row = |(Discrepancy { item, held, explained, .. }, holder): (&Discrepancy, _)| json!({ "holder": holder, "item": item, "held": held, "explained": explained });
        let unexplained = Vec::from_iter(discrepancies.iter().zip(&holders).map(row));
        print_json(json!({ "holdings": holdings, "moves": moves, "unexplained": unexplained }))?;
    } else if discrepancies.is_empty() {
        let (holdings, moves) = (counted(*holdings, "holding"), counted(*moves, "move"));
        print(&format!("The opening balances and {moves} explain everything: {holdings}."))?;
    } else {
        print(&lines(world, &audit, &holders))?;
    }
    match discrepancies.len() {
        0 => Ok(()),
        count => Err(format!(
            "the ledger cannot explain {}; if the database was edited on purpose, run `tilekeep ledger accept`",
            counted(count, "holding")
        )),
    }
}

/// The audit is slow, so it comes before the transaction that writes. Play meanwhile changes the
/// holdings and the ledger alike, so the differences stay the same.
fn accept(world: &WorldChoice, reason: &str) -> Outcome {
    check_line("reason", reason)?;
    let corrections = async |it: &mut Transaction| it.corrections().await;
    let earlier = world.transact(Access::Read, corrections)?;
    let (audit, holders) = run_audit(world)?;
    if audit.discrepancies.is_empty() {
        return print("The ledger explains everything already.");
    }
    for (Discrepancy { holder, item, held, .. }, name) in audit.discrepancies.iter().zip(&holders) {
        let most = if matches!(holder, Holder::Ground { .. }) { MAX_THREE } else { MAX_GOLD };
        if !(0..=most.into()).contains(held) {
            return Err(printable(&format!(
                "{name} has {held} of item {item}, and can hold at most {most}; mend that first"
            )));
        }
    }
    let (at_ms, count) = (now_ms(), counted(holders.len(), "correction"));
    let rows = audit
        .discrepancies
        .iter()
        .map(|it| it.correction(at_ms, format!("{AUTHOR}: {reason}")).into());
    let command = format!("ledger accept, with {count} -- {reason}");
    let entry = AdminLogEntry { at_ms, author: AUTHOR.into(), command, refusal: String::new() };
    let changes = rows.chain([Change::AdminLog(entry)]).collect();
    world.transact(Access::Write, async |it| it.correct(earlier, changes).await)?;
    print(&format!("{}Recorded {count}.", lines(world, &audit, &holders)))
}
