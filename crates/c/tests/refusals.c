/* Bad arguments are refused, with a reason, and leave the drivers as they were. It compiles as C and as C++. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "hairpin.h"

static int failures = 0;

static void expect(int holds, int line) {
    if (!holds) fprintf(stderr, "line %d, after: %s\n", line, hairpin_error());
    failures += !holds;
}

#define EXPECT(condition) expect((condition), __LINE__)
#define REFUSED(call, reason) EXPECT((call) == 0 && strstr(hairpin_error(), reason) != NULL)

static hairpin_point points[3];
static hairpin_motion states[2];
static hairpin_controls controls[2], again[2];
static float observation[7];
static char unaligned[1 + sizeof states];

static int drive(hairpin_pilots pilots, hairpin_controls *into, size_t count, double dt) {
    return hairpin_pilots_drive(pilots, states, sizeof *states, into, sizeof *into, count, dt);
}

static void making(void) {
    const char *line = "drivers = ['line']";
    EXPECT(strcmp(hairpin_error(), "") == 0);
    REFUSED(hairpin_pilots_new(NULL, line), "`track` is null");
    REFUSED(hairpin_pilots_new("larkhill", NULL), "`options` is null");
    REFUSED(hairpin_pilots_new("\xff", line), "not UTF-8");
    REFUSED(hairpin_pilots_new("larkhil", line), "did you mean `larkhill`");
    REFUSED(hairpin_pilots_new("larkhill", ""), "must list the `drivers`");
    REFUSED(hairpin_pilots_new("larkhill", "drivers = ["), "line 1");
    REFUSED(hairpin_pilots_new("larkhill", "drivers = []"), "1 to 20");
    REFUSED(hairpin_pilots_new("larkhill", "drivers = [\"a\\u0000b\"]"), "a\\0b");
    REFUSED(hairpin_pilots_new("larkhill", "drivers = ['line']\nlap = 3"), "did you mean `laps`");
    REFUSED(hairpin_pilots_from_points(NULL, sizeof *points, 3, 0, line), "`points` is null");
    REFUSED(hairpin_pilots_from_points(points, sizeof *points, (size_t)-1, 0, line), "`count`");
    REFUSED(hairpin_pilots_from_points(points, 16, 3, 0, line), "sizeof");
    EXPECT(hairpin_pilots_from_points(points, sizeof *points, 3, 0, line) == 0);
}

static void driving(hairpin_pilots pilots) {
    REFUSED(hairpin_pilots_observe(pilots, 0, observation, 7), "nothing to observe");
    REFUSED(drive(0, controls, 2, 0.01), "never made");
    REFUSED(drive(pilots, NULL, 2, 0.01), "`controls` is null");
    REFUSED(drive(pilots, controls, 1, 0.01), "each of 2 drivers");
    REFUSED(drive(pilots, controls, (size_t)-1, 0.01), "`count`");
    REFUSED(drive(pilots, controls, 2, NAN), "`dt`");
    REFUSED(hairpin_pilots_drive(pilots, NULL, sizeof *states, controls, sizeof *controls, 2, 0.01), "`states` is null");
    REFUSED(hairpin_pilots_drive(pilots, states, sizeof *states, controls, 4096, 2, 0.01), "newer than the library");
    states[1].vy = INFINITY;
    REFUSED(drive(pilots, controls, 2, 0.01), "car 1: its velocity");

    /* An absent car's numbers are not looked at. The rest checks that each field is where the header has it. */
    states[1].absent = 1;
    EXPECT(drive(pilots, controls, 2, 0.01) == 1);
    EXPECT(controls[0].throttle > 0 && controls[0].brake == 0 && controls[0].acceleration > 0 && !controls[0].reverse);
    EXPECT(controls[0].target_x > 100 && fabs(controls[0].target_y) < 6 && controls[0].target_speed > 10);
    EXPECT(fabs(controls[0].steering_angle - 0.6 * controls[0].steer) < 1e-6 && controls[0].steer < 0);
    EXPECT(controls[0].power == 1 && controls[0].grip == 1);

    EXPECT(hairpin_pilots_reset(pilots, 0) == 1);
    memcpy(unaligned + 1, states, sizeof states);
    EXPECT(hairpin_pilots_drive(pilots, (hairpin_motion *)(void *)(unaligned + 1), sizeof *states, again, sizeof *again, 2, 0.01));
    EXPECT(memcmp(controls, again, sizeof again) == 0);
}

static void observing(hairpin_pilots pilots) {
    memset(&states[1], 0, sizeof *states);
    states[1].x = 50, states[1].vx = 25, states[1].steer = 0.25, states[1].pedal = -0.5;
    states[1].yaw_rate = 0.125, states[1].has_yaw_rate = 1;
    EXPECT(drive(pilots, controls, 2, 0.01) == 1);
    EXPECT(hairpin_pilots_observe(pilots, 1, NULL, 0) == 7);
    REFUSED(hairpin_pilots_observe(pilots, 2, observation, 7), "`car`");
    REFUSED(hairpin_pilots_observe(pilots, 1, observation, 6), "`capacity` is 6");
    REFUSED(hairpin_pilots_observe(pilots, 1, NULL, 7), "`observation` is null");
    EXPECT(hairpin_pilots_observe(pilots, 1, observation, 7) == 7);
    EXPECT(fabs(observation[0] - 0.5) < 1e-6 && observation[3] == 0.125f);
    EXPECT(observation[4] == 0.25f && observation[5] == -0.5f);
}

int main(void) {
    making();
    for (int i = 0; i < 3; i++) points[i].x = 300.0 * i, points[i].width_left = points[i].width_right = 6;
    hairpin_pilots pilots = hairpin_pilots_from_points(
        points, sizeof *points, 3, 0, "drivers = ['line', 'player']\nobservation = ['velocity', 'yaw_rate', 'controls']");
    EXPECT(pilots != 0);
    states[0].x = 100, states[0].heading = 0.1;
    driving(pilots);
    observing(pilots);

    EXPECT(hairpin_pilots_free(pilots) == 1);
    REFUSED(hairpin_pilots_free(pilots), "has been freed");
    REFUSED(hairpin_pilots_reset(pilots, 0), "has been freed");
    REFUSED(drive(pilots, controls, 2, 0.01), "has been freed");
    EXPECT(hairpin_pilots_free(hairpin_pilots_new("copper-bowl", "drivers = ['waypoints']")) == 1);
    return failures;
}
