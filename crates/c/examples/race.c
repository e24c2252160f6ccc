/* A game with its own track and its own physics, whose cars Hairpin drives.
 *
 *     cargo build --release --workspace
 *     cc crates/c/examples/race.c -Icrates/c/include -Ltarget/release -lhairpin_c -lm -o race
 *     LD_LIBRARY_PATH=target/release ./race
 */

#include <math.h>
#include <stdio.h>

#include "hairpin.h"

enum { CARS = 3, POINTS = 200, LAPS = 2 };

static const double TURN = 6.283185307179586, HALF_WIDTH = 6, FRAME = 1.0 / 120;
static const double GRIP = 1.2 * 9.81, ACCELERATION = 6, BRAKING = 10, WHEELBASE = 2.7, STEERING_LOCK = 0.6;
static const char OPTIONS[] = "drivers = ['line:skill=0.9', 'line:skill=0.7', 'waypoints']\n"
                              "car = 'simple:grip=1.2,acceleration=6,braking=10,top_speed=60'\n";

typedef struct car {
    double x, y, heading, speed;
    /* Radians round the middle of the track, and the time at the finish. */
    double angle, time;
} car;

/* The track has three lobes. This is its distance from the middle. */
static double radius(double angle) { return 200 + 40 * cos(3 * angle); }

static car on_grid(int place) {
    double angle = -0.06 * place, ahead = angle + 1e-3;
    car new_car = {radius(angle) * cos(angle), radius(angle) * sin(angle), 0, 0, angle, 0};
    new_car.heading = atan2(radius(ahead) * sin(ahead) - new_car.y, radius(ahead) * cos(ahead) - new_car.x);
    return new_car;
}

static void move(car *car, const hairpin_controls *controls) {
    double turning = car->speed * tan(controls->steer * STEERING_LOCK) / WHEELBASE;
    double most = GRIP / fmax(car->speed, 1);
    car->heading += fmax(-most, fmin(turning, most)) * FRAME;
    car->speed = fmax(0, car->speed + (controls->throttle * ACCELERATION - controls->brake * BRAKING) * FRAME);
    car->x += car->speed * cos(car->heading) * FRAME;
    car->y += car->speed * sin(car->heading) * FRAME;
    car->angle += remainder(atan2(car->y, car->x) - car->angle, TURN);
}

static int is_on_track(const car *car) {
    double slant = (radius(car->angle + 1e-3) - radius(car->angle)) / (1e-3 * radius(car->angle));
    return fabs(hypot(car->x, car->y) - radius(car->angle)) < HALF_WIDTH * hypot(1, slant);
}

static int fail(const char *reason) {
    fprintf(stderr, "error: %s\n", reason);
    return 1;
}

int main(void) {
    hairpin_point points[POINTS] = {0};
    for (int i = 0; i < POINTS; i++) {
        double angle = TURN * i / POINTS;
        points[i].x = radius(angle) * cos(angle);
        points[i].y = radius(angle) * sin(angle);
        points[i].width_left = points[i].width_right = HALF_WIDTH;
    }
    hairpin_pilots pilots = hairpin_pilots_from_points(points, sizeof *points, POINTS, 1, OPTIONS);
    if (!pilots) return fail(hairpin_error());

    car cars[CARS];
    for (int i = 0; i < CARS; i++) cars[i] = on_grid(i);
    for (int frame = 1, finished = 0; finished < CARS; frame++) {
        hairpin_motion states[CARS] = {0};
        hairpin_controls controls[CARS];
        for (int i = 0; i < CARS; i++) {
            states[i].x = cars[i].x;
            states[i].y = cars[i].y;
            states[i].heading = cars[i].heading;
            states[i].vx = cars[i].speed * cos(cars[i].heading);
            states[i].vy = cars[i].speed * sin(cars[i].heading);
        }
        if (!hairpin_pilots_drive(pilots, states, sizeof *states, controls, sizeof *controls, CARS, FRAME)) {
            return fail(hairpin_error());
        }
        for (int i = 0; i < CARS; i++) {
            move(&cars[i], &controls[i]);
            if (!is_on_track(&cars[i])) return fail("a car left the track");
            if (cars[i].time == 0 && cars[i].angle > LAPS * TURN) {
                cars[i].time = frame * FRAME;
                printf("%d. car %d in %.2f s\n", ++finished, i, cars[i].time);
            }
        }
        if (frame * FRAME > 300) return fail("a car did not finish");
    }
    hairpin_pilots_free(pilots);
    return 0;
}
