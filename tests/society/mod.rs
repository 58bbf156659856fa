//! Quests, towns, guilds and moderation, as simulated clients see them.

mod city;
mod packets;
mod quests;
mod town;
