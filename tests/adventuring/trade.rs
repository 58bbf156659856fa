//! Trades between players.

use super::*;

/// Ann offers a sword, and bo 100 of his 1,000 gold.
async fn open_trade(town: &Town<'_>) -> Result<(Bot, Bot)> {
    let mut ann = town.join_with("ann", &["Sword", "Seal", "Fang"]).await?;
    let mut bo = town.join_with("bo", &[]).await?;
    ann.ask_to_trade("bo").await?;
    bo.accept_trade().await?;
    ann.offer("Sword", 1).await?;
    bo.offer("Gold", 100).await?;
    Ok((ann, bo))
}

#[test]
fn a_trade_swaps_the_offers_for_good() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = open_trade(&town).await?;
        assert_refused(ann.offer("Seal", 1).await, "cannot be given up");
        ann.agree(true).await?;
        bo.agree(true).await?;
        ann.expect("the gold", |view| view.holds("Gold") == 1070 && !view.is_trading()).await?;
        assert_eq!(town.restart("ann", ann).await?.view().holds("Sword"), 0);
        let view = town.restart("bo", bo).await?.view();
        assert_eq!((view.holds("Sword"), view.holds("Gold")), (1, 900));
        Ok(())
    })
}

#[test]
fn a_change_to_an_offer_withdraws_the_agreement() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = open_trade(&town).await?;
        bo.agree(true).await?;
        ann.retract("Sword").await?;
        ann.offer("Fang", 1).await?;
        ann.agree(true).await?;
        assert!(ann.view().is_trading() && bo.view().holds("Gold") == 1000);
        bo.agree(true).await?;
        assert_eq!((bo.view().holds("Fang"), bo.view().holds("Sword")), (1, 0));
        Ok(())
    })
}

#[test]
fn cancelling_or_walking_off_closes_both_windows_and_moves_nothing() -> Result<()> {
    play(async |town| {
        let (mut ann, mut bo) = open_trade(&town).await?;
        ann.agree(true).await?;
        bo.cancel_trade().await?;
        ann.expect("its window to close", |view| !view.is_trading()).await?;
        bo.ask_to_trade("ann").await?;
        ann.accept_trade().await?;
        ann.walk_to(5, 3).await?;
        assert!(!ann.view().is_trading() && !bo.view().is_trading());
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.holds("Sword"), view.holds("Gold")), (1, 970));
        Ok(())
    })
}

#[test]
fn an_agreement_does_not_count_while_a_slow_save_hides_a_change_from_the_player() -> Result<()> {
    use tilekeep::eolib::protocol::net::Item;
    use tilekeep::eolib::protocol::net::client::{ItemJunkClientPacket, TradeAgreeClientPacket};
    play(async |town| {
        let (mut ann, mut bo) = open_trade(&town).await?;
        town.harness.stall_store(true);
        bo.send(&ItemJunkClientPacket { item: Item { id: 1, amount: 1 } })?;
        ann.retract("Sword").await?;
        ann.agree(true).await?;
        bo.send(&TradeAgreeClientPacket { agree: true })?;
        ann.wait(Duration::from_millis(100)).await?;
        town.harness.stall_store(false);
        bo.wait(seconds(1)).await?;
        assert_eq!((bo.view().is_trading(), bo.view().holds("Gold")), (true, 999));
        Ok(())
    })
}
