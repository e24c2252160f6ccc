//! The HTTP routes, which docs/garage.md lists. Those under `/v1` keep working for good.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::extract::{ConnectInfo, Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, post, put};
use axum::{Json, Router, middleware};
use hairpin_base::settings::check_range;
use serde::Deserialize;

use super::{Answer, Garage, Refusal, admission};
use crate::messages::{Joining, Listing};
use crate::store::players::{self, Player};
use crate::store::{drivatars, field, friends};
use crate::{Account, Joined, Name, Pushed, Relation};

const WELCOME: &str = "This is a Hairpin garage. To join it: hairpin garage join THIS-ADDRESS YOUR-NAME\n";
const LARGEST_FIELD: usize = 100;

// Rejections are taken in, so that they too are answered in JSON.
type Shared = State<Arc<Garage>>;
type InPath<T> = Result<Path<T>, PathRejection>;
type InQuery<T> = Result<Query<T>, QueryRejection>;

/// A misspelt `version` must not delete every version.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Which {
    version: Option<u32>,
}

#[derive(Deserialize)]
struct Size {
    size: usize,
}

pub fn all(garage: Arc<Garage>) -> Router {
    Router::new()
        .route("/", get(WELCOME))
        .route("/v1/players", post(join))
        .route("/v1/me", get(account).delete(leave))
        .route("/v1/me/token", post(replace_token))
        .route("/v1/me/friends/{player}", put(befriend).delete(unfriend))
        .route("/v1/drivatars/{player}", get(list))
        .route("/v1/drivatars/{player}/{name}", get(pull).post(push).delete(delete))
        .route("/v1/field", get(draw))
        .fallback(async || Refusal::not_found("this garage has no such route"))
        .method_not_allowed_fallback(async || Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "no such method here"))
        .layer(middleware::from_fn_with_state(Arc::clone(&garage), admission::read_body))
        .with_state(garage)
}

async fn join(
    garage: Shared,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    joining: Result<Json<Joining>, JsonRejection>,
) -> Answer<Json<Joined>> {
    let Json(Joining { name }) = joining?;
    garage.joins.take(admission::household(peer))?;
    garage.transact(|store, rules| players::join(store, name, rules)).await.map(Json)
}

async fn account(garage: Shared, me: Player) -> Answer<Json<Account>> {
    let account = garage.transact(|store, rules| {
        let ([friends, asked, asked_by], bytes) = (friends::lists(store, &me)?, drivatars::bytes_used(store, &me)?);
        Ok(Account { name: me.name, friends, asked, asked_by, bytes, max_bytes: rules.max_bytes })
    });
    account.await.map(Json)
}

async fn leave(garage: Shared, me: Player) -> Answer<StatusCode> {
    garage.transact(move |store, _| players::leave(store, &me)).await.map(|()| StatusCode::NO_CONTENT)
}

async fn replace_token(garage: Shared, me: Player) -> Answer<Json<Joined>> {
    garage.transact(|store, _| players::replace_token(store, me)).await.map(Json)
}

async fn befriend(garage: Shared, me: Player, other: InPath<Name>) -> Answer<Json<Relation>> {
    let Path(other) = other?;
    garage.transact(move |store, _| friends::consent(store, &me, players::find(store, &other)?)).await.map(Json)
}

async fn unfriend(garage: Shared, me: Player, other: InPath<Name>) -> Answer<Json<Relation>> {
    let Path(other) = other?;
    garage.transact(move |store, _| friends::part(store, &me, players::find(store, &other)?)).await.map(Json)
}

async fn list(garage: Shared, _: Player, owner: InPath<Name>) -> Answer<Json<Listing>> {
    let Path(owner) = owner?;
    garage.transact(move |store, _| drivatars::list(store, &players::find(store, &owner)?)).await.map(listing)
}

async fn pull(garage: Shared, _: Player, path: InPath<(Name, Name)>, which: InQuery<Which>) -> Answer<Vec<u8>> {
    let (Path((owner, name)), version) = (path?, which?.version);
    garage.transact(move |store, _| drivatars::file(store, &players::find(store, &owner)?, &name, version)).await
}

async fn push(garage: Shared, me: Player, path: InPath<(Name, Name)>, file: Bytes) -> Answer<Json<Pushed>> {
    let name = own(&me, path)?;
    garage.pushes.take(me.id)?;
    let upload = admission::inspect(&garage, file).await?;
    garage.transact(move |store, rules| drivatars::push(store, &me, &name, &upload, rules)).await.map(Json)
}

async fn delete(
    garage: Shared,
    me: Player,
    path: InPath<(Name, Name)>,
    which: InQuery<Which>,
) -> Answer<Json<Listing>> {
    let (name, version) = (own(&me, path)?, which?.version);
    garage.transact(move |store, _| drivatars::delete(store, &me, &name, version)).await.map(listing)
}

async fn draw(garage: Shared, me: Player, size: InQuery<Size>) -> Answer<Json<Listing>> {
    let size = size?.size;
    check_range("size", size, 1..=LARGEST_FIELD)?;
    garage.transact(move |store, rules| field::draw(store, &me, size, rules)).await.map(listing)
}

/// The name of the Drivatar in a path, if it is the caller's.
fn own(me: &Player, path: InPath<(Name, Name)>) -> Answer<Name> {
    let Path((owner, name)) = path?;
    if owner != me.name {
        return Err(Refusal::forbidden(format!("only {owner} can change or delete `{owner}/{name}`")));
    }
    Ok(name)
}

fn listing(drivatars: Vec<crate::Version>) -> Json<Listing> {
    Json(Listing { drivatars })
}
