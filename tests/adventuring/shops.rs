//! Shops, crafting, the bank and skill masters.

use tilekeep::eolib::protocol::net::client::StatId;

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

#[test]
fn crafting_takes_all_its_ingredients_or_none() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Fang", "Fang", "Fang"]).await?;
        ann.craft("Smith", "Charm").await?;
        assert_refused(ann.craft("Smith", "Charm").await, "enough");
        let view = town.restart("ann", ann).await?.view();
        assert_eq!(["Charm", "Fang", "Gold"].map(|item| view.holds(item)), [1, 1, 965]);
        Ok(())
    })
}

#[test]
fn the_bank_keeps_gold_across_a_restart() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &[]).await?;
        assert_eq!(ann.deposit("Banker", 1000).await?, 1000);
        assert_eq!(ann.withdraw("Banker", 300).await?, 700);
        let mut ann = town.restart("ann", ann).await?;
        assert_eq!((ann.balance("Banker").await?, ann.view().holds("Gold")), (700, 300));
        Ok(())
    })
}

#[test]
fn learning_checks_class_level_stats_and_earlier_spells_and_costs_gold() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Tome"]).await?;
        assert_refused(ann.learn("Sage", "Bless").await, "wrong class");
        ann.learn("Sage", "Spark").await?;
        assert_refused(ann.learn("Sage", "Storm").await, "level 1");
        ann.use_item("Tome").await?;
        assert_refused(ann.learn("Sage", "Storm").await, "You need");
        ann.train(StatId::Int).await?;
        ann.forget("Sage", "Spark").await?;
        assert_refused(ann.learn("Sage", "Storm").await, "Spark");
        ann.learn("Sage", "Spark").await?;
        ann.learn("Sage", "Storm").await?;
        ann.forget("Sage", "Spark").await?;
        let view = town.restart("ann", ann).await?.view();
        assert!(view.knows("Storm").is_some() && view.knows("Spark").is_none());
        assert_eq!(view.holds("Gold"), 890);
        Ok(())
    })
}

#[test]
fn a_reset_returns_every_point_and_clears_the_spells() -> Result<()> {
    play(async |town| {
        let mut ann = town.join_with("ann", &["Tome"]).await?;
        ann.use_item("Tome").await?;
        ann.learn("Sage", "Spark").await?;
        ann.train(StatId::Str).await?;
        ann.train_spell("Spark").await?;
        let mut ann = town.restart("ann", ann).await?;
        assert_eq!((ann.view().stat_points(), ann.view().skill_points()), (2, 3));
        ann.reset("Sage").await?;
        let view = town.restart("ann", ann).await?.view();
        assert_eq!((view.stat_points(), view.skill_points(), view.knows("Spark")), (3, 4, None));
        Ok(())
    })
}
