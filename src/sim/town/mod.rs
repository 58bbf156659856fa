//! What a town offers besides goods: inns, barbers, music, arenas and weddings.

pub mod arena;
pub mod barber;
pub mod inn;
pub mod marriage;
pub mod music;
pub mod quotes;
