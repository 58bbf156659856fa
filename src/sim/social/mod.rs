//! The map's side of chat, parties, guilds, boards and moderation. The hub has the other side.

pub mod board;
pub mod chat;
pub mod guild;
pub mod help;
pub mod limits;
pub mod moderation;
pub mod orders;
pub mod party;
