//! Every route, under the command whose level it needs.

use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::middleware::{Next, from_fn};
use axum::routing::{MethodRouter, get, patch, post, put};

use super::failure::Failure;
use super::who::Who;
use super::*;
use crate::content::commands::Verb;

/// Lists the routes. One path may be in several groups, with a different method in each.
pub(super) fn all() -> Router<Arc<Admin>> {
    let routes = Routes::default()
        .for_anybody([
            ("/healthz", get(monitoring::health)),
            ("/metrics", get(monitoring::metrics)),
            ("/api/sign-in", post(sign_ins::routes::sign_in)),
        ])
        .for_every_admin([
            ("/api/status", get(world::status)),
            ("/api/world", get(world::show)),
            ("/api/answers/{key}", get(answers::show)),
            ("/api/sign-out", post(sign_ins::routes::sign_out)),
        ])
        // These read the world's content.
        .needing(
            Verb::Odds,
            [
                ("/api/economy", get(drop_log::economy)),
                ("/api/kinds", get(entry_lists::kinds)),
                ("/api/{kind}", get(entry_lists::list)),
                ("/api/{kind}/{id}", get(entries::show)),
                ("/api/{kind}/{id}/users", get(entries::users)),
                ("/api/{kind}/{id}/copy", get(new_entries::copy)),
                ("/api/npcs/{id}/observed", get(observed::show)),
                ("/api/quests", get(quests::list)),
                ("/api/quests/{id}", get(quests::show)),
                ("/api/duel-choices", get(duels::choices)),
            ],
        )
        // These change the world, try a change, or show its files.
        .needing(
            Verb::Reload,
            [
                ("/api/write-starter", post(starter::write)),
                ("/api/reload", post(world::reload)),
                ("/api/drop-multiplier", put(world::set_drop_multiplier)),
                ("/api/{kind}", post(new_entries::add)),
                ("/api/{kind}/{id}", patch(entries::save).delete(entries::delete)),
                ("/api/{kind}/{id}/preview", post(entries::preview)),
                ("/api/{kind}/{id}/merge", post(entries::merge)),
                ("/api/new/{kind}/preview", post(new_entries::preview)),
                ("/api/many/{kind}", post(bulk::save)),
                ("/api/many/{kind}/preview", post(bulk::preview)),
                ("/api/drop-chances", post(odds::as_chances)),
                ("/api/history", get(history::list)),
                ("/api/history/{id}", get(history::show)),
                ("/api/history/{id}/undo", post(history::undo)),
                ("/api/maps/{id}/watch", get(viewers::watch)),
                ("/api/maps/{id}/spawns/{key}", patch(spawns::save).delete(spawns::remove)),
                ("/api/quests", post(quests::add)),
                ("/api/quests/{id}", patch(quests::save)),
                ("/api/quests/{id}/preview", post(quests::preview)),
                ("/api/quests/{id}/merge", post(quests::merge)),
                ("/api/npcs/{id}/duel", post(duels::run)),
                ("/api/report", post(checks::report)),
                ("/api/scenarios", get(checks::list_scenarios)),
                ("/api/scenarios/run", post(checks::run_scenarios)),
            ],
        )
        // These show players, and where they are.
        .needing(
            Verb::Player,
            [
                ("/api/maps/{id}", get(maps::grid)),
                ("/api/maps/{id}/live", get(maps::live)),
                ("/api/players", get(players::list)),
                ("/api/players/{name}", get(players::show)),
            ],
        )
        .needing(
            Verb::Inventory,
            [("/api/ledger", get(ledger::list)), ("/api/gold", get(gold::show))],
        )
        .needing(Verb::SpawnItem, [("/api/players/{name}/give", help::route("give"))])
        .needing(Verb::WarpToMe, [("/api/players/{name}/move", help::route("move"))])
        .needing(
            Verb::Set,
            [
                ("/api/players/{name}/take", help::route("take")),
                ("/api/players/{name}/rename", help::route("rename")),
                ("/api/players/{name}/quest", help::route("quest")),
                ("/api/deleted", get(help::list_deleted)),
                ("/api/deleted/{name}/restore", help::route("restore")),
            ],
        )
        .needing(Verb::Kick, [("/api/players/{name}/kick", post(moderation::kick))])
        .needing(
            Verb::Ban,
            [
                ("/api/players/{name}/ban", post(moderation::ban)),
                ("/api/players/{name}/ban-reach", get(moderation::reach)),
                ("/api/admin-log", get(moderation::log)),
            ],
        )
        .needing(Verb::Bans, [("/api/bans", get(moderation::list_bans))])
        .needing(Verb::Unban, [("/api/bans/{id}/lift", post(moderation::lift))])
        .needing(Verb::Announce, [("/api/announce", post(moderation::announce))]);
    routes.0
}

type Route = (&'static str, MethodRouter<Arc<Admin>>);

/// A router that takes a route only together with who may use it.
#[derive(Default)]
struct Routes(Router<Arc<Admin>>);

impl Routes {
    fn for_anybody(self, routes: impl IntoIterator<Item = Route>) -> Self {
        Self(routes.into_iter().fold(self.0, |router, (path, route)| router.route(path, route)))
    }

    fn for_every_admin(self, routes: impl IntoIterator<Item = Route>) -> Self {
        self.checked(None, routes)
    }

    fn needing(self, verb: Verb, routes: impl IntoIterator<Item = Route>) -> Self {
        self.checked(Some(verb), routes)
    }

    fn checked(self, verb: Option<Verb>, routes: impl IntoIterator<Item = Route>) -> Self {
        let check = from_fn(move |who: Who, request: Request, next: Next| async move {
            verb.map_or(Ok(()), |verb| who.require(verb))?;
            Ok::<_, Failure>(next.run(request).await)
        });
        let routes = routes.into_iter();
        self.for_anybody(routes.map(|(path, route)| (path, route.route_layer(check.clone()))))
    }
}
