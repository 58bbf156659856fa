//! The map: its view, its spawns and patrols, and watching it.

use tilekeep::bot::View;

use super::network::Fault;
use super::*;

type Tile = (i32, i32);

const YARD: &str = r#"
item = [{ id = 1, name = "Gold" }]
formulas.hit_rate = "1"
npc = [
  { id = 2, name = "Guard" },
  { id = 3, name = "Hound", type = "aggressive", hp = 1, brain = "hunter", sight = 9 },
]

[[map]]
id = 1
name = "Yard"
grid = '''
.......
.......
..#....
.......
'''
warps = [{ at = [0, 1], to = [2, 1, 0] }]

[[map]]
id = 2
name = "Kennel"
grid = "....."
spawns = [{ npc = "Hound", at = [4, 0], speed = 0, respawn_seconds = 600 }]
"#;

fn yard() -> Host {
    let host = Host::with_a_rat();
    host.write("data/world.toml", YARD);
    host
}

impl Page {
    /// Returns where the middle of a tile is on the screen, once the map has been drawn again.
    pub(super) async fn middle_of(&self, (x, y): Tile) -> (f64, f64) {
        self.until("return !!document.querySelector('canvas')").await;
        let script = format!(
            "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
             const canvas = document.querySelector('canvas');
             const [box, {{ origin, tilePx }}] = [canvas.getBoundingClientRect(), canvas.dataset];
             const [left, top] = origin.split(',').map(Number);
             return [box.left + left + {x}.5 * tilePx, box.top + top + {y}.5 * tilePx];"
        );
        serde_json::from_value(self.script(&script, "").await).unwrap()
    }

