use super::*;
use crate::protocol::{MAX_FRAME_BYTES, Raw};

const GREETING: &str = r#"
    state Begin { desc "Hello, [name]"
        action AddNpcInput(1, 1, "Yes") action AddNpcText(1, "Hi, [name]") action AddNpcInput(1, 1, "Twin")
        if GotItems(2) AddNpcInput(1, 2, "Fang") else AddNpcText(1, "No fang")
        action AddNpcChat(1, "Psst")
        rule InputNpc(1) goto Two rule InputNpc(2) goto Two }
    state Two { action AddNpcText(2, "From Ada?") action AddNpcText(1, "See Ben") rule TalkedToNpc(2) goto Last }
    state Last { action AddNpcText(2, "Thanks") action End() rule TalkedToNpc(2) goto Begin }"#;

fn book(game: &mut TestGame, session: SessionId) -> Vec<QuestProgressEntry> {
    game.act(session, Action::Quest(Request::Progress));
    match game.one::<QuestListServerPacket>(session).page_data {
        Some(QuestListServerPacketPageData::Progress(page)) => page.quest_progress_entries,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_dialog_leads_from_npc_to_npc_and_a_finished_quest_keeps_its_last_words() {
    let (mut game, ann) = begun(GREETING, &[]);
    assert_eq!(game.pages(ann), ["Hi, Ann|No fang|Yes"]);
    let chat = game.take::<NpcDialogServerPacket>(ann);
    assert_eq!(
        (chat[0].npc_index, Vec::from_iter(chat.iter().map(|it| it.message.clone()))),
        (ADA, vec!["Psst".into()])
    );
    game.reply(ann, Some(1));
    game.reply(ann, None);
    assert_eq!(game.pages(ann), ["See Ben"]);
    game.talk_to(ann, BEN);
    game.reply(ann, None);
    game.reply(ann, None);
    assert_eq!(game.pages(ann), ["From Ada?", "Thanks"]);
    game.talk_to(ann, ADA);
    assert_eq!((game.pages(ann), game.state(ann, 1)), (vec![], "last"));
    assert_eq!((game.finished_quests(ann), book(&mut game, ann)), (vec!["Q1".into()], vec![]));
}

#[test]
fn only_a_link_that_was_shown_can_be_chosen() {
    let (mut game, ann) = begun(GREETING, &[]);
    game.reply(ann, Some(2));
    assert_eq!((game.refusals(ann), game.state(ann, 1)), (vec![NOT_OPEN.into()], "begin"));
    let (mut game, ann) = begun(GREETING, &[(FANG, 1)]);
    game.reply(ann, Some(2));
    assert_eq!(game.pages(ann), ["Hi, Ann|Yes|Fang", "See Ben"]);
}

#[test]
fn an_npc_out_of_view_or_of_another_kind_starts_nothing() {
    let (mut game, ann) = setup(&[(1, GREETING)]).with_ann(&[]);
    game.talk_to(ann, SMITH);
    game.place(ann, (39, 39));
    game.talk_to(ann, ADA);
    assert_eq!((game.pages(ann).len(), game.saves_of_quests()), (0, 0));
}

#[test]
fn an_npc_with_several_quests_lists_them_and_begins_another_only_when_it_is_picked() {
    let other = r#"state A { action GiveItem(1) action AddNpcText(1, "Other") }"#;
    let (mut game, ann) = setup(&[(1, GREETING), (7, other)]).with_ann(&[]);
    for (quest, listed, gold) in [(0, [1, 7], 0), (99, [1, 7], 0), (7, [7, 1], 1), (7, [7, 1], 1)] {
        game.act(ann, Action::Quest(Request::Talk { npc_index: ADA, quest }));
        let dialog = game.one::<QuestDialogServerPacket>(ann);
        assert_eq!(Vec::from_iter(dialog.quest_entries.iter().map(|it| it.quest_id)), listed);
        assert_eq!((dialog.quest_id, game.holds(ann, [GOLD])), (listed[0], [gold]));
    }
    game.reply(ann, Some(1));
    assert_eq!(game.refusals(ann), [NOT_OPEN], "quest 1 is not the one on show");
}

#[test]
fn the_book_shows_each_goal_and_leaves_out_what_is_hidden() {
    let first = r#"state A { desc "For [name]" action StartQuest(2) action StartQuest(3) action StartQuest(4)
        action StartQuest(5) action StartQuest(6) rule EnterMap(2) End() rule GotItems(2, 5) End() }"#;
    let (mut game, ann) = setup(&[
        (0, first),
        (2, "state A { rule GotItems(2, 5) End() goal EnterMap(2) End() }"),
        (3, "state A { rule GotItems(1, 1000000) End() }"),
        (4, "main { hidden } state A {}"),
        (5, "main { hidden_end } state A { action End() }"),
        (6, "main { disabled } state A {}"),
    ])
    .with_ann(&[(FANG, 3), (GOLD, 500_000)]);
    let entries = book(&mut game, ann);
    let gauges = Vec::from_iter(entries.iter().map(|it| (it.icon, it.progress, it.target)));
    use QuestRequirementIcon::{Item, Step};
    assert_eq!(gauges, [(Item, 3, 5), (Step, 0, 0), (Item, 32_004, 64_008)]);
    assert_eq!((&*entries[0].description, game.finished_quests(ann).len()), ("For Ann", 0));
}

#[test]
fn the_longest_dialog_and_the_fullest_book_each_fit_a_packet() {
    let main = format!("main {{ questname \"{}\" }}", "é".repeat(64));
    let brief =
        format!("{main} state A {{ desc \"{}\" action AddNpcText(1, \"Hi\") }}", "é".repeat(200));
    let page = format!("action AddNpcText(1, \"{}\")", "[name]".repeat(160));
    let long = format!("{main} state A {{ {} }}", page.repeat(31));
    let scripts = Vec::from_iter((1..=1200).map(|id| (id, if id == 1 { &*long } else { &*brief })));
    let mut game = setup(&scripts).start();
    let ann = game.enter_as("annabellalee", (5, 5), |record| {
        let progress = |id| (id, QuestProgress { is_finished: id > 250, ..at_state("a") });
        record.belongings.quests = (1..=1200).map(progress).collect();
    });
    game.talk_to(ann, ADA);
    game.act(ann, Action::Quest(Request::Progress));
    game.act(ann, Action::Quest(Request::History));
    let mut packets = vec![Raw::of(&game.one::<QuestDialogServerPacket>(ann))];
    packets.extend(game.take::<QuestListServerPacket>(ann).iter().map(Raw::of));
    let sizes = Vec::from_iter(packets.into_iter().map(|raw| raw.unwrap().body.len()));
    assert_eq!(sizes.len(), 3);
    assert!(sizes.iter().all(|size| (35_000..MAX_FRAME_BYTES - 4).contains(size)), "{sizes:?}");
}
