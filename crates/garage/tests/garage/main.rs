mod accounts;
mod database;
mod drivatars;
mod fields;
mod limits;
mod pulling;
mod support;