    /// Presses the mouse on one tile, and lets go on another or the same.
    pub(super) async fn drag(&self, from: Tile, to: Tile) {
        let (from, to) = (self.middle_of(from).await, self.middle_of(to).await);
        let steps = [
            ("mouseMoved", from),
            ("mousePressed", from),
            ("mouseMoved", to),
            ("mouseReleased", to),
        ];
        for (step, (kind, (x, y))) in steps.into_iter().enumerate() {
            let button = if step == 0 { "none" } else { "left" };
            let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 });
            self.input("dispatchMouseEvent", event).await;
        }
    }

    /// Presses the button that has these words, by keyboard.
    pub(super) async fn choose(&self, words: &str) {
        let script = format!(
            "const buttons = [...document.querySelectorAll('main button:enabled')];
             const found = buttons.find((it) => it.checkVisibility() && (it.ariaLabel ?? it.innerText).startsWith({words:?}));
             found?.focus();
             return !!found;"
        );
        self.until(&script).await;
        // A key between two presses shows that the second is no bounce of the first.
        self.press(Key::Shift).await;
        self.press(Key::Enter).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn a_bot_sees_a_spawn_and_its_patrol_being_placed_moved_and_removed() {
    let host = yard();
    let served = host.serve(&ADMIN);
    let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
    with_page(&served, async |page| {
        let mut sees = async |wanted: Option<Tile>| {
            let is_there = |view: &View| view.npcs().next().map(|npc| npc.tile) == wanted;
            ann.expect(&format!("the guard at {wanted:?}"), is_there).await.unwrap();
        };
        page.click("nav [href='#/map']").await;
        page.choose("Spawns").await;
        page.retype("npc", &format!("Gard{}", Key::Enter)).await;
        page.drag((3, 1), (3, 1)).await;
        page.see("[data-problems=npc]", r#"did you mean "Guard"?"#).await;
        page.retype("npc", "Guard").await;
        page.drag((3, 1), (3, 1)).await;
        page.see(".chosen-spawn", "At 3, 1 · data/spawns.toml:1").await;
        page.retype("speed", &format!("9{}", Key::Enter)).await;
        page.see("[data-problems=speed]", "speed must be").await;
        page.retype("speed", &format!("7{}", Key::Enter)).await;
        sees(Some((3, 1))).await;
        page.until("return !!document.querySelector('.saving :disabled')").await;

        page.spoil("PATCH", Fault::LostAnswer).await;
        page.drag((3, 1), (5, 0)).await;
        sees(Some((5, 0))).await;
        page.see(".toast", "Moved, and live").await;
        page.mend_network().await;
        page.see(".chosen-spawn", "At 5, 0").await;
        page.choose("Move").await;
        page.press(format!("{}{}{}", Key::Down, Key::Left, Key::Enter)).await;
        sees(Some((4, 1))).await;
        page.see(".chosen-spawn", "At 4, 1").await;

        // The edit outlasts a visit to another screen, and somebody else's edit of the spawn.
        page.retype("speed", "0").await;
        page.choose("Add waypoints").await;
        page.drag((4, 2), (4, 2)).await;
        page.drag((1, 2), (1, 2)).await;
        page.click("nav [href='#/history']").await;
        host.write("data/spawns.toml", &(host.read("data/spawns.toml") + "respawn_seconds = 5\n"));
        served.wait_for_log("respawn_seconds unset -> 5");
        page.click("nav [href='#/map']").await;
        page.choose("1 × Guard at 4, 1 · not saved").await;
        page.choose("Save").await;
        page.see("[data-problems=patrol]", "goes through a wall at (2, 2)").await;
        page.drag((1, 2), (6, 2)).await;
        page.choose("Save").await;
        sees(Some((6, 2))).await;
        page.choose("Move waypoint 2").await;
        page.drag((4, 3), (4, 3)).await;
        page.choose("Save").await;
        sees(Some((4, 3))).await;
        let file = host.read("data/spawns.toml");
        assert!(
            file.contains("patrol = [[4, 2], [4, 3]]") && file.contains("seconds = 5"),
            "{file}"
        );

        page.choose("Remove patrol").await;
        page.choose("Save").await;
        page.see(".toast", "patrol - [4, 2]").await;
        assert!(!host.read("data/spawns.toml").contains("patrol"));
        page.until("return !!document.querySelector('.saving :disabled')").await;
        page.choose("Remove").await;
        sees(None).await;
        page.until("return !!document.querySelector('.spawn-rows:empty')").await;

        // Zooming keeps the cursor's tile in place, and a drag of bare ground pans.
        page.drag((1, 0), (1, 0)).await;
        let (near, far) = (page.middle_of((1, 0)).await, page.middle_of((3, 0)).await);
        page.press("+").await;
        let (x, zoomed) = (page.middle_of((1, 0)).await.0, page.middle_of((3, 0)).await.0);
        assert!((x - near.0).abs() < 2.0 && zoomed > far.0 + 20.0, "{near:?} {far:?} {x} {zoomed}");
        page.drag((1, 0), (3, 0)).await;
        assert!((page.middle_of((1, 0)).await.0 - zoomed).abs() < 2.0);
        page.drag((0, 1), (0, 1)).await;
        page.see("select option:checked", "Kennel").await;
        page.see(".place", "Tile 1, 0").await;

        // The grid's own spawn is moved in its row.
        page.drag((4, 0), (3, 0)).await;
        page.see(".chosen-spawn", "At 3, 0").await;
        assert_eq!(host.read("data/world.toml"), YARD.replace("[4, 0]", "[3, 0]"));
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn the_map_fills_after_a_restart_counts_players_and_keeps_the_card_of_a_hunter_that_dies() {
    let host = yard();
    let served = host.serve(&ADMIN);
    let port = format!("admin.port={}", served.admin_address().port());
    with_page(&served, async |page| {
        page.see("main", "Hound").await;
        served.signal("KILL");
        page.script("location.hash = '#/map/2'", "").await;
        page.see(".live .toolbar", "not answering").await;
        let again = host.serve(&[&ADMIN[..], &["--set", &port]].concat());
        page.see(".live .toolbar", "Asleep").await;

        page.script("document.querySelector(arguments[0]).focus()", "select").await;
        let mut ann = Gateway::tcp(again.address).join("ann").await.unwrap();
        page.see("option", "Yard (1) · 1 online").await;
        ann.walk_to(0, 1).await.unwrap();
        page.see("option", "Yard (1),Kennel (2) · 1 online").await;

        page.click(".roll button").await;
        page.see(".chosen-npc", "its target rule H2").await;
        page.see(".chosen-npc", "nearest in sight rule H1").await;
        let row = "return document.querySelector('.roll button').getBoundingClientRect().top";
        let top = page.script(row, "").await;
        ann.attack("Hound").await.unwrap();
        page.see(".chosen-npc h3", "Hound 1 dead").await;
        page.see(".chosen-npc", "0 of 1").await;
        page.see(".roll", "Hound 1 · dead").await;
        assert_eq!(page.script(row, "").await, top);
    })
    .await;
}
