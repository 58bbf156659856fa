//! What the keys of `[limits]` set, and their defaults. `docs/limits.md` explains each.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Limits {
    /// Beyond `server.max_players`, for those who have not logged in yet.
    pub lobby_connections: usize,
    pub handshake_ms: i64,
    /// Until a login, and between two requests at the character menu.
    pub login_ms: i64,
    pub frame_bytes: usize,
    pub packets_per_second: i64,
    pub outbound_bytes: usize,
    /// On one connection.
    pub wrong_passwords: u32,
    /// These two are of one address.
    pub wrong_passwords_per_hour: i64,
    pub accounts_per_hour: i64,
    /// 0: by the number of cores.
    pub password_hashes: usize,
    /// 0: for ever.
    pub log_days: i64,
    /// These two are of each file in the data folder.
    pub content_file_bytes: u64,
    pub content_nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            lobby_connections: 1000,
            handshake_ms: 10_000,
            // Time to fill in a new account's form, and for the classic client's wait after it.
            login_ms: 600_000,
            // A client's longest, a board post, is about 2 KB.
            frame_bytes: 8192,
            packets_per_second: 100,
            outbound_bytes: 1 << 20,
            wrong_passwords: 3,
            wrong_passwords_per_hour: 60,
            accounts_per_hour: 60,
            password_hashes: 0,
            log_days: 365,
            content_file_bytes: 32 << 20,
            content_nesting: 16,
        }
    }
}
