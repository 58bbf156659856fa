//! Tests of what is saved of guilds, boards, marriages, quests and bans.

use super::*;
use crate::store::{Access, Transaction};

const NASTY: &str = "'); DROP TABLE posts; -- é";

async fn both(engine: Engine) -> (Fixture, MemoryStore) {
    let (fixture, mut memory) = (Fixture::new(engine).await, MemoryStore::default());
    [account("annie"), character("ann"), character("bo")]
        .into_iter()
        .for_each(|query| drop(memory.answer(query)));
    fixture.store.ask(character("bo")).await.unwrap();
    (fixture, memory)
}

async fn commit(fixture: &Fixture, memory: &mut MemoryStore, batch: Batch) {
    for change in &batch {
        memory.apply(change.clone()).unwrap();
    }
    fixture.commit(batch).await;
}

async fn agreed(fixture: &Fixture, memory: &mut MemoryStore, query: Query) -> Answer {
    let answer = fixture.store.ask(query.clone()).await.unwrap();
    assert_eq!(answer, memory.answer(query.clone()), "{query:?}");
    answer
}

async fn stored_society(fixture: &Fixture) -> Society {
    let read = async |it: &mut Transaction| Ok(crate::store::society::read(&mut it.db).await?);
    Transaction::run(&database(&fixture.scratch.url), Access::Write, read).await.unwrap()
}

async fn the_database_and_the_hub_agree_on_society(engine: Engine) {
    let (fixture, mut memory) = both(engine).await;
    let charter = |tag: &str, description: &str| {
        let ranks = ["a", "", "c", "", "", "", "", "", ""].map(String::from);
        SocietyChange::Charter {
            tag: tag.into(),
            charter: Charter {
                name: "owls".into(),
                description: description.into(),
                ranks,
                created_at_ms: 5,
            }
            .into(),
        }
    };
    let member = |name: &str, tag: &str, rank| SocietyChange::Member {
        name: name.into(),
        tag: tag.into(),
        rank,
    };
    let wed = |name: &str, partner: &str| SocietyChange::Marriage {
        name: name.into(),
        marriage: Marriage { fiance: String::new(), partner: partner.into() },
    };
    let post = |number| SocietyChange::Post {
        board: 2,
        number,
        post: Post { author: "ann".into(), subject: NASTY.into(), body: "a\rb\n".into(), at_ms: 9 },
    };
    let steps = [
        charter("OWL", ""),
        charter("CAT", ""),
        member("ann", "CAT", 1),
        member("ann", "OWL", 2),
        member("bo", "CAT", 9),
        SocietyChange::GuildBank { tag: "OWL".into(), change: 70 },
        SocietyChange::GuildBank { tag: "OWL".into(), change: -20 },
        charter("OWL", NASTY),
        SocietyChange::Disband { tag: "CAT".into() },
        member("bo", "OWL", 3),
        SocietyChange::Leave { name: "bo".into() },
        member("bo", "OWL", 4),
        wed("ann", "bo"),
        SocietyChange::Divorce { name: "ann".into(), from: "cy".into() },
        SocietyChange::Divorce { name: "ann".into(), from: "bo".into() },
        wed("bo", "ann"),
        post(1),
        post(2),
        SocietyChange::Unpost { board: 2, number: 1 },
    ];
    for change in steps {
        let before = memory.society.clone();
        commit(&fixture, &mut memory, vec![Change::Society(change.clone())]).await;
        assert_eq!(stored_society(&fixture).await, memory.society, "{change:?}");
        assert_eq!(
            before == memory.society,
            matches!(&change, SocietyChange::Divorce { from, .. } if from == "cy")
        );
    }
    agreed(&fixture, &mut memory, Query::DeleteCharacter { account: 1, character: 2, at_ms: 6 })
        .await;
    // A change to a deleted character does nothing, and does not stop the server.
    fixture
        .commit(vec![Change::Society(member("bo", "OWL", 1)), Change::Society(wed("bo", "ann"))])
        .await;
    assert_eq!(
        (&stored_society(&fixture).await, memory.society.guilds["OWL"].members.len()),
        (&memory.society, 1)
    );
}

