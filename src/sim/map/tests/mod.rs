//! Tests of what no one feature owns.

mod cheats;
mod missing_content;
mod settings;
