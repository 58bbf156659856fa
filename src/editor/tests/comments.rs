//! What becomes of comments when something is added, removed or brought back.

use super::*;

const ANN: &str = "[[npc]]\nid = 1\nname = \"Ann\"\n";

/// Returns the text after an undo of the edit from `before` to `after`.
fn undone(before: &str, after: &str, now: &str) -> String {
    let disk = WorldOnDisk::new(now);
    disk.edit(|draft| draft.undo(&[(NPC_FILE, Some(before), Some(after))])).unwrap();
    disk.text()
}

#[test]
fn a_deleted_entry_comes_back_with_its_comments_after_its_neighbour_has_changed() {
    let bo = "\n[[npc]] # Old.\nid = 2\nname = 'Bo' # Lore.\n\n# Angry.\n[[npc.phases]]\nbelow = '50%'\n";
    let cy = "\n[[npc]]\nid = 3\nname = 'Cy'\n";
    for (key, rest) in [("hp = 5\n", cy), ("hp = 5\n", ""), ("hp=5 # By hand.\n", "")] {
        let [before, after, now] =
            [[ANN, bo, rest], [ANN, "", rest], [ANN, key, rest]].map(|it| it.concat());
        assert_eq!(undone(&before, &after, &now), [ANN, key, bo, rest].concat());
    }
}

#[test]
fn a_removed_row_comes_back_with_its_comment_after_the_next_has_changed() {
    let lines =
        |row: &str, next: &str| format!("{ANN}drops = [\n{row}  {{ item = 1, rate = {next}\n]\n");
    let row = "  { item = 2, rate = 1 }, # Rare.\n";
    for next in ["3 },", "3 }, # By hand."] {
        assert_eq!(
            undone(&lines(row, "2 },"), &lines("", "2 },"), &lines("", next)),
            lines(row, next)
        );
    }
    let blocks =
        |row: &str, rate: &str| format!("{ANN}\n[[npc.drops]]\nitem = 1\nrate = {rate}\n{row}");
    let row = "\n[[npc.drops]]\nitem = 2 # Rare.\nrate = 1\n";
    for rate in ["3", "3 # By hand."] {
        assert_eq!(
            undone(&blocks(row, "2"), &blocks("", "2"), &blocks("", rate)),
            blocks(row, rate)
        );
    }
}

#[test]
fn a_new_entry_goes_below_the_comments_that_end_the_last() {
    let bo = json!({ "id": 2, "name": "Bo" });
    for rest in ["", "\n# Shared.\n[[drop_table]]\nname = 'Spoils'\n"] {
        let text = format!("{ANN}# boss = true\n{rest}");
        let disk = WorldOnDisk::new(&text);
        disk.edit(|it| it.add(NPC_FILE, &Key::Npc(2), bo.as_object().unwrap()).map(drop)).unwrap();
        assert_eq!(
            disk.text(),
            format!("{ANN}# boss = true\n\n[[npc]]\nid = 2\nname = \"Bo\"\n{rest}")
        );
        disk.edit(|draft| draft.delete(&Key::Npc(2))).unwrap();
        assert_eq!(disk.text(), text);
    }
}

#[test]
fn a_block_that_is_replaced_or_removed_leaves_its_comments() {
    let fang = "[[npc.drops]]\nitem = 2 # Fang.\nrate = 1\n";
    let text = format!("{ANN}\n[[npc.drops]]\nitem = 1\nrate = 1\n\n# For the quest.\n{fang}");
    let [gold, hat] = [1, 3].map(|item| json!({ "item": item, "rate": 1 }));
    let replaced = "# item = 2 # Fang.\n# rate = 1\n[[npc.drops]]\nitem = 3\nrate = 1\n";
    assert_rewrite(&text, 1, json!({ "drops": [gold, hat] }), &[(fang, replaced)]);
    assert_rewrite(&text, 1, json!({ "drops": [gold] }), &[(fang, "")]);
    let disk = WorldOnDisk::new(&text);
    disk.amend(1, json!({ "drops": null })).unwrap();
    assert_eq!(disk.text(), format!("{ANN}# For the quest.\n# Fang.\n"));
}

#[test]
fn the_comments_of_dotted_keys_stay_when_they_are_removed() {
    let rare = "# Seldom.\nrare.npc = 8 # The lich.\nrare.chance = '2%' # Tuned.";
    let disk = WorldOnDisk::new(den_with(&[&format!("{WOLF}\n{rare}")]));
    let (key, edit) = (disk.key("spawn", "1-Wolf-0-0"), json!({ "rare": null }));
    disk.edit(|draft| draft.amend(&key, edit.as_object().unwrap())).unwrap();
    assert_eq!(disk.text(), den_with(&[&format!("{WOLF}\n# Seldom.\n# The lich.\n# Tuned.")]));
}
