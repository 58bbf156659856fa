//! Guilds, boards and reports.
