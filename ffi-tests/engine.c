/* The main job on the chest clinic, and each way to misuse it. */
#include "check.h"

enum { ASIA, TUB, SMOKE, LUNG, BRONC, EITHER, XRAY, DYSP, VARIABLES };
enum { YES, NO };

static double chance(sepset_engine *engine, uint32_t variable) {
    double marginal[2];
    OK(sepset_engine_marginal(engine, variable, marginal, 2));
    return marginal[YES];
}

static void check_patient(sepset_engine *engine) {
    CLOSE(chance(engine, TUB), 0.075266, 5e-7);
    CLOSE(chance(engine, LUNG), 0.723714, 5e-7);
    CLOSE(chance(engine, BRONC), 0.713706, 5e-7);
}

static void misuse(sepset_engine *engine) {
    double out[16] = {-1}, bad[][2] = {{NAN, 1}, {-1, 1}, {INFINITY, 1}}, good[] = {1, 2, 3};
    FAILS(sepset_engine_observe(NULL, ASIA, YES), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_rule_out(NULL, ASIA, YES), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_set_likelihood(NULL, ASIA, good, 2), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_retract(NULL, ASIA), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_retract_all(NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_propagate(NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_marginal(NULL, ASIA, out, 2), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_marginals(NULL, out, 16), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_log_evidence(NULL, out), SEPSET_INVALID_ARGUMENT);

    FAILS(sepset_engine_observe(engine, VARIABLES, YES), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_engine_observe(engine, SMOKE, 2), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_engine_rule_out(engine, SMOKE, UINT32_MAX), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_engine_set_likelihood(engine, VARIABLES, good, 2), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_engine_retract(engine, VARIABLES), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_engine_marginal(engine, VARIABLES, out, 2), SEPSET_OUT_OF_RANGE);

    FAILS(sepset_engine_marginal(engine, ASIA, out, 1), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_engine_marginals(engine, out, 15), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_engine_marginal(engine, ASIA, NULL, 2), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_marginals(engine, NULL, 16), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_log_evidence(engine, NULL), SEPSET_INVALID_ARGUMENT);

    FAILS(sepset_engine_set_likelihood(engine, SMOKE, NULL, 2), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_set_likelihood(engine, SMOKE, good, 3), SEPSET_INVALID_ARGUMENT);
    for (size_t index = 0; index < COUNT(bad); index++)
        FAILS(sepset_engine_set_likelihood(engine, SMOKE, bad[index], 2), SEPSET_INVALID_ARGUMENT);
    CHECK(out[0] == -1);
}

static void impossible(sepset_engine *engine) {
    double out[2] = {-1, -1};
    OK(sepset_engine_observe(engine, LUNG, YES));
    OK(sepset_engine_rule_out(engine, EITHER, YES));
    for (uint32_t variable = 0; variable < VARIABLES; variable++)
        FAILS(sepset_engine_marginal(engine, variable, out, 2), SEPSET_IMPOSSIBLE_EVIDENCE);
    FAILS(sepset_engine_propagate(engine), SEPSET_IMPOSSIBLE_EVIDENCE);
    FAILS(sepset_engine_log_evidence(engine, out), SEPSET_IMPOSSIBLE_EVIDENCE);
    CHECK(out[0] == -1 && out[1] == -1);
    OK(sepset_engine_retract(engine, LUNG));
    OK(sepset_engine_retract(engine, EITHER));
}

static sepset_engine *open_clinic(void) {
    sepset_network *network;
    sepset_tree *tree = NULL;
    sepset_engine *engine = NULL;
    sepset_compile_options options;
    sepset_error error;
    OK(sepset_network_load("networks/asia.bif", &network, NULL));
    OK(sepset_compile_options_init(&options, sizeof options));
    options.memory_limit = 100;
    FAILS(sepset_tree_compile(network, &options, &tree, &error), SEPSET_MEMORY_LIMIT);
    CHECK(strstr(error.message, "needs"));
    FAILS(sepset_tree_compile(NULL, NULL, &tree, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_tree_compile(network, NULL, NULL, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_engine_new(NULL, &engine), SEPSET_INVALID_ARGUMENT);
    CHECK(!tree && !engine);
    OK(sepset_tree_compile(network, NULL, &tree, NULL));
    sepset_network_free(network);
    FAILS(sepset_engine_new(tree, NULL), SEPSET_INVALID_ARGUMENT);
    OK(sepset_engine_new(tree, &engine));
    sepset_tree_free(tree);
    return engine;
}

int main(void) {
    sepset_engine *engine = open_clinic();
    double weights[] = {3, 1}, log_evidence;
    OK(sepset_engine_set_likelihood(engine, SMOKE, weights, 2));
    CLOSE(chance(engine, SMOKE), 0.75, 1e-15);
    OK(sepset_engine_log_evidence(engine, &log_evidence));
    CLOSE(log_evidence, log(2), 1e-15);

    OK(sepset_engine_observe(engine, SMOKE, YES));
    OK(sepset_engine_observe(engine, XRAY, YES));
    OK(sepset_engine_observe(engine, DYSP, YES));
    check_patient(engine);
    misuse(engine);
    check_patient(engine);
    impossible(engine);
    check_patient(engine);
    sepset_engine_free(engine);
    sepset_engine_free(NULL);
    sepset_tree_free(NULL);
    return 0;
}
