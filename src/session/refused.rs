//! The ways in which a client is turned away, as they are counted.

use crate::sim::hub::EntryRefusal;

macro_rules! causes {
    ($($cause:ident $label:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Refused { $($cause,)* }

        impl Refused {
            pub const ALL: &[Self] = &[$(Self::$cause,)*];

            /// Returns the label in the metrics. Monitors go by these, so they never change.
            pub fn label(self) -> &'static str {
                match self { $(Self::$cause => $label,)* }
            }
        }
    };
}

causes! {
    ServerFull "server_full",
    CrowdedAddress "crowded_address",
    WrongVersion "wrong_version",
    WrongPassword "wrong_password",
    LoggedIn "logged_in",
    Banned "banned",
    TooManyAttempts "too_many_attempts",
    StoreBehind "store_behind",
    Malformed "malformed_packet",
    TooSlow "too_slow",
    NotReading "not_reading",
    TooManyActions "too_many_actions",
}

impl From<EntryRefusal> for Refused {
    fn from(refusal: EntryRefusal) -> Self {
        match refusal {
            EntryRefusal::Full => Self::ServerFull,
            EntryRefusal::CrowdedAddress => Self::CrowdedAddress,
            EntryRefusal::LoggedIn => Self::LoggedIn,
        }
    }
}
