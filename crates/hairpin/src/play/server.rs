//! The cockpit's routes: its page, its socket, and the last race's report.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};

use axum::Router;
use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{Html, Response};
use axum::routing::get;
use hairpin_base::Result;
use hairpin_pages::Page;
use hairpin_web::Site;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;

use super::cockpit::Game;
use super::hands::Input;

/// The most bytes in a page's message, and the most messages that wait for the race.
const LONGEST_MESSAGE: usize = 1024;
const QUEUE: usize = 256;
/// The code that a socket is closed with when another page has taken the wheel, so that it does not come back.
const REPLACED: u16 = 4000;
/// The latest events go with every frame, so that a page that skips frames misses none.
pub const EVENTS_SHOWN: usize = 6;

/// What a page can ask for.
#[derive(Debug, Deserialize)]
#[serde(tag = "order", rename_all = "snake_case")]
pub enum Order {
    Drive(Input),
    Start,
    Pause,
    /// Put the player back on the road.
    Recover,
    /// Line up the next race.
    Again,
    /// Fit a Drivatar, and start a race against it.
    Drivatar,
    /// In a city, move to the car with this id.
    Shift {
        car: u32,
    },
}

/// What a page is told: the scene when it changes, and then each frame.
#[derive(Clone, Default)]
pub struct Broadcast {
    pub scene: Arc<str>,
    pub frame: Arc<str>,
    /// Makes the page about the last race that was finished.
    pub report: Option<Arc<dyn Fn() -> Result<String> + Send + Sync>>,
}

#[derive(Clone)]
struct Desk {
    orders: SyncSender<Order>,
    broadcast: watch::Receiver<Broadcast>,
    /// Changes whenever a page connects.
    arrivals: watch::Sender<()>,
}

/// Runs a session and serves it, until `stopping` is set or the session ends.
pub fn serve(site: Site, session: &mut impl Game, stopping: &AtomicBool) -> Result<()> {
    let ((orders, inbox), file) = (sync_channel(QUEUE), session.logbook().path());
    let page = Html(Page::Cockpit.html("Play", &json!({ "file": file.to_string_lossy() })));
    let desk = Desk { orders, broadcast: session.cockpit().broadcast.subscribe(), arrivals: watch::Sender::new(()) };
    let routes = Router::new().route("/", get(page)).route("/socket", get(connect)).route("/report", get(report));
    std::thread::scope(|scope| {
        let server = scope.spawn(|| together(stopping, || site.serve(routes.with_state(desk), stopping)));
        together(stopping, || session.run(&inbox, stopping)).and(server.join().unwrap_or(Ok(())))
    })
}

/// Does one thread's work, and stops the other however that ends, even in a panic.
fn together(stopping: &AtomicBool, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    stopping.store(true, Ordering::Relaxed);
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

async fn report(State(desk): State<Desk>) -> Result<Html<String>, (StatusCode, String)> {
    let report = desk.broadcast.borrow().report.clone();
    let report = report.ok_or((StatusCode::NOT_FOUND, "no race has been finished yet".into()))?;
    report().map(Html).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
}

async fn connect(State(desk): State<Desk>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(LONGEST_MESSAGE).max_frame_size(LONGEST_MESSAGE).on_upgrade(|socket| async move {
        desk.arrivals.send_replace(());
        desk.orders.try_send(Order::Pause).ok();
        if attend(socket, desk.clone()).await.is_none() {
            desk.orders.try_send(Order::Pause).ok();
        }
    })
}

/// Passes orders and frames until the page is replaced, or else gives `None` when it has gone.
async fn attend(mut socket: WebSocket, Desk { orders, mut broadcast, arrivals }: Desk) -> Option<()> {
    let (mut arrivals, mut shown) = (arrivals.subscribe(), Arc::default());
    broadcast.mark_changed();
    loop {
        tokio::select! {
            _ = arrivals.changed() => {
                socket.send(Message::Close(Some(CloseFrame { code: REPLACED, reason: "".into() }))).await.ok();
                return Some(());
            }
            changed = broadcast.changed() => {
                let Broadcast { scene, frame, .. } = changed.ok().map(|()| broadcast.borrow_and_update().clone())?;
                if !Arc::ptr_eq(&std::mem::replace(&mut shown, Arc::clone(&scene)), &scene) {
                    socket.send(Message::text(&*scene)).await.ok()?;
                }
                socket.send(Message::text(&*frame)).await.ok()?;
            }
            message = socket.recv() => {
                if let Ok(order) = serde_json::from_slice(&message?.ok()?.into_data()) {
                    orders.try_send(order).ok();
                }
            }
        }
    }
}
