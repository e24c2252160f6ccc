//! The one error type.

use std::fmt::Display;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bad value or file. The caller can mend it.
    Invalid,
    /// The input was good, but the work could not be done: a full disk, or a driver that failed.
    Failed,
}

/// Something went wrong; the message names the file, line or field.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error about a bad value or file.
    pub fn invalid(message: impl Display) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.to_string() }
    }

    /// An error that the caller's input did not cause.
    pub fn failed(message: impl Display) -> Self {
        Self { kind: ErrorKind::Failed, message: message.to_string() }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// Says where an error happened.
pub trait Context {
    /// Puts `place`, such as a file's name, before the message.
    fn within(self, place: impl Display) -> Self;
}

impl<T> Context for Result<T> {
    fn within(self, place: impl Display) -> Self {
        self.map_err(|error| {
            let joint = if error.message.starts_with("line ") { "," } else { ":" };
            Error { message: format!("{place}{joint} {}", error.message), ..error }
        })
    }
}

/// Makes an [`ErrorKind::Invalid`] error from a format string.
#[macro_export]
macro_rules! invalid {
    ($($message:tt)*) => { $crate::Error::invalid(format!($($message)*)) };
}

/// Returns an [`ErrorKind::Invalid`] error unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::invalid!($($message)*));
        }
    };
}
