/* Outputs that are uninitialised and just long enough, with a capacity of SIZE_MAX; and the calls that add a message. */
#include "check.h"

enum { VARIABLES = 8, SMOKE = 2, LUNG = 3, EITHER = 5 };

static void *exactly(size_t count, size_t size) {
    void *memory = malloc(count * size);
    CHECK(memory);
    return memory;
}

static void any_capacity_is_enough(const sepset_tree *tree, sepset_engine *engine) {
    const uint32_t pair[] = {SMOKE, LUNG};
    double *two = exactly(2, sizeof *two), *four = exactly(4, sizeof *four), *all = exactly(16, sizeof *all), log_p;
    uint32_t *states = exactly(VARIABLES, sizeof *states);
    sepset_batch *batch;
    OK(sepset_engine_marginal(engine, LUNG, two, SIZE_MAX));
    OK(sepset_engine_joint(engine, pair, 2, four, SIZE_MAX));
    CLOSE(two[0], 0.055, 1e-12);
    CLOSE(four[0] + four[2], 0.055, 1e-12);
    OK(sepset_engine_mpe(engine, states, SIZE_MAX, &log_p));
    CHECK(states[LUNG] == 1);
    OK(sepset_batch_new(tree, NULL, &batch));
    OK(sepset_batch_run(batch, states, 1, all, SIZE_MAX, NULL, NULL));
    CHECK(all[2 * LUNG + 1] == 1);
    OK(sepset_engine_marginals(engine, all, SIZE_MAX));
    CLOSE(all[2 * LUNG], 0.055, 1e-12);
    FAILS(sepset_engine_sample(engine, SIZE_MAX, 0, states, SIZE_MAX), SEPSET_BUFFER_TOO_SMALL);
    sepset_batch_free(batch);
    free(two), free(four), free(all), free(states);
}

static void failures_leave_outputs_alone(sepset_engine *engine) {
    const uint32_t pair[] = {SMOKE, LUNG};
    double out[16];
    size_t at;
    for (at = 0; at < COUNT(out); at++) out[at] = 7;
    OK(sepset_engine_observe(engine, LUNG, 0));
    OK(sepset_engine_observe(engine, EITHER, 1));
    FAILS(sepset_engine_marginal(engine, SMOKE, out, SIZE_MAX), SEPSET_IMPOSSIBLE_EVIDENCE);
    FAILS(sepset_engine_marginals(engine, out, SIZE_MAX), SEPSET_IMPOSSIBLE_EVIDENCE);
    FAILS(sepset_engine_joint(engine, pair, 2, out, SIZE_MAX), SEPSET_IMPOSSIBLE_EVIDENCE);
    for (at = 0; at < COUNT(out); at++) CHECK(out[at] == 7);
    OK(sepset_engine_retract_all(engine));
}

static void saved_bytes_bring_findings_back(sepset_engine *engine) {
    const size_t length = sepset_engine_saved_len(engine);
    uint8_t *bytes = exactly(length, 1);
    uint32_t state;
    OK(sepset_engine_observe(engine, SMOKE, 1));
    FAILS(sepset_engine_save(engine, bytes, length - 1), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_engine_save(engine, bytes, SIZE_MAX));
    OK(sepset_engine_retract_all(engine));
    FAILS(sepset_engine_restore(engine, bytes, length - 1), SEPSET_INVALID_ARGUMENT);
    OK(sepset_engine_restore(engine, bytes, length));
    OK(sepset_engine_observed(engine, SMOKE, &state));
    CHECK(state == 1);
    free(bytes);
}

static void messages(const sepset_tree *tree, sepset_engine *engine) {
    const uint32_t absent = 99, lung = LUNG;
    uint32_t state;
    double number;
    sepset_error error;
    FAILS(sepset_engine_new_with_error(tree, NULL, &error), SEPSET_INVALID_ARGUMENT);
    CHECK(strstr(error.message, "null"));
    FAILS(sepset_engine_marginal_map_with_error(engine, &absent, 1, &state, 1, &number, &error), SEPSET_OUT_OF_RANGE);
    CHECK(strstr(error.message, "variable 99"));
    FAILS(sepset_engine_sensitivity_with_error(engine, LUNG, 0, &number, 1, &error), SEPSET_BUFFER_TOO_SMALL);
    CHECK(strstr(error.message, "36 are needed"));
    FAILS(sepset_engine_sensitivity_with_error(NULL, LUNG, 0, &number, 1, &error), SEPSET_INVALID_ARGUMENT);
    CHECK(error.status == SEPSET_INVALID_ARGUMENT);
    OK(sepset_engine_marginal_map_with_error(engine, &lung, 1, &state, 1, &number, &error));
    CHECK(state == 1 && error.status == SEPSET_OK && !error.message[0]);
}

int main(void) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    OK(sepset_network_load("networks/asia.bif", &network, NULL));
    OK(sepset_tree_compile(network, NULL, &tree, NULL));
    OK(sepset_engine_new(tree, &engine));
    any_capacity_is_enough(tree, engine);
    failures_leave_outputs_alone(engine);
    messages(tree, engine);
    saved_bytes_bring_findings_back(engine);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(network);
    return 0;
}
