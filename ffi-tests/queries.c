/* The questions beyond marginals, on networks small enough to work out by hand. */
#include "check.h"

enum { BOX, FRUIT };
enum { FIRST, SECOND, SUM };

static sepset_engine *open_engine(const char *path, const sepset_compile_options *options) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    OK(sepset_network_load(path, &network, NULL));
    OK(sepset_tree_compile(network, options, &tree, NULL));
    OK(sepset_engine_new(tree, &engine));
    sepset_network_free(network);
    sepset_tree_free(tree);
    return engine;
}

static void fruit(void) {
    const uint32_t counted[] = {FRUIT};
    const sepset_variables set = {counted, 1};
    sepset_compile_options options;
    OK(sepset_compile_options_init(&options, sizeof options));
    options.sets = &set;
    options.set_count = 1;
    sepset_engine *engine = open_engine("networks/fruit.bif", &options);

    double box[2], out[8] = {0}, counts[] = {0, 3, 1}, negative[] = {0, -3, 1};
    OK(sepset_engine_observe(engine, FRUIT, 2));
    OK(sepset_engine_marginal(engine, BOX, box, 2));
    CLOSE(box[0], 0.25, 1e-12);
    OK(sepset_engine_sensitivity(engine, BOX, 0, out, 8));
    CLOSE(out[0], 0.75, 1e-12); /* p / (3 - 2p) at p = 1/2 */
    FAILS(sepset_engine_sensitivity(engine, BOX, 0, out, 7), SEPSET_BUFFER_TOO_SMALL);

    OK(sepset_engine_set_counts(engine, 0, counts, 3));
    FAILS(sepset_engine_marginal(engine, BOX, box, 2), SEPSET_IMPOSSIBLE_EVIDENCE);
    OK(sepset_engine_retract(engine, FRUIT));
    FAILS(sepset_engine_set_counts(engine, 1, counts, 3), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_engine_set_counts(engine, 0, counts, 2), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_set_counts(engine, 0, negative, 3), SEPSET_INVALID_ARGUMENT);
    OK(sepset_engine_marginal(engine, BOX, box, 2));
    CLOSE(box[0], 0.293269, 5e-7);
    memset(out, 0, sizeof out);
    OK(sepset_engine_add_expected_counts(engine, 1, out, 8));
    CLOSE(out[0], 4 * box[0], 1e-12);
    CLOSE(out[2 + 2], 0.25, 1e-12);
    OK(sepset_engine_retract_counts(engine));
    OK(sepset_engine_marginal(engine, BOX, box, 2));
    CLOSE(box[0], 0.5, 1e-12);
    sepset_engine_free(engine);
}

static void dice(void) {
    sepset_engine *engine = open_engine("networks/dice.bif", NULL);
    const uint32_t pair[] = {FIRST, SECOND}, twice[] = {FIRST, FIRST}, sum[] = {SUM};
    double joint[36], other[36], log_p, logs[9], nats[2];
    uint32_t states[27], ranked[2];
    size_t count;

    OK(sepset_engine_marginal_map(engine, sum, 1, states, 1, &log_p));
    CHECK(states[0] == 7 - 2);
    CLOSE(exp(log_p), 1.0 / 6, 1e-12);
    OK(sepset_engine_value_of_information(engine, FIRST, ranked, nats, 2, &count));
    CHECK(count == 2 && ranked[0] == SUM && nats[0] > 0.4);
    CLOSE(nats[1], 0, 1e-12);

    OK(sepset_engine_observe(engine, SUM, 9 - 2));
    OK(sepset_engine_joint(engine, pair, 2, joint, 36));
    OK(sepset_engine_joint_with_evidence(engine, pair, 2, other, 36));
    for (int cell = 0; cell < 36; cell++) {
        CLOSE(joint[cell], cell / 6 + cell % 6 + 2 == 9 ? 0.25 : 0, 1e-12);
        CLOSE(other[cell], joint[cell] / 9, 1e-12);
    }
    OK(sepset_engine_joint_of_any(engine, pair, 2, other, 36));
    CHECK(memcmp(joint, other, sizeof joint) == 0);
    FAILS(sepset_engine_joint(engine, pair, 2, joint, 35), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_engine_joint(engine, twice, 2, joint, 36), SEPSET_INVALID_ARGUMENT);

    OK(sepset_engine_mpe(engine, states, 3, &log_p));
    CHECK(states[FIRST] + states[SECOND] == 7 && states[SUM] == 7);
    CLOSE(exp(log_p), 1.0 / 36, 1e-12);
    FAILS(sepset_engine_mpe(engine, states, 3, NULL), SEPSET_INVALID_ARGUMENT);
    OK(sepset_engine_best_explanations(engine, 9, states, 27, logs, &count));
    CHECK(count == 4);
    CLOSE(logs[3], log_p, 1e-12);

    OK(sepset_engine_sample(engine, 9, 1, states, 27));
    for (int row = 0; row < 9; row++) CHECK(states[3 * row + FIRST] + states[3 * row + SECOND] == 7);
    OK(sepset_engine_sample_counts(engine, pair, 2, 4000, 1, other, 36));
    for (int cell = 0; cell < 36; cell++) CLOSE(other[cell], 4000 * joint[cell], 130);

    OK(sepset_engine_observe(engine, FIRST, 5));
    OK(sepset_engine_conflict(engine, &log_p));
    CLOSE(exp(log_p), (1.0 / 6) * (1.0 / 9) * 36, 1e-12);
    OK(sepset_engine_observe(engine, FIRST, 0));
    FAILS(sepset_engine_conflict(engine, &log_p), SEPSET_IMPOSSIBLE_EVIDENCE);
    OK(sepset_engine_marginal_given_others(engine, FIRST, other, 6));
    CHECK(other[0] == 0 && other[5] == 0.25);
    sepset_engine_free(engine);
}

static void hints(void) {
    const uint32_t first[] = {FIRST}, second[] = {SECOND};
    sepset_compile_options options;
    OK(sepset_compile_options_init(&options, sizeof options));
    options.reads.items = first, options.reads.count = 1;
    options.observes.items = second, options.observes.count = 1;
    sepset_engine *engine = open_engine("networks/dice.bif", &options);
    double out[23];
    uint32_t states[3];
    OK(sepset_engine_observe(engine, SECOND, 0));
    OK(sepset_engine_marginal(engine, FIRST, out, 6));
    CLOSE(out[0], 1.0 / 6, 1e-12);
    FAILS(sepset_engine_observe(engine, SUM, 0), SEPSET_NOT_COMPILED);
    FAILS(sepset_engine_marginal(engine, SUM, out, 11), SEPSET_NOT_COMPILED);
    FAILS(sepset_engine_marginals(engine, out, 23), SEPSET_NOT_COMPILED);
    FAILS(sepset_engine_mpe(engine, states, 3, out), SEPSET_NOT_COMPILED);
    sepset_engine_free(engine);
}

int main(void) {
    fruit();
    dice();
    hints();
    return 0;
}
