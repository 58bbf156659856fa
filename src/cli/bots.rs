//! `serve --bots`: simulated players inside the server's own process.

use std::time::Duration;

use tokio::task::JoinSet;

use crate::bot::{self, Bot, Gateway, View};
use crate::server::Handle;

const FIRST_NAMES: [&str; 20] = [
    "ash", "bea", "cal", "dot", "eli", "fay", "gus", "hal", "ivy", "jem", "kit", "lou", "max",
    "ned", "ola", "pip", "rex", "sal", "tam", "una",
];

/// Each bot logs what has happened to it this often.
const LOG_EVERY: Duration = Duration::from_secs(1);

const RETRY: Duration = Duration::from_secs(10);

/// A bot tries this many names, since players may have taken its first choices.
const NAME_TRIES: usize = 10;

pub(super) async fn run(handle: Handle, count: u16) {
    let gateway = Gateway::local({
        let handle = handle.clone();
        move || handle.connect()
    });
    let mut bots = JoinSet::new();
    for number in 1..=usize::from(count) {
        // No client can register a name with a `#`, and the password is new at every start.
        let account = format!("bot#{number}");
        let Some(password) = handle.claim_account(&account).await else { break };
        let gateway = gateway.clone();
        bots.spawn(async move {
            loop {
                let Err(error) = play(&gateway, number, &account, &password).await;
                tracing::warn!("bot {number} will try again: {error}");
                tokio::time::sleep(RETRY).await;
            }
        });
    }
    bots.join_all().await;
}

/// Returns "botash", "botbea" and so on, with more letters once those run out.
fn name(index: usize) -> String {
    let first = FIRST_NAMES.get(index % FIRST_NAMES.len()).unwrap_or(&"");
    let rounds = std::iter::successors(Some(index / FIRST_NAMES.len()), |round| Some(round / 26))
        .take_while(|round| *round > 0);
    format!(
        "bot{first}{}",
        String::from_iter(rounds.map(|round| char::from(b'a' + (round % 26) as u8)))
    )
}

async fn enter(bot: &mut Bot, number: usize, account: &str, password: &str) -> bot::Result<String> {
    let mut own = bot.log_in(account, password).await?.into_iter().next();
    for name in (0..NAME_TRIES).map(|attempt| name(number - 1 + attempt * 1000)) {
        if own.is_none() && bot.create_character(&name).await.is_ok() {
            own = Some(name);
        }
    }
    let name = own.unwrap_or_default();
    bot.enter(&name).await.map(|()| name)
}

async fn play(
    gateway: &Gateway,
    number: usize,
    account: &str,
    password: &str,
) -> bot::Result<std::convert::Infallible> {
    let mut bot = gateway.connect().await?;
    let name = enter(&mut bot, number, account, password).await?;
    let mut before = bot.view();
    loop {
        bot.play(LOG_EVERY).await?;
        let now = bot.view();
        let events = events(&before, &now);
        if !events.is_empty() {
            let map = if now.deaths() > before.deaths() { before.map() } else { now.map() };
            tracing::info!("{name} {} on map {map}", events.join(", and "));
        }
        before = now;
    }
}

/// Says what has happened to a bot between two of its views.
fn events(before: &View, now: &View) -> Vec<String> {
    let mut events = Vec::new();
    let experience = now.experience() - before.experience();
    if let Some(npc) = now.kills().last().filter(|_| experience > 0) {
        events.push(format!("killed {:?} for {experience} experience", now.npc_name(*npc)));
    }
    for (item, amount) in now.inventory() {
        let gain = amount - before.inventory().get(item).unwrap_or(&0);
        if gain > 0 {
            events.push(format!("picked up {gain} {:?}", now.item_name(*item)));
        }
    }
    events.extend((now.level() > before.level()).then(|| format!("reached level {}", now.level())));
    events.extend((now.deaths() > before.deaths()).then(|| "died".into()));
    events
}
