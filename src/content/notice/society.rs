//! Notices of guilds, boards and moderation.

super::notices! {}
