mod attacks;
mod blows;
mod drops;
mod loot;
mod odds;
mod rewards;

use eolib::protocol::Direction;
use eolib::protocol::net::server::*;

use crate::records::Change;
use crate::sim::{Action, Departure, Mail, SessionId};
use crate::testing::kit::TestGame;
use crate::testing::kit::{TestWorld, assert_about};
