//! Notices of quests.

super::notices! {
    quest_needs_items(amount, item) = "You need {amount} {item} to go on with this quest.";
    quest_reward_too_big(item) = "You have no room for the {item} that this quest gives.";
    quest_spells_full() = "You know too many spells to learn the one that this quest gives.";
    quest_needs_gear_off() = "Take off the gear that needs stats, and then ask again.";
    quest_must_wait() = "This quest cannot go on just now.";
    quest_lacks_content() = "This quest needs something that the world lacks. Please tell an admin.";
    quest_loops() = "This quest has a fault and cannot go on. Please tell an admin.";
    fame_now(fame) = "Your fame is now {fame}.";
    cannot_recycle(item) = "{item} cannot be recycled.";
    recycled_into(materials) = "Recycling gave you {materials}.";
    recycled_into_nothing() = "Recycling gave you nothing.";
}
