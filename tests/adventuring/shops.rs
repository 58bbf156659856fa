//! Buying and selling.

use super::*;

#[test]
fn a_shop_buys_and_sells_at_separate_prices() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &[]).await?;
        assert_eq!(ann.browse("Smith").await?.shop_name, "Smithy");
        assert_eq!(ann.buy("Smith", "Fang", 4).await?, 4);
        assert_eq!(ann.sell("Smith", "Fang", 3).await?, 3);
        assert_refused(ann.buy("Smith", "Charm", 1).await, "enough");
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.holds("Gold"), view.holds("Fang")), (972, 1));
        Ok(())
    })
}
