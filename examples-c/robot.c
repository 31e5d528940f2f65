/* A robot circles a track of eight cells, and three noisy sensors each say which cell it is in. A filter fuses
 * them over time, along with a belief in each sensor's health. When one sticks, the filter singles it out.
 * Afterwards a smoother reads the whole log, and tells when that happened. */
#include <stdio.h>
#include <stdlib.h>

#include "sepset.h"

enum { CELLS = 8, SENSORS = 3, TICKS = 40, STUCK_SENSOR = 1, STICKS_AT = 20, BROKEN = 1 };

static const char *const CELL_NAMES[CELLS] = {"0", "1", "2", "3", "4", "5", "6", "7"};
static const char *const HEALTH_NAMES[] = {"working", "broken"};

static sepset_network *network;
static sepset_error error;

static void require(sepset_status status) {
    if (status != SEPSET_OK) {
        fprintf(stderr, "%s\n", error.status == status ? error.message : sepset_status_string(status));
        exit(1);
    }
}

static uint32_t add(const char *kind, int number, const char *const *states, size_t count) {
    char name[32];
    uint32_t variable;
    sprintf(name, "%s%d", kind, number);
    require(sepset_network_add_variable(network, name, states, count, &variable, &error));
    return variable;
}

/* The wheels sometimes slip. The first cell is unknown, as a new variable's table is uniform. */
static sepset_pair add_position(void) {
    double table[CELLS][CELLS] = {{0}};
    sepset_pair cell;
    cell.previous = add("last_cell", 0, CELL_NAMES, CELLS);
    cell.current = add("cell", 0, CELL_NAMES, CELLS);
    for (int from = 0; from < CELLS; from++) {
        table[from][from] = 0.1;
        table[from][(from + 1) % CELLS] = 0.9;
    }
    require(sepset_network_set_table(network, cell.current, &cell.previous, 1, table[0], CELLS * CELLS, &error));
    return cell;
}

/* A sensor seldom breaks, and more seldom recovers. */
static sepset_pair add_health(int sensor) {
    static const double AT_FIRST[] = {0.99, 0.01}, CHANGE[] = {0.995, 0.005, 0.001, 0.999};
    sepset_pair health;
    health.previous = add("last_health", sensor, HEALTH_NAMES, 2);
    health.current = add("health", sensor, HEALTH_NAMES, 2);
    require(sepset_network_set_table(network, health.previous, NULL, 0, AT_FIRST, 2, &error));
    require(sepset_network_set_table(network, health.current, &health.previous, 1, CHANGE, 4, &error));
    return health;
}

/* A working sensor is mostly right, or else one cell out. A broken one says anything. */
static uint32_t add_reading(int sensor, uint32_t health, uint32_t cell) {
    static const double BY_ERROR[CELLS] = {0.75, 0.1, 0.01, 0.01, 0.01, 0.01, 0.01, 0.1};
    uint32_t reading = add("reading", sensor, CELL_NAMES, CELLS), parents[] = {health, cell};
    double table[2 * CELLS * CELLS];
    for (int entry = 0; entry < CELLS * CELLS; entry++) {
        table[entry] = BY_ERROR[(entry % CELLS - entry / CELLS + CELLS) % CELLS];
        table[CELLS * CELLS + entry] = 1.0 / CELLS;
    }
    require(sepset_network_set_table(network, reading, parents, 2, table, 2 * CELLS * CELLS, &error));
    return reading;
}

static int one_in(unsigned chances) {
    static uint32_t seed = 1;
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 16) % chances == 0;
}

static uint32_t sense(int sensor, int tick, uint32_t cell) {
    if (sensor == STUCK_SENSOR && tick >= STICKS_AT)
        return 2;
    return one_in(5) ? (cell + (one_in(2) ? 1 : CELLS - 1)) % CELLS : cell;
}

/* Hindsight: each tick's posterior given all readings, and the likeliest history. Returns its first tick with a fault. */
static int review(const sepset_filter_model *model, const uint32_t *log, uint32_t suspect) {
    double health[TICKS][2];
    uint32_t path[TICKS][1 + SENSORS];
    sepset_sequence sequence = {TICKS, log, NULL};
    sepset_smoother_options options;
    sepset_smoother *smoother;
    int failed_at = TICKS;

    /* The columns are by default the unpaired variables, which here are the readings. */
    require(sepset_smoother_options_init(&options, sizeof options));
    options.reads = (sepset_variables){&suspect, 1};
    require(sepset_smoother_new(model, &options, &smoother, &error));
    require(sepset_smoother_smooth(smoother, &sequence, health[0], TICKS * 2, NULL, &error));
    require(sepset_smoother_path(smoother, &sequence, path[0], TICKS * (1 + SENSORS), NULL, &error));
    sepset_smoother_free(smoother);

    while (failed_at > 0 && path[failed_at - 1][1 + STUCK_SENSOR] == BROKEN) failed_at--;
    for (int tick = STICKS_AT - 4; tick <= STICKS_AT + 4; tick++)
        printf("in hindsight, tick %d: cell %u, broken %.2f%s\n", tick, (unsigned)path[tick][0], health[tick][BROKEN],
               tick == failed_at ? ", most likely from here on" : "");
    return failed_at;
}

int main(void) {
    sepset_pair pairs[1 + SENSORS], *health = pairs + 1;
    uint32_t readings[SENSORS], log[TICKS][SENSORS], cell = 5;
    sepset_filter_model *model;
    sepset_filter *filter;
    unsigned suspects = 0;

    require(sepset_network_new(&network));
    pairs[0] = add_position();
    for (int sensor = 0; sensor < SENSORS; sensor++) {
        health[sensor] = add_health(sensor);
        readings[sensor] = add_reading(sensor, health[sensor].current, pairs[0].current);
    }
    require(sepset_filter_model_new(network, pairs, 1 + SENSORS, NULL, &model, &error));
    require(sepset_filter_new_on(model, &filter, &error));
    sepset_network_free(network);

    /* Apart from printing, nothing in this loop allocates or calls the system. */
    for (int tick = 0; tick < TICKS; tick++) {
        double where[CELLS], state[2];
        cell = (cell + !one_in(10)) % CELLS;
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            log[tick][sensor] = sense(sensor, tick, cell);
            require(sepset_filter_observe(filter, readings[sensor], log[tick][sensor]));
        }

        require(sepset_filter_marginal(filter, pairs[0].current, where, CELLS));
        printf("tick %2d: belief in the true cell %.2f; broken:", tick, where[cell]);
        suspects = 0;
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            require(sepset_filter_marginal(filter, health[sensor].current, state, 2));
            printf(" %.2f%s", state[BROKEN], state[BROKEN] > 0.9 ? "!" : " ");
            suspects |= (unsigned)(state[BROKEN] > 0.9) << sensor;
        }
        printf("\n");
        require(sepset_filter_advance(filter));
    }

    int failed_at = review(model, log[0], health[STUCK_SENSOR].current);
    sepset_filter_free(filter);
    sepset_filter_model_free(model);
    return suspects == 1u << STUCK_SENSOR && abs(failed_at - STICKS_AT) <= 2 ? 0 : 1;
}
