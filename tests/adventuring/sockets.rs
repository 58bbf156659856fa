//! One outing on real sockets and a real database.

use futures_util::future::try_join;
use tilekeep::Server;

use super::*;
use crate::common::engine::{Engine, Scratch, on_each_engine};

async fn all_that_two_players_gain_is_there_after_a_restart(engine: Engine) -> Result<()> {
    let scratch = Scratch::new(engine);
    let url = &scratch.url;
    let world = World::inline(&format!("database.url = {url:?}\n{TOWN}")).unwrap();
    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    let (mut ann, mut bo) = try_join(game.join("ann"), game.join("bo")).await?;
    team_up(&mut ann, "bo", &mut bo).await?;
    ann.whisper("bo", "psst").await?;
    bo.say_to_all("hello").await?;
    bo.expect("the whisper", |view| view.heard("psst")).await?;
    ann.expect("global chat", |view| view.heard("hello") && view.party().len() == 2).await?;

    earn(&mut ann).await?;
    ann.buy("Smith", "Sword", 1).await?;
    ann.equip("Sword").await?;
    ann.deposit("Banker", 500).await?;
    ann.learn("Sage", "Spark").await?;
    bo.take_from_chest("Fang").await?;
    bo.put_in_locker("Fang", 1).await?;
    ann.ask_to_trade("bo").await?;
    bo.accept_trade().await?;
    ann.offer("Gold", 90).await?;
    bo.offer("Fang", 2).await?;
    ann.agree(true).await?;
    bo.agree(true).await?;
    bo.expect("the gold", |view| view.holds("Gold") == 90).await?;
    bo.put_in_chest("Gold", 40).await?;
    ann.expect("the fangs", |view| view.holds("Fang") == 2 && view.weight().0 == 5).await?;
    server.stop().await.unwrap();
    let before = [ann, bo].map(|bot| sheet(&bot.view()));

    let server = Server::start(&world).await.unwrap();
    let game = Gateway::tcp(server.address());
    let (mut ann, mut bo) = try_join(game.join("ann"), game.join("bo")).await?;
    assert_eq!([&ann, &bo].map(|bot| sheet(&bot.view())), before);
    assert!(ann.view().wears("Sword") && ann.view().knows("Spark").is_some());
    assert_eq!((ann.balance("Banker").await?, ann.view().holds("Gold")), (500, 400));
    assert_eq!((bo.open_chest().await?["Gold"], bo.open_locker().await?["Fang"]), (40, 1));
    server.stop().await.unwrap();
    Ok(())
}

on_each_engine!(all_that_two_players_gain_is_there_after_a_restart);
