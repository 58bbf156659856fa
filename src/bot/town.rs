//! Inns, barbers, music and marriage.
