/* A batch gives what an engine gives, flags impossible cases, and refuses misuse without writing. */
#include "check.h"

enum { FIRST, SECOND, SUM };
enum { CASES = 77, TABLES = 6 + 6 + 36 * 11 };

int main(void) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_batch *batch;
    OK(sepset_network_load("networks/dice.bif", &network, NULL));
    OK(sepset_tree_compile(network, NULL, &tree, NULL));
    OK(sepset_engine_new(tree, &engine));

    const uint32_t columns[] = {SUM, FIRST}, reads[] = {SECOND};
    sepset_batch_options options;
    OK(sepset_batch_options_init(&options, sizeof options));
    options.columns.items = columns, options.columns.count = 2;
    options.reads.items = reads, options.reads.count = 1;
    options.expected_counts = 1;
    OK(sepset_batch_new(tree, &options, &batch));
    CHECK(sepset_batch_column_count(batch) == 2 && sepset_batch_marginals_len(batch) == 6);
    CHECK(sepset_tree_tables_len(tree) == TABLES);

    static uint32_t cases[CASES][2];
    static double marginals[CASES][6], logs[CASES], counts[TABLES], expected_counts[TABLES];
    for (uint32_t row = 0; row < CASES; row++)
        cases[row][0] = row / 7, cases[row][1] = row % 7 == 6 ? SEPSET_UNOBSERVED : row % 7;
    size_t impossible;
    OK(sepset_batch_run(batch, *cases, CASES, *marginals, CASES * 6, logs, &impossible));
    CHECK(impossible == 66 - 36);
    for (size_t row = 0; row < CASES; row++) {
        double expected[6] = {0}, log_evidence = -INFINITY;
        OK(sepset_engine_retract_all(engine));
        OK(sepset_engine_observe(engine, SUM, cases[row][0]));
        if (cases[row][1] != SEPSET_UNOBSERVED) OK(sepset_engine_observe(engine, FIRST, cases[row][1]));
        if (sepset_engine_marginal(engine, SECOND, expected, 6) == SEPSET_OK) {
            OK(sepset_engine_log_evidence(engine, &log_evidence));
            OK(sepset_engine_add_expected_counts(engine, 1, expected_counts, TABLES));
        }
        CHECK(logs[row] == log_evidence || fabs(logs[row] - log_evidence) < 1e-12);
        for (int state = 0; state < 6; state++) CLOSE(marginals[row][state], expected[state], 1e-12);
    }
    OK(sepset_batch_add_expected_counts(batch, *cases, CASES, NULL, counts, TABLES, NULL, NULL));
    for (size_t entry = 0; entry < TABLES; entry++) CLOSE(counts[entry], expected_counts[entry], 1e-12);

    logs[0] = 1;
    FAILS(sepset_batch_run(NULL, *cases, CASES, NULL, 0, logs, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_batch_run(batch, NULL, CASES, NULL, 0, logs, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_batch_run(batch, *cases, CASES, *marginals, 6, logs, NULL), SEPSET_BUFFER_TOO_SMALL);
    cases[CASES - 1][1] = 6;
    FAILS(sepset_batch_run(batch, *cases, CASES, NULL, 0, logs, NULL), SEPSET_OUT_OF_RANGE);
    CHECK(logs[0] == 1);

    sepset_network_free(network);
    sepset_tree_free(tree);
    sepset_engine_free(engine);
    sepset_batch_free(batch);
    return 0;
}
