//! The ledger's screen, the overview's gold, and helping a player.

use fantoccini::key::Key;
use tilekeep::bot::Gateway;

use super::network::Fault;
use super::{Page, with_page};
use crate::common::{ADMIN, Host, PASSWORD, eventually, kill_the_rat};

const IS_UNCLIPPED: &str = "const card = document.querySelector('.gold-flows');
    card.parentElement.style.maxHeight = '200px';
    return card.scrollHeight <= card.clientHeight";

impl Page {
    async fn go_to(&self, address: &str) {
        self.script("location.hash = arguments[0]", address).await;
    }

    /// Fills in one of the forms of a character's Help card, and sends it.
    async fn help(&self, kind: &str, fields: &[(&str, &str)]) {
        self.click(&format!("[name='help'] [value='{kind}']")).await;
        for (name, text) in fields.iter().chain(&[("why", "ticket <b>7")]) {
            self.click(&format!(".pane .help [name='{name}']")).await;
            self.press(Key::Control + "a").await;
            self.press(text).await;
        }
        self.press(Key::Enter).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a browser"]
async fn an_admin_follows_a_stolen_coin_gives_it_back_once_and_restores_a_character() {
    let host = Host::market();
    let served = host.serve(&ADMIN);
    let game = Gateway::tcp(served.address);
    let (mut anne, mut bo) = (game.join("anne").await.unwrap(), game.join("bo").await.unwrap());
    kill_the_rat(&mut anne).await;
    anne.pick_up("Gold").await.unwrap();
    anne.drop_item("Gold", 1).await.unwrap();
    bo.expect("the coin", |view| view.ground().count() == 1).await.unwrap();
    bo.pick_up("Gold").await.unwrap();
    with_page(&served, async |page| {
        page.go_to("#/overview").await;
        page.see(".gold-totals > :nth-child(1)", "Loot").await;
        page.see(".gold-totals > :nth-child(3)", "bo").await;
        page.until(IS_UNCLIPPED).await;

        page.go_to("#/players/anne").await;
        page.click(".pane header a[href^='#/ledger']").await;
        page.see(".ledger tbody tr:first-child", "bo's inventory").await;
        page.click("[aria-label='Follow move 1']").await;
        page.see(".ledger", "It went to bo's inventory").await;
        page.retype("item", "Gld").await;
        page.press(Key::Enter).await;
        page.see(".ledger .problem", "no item named").await;

        page.go_to("#/players/bo").await;
        page.help("take", &[("item", "Gold"), ("amount", "2")]).await;
        page.see(".pane .help .problem", "has 1 Gold").await;
        page.help("take", &[("amount", "1")]).await;
        bo.expect("to lose the coin", |view| view.holds("Gold") == 0).await.unwrap();

        page.go_to("#/players/anne").await;
        page.see(".pane h2", "anne").await;
        page.spoil("/give", Fault::LostAnswer).await;
        page.help("give", &[("item", "gold")]).await;
        page.see(".toasts", "Gave anne 1 Gold.").await;
        page.help("quest", &[("quest", "Errand"), ("state", "Reward")]).await;
        page.see(".toasts", "Put anne in").await;
        page.help("move", &[("map", "Yard"), ("x", "1"), ("y", "0")]).await;
        let is_helped = |view: &tilekeep::bot::View| (view.map(), view.holds("Gem")) == (2, 4);
        anne.expect("the reward and the move", is_helped).await.unwrap();
        assert_eq!(anne.view().holds("Gold"), 1);
        page.help("rename", &[("name", "Hanna")]).await;
        page.see(".pane h2", "hanna").await;

        let mut menu = game.connect().await.unwrap();
        menu.log_in("annebot", PASSWORD).await.unwrap();
        menu.delete_character("hanna").await.unwrap();
        page.go_to("#/ledger/character=hanna").await;
        page.see(".ledger", "the admin page: ticket <b>7").await;
        page.go_to("#/players").await;
        page.click(".deleted summary").await;
        page.click(".deleted [name='why']").await;
        page.press("a mistake".to_owned() + &Key::Enter.to_string()).await;
        page.see(".toasts", "Restored hanna.").await;
        assert!(eventually(|| served.get("players/hanna")["inventory"][0]["amount"] == 1));
    })
    .await;
    host.ok(&["ledger", "audit"]);
}
