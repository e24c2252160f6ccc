/* Hairpin's drivers, for cars whose physics is your own. docs/pilots.md explains them.
 *
 * Units are SI. x is east and y north; angles and steering are positive to the left.
 *
 * A function that fails returns 0, and hairpin_error() then says why. Null pointers, wrong counts and handles that
 * have been freed are all refused; any other pointer must lead to as much memory as its count and size say. Any thread
 * may call any function.
 *
 * Structs only ever grow at the end, and each call is told their size, so a program keeps working with a newer library.
 * Start each struct from zeros: 0 will be the default of every field that is added. */

#ifndef HAIRPIN_H
#define HAIRPIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The drivers of one race. 0 is none. */
typedef uint64_t hairpin_pilots;

/* One point of a track's centre line. */
typedef struct hairpin_point {
    double x, y, z;
    double width_left, width_right; /* Metres to each edge. */
    double banking;                 /* Radians, positive where the left edge is the higher. */
} hairpin_point;

/* How one car lies and moves. */
typedef struct hairpin_motion {
    double x, y;          /* The middle of the car. */
    double heading;       /* Radians anticlockwise from east. */
    double vx, vy;        /* M/s east and north. */
    double yaw_rate;      /* Rad/s. Without has_yaw_rate, it is found from the change in heading. */
    double steer, pedal;  /* What the game is giving a "player", from -1 to 1. Only its observation needs them. */
    int32_t has_yaw_rate;
    int32_t absent;       /* Not 0 if the car is not on the track. The rest is then ignored. */
} hairpin_motion;

/* What a driver asks of one car. Use the pedals and the steering, or the target and its speed. */
typedef struct hairpin_controls {
    double steer;              /* From -1, full right, to 1, full left. */
    double throttle, brake;    /* From 0 to 1. */
    double steering_angle;     /* steer as the front wheels' angle, in radians. */
    double acceleration;       /* The pedals as m/s^2 forward. */
    double target_x, target_y; /* A point to make for. */
    double target_speed;       /* The m/s to have as soon as may be. It is negative to back away. */
    double power, grip;        /* The director's multipliers on the car, for the game to apply. */
    int64_t reverse;           /* 1 if the throttle is to drive backwards. */
} hairpin_controls;

/* Why this thread's latest failed call failed, in UTF-8. It is never null, and lasts until the thread's next failure. */
const char *hairpin_error(void);

/* Drivers on a track that has a name or a file. The options are TOML, in UTF-8, and must list the drivers:
 *
 *     drivers = ["player", "line", "ada.drivatar"]
 *     director = "pure"
 *     car = "simple:grip=1.2,acceleration=6,braking=10,top_speed=60"
 */
hairpin_pilots hairpin_pilots_new(const char *track, const char *options);

/* Likewise on a track of your own points, in driving order. Give closed as 1 for a circuit, or 0 for a stage. */
hairpin_pilots hairpin_pilots_from_points(const hairpin_point *points, size_t point_size, size_t count, int32_t closed,
                                          const char *options);

/* Writes the controls of each of count cars, given their states dt seconds after the last call. Both arrays are in the
 * order of the drivers. Returns 1. If the input is refused, nothing changes. */
int32_t hairpin_pilots_drive(hairpin_pilots pilots, const hairpin_motion *states, size_t state_size,
                             hairpin_controls *controls, size_t controls_size, size_t count, double dt);

/* Writes a policy's input for one car, as the latest drive found it, and returns how many numbers that is. With a
 * capacity of 0, it only returns that. */
size_t hairpin_pilots_observe(hairpin_pilots pilots, size_t car, float *observation, size_t capacity);

/* Begins another race, as if the drivers had just been made with this seed. Returns 1. */
int32_t hairpin_pilots_reset(hairpin_pilots pilots, uint64_t seed);

/* Frees the drivers. Returns 1. */
int32_t hairpin_pilots_free(hairpin_pilots pilots);

#ifdef __cplusplus
}
#endif

#endif
