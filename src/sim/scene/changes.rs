//! What quests, admins and townsfolk do to a character.
//!
//! Each change is saved, and sent to everyone who must know of it. Only changes to items and spells
//! check [`Scene::can_save`], so the caller must check it for the others.

use eolib::protocol::net::server::*;
use eolib::protocol::net::{Spell, ThreeItem};

use super::{HubRequest, Outcome, QuestEvent, Scene, refuse, status};
use crate::content::traits::{Label, MAX_LABEL_CHARS, Trait};
use crate::content::{GOLD, notice};
use crate::protocol::{MAX_THREE, text};
use crate::records::{Change, Looks, Marriage, Repute, SocietyChange, Why};
use crate::sim::SessionId;
use crate::sim::character::Character;
use crate::sim::ledger::{self, Sink, Source};

/// Sets one of a character's numbers, to the nearest value within its range.
pub fn set_number(scene: &mut Scene, session: SessionId, which: Trait, value: i32) -> Outcome {
    let value = value.clamp(*which.range().start(), *which.range().end());
    let character = scene.character(session)?;
    let cap = match which {
        Trait::Level => scene.content.rules.max_level,
        Trait::Experience => scene.content.rules.max_experience,
        _ => value,
    };
    // A cap takes nothing from a character who is already above it.
    let value = value.min(cap.max(character.number(which)));
    if character.number(which) == value {
        return Ok(());
    }
    let (old_progress, old_looks) = (*character.holdings.progress(), character.looks);
    let (mut progress, mut looks) = (old_progress, old_looks);
    match which {
        Trait::Level => scene.ledger().set_level(session, value)?,
        Trait::Karma => change_repute(scene, session, |repute| repute.karma = value)?,
        Trait::Fame => {
            change_repute(scene, session, |repute| repute.fame = value)?;
            // No client has a place to show it.
            scene.say_as_server(session, &notice::fame_now(value));
        }
        Trait::Class => change_character(scene, session, |character| {
            character.class = value;
            Change::Class { character: character.id, class: value }
        })?,
        Trait::Experience => progress.experience = value,
        Trait::Base(stat) => *progress.base.get_mut(stat).ok_or(ledger::Refusal::Nothing)? = value,
        Trait::StatPoints => progress.stat_points = value,
        Trait::SkillPoints => progress.skill_points = value,
        Trait::Gender => looks.gender = value,
        Trait::HairStyle => looks.hair_style = value,
        Trait::HairColor => looks.hair_color = value,
        Trait::Skin => looks.skin = value,
    }
    if progress != old_progress {
        scene.ledger().set_progress(session, progress)?;
    }
    if looks != old_looks {
        set_looks(scene, session, looks)?;
        scene.show_afresh(session)?;
    }
    scene.players.edit(session)?.character.work_out_stats(&scene.content);
    status::tell_gains(scene, session, which == Trait::Level)?;
    if matches!(which, Trait::StatPoints | Trait::SkillPoints) {
        status::tell_points(scene, session)?;
    }
    status::tell_stats(scene, session)
}

/// Saves new looks. The caller shows them.
pub fn set_looks(scene: &mut Scene, session: SessionId, looks: Looks) -> Outcome {
    change_character(scene, session, |character| {
        character.looks = looks;
        Change::Looks { character: character.id, looks }
    })
}

pub fn set_label(scene: &mut Scene, session: SessionId, label: Label, words: &str) -> Outcome {
    let words = text::clean(words.trim(), MAX_LABEL_CHARS);
    let marriage = scene.character(session)?.ties.marriage.clone();
    match label {
        Label::Title => change_repute(scene, session, |repute| repute.title = words),
        Label::Home => {
            let key = scene.content.town.home_called(&words).map_or(words, |home| home.key.clone());
            change_repute(scene, session, |repute| repute.home = key)
        }
        Label::Fiance => {
            set_marriage(scene, session, Marriage { fiance: words.to_lowercase(), ..marriage })
        }
        Label::Partner => {
            set_marriage(scene, session, Marriage { partner: words.to_lowercase(), ..marriage })
        }
    }
}

pub fn change_repute(
    scene: &mut Scene,
    session: SessionId,
    change: impl FnOnce(&mut Repute),
) -> Outcome {
    change_character(scene, session, |character| {
        change(&mut character.repute);
        Change::Repute { character: character.id, repute: character.repute.clone() }
    })
}

