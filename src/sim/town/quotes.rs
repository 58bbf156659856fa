//! The prices that townsfolk have named, so that nobody pays one that they were not shown.

use std::collections::BTreeMap;

use eolib::protocol::net::server::TalkServerServerPacket;
use serde::{Deserialize, Serialize};

use crate::content::settings::Rules;
use crate::content::{GOLD, notice};
use crate::sim::{Character, MapSim, SessionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::sim) enum Service {
    Sleep,
    Haircut,
    Track,
    Engagement,
    Divorce,
}

impl Service {
    fn price(self, rules: &Rules, customer: &Character) -> i32 {
        let Character { stats, standing, holdings, .. } = customer;
        let missing = stats.max_hp - standing.hp + stats.max_tp - standing.tp;
        match self {
            Self::Sleep => rules.sleep_price.saturating_mul(missing),
            Self::Haircut => rules.barber_price.saturating_mul(holdings.progress().level.max(1)),
            Self::Track => rules.jukebox_price,
            Self::Engagement => rules.engagement_price,
            Self::Divorce => rules.divorce_price,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::sim) struct Quotes(BTreeMap<Service, i32>);

impl MapSim {
    /// Notes today's price, and gives it.
    pub(super) fn quote(&mut self, session: SessionId, service: Service) -> Option<i32> {
        let price = service.price(&self.content.rules, self.character(session)?);
        self.players.get_mut(&session)?.quotes.0.insert(service, price);
        Some(price)
    }

    /// For a window whose price is built into clients, as our default: any other is said in chat.
    pub(in crate::sim) fn name_price(
        &mut self,
        session: SessionId,
        service: Service,
    ) -> Option<()> {
        let price = self.quote(session, service)?;
        let notice = match service {
            _ if price == service.price(&Rules::default(), self.character(session)?) => None,
            Service::Sleep => None,
            Service::Haircut => Some(notice::haircut_price(price)),
            Service::Track => Some(notice::track_price(price)),
            Service::Engagement => Some(notice::engagement_price(price)),
            Service::Divorce => Some(notice::divorce_price(price)),
        };
        self.send(session, &TalkServerServerPacket { message: self.words(&notice?) })
    }

    /// Today's price, if it is the one that was quoted. If not, it is quoted now.
    pub(in crate::sim) fn agreed_price(
        &mut self,
        session: SessionId,
        service: Service,
    ) -> Option<i32> {
        let quoted = self.players.get(&session)?.quotes.0.get(&service).copied();
        let price = self.quote(session, service)?;
        quoted
            .filter(|quoted| *quoted == price)
            .or_else(|| self.refuse(session, notice::price_has_changed(price)))
    }

    /// Gives the gold that is left, or else says why it was not paid.
    pub(in crate::sim) fn pay_for(&mut self, session: SessionId, service: Service) -> Option<i32> {
        let price = self.agreed_price(session, service)?;
        let charged = self.charge(session, price);
        self.or_explain(session, charged)?;
        Some(self.holdings(session)?.amount(GOLD))
    }
}
