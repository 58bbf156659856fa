//! Notices of quests.

super::notices! {}
