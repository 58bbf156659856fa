//! How far a weapon reaches, which the item pub has no field for.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reach {
    /// 1 to 10.
    pub tiles: i32,
    pub needs_arrows: bool,
}

impl Reach {
    pub const MELEE: Self = Self { tiles: 1, needs_arrows: false };
    pub const BOW: Self = Self { tiles: 5, needs_arrows: true };
}
