//! Opening a garage's file, and bringing its tables up to date.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use hairpin_base::{Context, Error, Result, ensure, files, invalid, settings};
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

/// A file's `user_version` is how many of these it has had. Add to the end, and never change one that was released.
pub const MIGRATIONS: &[&str] = &[include_str!("1-garage.sql")];

/// SQLite's `application_id`, and where that lies in the file.
const MARK: [u8; 4] = *b"HPgr";
const MARK_AT: usize = 68;

/// Opens or makes a garage, and applies the `migrations` that it lacks: all of them, or on any failure none.
pub fn open(path: &Path, migrations: &[&str]) -> Result<Connection> {
    check_mark(path)?;
    // SQLite gives a meaning of its own to `:memory:` and `file:...`.
    let whole = std::path::absolute(path).map_err(|error| files::unwritable(path, &error))?;
    whole.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| files::unwritable(path, &error))?;
    let prepared = Connection::open(whole).map_err(explain).and_then(|mut connection| {
        // With the rollback journal, a garage is one file, and EXTRA has a commit on the disk before it returns.
        let pragmas = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON";
        connection.execute_batch(pragmas).map_err(explain)?;
        // While keys are enforced, a migration that rebuilds a table would delete whatever refers to it.
        connection.pragma_update(None, "foreign_keys", false).map_err(explain)?;
        migrate(&mut connection, migrations)?;
        connection.pragma_update(None, "foreign_keys", true).map_err(explain)?;
        Ok(connection)
    });
    prepared.within(path.display())
}

/// Looks without SQLite, which may write to another program's database merely by opening it.
fn check_mark(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    ensure!(path.is_file(), "{} is not a file; name one, such as garage.sqlite", path.display());
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take((MARK_AT + MARK.len()) as u64).read_to_end(&mut header));
    read.map_err(|error| invalid!("cannot read {}: {error}", path.display()))?;
    ensure!(header.is_empty() || header.get(MARK_AT..) == Some(&MARK), "{} is not a garage", path.display());
    Ok(())
}

fn migrate(connection: &mut Connection, migrations: &[&str]) -> Result<()> {
    let change = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(explain)?;
    let found: u32 = change.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(explain)?;
    settings::check_version(found, migrations.len() as u32)?;
    for (migration, number) in migrations.iter().zip(1..).skip(found as usize) {
        let mark = format!("PRAGMA application_id = {}; PRAGMA user_version = {number}", i32::from_be_bytes(MARK));
        let applied = change.execute_batch(migration).and_then(|()| change.execute_batch(&mark));
        applied.map_err(explain).within(format_args!("migration {number}"))?;
    }
    change.commit().map_err(explain)
}

fn explain(error: rusqlite::Error) -> Error {
    use ErrorCode::{CannotOpen, DatabaseCorrupt, NotADatabase, ReadOnly};
    match error.sqlite_error_code() {
        Some(CannotOpen | DatabaseCorrupt | NotADatabase | ReadOnly) => Error::invalid(error),
        _ => Error::failed(error),
    }
}
