//! Limits how many wrong passwords and new accounts one address may try in an hour, across all its
//! connections and the admin page.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::Hub;
use super::connections::network_of;
use crate::records::HOUR_MS;
use crate::sim::SessionId;

/// The most allowances that are tracked. At this limit, the hub forgets those that have fully
/// recovered, and at least the less used half.
const MAX_REMEMBERED: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Attempt {
    WrongPassword,
    NewAccount,
}

impl Attempt {
    pub fn key(self) -> &'static str {
        match self {
            Self::WrongPassword => "limits.wrong_passwords_per_hour",
            Self::NewAccount => "limits.accounts_per_hour",
        }
    }
}

/// The time at which each allowance will have fully recovered.
#[derive(Default)]
pub(super) struct Attempts(BTreeMap<(IpAddr, Attempt), i64>);

impl Hub {
    /// Returns a session's address. A connection from inside the process has none, and no limit.
    pub fn address_of(&self, session: SessionId) -> Option<IpAddr> {
        self.connections.get(&session)?.address
    }

    /// Returns the key of the allowance that an attempt uses, and how long one attempt takes to
    /// recover. Returns `None` if the attempt is not limited.
    fn cost_of(&self, address: IpAddr, attempt: Attempt) -> Option<((IpAddr, Attempt), i64)> {
        let per_hour = match attempt {
            Attempt::WrongPassword => self.limits.wrong_passwords_per_hour,
            // Any number of players may be behind one address, as in a load test.
            Attempt::NewAccount if self.max_per_address == 0 => return None,
            Attempt::NewAccount => self.limits.accounts_per_hour,
        };
        Some(((network_of(address), attempt), HOUR_MS / per_hour))
    }

    pub fn may_attempt(&self, address: IpAddr, attempt: Attempt) -> bool {
        let owed = self
            .cost_of(address, attempt)
            .and_then(|(key, cost_ms)| Some(self.attempts.0.get(&key)? + cost_ms));
        owed.is_none_or(|until_ms| until_ms <= self.context.now_ms + HOUR_MS)
    }

    /// Counts an attempt, and returns the address if that was the last of its allowance.
    pub fn note_attempt(&mut self, address: IpAddr, attempt: Attempt) -> Option<IpAddr> {
        let ((key, cost_ms), now_ms) = (self.cost_of(address, attempt)?, self.context.now_ms);
        let Attempts(whole_at) = &mut self.attempts;
        if whole_at.len() >= MAX_REMEMBERED {
            let mut times = Vec::from_iter(whole_at.values().copied());
            let median_ms = *times.select_nth_unstable(MAX_REMEMBERED / 2).1;
            whole_at.retain(|_, at_ms| *at_ms > now_ms.max(median_ms));
        }
        let at_ms = whole_at.entry(key).or_default();
        *at_ms = now_ms.max(*at_ms) + cost_ms;
        (!self.may_attempt(address, attempt)).then_some(key.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::kit::TestWorld;

    fn hub(setup: TestWorld) -> Hub {
        Hub::new(&setup.set("limits.accounts_per_hour", 4).world(), Default::default(), 0)
    }

    /// Tries to make ten accounts, and returns how many were allowed.
    fn made(hub: &mut Hub, address: IpAddr) -> usize {
        let tries = (0..10).filter(|_| {
            let may = hub.may_attempt(address, Attempt::NewAccount);
            let spent = may.then(|| hub.note_attempt(address, Attempt::NewAccount)).flatten();
            assert_eq!(spent.is_some(), may && !hub.may_attempt(address, Attempt::NewAccount));
            assert!(hub.may_attempt(address, Attempt::WrongPassword));
            may
        });
        tries.count()
    }

    #[test]
    fn an_allowance_is_of_an_address_or_a_network_and_comes_back_evenly() {
        let mut limited = hub(TestWorld::new().set("server.max_connections_per_ip", 1));
        let addresses = [
            "192.0.2.1",
            "192.0.2.1",
            "192.0.2.2",
            "2001:db8::1",
            "2001:db8::2",
            "2001:db8:0:1::1",
        ]
        .map(|it| it.parse().unwrap());
        assert_eq!(addresses.map(|address| made(&mut limited, address)), [4, 0, 4, 4, 0, 4]);
        limited.context.now_ms += HOUR_MS / 2;
        assert_eq!(
            (made(&mut limited, addresses[0]), made(&mut hub(TestWorld::new()), addresses[0])),
            (2, 10)
        );
    }

    #[test]
    fn many_addresses_cannot_fill_memory_or_wash_out_the_worst() {
        let mut hub = hub(TestWorld::new().set("server.max_connections_per_ip", 1));
        let worst = IpAddr::from([192, 0, 2, 1]);
        made(&mut hub, worst);
        hub.attempts.0.extend(
            (0..MAX_REMEMBERED as u32)
                .map(|bits| ((IpAddr::V4(bits.into()), Attempt::NewAccount), 1000)),
        );
        made(&mut hub, [192, 0, 2, 2].into());
        assert_eq!((hub.attempts.0.len(), made(&mut hub, worst)), (2, 0));
    }
}