async fn the_database_and_the_memory_store_agree_on_a_characters_repute_and_quests(engine: Engine) {
    let (fixture, mut memory) = both(engine).await;
    let repute = Repute { title: NASTY.into(), fame: 99_999, ..filled() };
    let progress = QuestProgress { state: NASTY.into(), ..Default::default() };
    let batch = vec![
        Change::Class { character: 1, class: 4 },
        Change::Admin { character: 1, level: 5 },
        Change::Repute { character: 1, repute: repute.clone() },
        Change::Played { character: 1, minutes: 2 },
        Change::Played { character: 1, minutes: 3 },
        Change::Quest { character: 1, quest: 12, progress: Some(progress) },
        Change::Quest { character: 2, quest: 12, progress: None },
        Change::Password { account: 1, hash: "new".into() },
    ];
    commit(&fixture, &mut memory, batch).await;
    agreed(&fixture, &mut memory, Query::Account { name: "annie".into() }).await;
    let Answer::Characters(both) =
        agreed(&fixture, &mut memory, Query::Characters { account: 1 }).await
    else {
        panic!()
    };
    assert_eq!(
        (&both[0].repute, both[0].played_minutes, both[1].belongings.quests.len()),
        (&repute, 5, 0)
    );
}

async fn each_part_of_a_ban_holds_by_itself_until_it_ends(engine: Engine) {
    let (fixture, mut memory) = both(engine).await;
    let caller = |[account, address, machine]: [&str; 3]| Caller {
        account: account.into(),
        address: address.into(),
        machine: machine.into(),
    };
    let ban = |of, until_ms| {
        Change::Ban(Ban { of: caller(of), reason: NASTY.into(), until_ms, ..Ban::default() }.into())
    };
    let bans = vec![
        ban(["annie", "", ""], Some(100)),
        ban(["x", "192.0.2.1", "77"], Some(200)),
        ban(["y", "", "88"], None),
        ban(["z", "", ""], None),
        Change::Unban { id: 4 },
    ];
    commit(&fixture, &mut memory, bans).await;
    let cases = [
        (["annie", "", ""], 99, 1),
        (["annie", "", "77"], 99, 2),
        (["", "192.0.2.1", ""], 199, 2),
        (["annie", "", "88"], 0, 3),
        (["", "", ""], 0, 0),
        (["z", "", ""], 0, 0),
        (["annie", "192.0.2.1", "77"], 200, 0),
    ];
    for (of, at_ms, id) in cases {
        let Answer::Bans(bans) =
            agreed(&fixture, &mut memory, Query::Admit { caller: caller(of), at_ms }).await
        else {
            panic!()
        };
        assert_eq!(bans.first().map_or(0, |ban| ban.id), id, "{of:?}");
    }
    for id in [2, 4] {
        agreed(&fixture, &mut memory, Query::Ban { id }).await;
    }
    for (account, at_ms) in [("", 0), ("", 150), ("annie", 0)] {
        agreed(&fixture, &mut memory, Query::Bans { account: account.into(), at_ms }).await;
    }
    assert_eq!(
        agreed(&fixture, &mut memory, Query::AccountSummary { character: "cy".into() }).await,
        Answer::AccountSummary(None)
    );
    let Answer::AccountSummary(Some(found)) =
        agreed(&fixture, &mut memory, Query::AccountSummary { character: "bo".into() }).await
    else {
        panic!()
    };
    assert_eq!((found.caller, found.last_login_ms), (caller(["annie", "192.0.2.1", "77"]), 200));
}

async fn admins_commands_are_logged_in_order_as_text(engine: Engine) {
    let fixture = Fixture::new(engine).await;
    let entry = |command: &str| {
        Change::AdminLog(AdminLogEntry {
            at_ms: 1,
            author: "ann".into(),
            command: command.into(),
            refusal: String::new(),
        })
    };
    fixture.commit(vec![entry("kick bo"), entry(NASTY)]).await;
    assert_eq!(
        fixture.rows("SELECT id, command FROM admin_log ORDER BY id").await,
        ["1|kick bo", &format!("2|{NASTY}")]
    );
}

on_each_engine!(
    the_database_and_the_hub_agree_on_society,
    the_database_and_the_memory_store_agree_on_a_characters_repute_and_quests,
    each_part_of_a_ban_holds_by_itself_until_it_ends,
    admins_commands_are_logged_in_order_as_text
);
