//! Gives the bot the numbers, spells and gear that something needs.

use eolib::protocol::r#pub::{ItemType, NpcType, SkillType};

use super::Tried;
use super::player::Player;
use crate::content::GOLD;
use crate::content::formula::{Expression, Figures, Scope, Var};
use crate::content::quest::Action;
use crate::content::services::{Patrons, Skill, Trainer};
use crate::content::traits::Trait;
use crate::sim::AdminAction;

/// At most this many mixtures of numbers are tried on a formula.
const MAX_MIXTURES: usize = 10_000;

/// The variables of formulas that the bot can be given.
#[rustfmt::skip]
const VARIABLES: [(Var, Trait); 23] = [
    (Var::Level, Trait::Level), (Var::Experience, Trait::Experience), (Var::Class, Trait::Class),
    (Var::StatPoints, Trait::StatPoints), (Var::SkillPoints, Trait::SkillPoints),
    (Var::Karma, Trait::Karma), (Var::Fame, Trait::Fame), (Var::Gender, Trait::Gender),
    (Var::Skin, Trait::Skin), (Var::HairStyle, Trait::HairStyle), (Var::HairColor, Trait::HairColor),
    (Var::Str, Trait::Base(0)), (Var::Int, Trait::Base(1)), (Var::Wis, Trait::Base(2)),
    (Var::Agi, Trait::Base(3)), (Var::Con, Trait::Base(4)), (Var::Cha, Trait::Base(5)),
    (Var::BaseStr, Trait::Base(0)), (Var::BaseInt, Trait::Base(1)), (Var::BaseWis, Trait::Base(2)),
    (Var::BaseAgi, Trait::Base(3)), (Var::BaseCon, Trait::Base(4)), (Var::BaseCha, Trait::Base(5)),
];

