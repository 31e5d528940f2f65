/* Networks and random numbers for the C tests. */
#ifndef MODELS_H
#define MODELS_H

#include "../check.h"

/* A number below `limit`, the same on every platform. */
static inline uint32_t draw(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33) % limit;
}

static inline sepset_network *load(const char *path) {
    sepset_network *network;
    OK(sepset_network_load(path, &network, NULL));
    return network;
}

/* Built here, since the small library has no sepset_network_random. A table holds up to 5^6 entries. */
static inline sepset_network *random_network(uint32_t variables, uint32_t most_parents, uint32_t states) {
    static const char *const state_names[] = {"a", "b", "c", "d", "e"};
    static double table[15625];
    uint64_t seed = variables;
    sepset_network *network;
    OK(sepset_network_new(&network));
    for (uint32_t variable = 0; variable < variables; variable++) {
        char name[16];
        uint32_t parents[5], count = 0, wanted = 1 + draw(&seed, most_parents), added;
        size_t length = states;
        for (uint32_t other = 0; other < variable; other++)
            if (draw(&seed, variable - other) < wanted - count) parents[count++] = other, length *= states;
        for (size_t row = 0; row < length; row += states) {
            double sum = 0;
            for (size_t at = row; at < row + states; at++) sum += table[at] = 1 + draw(&seed, 1000);
            for (size_t at = row; at < row + states; at++) table[at] /= sum;
        }
        snprintf(name, sizeof name, "X%u", (unsigned)variable);
        OK(sepset_network_add_variable(network, name, state_names, states, &added, NULL));
        OK(sepset_network_set_table(network, added, parents, count, table, length, NULL));
    }
    return network;
}

/* Few variables, with tables large enough for the dense kernels. */
static inline sepset_network *dense_network(void) { return random_network(14, 5, 5); }

static const uint32_t FIRST_TWO[] = {0, 1};

/* With variables 0 and 1 as a declared set, and 1 adjustable. */
static inline sepset_tree *compile(const sepset_network *network) {
    sepset_variables set = {FIRST_TWO, 2}, adjustable = {FIRST_TWO + 1, 1};
    sepset_compile_options options;
    sepset_tree *tree;
    OK(sepset_compile_options_init(&options, sizeof options));
    options.effort = 0.1;
    options.sets = &set;
    options.set_count = 1;
    options.adjustable = adjustable;
    OK(sepset_tree_compile(network, &options, &tree, NULL));
    return tree;
}

/* Variable 0 is what variable 1 was a step ago, and 2 is a sensor. */
static inline sepset_filter *umbrella_filter(void) {
    sepset_network *network = load("networks/umbrella.bif");
    sepset_pair pair = {0, 1};
    sepset_filter *filter;
    OK(sepset_filter_new(network, &pair, 1, NULL, &filter, NULL));
    sepset_network_free(network);
    return filter;
}

enum { ROOM_BEFORE, ROOM_NOW, HEARD, ROOMS = 20, SOUNDS = 4 };

/* A walk round a ring of rooms, which stays put with this probability. */
static inline const double *ring_walk(double staying) {
    static double table[ROOMS][ROOMS];
    for (int from = 0; from < ROOMS; from++) table[from][from] = staying, table[from][(from + 1) % ROOMS] = 1 - staying;
    return table[0];
}

/* It remembers its pair. No room ever makes the last sound. */
static inline sepset_network *ring_network(double staying) {
    static const char *const NAMES[] = {"room_before", "room", "heard"};
    static const sepset_pair PAIR = {ROOM_BEFORE, ROOM_NOW};
    char letters[ROOMS][2] = {{0}};
    const char *states[ROOMS];
    double sounds[ROOMS][SOUNDS] = {{0}};
    sepset_network *network;
    for (int room = 0; room < ROOMS; room++) {
        letters[room][0] = (char)('a' + room), states[room] = letters[room];
        sounds[room][0] = (1 + room % 5) / 8.0, sounds[room][1] = (1 + room % 7) / 32.0;
        sounds[room][2] = 1 - sounds[room][0] - sounds[room][1];
    }
    OK(sepset_network_new(&network));
    for (uint32_t at = 0, added; at < 3; at++)
        OK(sepset_network_add_variable(network, NAMES[at], states, at == HEARD ? SOUNDS : ROOMS, &added, NULL));
    OK(sepset_network_set_table(network, ROOM_NOW, &PAIR.previous, 1, ring_walk(staying), ROOMS * ROOMS, NULL));
    OK(sepset_network_set_table(network, HEARD, &PAIR.current, 1, sounds[0], ROOMS * SOUNDS, NULL));
    OK(sepset_network_set_pairs(network, &PAIR, 1, NULL));
    return network;
}

/* With the walk adjustable, and a lag of 3. */
static inline sepset_filter_model *ring_model(double staying) {
    sepset_network *network = ring_network(staying);
    sepset_compile_options hints = {.struct_size = sizeof hints, .adjustable = {FIRST_TWO + ROOM_NOW, 1}};
    sepset_filter_options options = {.struct_size = sizeof options, .compile = &hints, .lag = 3};
    sepset_filter_model *model;
    OK(sepset_filter_model_new(network, NULL, 0, &options, &model, NULL));
    sepset_network_free(network);
    return model;
}

/* Each agent has a state of HEARD, and may have a likelihood of ROOM_NOW. */
static inline sepset_crowd_options ring_crowd(size_t agents, size_t jobs) {
    sepset_crowd_options options;
    OK(sepset_crowd_options_init(&options, sizeof options));
    options.agents = agents, options.jobs = jobs;
    options.likelihoods = (sepset_variables){FIRST_TWO + ROOM_NOW, 1};
    return options;
}

static inline sepset_smoother *ring_smoother(const sepset_filter_model *model) {
    sepset_smoother_options options;
    sepset_smoother *smoother;
    OK(sepset_smoother_options_init(&options, sizeof options));
    options.likelihoods = (sepset_variables){FIRST_TWO + ROOM_NOW, 1};
    OK(sepset_smoother_new(model, &options, &smoother, NULL));
    return smoother;
}

#endif
