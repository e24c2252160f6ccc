//! Why a request was not met.

use std::fmt::Display;
use std::io::Write;

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hairpin_base::Error;

use crate::messages::Complaint;

pub type Answer<T> = Result<T, Refusal>;

pub struct Refusal {
    status: StatusCode,
    message: String,
    retry_after_s: Option<u64>,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self { status, message: message.to_string(), retry_after_s: None }
    }

    pub fn bad(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: impl Display) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn not_found(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn too_many(what: &str, seconds: u64) -> Self {
        let message = format!("too many {what}; try again in {seconds} s");
        Self { retry_after_s: Some(seconds), ..Self::new(StatusCode::TOO_MANY_REQUESTS, message) }
    }

    pub fn into_error(self) -> Error {
        if self.status.is_server_error() { Error::failed(self.message) } else { Error::invalid(self.message) }
    }

    fn failed(cause: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("the garage failed: {cause}"))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        if self.status.is_server_error() {
            writeln!(std::io::stderr(), "error: {}", self.message).ok();
        }
        let mut response = (self.status, Json(Complaint { error: self.message })).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.headers_mut().extend(self.retry_after_s.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        response
    }
}

macro_rules! refuse_with {
    ($make:path: $($cause:ty),*) => {
        $(impl From<$cause> for Refusal {
            fn from(cause: $cause) -> Self {
                $make(cause)
            }
        })*
    };
}

refuse_with!(Self::bad: Error, JsonRejection, PathRejection, QueryRejection);
refuse_with!(Self::failed: rusqlite::Error, getrandom::Error, tokio::task::JoinError);