fn leaves(formula: &Expression) -> Vec<&Expression> {
    match formula {
        Expression::Call(_, arguments) => arguments.iter().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

impl<'w> Player<'_, 'w> {
    /// Whether anything can give a character this value. Only scripts change some numbers.
    fn can_become(&self, which: Trait, value: i32) -> bool {
        let (content, own) = (self.survey.content, self.character.number(which));
        let is_scripted = || {
            self.survey.in_reach.actions.iter().any(|(_, action)| match **action {
                Action::Set(it, to) if which == Trait::Class => it == which && to == value,
                Action::Set(it, to) => it == which && (to.min(own)..=to.max(own)).contains(&value),
                Action::Add(it, change) => it == which && change.signum() == (value - own).signum(),
                _ => false,
            })
        };
        match which {
            _ if value == own => true,
            _ if !which.range().contains(&value) => false,
            Trait::Class | Trait::Fame | Trait::Karma => is_scripted(),
            Trait::Level => value <= content.rules.max_level,
            _ => true,
        }
    }

    pub fn set(&mut self, which: Trait, value: i32) -> Tried {
        if self.character.number(which) == value {
            return Ok(());
        } else if !self.can_become(which, value) {
            return Err(format!("needs {} {value}, which nothing gives", which.name()));
        }
        self.note_help(format!("{} set to {value}", which.name()), 0);
        self.order(AdminAction::SetNumber(which, value))
    }

    pub fn raise(&mut self, which: Trait, least: i32) -> Tried {
        self.set(which, least.max(self.character.number(which)))
    }

    /// Sets a number to the value nearest to the present one that is wanted and can be had.
    pub fn set_any(&mut self, which: Trait, values: impl Iterator<Item = i32>) -> Tried {
        let own = self.character.number(which);
        let best = values.min_by_key(|it| (!self.can_become(which, *it), it.abs_diff(own)));
        self.set(which, best.ok_or(format!("needs a {} that nobody can have", which.name()))?)
    }

    fn take_class(&mut self, class: i32) -> Tried {
        let content = self.survey.content;
        if self.character.is_of_class(class, content) {
            return Ok(());
        }
        let children = content.classes.iter().filter(|(_, it)| it.parent_type == class);
        self.set_any(Trait::Class, [class].into_iter().chain(children.map(|(id, _)| *id)))
    }

    pub fn become_a_patron(&mut self, patrons: Patrons) -> Tried {
        self.raise(Trait::Level, patrons.min_level)?;
        if (1..self.character.number(Trait::Level)).contains(&patrons.max_level) {
            self.set(Trait::Level, patrons.max_level)?;
        }
        self.take_class(patrons.class)
    }

    /// Makes a formula true or false, by trying the numbers in it, and their neighbours, on each of
    /// its variables.
    pub fn solve(&mut self, formula: &Expression, wanted: bool) -> Tried {
        let (leaves, figures) = (leaves(formula), self.character.figures(self.survey.content));
        let numbers = leaves.iter().filter_map(|leaf| match leaf {
            Expression::Number(number) => Some(*number as i32),
            _ => None,
        });
        let numbers = numbers.flat_map(|it| [it, it.saturating_add(1), it.saturating_sub(1)]);
        let mut mixtures = vec![Vec::new()];
        for (var, which) in
            VARIABLES.into_iter().filter(|it| leaves.contains(&&Expression::Own(it.0)))
        {
            let (own, most) = (figures.get(var) as i32, *which.range().end());
            let bonus = own - self.character.number(which);
            let values = [own].into_iter().chain(numbers.clone()).chain([bonus, most]);
            let values = Vec::from_iter(
                values.filter(|it| self.can_become(which, it.saturating_sub(bonus))),
            );
            let longer = mixtures.iter().flat_map(|mixture| {
                values.iter().map(|it| [&mixture[..], &[(var, *it, which, it - bonus)]].concat())
            });
            mixtures = longer.take(MAX_MIXTURES).collect();
        }
        let solution = mixtures.into_iter().find(|mixture| {
            let own = figures.clone().with(mixture.iter().map(|(var, value, ..)| (*var, *value)));
            let mut scope = Scope { own: &own, target: &Figures::NONE, random: &mut || 0.0 };
            (formula.value(&mut scope).abs() > 0.0) == wanted
        });
        let solution =
            solution.ok_or(format!("it found no numbers that make `{formula}` {wanted}"))?;
        solution.into_iter().try_for_each(|(.., which, value)| self.set(which, value))
    }

    pub fn wear(&mut self, item: i32) -> Tried {
        self.get(item, 1)?;
        let Some(record) = self.survey.content.items.get(&item).filter(|_| !self.has_moved())
        else {
            return Ok(());
        };
        self.raise(Trait::Level, record.level_requirement)?;
        self.take_class(record.class_requirement)?;
        if record.r#type == ItemType::Armor {
            self.set(Trait::Gender, record.spec2)?;
        }
        let name = self.item_name(item);
        let worn = self.act(async |bot| bot.equip(&name).await);
        worn.map_err(|why| format!("it cannot wear {}: {why}", self.survey.item(item)))
    }

    pub fn learn(&mut self, spell: i32, level: i32) -> Tried {
        let need = format!("needs {}", self.survey.spell(spell));
        if !self.character.knows(spell) {
            let offers = self.survey.content.trainers.iter().flat_map(|trainer| {
                trainer.skills.iter().filter(|it| it.spell == spell).map(move |it| (trainer, it))
            });
            if self.studied.contains(&spell) {
                return Err(format!("{need} first"));
            }
            self.studied.push(spell);
            let taught = self.try_each(offers, "no trainer teaches it", |me, (trainer, skill)| {
                me.study(trainer, skill)
                    .map_err(|why| format!("the trainer {:?}: {why}", trainer.name))
            });
            let learned = taught.or_else(|first| {
                let given =
                    self.run_a_script(|it| *it == Action::GiveSpell(spell), "no quest gives it");
                given.map_err(|second| format!("{need} [{first}; {second}]"))
            });
            self.studied.pop();
            learned?;
        }
        let name = self.spell_name(spell);
        let spells = &self.character.holdings.belongings().spells;
        let missing = level - spells.get(&spell).copied().unwrap_or(0);
        self.raise(Trait::SkillPoints, missing)?;
        let trained = self.repeat(missing, |me| me.act(async |bot| bot.train_spell(name).await));
        trained.map_err(|why| format!("{need} at level {level}: {why}"))
    }

    fn spell_name(&self, spell: i32) -> &'w str {
        self.survey.content.spells.get(&spell).map_or("", |record| &record.name)
    }

    fn study(&mut self, trainer: &Trainer, skill: &Skill) -> Tried {
        skill.needs.iter().try_for_each(|earlier| self.learn(*earlier, 0))?;
        self.get(GOLD, skill.price)?;
        self.become_a_patron(trainer.patrons)?;
        self.raise(Trait::Level, skill.level)?;
        self.take_class(skill.class)?;
        let teacher = self.visit(trainer.npcs.iter().copied(), "has no NPC")?;
        let name = self.spell_name(skill.spell);
        self.act(async |bot| bot.learn(&teacher, name).await)
    }

    pub fn forget(&mut self, spell: i32) -> Tried {
        let trainers = self.survey.kinds_of(NpcType::Trainer).map(|kind| kind.id);
        let teacher = self.visit(trainers, "needs to forget a spell, but there is no trainer")?;
        let name = self.spell_name(spell);
        self.act(async |bot| bot.forget(&teacher, name).await)
    }

    /// Casts a spell once: an attack on any NPC, and anything else on the bot.
    pub fn cast(&mut self, spell: i32) -> Tried {
        self.learn(spell, 0)?;
        self.set_vitals(i32::MAX)?;
        let (content, name) = (self.survey.content, self.spell_name(spell));
        let cast = if content.spells.get(&spell).is_some_and(|it| it.r#type == SkillType::Attack) {
            let targets = content.npcs.values().filter(|kind| kind.fights()).map(|kind| kind.id);
            let target = self.visit(targets, "there is no NPC to cast it on")?;
            self.act(async |bot| bot.cast_on(name, &target).await)
        } else {
            self.act(async |bot| bot.cast(name).await)
        };
        cast.map_err(|why| format!("it cannot cast {}: {why}", self.survey.spell(spell)))
    }
}
