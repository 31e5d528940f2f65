/* Caller's memory, copies, adjustable tables and filters. */
#define _POSIX_C_SOURCE 200809L
#include "guest/models.h"

enum { BEFORE, RAIN, UMBRELLA };

static char *aligned(size_t size) {
    void *memory;
    CHECK(posix_memalign(&memory, SEPSET_ALIGNMENT, size) == 0);
    return memory;
}

static double chance(sepset_engine *engine, uint32_t variable) {
    double marginal[2];
    OK(sepset_engine_marginal(engine, variable, marginal, 2));
    return marginal[0];
}

static void in_callers_memory(const sepset_network *network) {
    static const uint32_t CASE[] = {SEPSET_UNOBSERVED, SEPSET_UNOBSERVED, 0};
    sepset_tree *tree = compile(network), *other = compile(network);
    size_t size = sepset_engine_bytes(tree), batch_size;
    char *memory = aligned(size), *batch_memory;
    sepset_engine *engine = NULL, *branch, *stranger;
    sepset_batch *batch;
    double marginals[6];
    FAILS(sepset_engine_init(tree, memory, size - 1, &engine), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_engine_init(tree, NULL, size, &engine), SEPSET_INVALID_ARGUMENT);
    OK(sepset_batch_bytes(tree, NULL, &batch_size));
    batch_memory = aligned(batch_size + size + 8);
    FAILS(sepset_engine_init(tree, batch_memory + 8, size, &engine), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_batch_init(tree, NULL, batch_memory, batch_size - 1, &batch), SEPSET_BUFFER_TOO_SMALL);
    CHECK(!engine);
    OK(sepset_engine_init(tree, memory, size, &engine));
    OK(sepset_batch_init(tree, NULL, batch_memory, batch_size, &batch));
    OK(sepset_engine_new(tree, &branch));
    OK(sepset_engine_new(other, &stranger));
    sepset_tree_free(tree);
    sepset_tree_free(other);

    OK(sepset_engine_observe(engine, UMBRELLA, 0));
    OK(sepset_batch_run(batch, CASE, 1, marginals, 6, NULL, NULL));
    CLOSE(chance(engine, RAIN), 0.357 / 0.415, 1e-12);
    CLOSE(marginals[2], 0.357 / 0.415, 1e-12);
    OK(sepset_engine_copy_from(branch, engine));
    OK(sepset_engine_observe(engine, RAIN, 1));
    CHECK(chance(engine, RAIN) == 0);
    OK(sepset_engine_copy_from(engine, branch));
    CLOSE(chance(engine, RAIN), 0.357 / 0.415, 1e-12);
    FAILS(sepset_engine_copy_from(engine, stranger), SEPSET_INVALID_ARGUMENT);

    sepset_engine_release(engine);
    sepset_batch_release(batch);
    sepset_engine_free(branch);
    sepset_engine_free(stranger);
    free(memory);
    free(batch_memory);
}

static void adjustable_tables(const sepset_network *network) {
    static const double CERTAIN[] = {1, 0, 0, 1}, WRONG[] = {1, 0, 0.5, 0.4}, THREE = 3;
    sepset_tree *tree = compile(network);
    sepset_engine *engine;
    double table[4], cases[2];
    uint32_t forced;
    OK(sepset_engine_new(tree, &engine));
    OK(sepset_engine_set_table(engine, RAIN, CERTAIN, 4));
    FAILS(sepset_engine_set_table(engine, RAIN, WRONG, 4), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_set_table(engine, UMBRELLA, CERTAIN, 4), SEPSET_NOT_COMPILED);
    CLOSE(chance(engine, RAIN), 0.4, 1e-12);

    OK(sepset_engine_intervene(engine, RAIN, 0));
    OK(sepset_engine_intervention(engine, RAIN, &forced));
    CHECK(forced == 0);
    CLOSE(chance(engine, BEFORE), 0.4, 1e-12);
    CLOSE(chance(engine, UMBRELLA), 0.85, 1e-12);
    OK(sepset_engine_lift_intervention(engine, RAIN));
    CLOSE(chance(engine, RAIN), 0.4, 1e-12);

    OK(sepset_engine_restore_table(engine, RAIN));
    OK(sepset_engine_set_experience(engine, RAIN, &THREE, 1));
    OK(sepset_engine_observe(engine, BEFORE, 0));
    OK(sepset_engine_observe(engine, RAIN, 1));
    OK(sepset_engine_adapt(engine, 1.0));
    OK(sepset_engine_table(engine, RAIN, table, 4));
    OK(sepset_engine_experience(engine, RAIN, cases, 2));
    CLOSE(table[0], 0.75 * 3 / 4, 1e-12);
    CLOSE(cases[0], 4.0, 1e-12);
    CHECK(table[2] == 0.2 && cases[1] == 3);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
}

static void filtering(const sepset_network *network) {
    sepset_pair pair = {BEFORE, RAIN}, swapped = {RAIN, BEFORE};
    sepset_filter *filter = umbrella_filter(), *saved;
    sepset_network *unrolled;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_error error;
    uint32_t at[6][3], step;
    double out[2], expected;
    FAILS(sepset_filter_new(network, &swapped, 1, NULL, &saved, &error), SEPSET_INVALID_NETWORK);
    CHECK(strstr(error.message, "(previous, current)"));
    FAILS(sepset_network_unroll(network, &pair, 1, 6, &unrolled, at[0], 17, NULL), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_network_unroll(network, &pair, 1, 6, &unrolled, at[0], 18, NULL));
    tree = compile(unrolled);
    OK(sepset_engine_new(tree, &engine));
    OK(sepset_filter_clone(filter, &saved));
    for (step = 0; step < 4; step++) {
        OK(sepset_filter_observe(filter, UMBRELLA, step / 2));
        OK(sepset_engine_observe(engine, at[step][UMBRELLA], step / 2));
        OK(sepset_filter_marginal(filter, RAIN, out, 2));
        CLOSE(out[0], chance(engine, at[step][RAIN]), 1e-12);
        OK(sepset_filter_predict(filter, 2, RAIN, out, 2));
        CLOSE(out[0], chance(engine, at[step + 2][RAIN]), 1e-12);
        OK(sepset_filter_advance(filter));
    }
    OK(sepset_filter_copy_from(saved, filter));
    OK(sepset_filter_reset(filter));
    OK(sepset_filter_log_likelihood(saved, out));
    OK(sepset_engine_log_evidence(engine, &expected));
    CLOSE(out[0], expected, 1e-12);
    CHECK(sepset_filter_step(saved) == 4 && sepset_filter_step(filter) == 0);
    sepset_filter_free(filter);
    sepset_filter_free(saved);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(unrolled);
}

int main(void) {
    sepset_network *network = load("networks/umbrella.bif");
    in_callers_memory(network);
    adjustable_tables(network);
    filtering(network);
    sepset_network_free(network);
    return 0;
}
