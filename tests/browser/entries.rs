//! Each kind of entry, from adding it on the page to deleting it.

use super::*;

impl Page {
    pub(super) async fn visit(&self, address: &str) {
        self.script("location.hash = arguments[0]", &format!("#/{address}")).await;
    }

    /// Types into boxes in turn, and adds each row that is not there yet. `=` parts a name from its text.
    pub(super) async fn type_in(&self, boxes: &[&str]) {
        let focus = "const find = () => document.querySelector(`[name='${arguments[0]}']`);
            const list = arguments[0].replace(/\\.\\d+\\.\\w+$/, '');
            find() ?? document.querySelector(`[data-problems='${list}'] + .add`).click();
            find().focus();
            find().select?.();";
        for (name, text) in boxes.iter().map(|it| it.split_once('=').unwrap()) {
            self.script(focus, name).await;
            self.press(text).await;
        }
    }

    async fn add(&self, tab: &str, boxes: &[&str]) {
        self.visit(&format!("{tab}/+new")).await;
        self.see(&format!(".world:has([href='#/{tab}'][aria-current]) h2"), "New ").await;
        self.add_this(boxes).await;
    }

    async fn add_this(&self, boxes: &[&str]) {
        self.type_in(boxes).await;
        self.save().await;
        self.see(".state", "Live").await;
    }

