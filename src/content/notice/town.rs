//! Notices of inns, barbers, music, arenas and marriage.

super::notices! {}
