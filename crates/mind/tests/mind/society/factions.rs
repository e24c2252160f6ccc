use hairpin_base::random::Stream;
use hairpin_mind::{Kind, Society};

use super::village::{Village, mind};

fn groups(village: &Village) -> Vec<Option<usize>> {
    (0..village.society.agents()).map(|agent| village.society.group_of(&village.state, agent)).collect()
}

fn members(village: &Village, group: usize) -> Vec<usize> {
    village.society.members(&village.state, group).collect()
}

#[test]
fn fixed_groups_fill_in_the_order_of_the_seats() {
    let team = mind("faction = { name = 'team', size = 2 }\npackages.tow = { target = 'mate', do = 'Chase' }");
    let minds =
        vec![team.clone(), None, team.clone(), team.clone(), mind("faction.name = 'stewards'"), team.clone(), team];
    let mut village = Village::new(minds);
    assert_eq!(groups(&village), [Some(0), None, Some(0), Some(1), Some(2), Some(1), Some(3)]);
    assert_eq!(village.think(1).all_doing(7), ["Chase 2", "", "Chase 0", "Chase 5", "", "Chase 3", ""]);
    assert_eq!(village.kill(0).think(1).doing(2), "");
    assert_eq!(groups(&village)[0], Some(0));
}

#[test]
fn minds_that_disagree_about_their_faction_are_refused() {
    let minds = vec![mind("faction = { name = 'team', size = 2 }"), mind("faction = { name = 'team', size = 3 }")];
    assert!(Society::new(minds).unwrap_err().to_string().contains("differ on the size"));
}

#[test]
fn when_the_leader_falls_the_rest_scatter_and_then_follow_the_next_in_rank() {
    let text = r#"
        faction = { name = "guards", ranks = ["captain", "sergeant", "private"], shock_s = 2 }
        [trees.main]
        priorities = [
            { do = "Flee", seconds = 1, impulse = "leader_fallen", when = "leader_fallen" },
            { do = "Patrol", when = "rank == captain" },
            { do = "Walk", when = "rank == sergeant" },
            "Chase",
        ]
    "#;
    let mut village = Village::of(text, 4, 0);
    assert_eq!(village.think(2).all_doing(4), ["Patrol", "Walk", "Chase", "Chase"]);
    assert_eq!(village.kill(0).think(1).all_doing(4), ["", "Flee", "Flee", "Flee"]);
    assert_eq!(village.said(0, Kind::Faction), ["leaves guards: it has fallen", "agent 1 now leads guards"]);
    assert_eq!(village.said(3, Kind::Impulse).len(), 1);
    assert_eq!(village.think(5).all_doing(4), ["", "Patrol", "Walk", "Chase"]);
    assert_eq!(village.kill(2).think(1).all_doing(4), ["", "Patrol", "", "Walk"]);
    village.world.bodies[0].is_dead = false;
    assert_eq!(members(village.think(1), 0), [1, 3, 0]);
}

#[test]
fn seniority_comes_before_the_seat() {
    let minds =
        [0, 5, 0, 9].map(|seniority| mind(&format!("faction = {{ name = 'guards', seniority = {seniority} }}")));
    assert_eq!(members(&Village::new(minds.to_vec()), 0), [3, 1, 0, 2]);
}

#[test]
fn hunters_gather_round_their_prey_and_part_when_it_is_down_or_away() {
    let text = r#"
        [faction]
        name = "hunters"
        size = 2
        task = { among = "objects", within = 10 }
        until = "distance(target) > 20"
        [packages]
        hunt = { target = "task", when = "members == 2", do = "Chase" }
    "#;
    let mut village = Village::of(text, 4, 2);
    village.put(3, 100.0, 0.0).put(4, 50.0, 0.0).put(5, 50.0, 0.0);
    assert_eq!(groups(village.think(1)), [None; 6]);
    village.put(4, 5.0, 0.0).put(5, 95.0, 0.0).think(1);
    assert_eq!(groups(&village)[..4], [Some(0), Some(0), Some(1), Some(2)]);
    assert_eq!(village.all_doing(4), ["Chase 4", "Chase 4", "", ""]);
    assert_eq!(groups(village.put(5, 85.0, 0.0).kill(4).think(1))[..4], [None, None, None, Some(2)]);
    assert_eq!(village.all_doing(4), [""; 4]);
    assert_eq!(
        village.said(1, Kind::Faction)[1..],
        ["leaves hunters: agent 4 has fallen", "its group of hunters dissolves"]
    );
    assert_eq!(groups(village.put(5, 70.0, 0.0).think(1)), [None; 6]);
}

