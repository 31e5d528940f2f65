/* Ten thousand guards, updated in one call per frame. A guard is only a row of what it has noticed, and the batch
 * works in memory that the game supplies. Run it from the top of the repository. */
#include <stdio.h>
#include <stdlib.h>

#include "sepset.h"

enum { GUARDS = 10000, FRAMES = 10, SENSES = 3, INTRUDER_STATES = 3, NEAR = 2 };

static uint32_t noticed[GUARDS * SENSES];
static double beliefs[GUARDS * INTRUDER_STATES];

#define REQUIRE(call)                                                           \
    do {                                                                        \
        sepset_status status = (call);                                          \
        if (status != SEPSET_OK)                                                \
            return fprintf(stderr, "%s\n", sepset_status_string(status)), 1;    \
    } while (0)

int main(void) {
    static const char *const SENSE_NAMES[SENSES] = {"dog", "noise", "sight"};
    uint32_t senses[SENSES], intruder;
    sepset_network *network;
    sepset_tree *tree;
    sepset_batch *batch;
    sepset_batch_options options;
    size_t size;

    REQUIRE(sepset_network_load("networks/guard.bif", &network, NULL));
    REQUIRE(sepset_network_variable(network, "intruder", &intruder, NULL));
    for (int sense = 0; sense < SENSES; sense++)
        REQUIRE(sepset_network_variable(network, SENSE_NAMES[sense], &senses[sense], NULL));
    REQUIRE(sepset_tree_compile(network, NULL, &tree, NULL));

    /* Each row has a column per sense, and gets back the belief about the intruder. */
    REQUIRE(sepset_batch_options_init(&options, sizeof options));
    options.columns = (sepset_variables){senses, SENSES};
    options.reads = (sepset_variables){&intruder, 1};
    REQUIRE(sepset_batch_bytes(tree, &options, &size));
    char *memory = malloc(size + SEPSET_ALIGNMENT);
    REQUIRE(memory ? SEPSET_OK : SEPSET_OUT_OF_MEMORY);
    REQUIRE(sepset_batch_init(tree, &options, memory + -(uintptr_t)memory % SEPSET_ALIGNMENT, size, &batch));

    for (int cell = 0; cell < GUARDS * SENSES; cell++)
        noticed[cell] = SEPSET_UNOBSERVED;
    for (int frame = 0; frame < FRAMES; frame++) {
        int alarmed = 0;
        for (int event = 0; event < GUARDS / 4; event++) {
            int cell = rand() % (GUARDS * SENSES);
            noticed[cell] = (uint32_t)rand() % sepset_network_state_count(network, senses[cell % SENSES]);
        }
        REQUIRE(sepset_batch_run(batch, noticed, GUARDS, beliefs, GUARDS * INTRUDER_STATES, NULL, NULL));
        for (int guard = 0; guard < GUARDS; guard++)
            alarmed += beliefs[guard * INTRUDER_STATES + NEAR] > 0.5;
        printf("frame %d: %d of %d guards raise the alarm\n", frame, alarmed, GUARDS);
    }

    sepset_batch_release(batch);
    free(memory);
    sepset_tree_free(tree);
    sepset_network_free(network);
    return 0;
}
