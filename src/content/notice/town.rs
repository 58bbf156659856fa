//! Notices of inns, barbers, music, arenas and marriage.

super::notices! {
    price_has_changed(gold) = "The price is now {gold} gold. Ask again if you agree.";
    haircut_price(gold) = "A haircut here costs you {gold} gold.";
    track_price(gold) = "A track here costs {gold} gold.";
    engagement_price(gold) = "Approval to marry costs {gold} gold here.";
    divorce_price(gold) = "A divorce costs {gold} gold here.";
    inn_is_closed() = "This inn is closed.";
    no_beds() = "This inn has no beds.";
    beds_are_for_citizens(home) = "Only citizens of {home} can sleep here.";
    citizen_elsewhere(home) = "Give up your citizenship of {home} first.";
    no_such_hair() = "This barber does not offer that.";
    same_hair() = "You have that hair already.";
    no_such_track() = "This jukebox does not have that track.";
    not_a_bard() = "You have not learned to play.";
    need_an_instrument() = "You need an instrument in your hand.";
    no_opponent_left() = "The bout is over, since nobody is left to fight.";
    bout_is_over() = "Your bout is over.";
    no_marriage() = "Nobody can marry or divorce here.";
    already_engaged(name) = "You already have approval to marry {name}.";
    already_married() = "You are married already.";
    fiance_needs_level(name, level) = "{name} needs level {level} to marry.";
    wedding_is_off() = "The wedding is called off.";
    wedding_begins(name, partner) = "Come closer, all. {name} and {partner} are about to be wed.";
    wedding_welcome(name, partner) = "{name} and {partner} have come a long way to stand here.";
    wedding_sermon() = "Whatever road lies ahead, they mean to walk it side by side.";
    wedding_question(name, partner) = "{name}, will you have {partner}, in good days and bad?";
    wedding_answer() = "I do.";
    wedding_done(name, partner) = "Then {name} and {partner} are married. Wish them joy!";
}
