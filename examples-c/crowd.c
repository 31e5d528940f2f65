/* Two thousand guards each track an intruder over 64 rooms, in one call per frame and in memory that the game
 * supplies. Halfway the vault is locked and the game is saved. Loading it plays the second half again, bit for bit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sepset.h"

enum { SIDE = 8, ROOMS = SIDE * SIDE, VAULT = 0, GUARDS = 2000, FRAMES = 40 };

/* All that the game itself has to save. */
typedef struct {
    uint32_t seed, intruder;
    int locked;
} world;

static double walk[ROOMS][ROOMS], hear[ROOMS][ROOMS], beliefs[GUARDS][ROOMS], first_ending[GUARDS][ROOMS];
static sepset_error error;

static void require(sepset_status status) {
    if (status != SEPSET_OK) {
        fprintf(stderr, "%s\n", error.status == status ? error.message : sepset_status_string(status));
        exit(1);
    }
}

static void normalise(double *row) {
    double sum = 0;
    for (int room = 0; room < ROOMS; room++) sum += row[room];
    for (int room = 0; room < ROOMS; room++) row[room] /= sum;
}

/* The intruder stays or goes next door. A noise seems to come from somewhere near. */
static void fill_tables(int locked) {
    for (int from = 0; from < ROOMS; from++) {
        for (int to = 0; to < ROOMS; to++) {
            int distance = abs(from % SIDE - to % SIDE) + abs(from / SIDE - to / SIDE);
            int has_door = distance == 1 && !(locked && (from == VAULT || to == VAULT));
            walk[from][to] = distance == 0 ? 12 : has_door;
            hear[from][to] = 1.0 / (1 + distance * distance * distance * distance);
        }
        normalise(walk[from]);
        normalise(hear[from]);
    }
}

/* The walk is adjustable, so that doors can be locked without compiling again. */
static sepset_filter_model *make_model(sepset_pair *room) {
    char names[ROOMS][8];
    const char *states[ROOMS];
    uint32_t noise;
    sepset_network *network;
    sepset_compile_options compile;
    sepset_filter_options options;
    sepset_filter_model *model;

    for (int at = 0; at < ROOMS; at++)
        sprintf(names[at], "%c%c", 'a' + at % SIDE, '1' + at / SIDE), states[at] = names[at];
    require(sepset_network_new(&network));
    require(sepset_network_add_variable(network, "room_before", states, ROOMS, &room->previous, &error));
    require(sepset_network_add_variable(network, "room", states, ROOMS, &room->current, &error));
    require(sepset_network_add_variable(network, "noise", states, ROOMS, &noise, &error));
    require(sepset_network_set_table(network, room->current, &room->previous, 1, walk[0], ROOMS * ROOMS, &error));
    require(sepset_network_set_table(network, noise, &room->current, 1, hear[0], ROOMS * ROOMS, &error));

    require(sepset_compile_options_init(&compile, sizeof compile));
    compile.adjustable = (sepset_variables){&room->current, 1};
    require(sepset_filter_options_init(&options, sizeof options));
    options.compile = &compile;
    require(sepset_filter_model_new(network, room, 1, &options, &model, &error));
    sepset_network_free(network);
    return model;
}

static double uniform(world *game) { return (game->seed = game->seed * 1664525u + 1013904223u) / 4294967296.0; }

static uint32_t pick(world *game, const double *row) {
    uint32_t room = 0;
    for (double rest = uniform(game); room < ROOMS - 1 && (rest -= row[room]) >= 0;) room++;
    return room;
}

/* Apart from printing, nothing here allocates or calls the system. */
static void play(world *game, sepset_crowd *guards, int first_frame, int end) {
    static uint32_t noises[GUARDS];
    for (int frame = first_frame; frame < end; frame++) {
        double sure = 0;
        game->intruder = pick(game, walk[game->intruder]);
        for (int guard = 0; guard < GUARDS; guard++)
            noises[guard] = uniform(game) < 0.5 ? pick(game, hear[game->intruder]) : SEPSET_UNOBSERVED;
        require(sepset_crowd_step(guards, GUARDS, noises, NULL, NULL, beliefs[0], GUARDS * ROOMS, NULL, NULL));
        for (int guard = 0; guard < GUARDS; guard++) sure += beliefs[guard][game->intruder] / GUARDS;
        if (frame % 5 == 4)
            printf("frame %2d, vault %s: mean belief in the true room %.2f\n", frame, game->locked ? "locked" : "open",
                   sure);
    }
}

int main(void) {
    world game = {1, 27, 0};
    sepset_pair room;
    sepset_crowd_options options;
    sepset_crowd *guards;
    size_t size;

    fill_tables(game.locked);
    sepset_filter_model *model = make_model(&room);

    /* By default a guard's row has a column for each unpaired variable, and gets back the current ones. */
    require(sepset_crowd_options_init(&options, sizeof options));
    options.agents = GUARDS;
    require(sepset_crowd_bytes(model, &options, &size, &error));
    char *memory = malloc(size + SEPSET_ALIGNMENT);
    require(memory ? SEPSET_OK : SEPSET_OUT_OF_MEMORY);
    require(sepset_crowd_init(model, &options, memory + -(uintptr_t)memory % SEPSET_ALIGNMENT, size, &guards, &error));
    size_t saved_len = sepset_crowd_saved_len(guards);
    uint8_t *saved = malloc(saved_len);
    require(saved ? SEPSET_OK : SEPSET_OUT_OF_MEMORY);

    play(&game, guards, 0, FRAMES / 2);
    fill_tables(game.locked = 1);
    require(sepset_crowd_set_table(guards, room.current, walk[0], ROOMS * ROOMS));

    /* The bytes hold every guard's belief, and the locked door. */
    world saved_game = game;
    require(sepset_crowd_save(guards, saved, saved_len));
    play(&game, guards, FRAMES / 2, FRAMES);
    memcpy(first_ending, beliefs, sizeof beliefs);

    printf("loading the saved game, of %zu bytes\n", saved_len);
    game = saved_game;
    require(sepset_crowd_restore(guards, saved, saved_len));
    play(&game, guards, FRAMES / 2, FRAMES);

    sepset_crowd_release(guards);
    sepset_filter_model_free(model);
    free(memory);
    free(saved);
    return memcmp(first_ending, beliefs, sizeof beliefs) != 0;
}
