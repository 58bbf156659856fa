//! Puts what a verb returns into words, for `expect NAME reads` and `expect NAME result`.

use std::collections::BTreeMap;

use eolib::protocol::net::server::*;

use crate::bot::View;

const NOTHING: &str = "nothing";

pub(super) trait Answer {
    fn in_words(&self, view: &View) -> String;

    /// Returns whether the answer means that the server refused the verb.
    fn is_a_refusal(&self) -> bool {
        false
    }
}

fn list(parts: impl IntoIterator<Item = String>) -> String {
    let parts = Vec::from_iter(parts);
    if parts.is_empty() { NOTHING.into() } else { parts.join(", ") }
}

/// Implements [`Answer`] for each type, with `$it` as the answer.
macro_rules! answers {
    ($it:ident, $view:ident; $($type:ty => $words:expr;)*) => {$(
        impl Answer for $type {
            #[allow(unused_variables, reason = "only some answers name items")]
            fn in_words(&self, $view: &View) -> String {
                let $it = self;
                $words
            }
        }
    )*};
}

answers! {
    it, view;
    () => NOTHING.into();
    i32 => it.to_string();
    String => it.clone();
    (String, String) => format!("{}: {}", it.0, it.1);
    (String, i32) => format!("{} {}", it.0, it.1);
    BTreeMap<String, i32> => list(it.iter().map(|(item, amount)| format!("{item} {amount}")));
    Option<bool> => it.map_or("offline", |is_here| if is_here { "here" } else { "elsewhere" }).into();
    BoardPostListing => it.subject.clone();
    QuestProgressEntry => format!("{}: {} {}/{}", it.name, it.description, it.progress, it.target);
    QuestDialogServerPacket => list(it.dialog_entries.iter().map(|entry| entry.line.clone()));
    Option<QuestDialogServerPacket> => list(it.iter().map(|dialog| dialog.in_words(view)));
    GuildReportServerPacket => list([&it.name, &it.tag, &it.description, &it.wealth].map(String::clone));
    BookReplyServerPacket => {
        let details = &it.details;
        let labels = [
            ("name", &details.name),
            ("home", &details.home),
            ("title", &details.title),
            ("partner", &details.partner),
            ("guild", &details.guild),
            ("rank", &details.guild_rank),
        ];
        let labels = labels.into_iter().filter(|(_, text)| !text.is_empty());
        list(labels.map(|(label, text)| format!("{label} {text}")).chain(it.quest_names.clone()))
    };
    ShopOpenServerPacket => {
        let trades = it.trade_items.iter().map(|trade| {
            let name = view.item_name(trade.item_id);
            format!("{name} buy {} sell {}", trade.buy_price, trade.sell_price)
        });
        let crafts = it.craft_items.iter().map(|it| format!("craft {}", view.item_name(it.item_id)));
        list([it.shop_name.clone()].into_iter().chain(trades).chain(crafts))
    };
}

impl<T: Answer> Answer for Vec<T> {
    fn in_words(&self, view: &View) -> String {
        list(self.iter().map(|part| part.in_words(view)))
    }
}

/// Whether the server let the player take a step.
impl Answer for bool {
    fn in_words(&self, _: &View) -> String {
        NOTHING.into()
    }

    fn is_a_refusal(&self) -> bool {
        !self
    }
}
