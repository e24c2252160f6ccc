//! What a request must pass: a body of bounded size and time, a token, and for an upload, being a Drivatar.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use hairpin_drivatar::MAX_FILE_BYTES;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::{Answer, Garage, Refusal};
use crate::store::drivatars::Upload;
use crate::store::players::{self, Player};
use crate::{Name, Token};

/// Reads the whole body first. A client that is refused while it is still sending sees only a broken connection.
pub async fn read_body(State(garage): State<Arc<Garage>>, request: Request, next: Next) -> Answer<Response> {
    let too_large = || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "a body must be whole, and under 1 MB");
    let too_slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive");
    let (parts, body) = request.into_parts();
    if body.size_hint().lower() >= MAX_FILE_BYTES as u64 {
        return Err(too_large());
    }
    let bytes = timeout(garage.rules.patience, to_bytes(body, MAX_FILE_BYTES - 1)).await.map_err(too_slow)?;
    Ok(next.run(Request::from_parts(parts, Body::from(bytes.map_err(|_| too_large())?))).await)
}

/// A handler that takes a [`Player`] is reached only with their token, and within their rate.
impl FromRequestParts<Arc<Garage>> for Player {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, garage: &Arc<Garage>) -> Answer<Self> {
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let bearer = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let token = bearer.and_then(|(_, token)| token.parse::<Token>().ok());
        let token = token.ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, "this needs a player's token"))?;
        let player = garage.transact(move |store, _| players::authenticate(store, &token)).await?;
        // A garage whose disk is full can still be read.
        garage.transact(move |store, _| players::mark_seen(store, player.id)).await.ok();
        garage.requests.take(player.id).map(|()| player)
    }
}

/// Where a request is from. One household has a whole /64 of IPv6.
pub fn household(peer: SocketAddr) -> IpAddr {
    match peer.ip().to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

/// Reads an upload as those who pull it will, so that nobody can leave a file here that breaks another's field.
pub async fn inspect(garage: &Garage, file: Bytes) -> Answer<Upload> {
    let inspector = Arc::clone(&garage.inspectors).acquire_owned().await;
    let inspection = move || {
        // Held here, since the work goes on even if its client hangs up.
        let _inspector = inspector;
        let longest = "x".repeat(Name::LONGEST);
        let drivatar = crate::file::read(&file)?.introduced(longest.clone(), vec![longest])?;
        drivatar.to_bytes()?;
        Ok(Upload { sha256: crate::sha256(&file), laps: drivatar.laps() as u32, file: file.into() })
    };
    spawn_blocking(inspection).await?
}