#[test]
fn a_relation_changes_for_the_whole_faction_and_stays_in_range() {
    let guard = mind(
        r#"
        faction = { name = "guards", relations = { traders = 30, outsiders = -10 } }
        [packages]
        resent = { target = "others", when = "hurt && target.armed", start = [{ relate = -50 }] }
        fight = { target = { among = "enemies", where = "relation(target) < -50" }, do = "Shoot" }
        escort = { target = { among = "friends", where = "target.fuel" }, do = "Chase" }
    "#,
    );
    let mut village = Village::new(vec![guard.clone(), guard, mind("faction.name = 'traders'"), None]);
    let relations = |village: &Village| {
        [(1, 0), (1, 2), (2, 1), (1, 3)].map(|(a, b)| village.society.relation(&village.state, a, b))
    };
    assert_eq!(village.set(2, "fuel", 1.0).set(2, "armed", 1.0).think(1).doing(1), "Chase 2");
    assert_eq!(relations(&village), [100.0, 30.0, 0.0, -10.0]);
    assert_eq!(village.set(0, "hurt", 1.0).think(1).doing(1), "");
    assert_eq!(village.think(1).doing(1), "Shoot 2");
    assert_eq!(relations(village.think(9)), [100.0, -100.0, 0.0, -10.0]);
}

const PACK: &str =
    "faction = { name = 'pack', targets = 'objects' }\npackages.hunt = { target = 'assigned', do = 'Chase' }";

#[test]
fn each_member_is_given_the_nearest_target_that_has_the_fewest() {
    let mut village = Village::of(PACK, 3, 3);
    village.put(0, 20.0, 0.0).put(1, 19.0, 0.0).put(3, 1.0, 0.0).put(4, 10.0, 0.0).put(5, 20.0, 0.0);
    assert_eq!(village.think(1).all_doing(3), ["Chase 5", "Chase 4", "Chase 3"]);
    let mut choosy = Village::of(&PACK.replace("'objects'", "{ among = 'objects', best = 'target.hurt' }"), 2, 4);
    assert_eq!(choosy.set(3, "hurt", 1.0).set(5, "hurt", 2.0).think(1).all_doing(2), ["Chase 3", "Chase 5"]);
}

#[test]
fn targets_stay_evenly_shared_as_they_come_and_go_and_few_members_change() {
    let (mut village, mut stream) = (Village::of(PACK, 7, 9), Stream::new(2));
    let mut before: Vec<String> = Vec::new();
    for _ in 0..200 {
        (7..16).for_each(|prey| village.world.bodies[prey].is_dead ^= stream.below(6) == 0);
        let living: Vec<_> = (7..16).filter(|&prey| !village.world.bodies[prey].is_dead).collect();
        // A package whose target has fallen rests for a think.
        let after = village.think(2).all_doing(7);
        let loads = |doing: &[String]| -> Vec<_> {
            living.iter().map(|prey| doing.iter().filter(|it| **it == format!("Chase {prey}")).count()).collect()
        };
        if let (Some(least), Some(most)) = (loads(&after).into_iter().min(), loads(&after).into_iter().max()) {
            assert!(most - least <= 1 && loads(&after).iter().sum::<usize>() == 7, "{after:?}");
            let could_stay: usize = loads(&before).iter().map(|&load| load.min(least)).sum::<usize>()
                + loads(&before).iter().filter(|&&load| load > least).count().min(7 % living.len());
            assert_eq!(before.iter().zip(&after).filter(|(was, is)| was == is).count(), could_stay);
        }
        before = after;
    }
}

