//! The names that a formula can use. They are EOSERV's, so that its formulas carry over.

macro_rules! variables {
    ($($var:ident $name:literal)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Var { $($var,)* }

        pub(super) const VARIABLES: &[(&str, Var)] = &[$(($name, Var::$var),)*];
    };
}

variables! {
    Level "level" Experience "experience" StatPoints "statpoints" SkillPoints "skillpoints"
    Hp "hp" MaxHp "maxhp" Tp "tp" MaxTp "maxtp" MaxSp "maxsp" Weight "weight" MaxWeight "maxweight"
    MinDamage "mindam" MaxDamage "maxdam" Accuracy "accuracy" Evade "evade" Armor "armor"
    Str "str" Int "int" Wis "wis" Agi "agi" Con "con" Cha "cha"
    BaseStr "base_str" BaseInt "base_int" BaseWis "base_wis"
    BaseAgi "base_agi" BaseCon "base_con" BaseCha "base_cha"
    Class "class" Gender "gender" Skin "race" HairStyle "hairstyle" HairColor "haircolor" Karma "karma"
    Map "mapid" X "x" Y "y" Direction "direction" Sitting "sitting" Hidden "hidden" Npc "npc"
    Admin "admin" Bot "bot" Usage "usage" Whispers "whispers" GoldBank "goldbank" Fame "fame"
    Damage "damage" Critical "critical" Modifier "modifier" Members "members"
}

impl Var {
    pub(super) fn name(self) -> &'static str {
        VARIABLES.get(self as usize).map_or("", |(name, _)| name)
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("display_").unwrap_or(name);
        VARIABLES.iter().find(|(known, _)| *known == name).map(|(_, var)| *var)
    }
}

/// The values of one fighter's variables. A variable that is not set is 0.
#[derive(Debug, Clone)]
pub(crate) struct Figures([f64; VARIABLES.len()]);

impl Figures {
    pub const NONE: Self = Self([0.0; VARIABLES.len()]);

    pub fn with<T: Into<f64>>(mut self, values: impl IntoIterator<Item = (Var, T)>) -> Self {
        for (var, value) in values {
            if let Some(slot) = self.0.get_mut(var as usize) {
                *slot = value.into();
            }
        }
        self
    }

    pub fn get(&self, var: Var) -> f64 {
        self.0.get(var as usize).copied().unwrap_or(0.0)
    }
}

/// The inputs with which a formula is evaluated.
pub(crate) struct Scope<'a> {
    pub own: &'a Figures,
    pub target: &'a Figures,
    /// Returns a random number from 0 up to 1, for `rand`.
    pub random: &'a mut dyn FnMut() -> f64,
}
