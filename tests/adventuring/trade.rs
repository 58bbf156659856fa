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