#[test]
fn a_group_moves_in_its_formation_and_closes_ranks() {
    let cases = [
        ("column", [[-2, 0], [-4, 0], [-6, 0], [-8, 0]]),
        ("line", [[0, 2], [0, -2], [0, 4], [0, -4]]),
        ("wedge", [[-2, 2], [-2, -2], [-4, 4], [-4, -4]]),
        ("ring", [[2, 0], [0, 2], [-2, 0], [0, -2]]),
    ];
    for (shape, slots) in cases {
        let text = format!(
            "faction = {{ name = 'pack', formation = {{ shape = '{shape}', spacing = 2 }} }}
            [packages.follow]
            target = 'leader'
            when = 'rank > 0'
            do = 'Follow'
            with = {{ ahead = 'slot_ahead', left = 'slot_left' }}"
        );
        let mut village = Village::of(&text, 5, 0);
        let offset = |village: &Village, agent: usize, leader: usize| {
            let [own, leaders] = [agent, leader].map(|agent| village.world.bodies[agent].position);
            [0, 1].map(|axis| (own[axis] - leaders[axis]).round() as i32)
        };
        village.think(1).put(0, 100.0, 50.0).think(1);
        assert_eq!([1, 2, 3, 4].map(|agent| offset(&village, agent, 0)), slots);
        assert_eq!(offset(village.kill(0).think(2), 2, 1), slots[0]);
    }
}

const BOX: &str = r#"
    trees.main = { priorities = [{ do = "Eat", when = "holds(pit_box)" }, { do = "Walk", when = "taken(pit_box)" }, "Patrol"] }
    faction = { name = "team", size = 2, objects.pit_box = { need = "hunger", keep = "fuel" } }
"#;

#[test]
fn a_shared_object_goes_to_the_greater_need_unless_it_is_kept() {
    let mut village = Village::of(BOX, 4, 0);
    assert_eq!(village.think(1).all_doing(4), ["Patrol"; 4]);
    village.set(0, "hunger", 1.0).set(1, "hunger", 2.0).set(3, "hunger", 1.0);
    assert_eq!(village.think(1).all_doing(4), ["Walk", "Eat", "Walk", "Eat"]);
    assert_eq!(village.set(0, "hunger", 2.0).think(2).all_doing(2), ["Walk", "Eat"]);
    assert_eq!(village.set(0, "hunger", 3.0).think(1).all_doing(2), ["Eat", "Walk"]);
    assert_eq!(village.set(0, "fuel", 1.0).set(0, "hunger", 0.0).think(2).all_doing(2), ["Eat", "Walk"]);
    assert_eq!(village.set(0, "fuel", 0.0).think(1).all_doing(2), ["Walk", "Eat"]);
    assert_eq!(village.kill(1).think(1).all_doing(2), ["Patrol", ""]);
}

#[test]
fn equal_needs_at_once_are_settled_by_rank() {
    let senior = BOX.replace("size = 2", "size = 2, seniority = 1");
    let mut village = Village::new(vec![mind(BOX), mind(&senior)]);
    assert_eq!(village.set(0, "hunger", 1.0).set(1, "hunger", 1.0).think(1).all_doing(2), ["Walk", "Eat"]);
}

#[test]
fn no_more_packages_run_on_an_object_than_it_has_room_for() {
    let text = r#"
        faction = { name = "guards", objects.table.capacity = 2 }
        [packages]
        dine = { when = "hunger", claim = "table", bid = "hunger", do = "Eat" }
        loot = { target = "objects", claim = "target", do = "Walk" }
    "#;
    let mut village = Village::of(text, 3, 2);
    (0..3).for_each(|agent| _ = village.set(agent, "hunger", 1.0));
    assert_eq!(village.think(3).all_doing(3), ["Eat, Walk 3", "Eat, Walk 4", ""]);
    assert_eq!(village.set(2, "hunger", 2.0).think(2).all_doing(3), ["Walk 3", "Eat, Walk 4", "Eat"]);
    assert_eq!(village.kill(1).think(1).all_doing(3), ["Eat, Walk 3", "", "Eat, Walk 4"]);
}