    async fn delete(&self, address: &str, title: &str) {
        self.visit(address).await;
        self.see("h2", title).await;
        // A mouse's clicks on the same spot of each editor would pass for double clicks.
        let click = "window.confirm = () => true; document.querySelector(arguments[0]).click()";
        self.script(click, ".editor .grave").await;
        self.see(".world:not(:has(.editor)) .tabs", "NPCs").await;
        self.see(".toast", "is gone").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_adds_every_kind_of_entry_a_player_meets_each_and_all_are_deleted_again() {
    let host = Host::with_a_rat();
    host.write("data/world.toml", &host.read("data/world.toml").replace("\"..#\"", r#""..\n..""#));
    let served = host.serve(&ADMIN);
    let mut bo = Gateway::tcp(served.address).join("bo").await.unwrap();
    with_page(&served, async |page| {
        page.click("[href='#/items']").await;
        page.see(".new", "New item").await;
        page.click(".new").await;
        page.see("h2", "New item").await;
        page.type_in(&["weight=1,000"]).await;
        page.see("[data-problems=name]", "has no name").await;
        page.see("[data-problems=weight]", "from 0 to 252, not 1000").await;
        page.add_this(&["name=Orb", "weight=1"]).await;
        page.see("tbody .chosen", "Orb").await;
        page.add("spells", &["name=Zap"]).await;
        page.add("npcs", &["name=Meg", "type=shop"]).await;
        page.click(".actions button").await;
        page.see("h2", "New NPC").await;
        assert_eq!(page.value("name").await, "Meg copy");
        page.add_this(&["name=Tutor", "type=trainer"]).await;
        page.add("shops", &["name=Stall", "npcs=Meg", "trades.0.item=Orb", "trades.0.buy=1"]).await;
        page.add("trainers", &["name=School", "npcs=Tutor", "skills.0.spell=Zap"]).await;
        page.add("spawns", &["npc=Meg", "map=Den", "at=0, 1", "speed=7"]).await;
        page.add("spawns", &["npc=Tutor", "map=1", "at=1 1", "speed=7"]).await;
        let times = ["from=2001-01-01 00:00", "until=2999-01-01 00:00", "time_zone=UTC"];
        page.add("events", &[&times[..], &["name=Feast", "announcement=Tuck in"]].concat()).await;
        bo.expect("the feast", |view| view.heard("Tuck in")).await.unwrap();
        let gifts =
            ["name=Gifts", "maps=Den", "event=Feast", "drops.0.item=Gem", "drops.0.chance=100"];
        page.add("tables", &gifts).await;

        // Clients learn new ids as they log in.
        drop(bo);
        let mut ann = Gateway::tcp(served.address).join("ann").await.unwrap();
        ann.attack("Rat").await.unwrap();
        ann.expect("both drops", |view| view.ground().any(|it| it.name == "Gem")).await.unwrap();
        ann.pick_up("Gold").await.unwrap();
        assert_eq!(ann.buy("Meg", "Orb", 1).await.unwrap(), 1);
        ann.learn("Tutor", "Zap").await.unwrap();

        page.visit("items/3").await;
        page.see("h2", "Orb").await;
        page.click(".editor .grave").await;
        page.click(".general .users a").await;
        page.see("h2", "Stall").await;
        page.add_this(&["name=Booth"]).await;
        assert_eq!(ann.browse("Meg").await.unwrap().shop_name, "Booth");
        for (address, title) in [
            ("shops/Booth", "Booth"),
            ("trainers/School", "School"),
            ("spawns/Den-Meg-0-1", "Meg"),
            ("spawns/1-Tutor-1-1", "Tutor"),
            ("npcs/2", "Meg"),
            ("npcs/3", "Tutor"),
            ("tables/Gifts", "Gifts"),
            ("events/Feast", "Feast"),
            ("spells/1", "Zap"),
            ("items/3", "Orb"),
        ] {
            page.delete(address, title).await;
        }
        ann.expect("only the rat", |view| view.npcs().all(|npc| npc.name == "Rat")).await.unwrap();
        kill_the_rat(&mut ann).await;
        ann.pick_up("Gold").await.unwrap();
        let gems =
            ann.view().ground().filter(|it| it.name == "Gem").map(|it| it.amount).sum::<i32>();
        assert_eq!(gems, 1);
        assert_eq!(host.read("data/npcs.toml"), RAT);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_builds_a_boss_switches_rates_to_chances_and_changes_many_npcs_with_one_undo() {
    let host = Host::with_a_rat();
    let rated =
        "{ item = 'Gold', rate = 32000 }, # Common.\n  { item = 'Gem', rate = 12800 }, # Rare.";
    let herd = format!(
        "npc = [{{ id = 2, name = 'Ox', hp = 50 }}, {{ id = 3, name = 'Ox calf', hp = 20 }}]
        [[drop_table]]\nname = 'Old'\nglobal = true\ndrops = [\n  {rated}\n]\n"
    );
    host.write("data/herd.toml", &herd);
    let served = host.serve(&ADMIN);
    with_page(&served, async |page| {
        page.visit("tables/Old").await;
        page.see(".odds", "40%").await;
        page.click(".add + .add").await;
        assert_eq!(page.value("drops.1.chance").await, "20%");
        page.add_this(&[]).await;
        let herd = herd
            .replace("rate = 32000", "chance = \"40%\"")
            .replace("rate = 12800", "chance = \"20%\"");
        assert_eq!(host.read("data/herd.toml"), herd);

        served.api("PUT", "drop-multiplier", json!({ "value": 2 }));
        page.see(".odds", "These came to 120%").await;
        page.type_in(&["drops.0.chance=90"]).await;
        page.see("[data-problems=drops]", "add up to 110%").await;
        page.type_in(&["drops.0.item=Glod", "drops.1.amount=5-2"]).await;
        page.see("[data-problems='drops.0']", r#"did you mean "Gold"?"#).await;
        page.see("[data-problems='drops.1']", "minimum 5 is above").await;
        page.click("footer button:not(.primary)").await;

        page.visit("npcs/2").await;
        page.see("h2", "Ox").await;
        page.type_in(&["type=passive", "phases.0.below=50"]).await;
        page.click("[aria-label=Phases] [aria-expanded]").await;
        page.type_in(&["phases.0.extra_abilities.0.name=Call"]).await;
        page.click("[aria-label='Extra abilities'] [aria-expanded]").await;
        page.type_in(&["phases.0.extra_abilities.0.summon=Ox calf"]).await;
        page.see("[data-problems='phases.0.extra_abilities.0.summon']", "cannot be summoned").await;
        page.add_this(&["phases.0.extra_abilities.0.summon=Rat"]).await;
        let phases =
            json!([{ "below": "50%", "extra_abilities": [{ "name": "Call", "summon": "Rat" }] }]);
        assert_eq!(served.get("npcs/2")["fields"]["phases"], phases);

        let hp = || [0, 1, 2].map(|row| served.get("npcs")[row]["hp"].clone());
        page.click("[type=search]").await;
        page.press("ox").await;
        page.click("th.pick input").await;
        page.click(".many").await;
        page.retype("changes.0.value", "10%").await;
        page.see(".editor tbody", "Ox calf\tHP\t20\t22").await;
        assert_eq!(hp(), [1, 50, 20]);
        page.click(".editor .primary").await;
        page.see(".toast", "hp 50 -> 55").await;
        assert_eq!(hp(), [1, 55, 22]);
        page.visit("history").await;
        page.click("[aria-label='Undo edit 4']").await;
        page.see(".toast", "Undone").await;
        assert_eq!(hp(), [1, 50, 20]);
    })
    .await;
}
