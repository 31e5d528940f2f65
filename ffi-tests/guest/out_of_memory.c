/* Makes large handles with less and less room. Each call must succeed or give a status, and never abort. */
#define _GNU_SOURCE
#include <malloc.h>
#include <sys/resource.h>

#include "models.h"

enum { ROOTS = 20, MEGABYTE = 1 << 20 };

static uint32_t roots[ROOTS];

/* Every two roots have a child, so one clique holds them all. */
static sepset_network *tangle(void) {
    static const char *const STATES[] = {"a", "b"};
    static const double TABLE[] = {0.1, 0.9, 0.4, 0.6, 0.7, 0.3, 0.2, 0.8};
    sepset_network *network;
    uint32_t pair[2], child;
    char name[32];
    OK(sepset_network_new(&network));
    for (pair[1] = 0; pair[1] < ROOTS; pair[1]++) {
        sprintf(name, "r%u", pair[1]);
        OK(sepset_network_add_variable(network, name, STATES, 2, &roots[pair[1]], NULL));
    }
    for (pair[1] = 0; pair[1] < ROOTS; pair[1]++) {
        for (pair[0] = 0; pair[0] < pair[1]; pair[0]++) {
            sprintf(name, "c%u_%u", pair[0], pair[1]);
            OK(sepset_network_add_variable(network, name, STATES, 2, &child, NULL));
            OK(sepset_network_set_table(network, child, pair, 2, TABLE, COUNT(TABLE), NULL));
        }
    }
    return network;
}

/* Lets the address space grow by this much at most. */
static void leave_room(size_t megabytes) {
    struct rlimit limit;
    unsigned long pages;
    FILE *status = fopen("/proc/self/statm", "r");
    CHECK(status && fscanf(status, "%lu", &pages) == 1 && fclose(status) == 0);
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = pages * 4096 + megabytes * MEGABYTE;
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
}

/* Repeats a call with ever more room until it succeeds. It must have been refused at least once. */
#define SQUEEZE(call)                                                     \
    do {                                                                  \
        size_t room = 4;                                                  \
        sepset_status outcome;                                            \
        while (leave_room(room), (outcome = (call)) == SEPSET_OUT_OF_MEMORY) room *= 2; \
        OK(outcome);                                                      \
        CHECK(room > 4);                                                  \
        leave_room(4096);                                                 \
    } while (0)

int main(void) {
    sepset_network *network;
    sepset_variables set = {roots, ROOTS};
    sepset_pair pairs[ROOTS];
    sepset_compile_options options;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_batch *batch;
    sepset_filter *filter, *clone;
    sepset_filter_model *model;
    sepset_crowd *crowd;
    sepset_crowd_options many = ring_crowd(100000, 1);
    uint32_t at, links[ROOTS - 1];
    mallopt(M_MMAP_THRESHOLD, 1 << 16);
    network = tangle();
    OK(sepset_compile_options_init(&options, sizeof options));
    options.effort = 0.001;
    options.sets = &set;
    options.set_count = 1;
    SQUEEZE(sepset_tree_compile(network, &options, &tree, NULL));
    SQUEEZE(sepset_engine_new(tree, &engine));
    SQUEEZE(sepset_batch_new(tree, NULL, &batch));
    OK(sepset_engine_propagate(engine));

    for (at = 0; at < ROOTS; at++) pairs[at].previous = pairs[at].current = at;
    options.set_count = 0;
    options.reads = set;
    /* Findings on the child of each root and the next make the belief one table. */
    for (at = 1; at < ROOTS; at++) links[at - 1] = ROOTS + at * (at + 1) / 2 - 1;
    options.observes = (sepset_variables){links, ROOTS - 1};
    SQUEEZE(sepset_filter_new(network, pairs, ROOTS, &options, &filter, NULL));
    SQUEEZE(sepset_filter_clone(filter, &clone));
    OK(sepset_filter_advance(clone));

    model = ring_model(0.25);
    SQUEEZE(sepset_crowd_new(model, &many, &crowd, NULL));
    SQUEEZE(sepset_crowd_grow(crowd, 2 * many.agents, NULL));
    return 0;
}
