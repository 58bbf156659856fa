//! Tests of what no one feature owns.

mod cheats;
mod events;
mod missing_content;
mod settings;
