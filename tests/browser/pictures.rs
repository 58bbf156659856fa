//! Visits each screen that the manual shows, on the starter world. With `REMAKE_PICTURES=1` it
//! also writes the pictures to `docs/images`.

use super::*;

const BOTS: &str = "9";

impl Page {
    async fn open(&self, address: &str) {
        self.script("location.hash = arguments[0]", address).await;
    }

    async fn picture(&self, name: &str) {
        if std::env::var_os("REMAKE_PICTURES").is_some() {
            let tidy = "document.querySelector('.toasts').replaceChildren();
                document.activeElement.blur();
                await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));";
            self.script(tidy, "").await;
            let file = format!("{}/docs/images/{name}.png", env!("CARGO_MANIFEST_DIR"));
            std::fs::write(file, self.0.screenshot().await.unwrap()).unwrap();
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn each_screen_of_the_manual_shows_what_its_caption_says() {
    let host = Host::new();
    host.ok(&["init", "."]);
    let served =
        host.serve(&[&ADMIN[..], &["--bots", BOTS, "--set", "world.start=[2, 6, 9]"]].concat());
    with_page(&served, async |page| {
        let size =
            json!({ "width": 1440, "height": 1020, "deviceScaleFactor": 1, "mobile": false });
        page.devtools("Emulation.setDeviceMetricsOverride", size).await;
        page.devtools("Emulation.setScrollbarsHidden", json!({ "hidden": true })).await;
        page.see(".pulse", &format!("{BOTS} players")).await;

        page.open("#/npcs/7").await;
        page.see(".odds", "Grey Pelt").await;
        page.script(
            "document.querySelector(arguments[0]).closest('.pair').scrollIntoView()",
            ".odds",
        )
        .await;
        page.picture("editor").await;
        page.retype("hp", "15").await;
        page.retype("duel-level", &format!("1{}", Key::Enter)).await;
        page.see(".results:not(.stale)", "After").await;
        let midway = "const slider = document.querySelector(arguments[0]);
            slider.value = slider.max / 2;
            slider.dispatchEvent(new Event('input'));";
        page.script(midway, "[type=range]").await;
        page.see(".outcome", " s · it ").await;
        page.script("document.querySelector(arguments[0]).scrollTop = 0", ".editor > .scroll")
            .await;
        page.picture("duel").await;
        page.choose("Discard").await;

        page.open("#/quests/1").await;
        page.see(".graph", "KilledNpcs(4, 5)").await;
        page.replace("KilledNpcs(4, 5)", "KilledNpcs(400, 5)").await;
        page.see(".note", "there is no NPC 400").await;
        page.picture("quest").await;
        page.choose("Discard").await;

        page.open("#/map/2").await;
        page.choose("Spawns").await;
        page.choose("1 × Wolf at 30, 4").await;
        page.choose("Add waypoints").await;
        for tile in [(26, 5), (33, 5), (33, 8), (26, 8)] {
            page.drag(tile, tile).await;
        }
        page.see(".waypoints", "4: 26, 8").await;
        page.picture("spawns").await;
        page.choose("Discard").await;

        page.choose("Watch").await;
        let choose_a_fighter = "
            const rows = [...document.querySelectorAll('.roll button')];
            const row = rows.find((it) => it.innerText.includes('→'));
            if (row?.ariaPressed === 'false') row.click();
            const card = document.querySelector('.chosen-npc').innerText;
            return card.includes('Opponents\\nbot') && !card.includes('dead');";
        page.until(choose_a_fighter).await;
        page.picture("map").await;

        let ban = json!({ "seconds": 86_400, "reason": "Blocking the gate" });
        assert_eq!(served.api("POST", "players/botcal/ban", ban).0, 200);
        page.open("#/players/botash").await;
        page.see(".list", "Blocking the gate").await;
        page.see(".pane", "Inventory").await;
        page.picture("players").await;
    })
    .await;
}
