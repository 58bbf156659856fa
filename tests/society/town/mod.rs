//! Inns, barbers, music, arenas and marriage.