/// Makes a change, holds the player until it is saved, and keeps the hub up to date.
fn change_character(
    scene: &mut Scene,
    session: SessionId,
    change: impl FnOnce(&mut Character) -> Change,
) -> Outcome {
    let character = &mut scene.players.edit(session)?.character;
    let before = character.profile();
    scene.effects.save(change(character), [session]);
    let after = character.profile();
    if after != before {
        scene.ask_hub(session, HubRequest::ProfileChanged(after));
    }
    scene.players.note_for_quests(session, QuestEvent::Changed);
    Ok(())
}

/// Saves a marriage. The hub finds it in the batch, as that is queued.
pub fn set_marriage(scene: &mut Scene, session: SessionId, marriage: Marriage) -> Outcome {
    let character = &mut scene.players.edit(session)?.character;
    character.ties.marriage = marriage.clone();
    let name = character.name.clone();
    scene.effects.save(Change::Society(SocietyChange::Marriage { name, marriage }), [session]);
    Ok(())
}

/// Ends a marriage on both sides, wherever the partner is.
pub fn end_marriage(scene: &mut Scene, session: SessionId) -> Outcome {
    let character = scene.character(session)?;
    let (name, from) = (character.ties.marriage.partner.clone(), character.name.clone());
    set_marriage(scene, session, Marriage::default())?;
    scene.effects.save(Change::Society(SocietyChange::Divorce { name, from }), [session]);
    Ok(())
}

/// Gives an item whatever it weighs, and returns how many there was room for.
pub fn give_item(
    scene: &mut Scene,
    session: SessionId,
    why: Why,
    id: i32,
    wanted: i32,
) -> Outcome<i32> {
    let to = Sink::InventoryIgnoringWeight(session);
    let amount = scene.ledger().transfer(why, id, wanted, Source::Made, to)?.amount;
    tell_of_gain(scene, session, id, amount).map(|()| amount)
}

pub fn tell_of_gain(scene: &mut Scene, session: SessionId, id: i32, amount: i32) -> Outcome {
    let (_, weight) = status::carried(scene, session, id)?;
    let item = ThreeItem { id, amount: amount.min(MAX_THREE) };
    scene.send(session, &ItemObtainServerPacket { item, current_weight: weight.current });
    if amount > MAX_THREE || scene.lacks_item(session, id) {
        status::correct_count(scene, session, id)?;
    }
    Ok(())
}

/// Takes up to `wanted` of an item from the inventory, and returns how many were taken.
pub fn take_item(
    scene: &mut Scene,
    session: SessionId,
    why: Why,
    id: i32,
    wanted: i32,
) -> Outcome<i32> {
    let from = Source::Inventory(session);
    let amount = scene.ledger().transfer(why, id, wanted, from, Sink::Gone)?.amount;
    tell_of_loss(scene, session, id).map(|()| amount)
}

pub fn tell_of_loss(scene: &mut Scene, session: SessionId, id: i32) -> Outcome {
    let (item, weight) = status::carried(scene, session, id)?;
    scene.send(session, &ItemKickServerPacket { item, current_weight: weight.current });
    if scene.lacks_item(session, id) {
        status::correct_count(scene, session, id)?;
    }
    Ok(())
}

/// Gives experience, and returns whether it bought a new level. The caller tells the player.
pub fn award_experience(scene: &mut Scene, session: SessionId, gain: i32) -> Outcome<bool> {
    let levelled = scene.ledger().award_experience(session, gain)?;
    if levelled {
        scene.players.edit(session)?.character.work_out_stats(&scene.content);
    }
    Ok(levelled)
}

/// Teaches a spell, or changes its level.
pub fn teach(scene: &mut Scene, session: SessionId, id: i32, level: i32) -> Outcome {
    if !scene.content.spells.contains_key(&id) {
        return refuse(ledger::Refusal::Nothing);
    }
    let character = scene.character(session)?;
    let (is_new, gold_amount) = (!character.knows(id), character.holdings.amount(GOLD));
    let skill_points = character.holdings.progress().skill_points;
    scene.ledger().grant_spell(session, id, level)?;
    if is_new {
        scene.send(session, &StatSkillTakeServerPacket { spell_id: id, gold_amount });
    }
    if level > 0 || !is_new {
        scene.send(
            session,
            &StatSkillAcceptServerPacket { skill_points, spell: Spell { id, level } },
        );
    }
    Ok(())
}
