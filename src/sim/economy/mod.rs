//! What players do with items and points: the ground, gear, shops, banks, chests, trade and trainers.

pub mod bank;
pub mod chests;
pub mod gear;
pub mod items;
pub mod recycler;
pub mod shop;
pub mod trade;
pub mod training;
pub mod usables;
