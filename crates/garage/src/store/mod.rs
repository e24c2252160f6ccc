//! What a garage keeps, in SQLite. Each function here is part of a transaction that its caller commits.

pub mod drivatars;
pub mod field;
pub mod friends;
pub mod players;
pub mod schema;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Params, Row, ToSql};

use crate::Name;
use crate::server::Answer;

/// Every row of a query.
fn all<T>(
    store: &Connection,
    query: &str,
    parameters: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Answer<Vec<T>> {
    Ok(store.prepare_cached(query)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
}

/// The one number that a query gives.
fn count(store: &Connection, query: &str, parameters: impl Params) -> Answer<u64> {
    Ok(store.query_one(query, parameters, |row| row.get::<_, i64>(0))? as u64)
}

impl ToSql for Name {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.as_str().to_sql(parameter)
    }
}

impl FromSql for Name {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(FromSqlError::other)
    }
}
