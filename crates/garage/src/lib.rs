//! Shares Drivatars between players.
