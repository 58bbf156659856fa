//! The prices that townsfolk have named, so that nobody pays one that they were not shown.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::content::settings::Rules;
use crate::content::{GOLD, notice};
use crate::records::Cause;
use crate::sim::SessionId;
use crate::sim::character::Character;
use crate::sim::scene::{Outcome, Scene, refuse};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Service {
    Sleep,
    Haircut,
    Track,
    Engagement,
    Divorce,
}

impl Service {
    fn cause(self) -> Cause {
        match self {
            Self::Sleep => Cause::Inn,
            Self::Haircut => Cause::Barber,
            Self::Track => Cause::Jukebox,
            Self::Engagement | Self::Divorce => Cause::Marriage,
        }
    }

    fn price(self, rules: &Rules, customer: &Character) -> i32 {
        let Character { stats, standing, holdings, .. } = customer;
        let rules = &rules.society;
        let times = |price: i32, count: i32| i64::from(price) * i64::from(count);
        let price = match self {
            Self::Sleep => {
                let tp_price = rules.sleep_tp_price.unwrap_or(rules.sleep_price);
                i64::from(rules.sleep_base_price)
                    + times(rules.sleep_price, stats.max_hp - standing.hp)
                    + times(tp_price, stats.max_tp - standing.tp)
            }
            Self::Haircut => {
                let level = holdings.progress().level.max(1);
                i64::from(rules.barber_base_price) + times(rules.barber_price, level)
            }
            Self::Track => rules.jukebox_price.into(),
            Self::Engagement => rules.engagement_price.into(),
            Self::Divorce => rules.divorce_price.into(),
        };
        price.try_into().unwrap_or(i32::MAX)
    }
}

/// The prices that one player has been quoted.
pub type Prices = BTreeMap<Service, i32>;

#[derive(Default)]
pub struct Quotes(pub BTreeMap<SessionId, Prices>);

impl Quotes {
    /// Records the current price as quoted to a player, and returns it.
    pub(super) fn quote(
        &mut self,
        scene: &Scene,
        session: SessionId,
        service: Service,
    ) -> Outcome<i32> {
        let price = service.price(&scene.content.rules, scene.character(session)?);
        self.0.entry(session).or_default().insert(service, price);
        Ok(price)
    }

    /// Quotes a price, and says it in chat if it is not the default that clients have built in.
    pub(super) fn name_price(
        &mut self,
        scene: &mut Scene,
        session: SessionId,
        service: Service,
    ) -> Outcome {
        let price = self.quote(scene, session, service)?;
        let notice = match service {
            _ if price == service.price(&Rules::default(), scene.character(session)?) => {
                return Ok(());
            }
            Service::Sleep => return Ok(()),
            Service::Haircut => notice::haircut_price(price),
            Service::Track => notice::track_price(price),
            Service::Engagement => notice::engagement_price(price),
            Service::Divorce => notice::divorce_price(price),
        };
        scene.say_as_server(session, &notice);
        Ok(())
    }

    /// Returns the current price if it is the one that was quoted. Otherwise quotes the new price
    /// and refuses.
    pub(super) fn agreed_price(
        &mut self,
        scene: &Scene,
        session: SessionId,
        service: Service,
    ) -> Outcome<i32> {
        let quoted = self.0.get(&session).and_then(|prices| prices.get(&service)).copied();
        let price = self.quote(scene, session, service)?;
        if quoted == Some(price) { Ok(price) } else { refuse(notice::price_has_changed(price)) }
    }

    /// Takes the agreed price, and returns the gold that is left.
    pub(super) fn pay_for(
        &mut self,
        scene: &mut Scene,
        session: SessionId,
        service: Service,
    ) -> Outcome<i32> {
        let price = self.agreed_price(scene, session, service)?;
        scene.ledger().charge(service.cause(), session, price)?;
        Ok(scene.holdings(session)?.amount(GOLD))
    }
}
