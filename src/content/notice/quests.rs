//! Notices of quests.

super::notices! {
    quest_needs_items(amount, item) = "You need {amount} {item} to go on with this quest.";
    quest_reward_too_big(item) = "You have no room for the {item} that this quest gives.";
    quest_must_wait() = "This quest cannot go on just now.";
    quest_lacks_content() = "This quest needs something that the world lacks. Please tell an admin.";
    quest_loops() = "This quest has a fault and cannot go on. Please tell an admin.";
}
