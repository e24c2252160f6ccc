//! Checking `Host` and `Origin`.
//!
//! Any page in the user's browser can send requests to loopback. It gives itself away by its `Origin`, or, if it has
//! pointed its own name at this machine, by the `Host` that it asks for.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// The names that a server goes by.
pub struct Guard {
    is_loopback: bool,
    names: Vec<String>,
}

impl Guard {
    pub fn new(is_loopback: bool, names: &[String]) -> Self {
        Self { is_loopback, names: names.iter().cloned().chain(["localhost".into()]).collect() }
    }

    /// The port is not checked, since a tunnel or a proxy changes it.
    fn is_ours(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| address.is_loopback() || !self.is_loopback)
            || self.names.iter().any(|name| name.eq_ignore_ascii_case(authority.host()))
    }

    fn refusal(&self, headers: &HeaderMap) -> Option<&'static str> {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let is_own_page = |origin: &HeaderValue| {
            let parts = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            parts.is_some_and(|(scheme, site)| ["http", "https"].contains(&scheme) && site.eq_ignore_ascii_case(host))
        };
        if !self.is_ours(host) {
            return Some("this server does not go by that name; start it with --allow-host NAME if it should");
        }
        (!headers.get_all(header::ORIGIN).iter().all(is_own_page)).then_some("requests from other sites are refused")
    }
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(request.headers()) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    let always = [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(always.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(guard: &Guard, host: &str, origin: Option<&str>) -> bool {
        let headers = [(header::HOST, Some(host)), (header::ORIGIN, origin)].into_iter();
        let headers = headers.filter_map(|(name, value)| Some((name, value?.parse().unwrap()))).collect();
        guard.refusal(&headers).is_none()
    }

    #[test]
    fn a_server_on_loopback_goes_only_by_loopback_and_the_names_that_it_was_given() {
        let guard = Guard::new(true, &["garage.example".into()]);
        for host in ["localhost:8000", "LOCALHOST", "127.0.0.1:1", "[::1]:8000", "garage.example"] {
            assert!(admits(&guard, host, None), "{host}");
        }
        for host in ["", "evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "192.0.2.1", "a@localhost"]
        {
            assert!(!admits(&guard, host, None), "{host}");
        }
    }

    #[test]
    fn a_server_on_a_network_goes_by_any_address_but_by_no_other_name() {
        let guard = Guard::new(false, &[]);
        assert!(admits(&guard, "192.0.2.1:8000", Some("http://192.0.2.1:8000")));
        assert!(!admits(&guard, "evil.example:8000", Some("http://evil.example:8000")));
    }

    #[test]
    fn only_the_servers_own_pages_may_call_it() {
        let guard = Guard::new(true, &[]);
        assert!(admits(&guard, "localhost:8000", Some("http://localhost:8000")));
        for origin in
            ["null", "http://evil.example", "http://localhost:8001", "http://localhost", "file://localhost:8000"]
        {
            assert!(!admits(&guard, "localhost:8000", Some(origin)), "{origin}");
        }
    }
}
