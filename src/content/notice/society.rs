//! Notices of guilds, boards and moderation.

super::notices! {
    not_in_a_guild() = "You are in no guild.";
    only_guild_leaders() = "Only a leader of the guild can do that.";
    guild_full() = "The guild is full.";
    guild_bank_full() = "The guild's bank cannot hold that much.";
    guild_deposit_too_small(gold) = "The guild's bank takes no less than {gold} gold.";
    guild_needs_a_leader() = "Make another member a leader first.";
    guild_joined(name) = "{name} has joined the guild.";
    guild_left(name) = "{name} has left the guild.";
    guild_disbanded(name) = "{name} has disbanded the guild.";
    guild_new_leader(name) = "{name} now leads the guild.";
    board_for_admins() = "This board is for admins.";
    post_is_empty() = "A post needs a subject.";
    post_is_gone() = "That post has been taken down.";
    not_your_post() = "You can take down only your own posts.";
    too_many_posts(posts) = "You already have {posts} posts on this board.";
    posted_too_soon(minutes) = "You can post here again in {minutes} minutes.";
    report_sent() = "The admins will read your message.";
    report_too_soon() = "Wait a minute before you write to the admins again.";
    report_came(name) = "{name} has written to the admins.";
    an_admin() = "an admin";
    not_while_hidden() = "You cannot do that while you are hidden.";
    only_admins() = "Only admins can do that.";
    muted(seconds) = "You are muted for another {seconds} seconds.";
    global_is_locked() = "Global chat is locked.";
    global_locked(admin) = "{admin} has locked global chat.";
    global_unlocked(admin) = "{admin} has unlocked global chat.";
    not_in_jail() = "You cannot do that in jail.";
    was_kicked(name, admin) = "{name} has been kicked by {admin}.";
    was_banned(name, admin) = "{name} has been banned by {admin}.";
    was_jailed(name, admin) = "{name} has been jailed by {admin}.";
    was_muted(name, admin) = "{name} has been muted by {admin}.";
    you_are_frozen() = "An admin has frozen you.";
    you_are_unfrozen() = "You can move again.";
    you_are_unmuted() = "You can talk again.";
    evacuation(seconds) = "Everybody must leave this map within {seconds} seconds.";
    evacuation_off() = "You need not leave this map after all.";
    shutdown(seconds) = "The server stops in {seconds} seconds. All that you own is saved.";
    stopped() = "The server has stopped.";
    shutdown_off() = "The server will not stop after all.";
}
