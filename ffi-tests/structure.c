/* Questions about a network that need no tree, forward sampling and random networks. */
#include "check.h"

enum { COLD, FLU, FEVER };

static sepset_network *build(void) {
    static const char *const names[] = {"cold", "flu", "fever"}, *const states[] = {"no", "yes"};
    static const uint32_t causes[] = {COLD, FLU}, active[] = {1, 1};
    static const double strengths[] = {.4, .8};
    sepset_network *network;
    uint32_t index;
    OK(sepset_network_new(&network));
    for (size_t i = 0; i < COUNT(names); i++) OK(sepset_network_add_variable(network, names[i], states, 2, &index, NULL));
    OK(sepset_network_set_noisy_or(network, FEVER, 1, causes, active, strengths, 2, .1, NULL));
    FAILS(sepset_network_set_noisy_or(network, FEVER, 1, causes, active, strengths, 2, NAN, NULL), SEPSET_INVALID_NETWORK);
    return network;
}

static void check_questions(sepset_network *network) {
    const uint32_t cold = COLD, flu = FLU, fever = FEVER, all_but_fever[] = {1, 1, 0}, no = 0;
    const double effects[] = {1, 0, .5, .5}, leak[] = {1, 0};
    uint32_t answer, blanket[2];
    double value;
    sepset_network *treated;
    OK(sepset_network_log_probability(network, all_but_fever, 3, &value));
    CLOSE(exp(value), .25 * .9 * .6 * .2, 1e-15);
    FAILS(sepset_network_log_probability(network, all_but_fever, 2, &value), SEPSET_INVALID_ARGUMENT);
    OK(sepset_network_is_d_separated(network, &cold, 1, &flu, 1, NULL, 0, &answer));
    CHECK(answer == 1);
    OK(sepset_network_is_d_separated(network, &cold, 1, &flu, 1, &fever, 1, &answer));
    CHECK(answer == 0 && sepset_network_markov_blanket_count(network, COLD) == 2);
    OK(sepset_network_markov_blanket(network, COLD, blanket, 2));
    CHECK(blanket[0] == FLU && blanket[1] == FEVER);
    FAILS(sepset_network_markov_blanket(network, COLD, blanket, 1), SEPSET_BUFFER_TOO_SMALL);

    OK(sepset_network_intervene(network, &fever, &no, 1, &treated));
    CHECK(sepset_network_arc_count(treated) == 0 && sepset_network_arc_count(network) == 2);
    OK(sepset_network_set_noisy_max(treated, FEVER, &flu, 1, effects, 4, leak, 2, NULL));
    OK(sepset_network_log_probability(treated, all_but_fever, 3, &value));
    CLOSE(exp(value), .125, 1e-15);
    sepset_network_free(treated);
}

static void check_one_off(const sepset_network *network) {
    const uint32_t cold = COLD;
    const double doubt[] = {2, 0};
    const sepset_finding findings[] = {{FEVER, 1, NULL}, {FLU, 0, doubt}}, stray = {9, 0, doubt};
    sepset_query_options options;
    double posterior[2], log_evidence;
    OK(sepset_query_options_init(&options, sizeof options));
    for (options.method = 0; options.method <= SEPSET_METHOD_ENUMERATION; options.method++) {
        OK(sepset_network_posterior(network, &cold, 1, findings, 2, &options, posterior, 2, NULL));
        CLOSE(posterior[1], .46 / .56, 1e-12);
        OK(sepset_network_log_evidence(network, findings, 2, &options, &log_evidence, NULL));
        CLOSE(exp(log_evidence), .28, 1e-12);
    }
    FAILS(sepset_network_log_evidence(network, findings, 2, &options, &log_evidence, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_log_evidence(network, &stray, 1, NULL, &log_evidence, NULL), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_network_posterior(network, &cold, 1, NULL, 0, NULL, posterior, 1, NULL), SEPSET_BUFFER_TOO_SMALL);
}

static void check_counts(const sepset_network *network) {
    const uint32_t variables[] = {FEVER, COLD};
    const char *const named[] = {"yes", "no", "no", "no"}, *names[4];
    double counts[] = {3, 1}, table[4];
    size_t found;
    OK(sepset_network_counts_to_table(network, variables, 2, named, counts, 2, table, 4, NULL));
    CHECK(table[0] == 1 && table[1] == 0 && table[2] == 3 && table[3] == 0);
    FAILS(sepset_network_table_to_counts(network, variables, 2, table, 4, names, counts, 1, &found), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_network_table_to_counts(network, variables, 2, table, 4, names, counts, 2, &found));
    CHECK(found == 2 && counts[1] == 3 && !strcmp(names[2], "yes") && !strcmp(names[3], "no"));
}

static void check_sampling(sepset_network *network) {
    static uint32_t cases[3 * 10000];
    double fevers = 0;
    sepset_sampler *sampler;
    OK(sepset_sampler_new(network, 7, &sampler));
    sepset_network_free(network);
    FAILS(sepset_sampler_sample(sampler, 10001, cases, COUNT(cases)), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_sampler_sample(sampler, 10000, cases, COUNT(cases)));
    for (size_t i = FEVER; i < COUNT(cases); i += 3) fevers += cases[i];
    CLOSE(fevers / 10000, 1 - .9 * .8 * .6, .02);
    sepset_sampler_free(sampler);
}

static void check_random(void) {
    sepset_random_options options;
    sepset_network *network;
    OK(sepset_random_options_init(&options, sizeof options));
    options.variables = 30, options.max_parents = 1, options.min_states = 3;
    OK(sepset_network_random(&options, &network, NULL));
    CHECK(sepset_network_arc_count(network) == 29 && sepset_network_state_count(network, 29) == 3);
    OK(sepset_network_randomise_tables(network, .5, 1));
    FAILS(sepset_network_randomise_tables(network, -1, 1), SEPSET_INVALID_ARGUMENT);
    sepset_network_free(network);
}

int main(void) {
    sepset_network *network = build();
    check_questions(network);
    check_one_off(network);
    check_counts(network);
    check_sampling(network);
    check_random();
    return 0;
}
