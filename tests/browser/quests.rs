//! A quest's script, from adding it to undoing that.

use super::*;

const FILE: &str = "data/quests/00001.eqf";

impl Page {
    /// Selects some words of the script, and types others in their place.
    pub(super) async fn replace(&self, old: &str, new: &str) {
        let script = "const box = document.querySelector('textarea');
            const start = box.value.indexOf(arguments[0]);
            box.focus();
            box.setSelectionRange(start, start + arguments[0].length);
            return start;";
        assert_ne!(self.script(script, old).await, -1, "the script has no {old:?}");
        self.input("insertText", json!({ "text": new })).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_quest_is_added_mended_merged_and_played_and_no_clash_loses_text() {
    let host = Host::with_a_rat();
    let cook = "npc = [{ id = 2, name = 'Cook', type = 'quest', behavior = 1 }]";
    let spawn = "spawn = [{ map = 1, npc = 2, at = [2, 0], speed = 7 }]";
    host.write("data/cook.toml", &format!("{cook}\n{spawn}"));
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    let other_admin = |old: &str, new: &str| {
        let (quest, text) = (served.get("quests/1"), host.read(FILE).replace(old, new));
        let edit = json!({ "version": quest["version"], "script": text });
        assert_eq!(served.api("PATCH", "quests/1", edit).0, 200);
    };
    with_page(&served, async |page| {
        let save = async || page.press(Key::Control + "s").await;
        page.click("nav [href='#/quests']").await;
        page.choose("New quest").await;
        page.see(".graph", "InputNpc(1)").await;
        page.replace("goto Reward", "goto Rewad").await;
        page.see(".note.error", r#"did you mean "reward"?"#).await;
        page.see(".graph", "to a missing state").await;
        let gap = "const [note, line] = ['.note', '.lines > .error'].map((it) => document.querySelector(it));
            return [line.textContent.trim(), note.getBoundingClientRect().top - line.getBoundingClientRect().top]";
        assert_eq!(page.script(gap, "").await, json!(["rule   InputNpc(1) goto Rewad", 0]));
        save().await;
        page.see(".toast", "would not load").await;

        page.click("nav [href='#/history']").await;
        page.click("nav [href='#/quests']").await;
        page.see(".quest-rows", "not saved").await;
        page.click(".quest-rows a").await;
        page.see(".state", "1 error to fix").await;
        page.replace("Rewad", "Reward").await;
        page.replace("Will you help me", "<blink>Soup</blink>").await;
        save().await;
        page.see(".state", "Live").await;
        let dialog = ann.talk_to("Cook").await.unwrap();
        assert_eq!(dialog.dialog_entries[0].line.to_lowercase(), "<blink>soup</blink>, ann?");

        // The answer is held back, so the last words are typed while the save is on its way.
        page.replace("Yes.", "Gladly.").await;
        other_admin("GiveExp(10)", "GiveExp(20)");
        page.hold().await;
        save().await;
        page.replace("Talk to the giver", "Ask the cook").await;
        page.release().await;
        page.see(".toast", "merged with one that somebody else had saved").await;
        let file = host.read(FILE);
        assert!(["Gladly.", "GiveExp(20)", "Ask the cook"].iter().all(|it| file.contains(it)), "{file}");

        page.replace("GiveExp(20)", "GiveExp(30)").await;
        other_admin("GiveExp(20)", "GiveExp(40)");
        save().await;
        page.see(".state", "somebody else changed the same lines").await;
        page.see(".note.error", "both of you changed these lines").await;
        page.replace("<<<<<<< yours\n    action GiveExp(30)", "    action GiveExp(70)").await;
        page.replace("\n=======\n    action GiveExp(40)\n>>>>>>> saved", " // Both.").await;
        save().await;
        page.see(".state", "Live").await;
        ann.talk_to("Cook").await.unwrap();
        ann.choose("Gladly").await.unwrap();
        ann.expect("the reward", |view| view.experience() == 70).await.unwrap();

        page.click(".graph .box:last-child").await;
        let caret = "const box = document.activeElement; return box.value.slice(box.selectionStart)";
        assert!(page.script(caret, "").await.as_str().unwrap().starts_with("state Reward"));
        assert_eq!(served.api("POST", "history/5/undo", json!({})).0, 200);
        page.see(".lines", "GiveExp(40)").await;
        std::fs::remove_file(host.path(FILE)).unwrap();
        page.until("return !document.querySelector('textarea, .quest-rows a:not([inert])')").await;
    })
    .await;
}
