//! What the entries of an action mean in a race.

use hairpin_env::ExtraAction;
use hairpin_env::driver::Command;

/// What an action with these extras asks for.
#[inline]
pub fn command(action: &[f32], extras: &[ExtraAction]) -> Command {
    let part = |pedal: f32| if pedal > 0.0 { pedal } else { 0.0 };
    let mut command =
        Command { steer: action[0], throttle: part(action[1]), brake: part(-action[1]), ..Command::default() };
    for (extra, value) in extras.iter().zip(&action[2..]) {
        *match extra {
            ExtraAction::Reverse => &mut command.reverse,
            ExtraAction::Item => &mut command.item,
            ExtraAction::Trick => &mut command.trick,
            ExtraAction::Pit => command.pit.insert(false),
            ExtraAction::Shift => continue,
        } = *value > 0.0;
    }
    command
}
