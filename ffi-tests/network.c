/* Builds a network, reads it back, and misuses each call. */
#include "check.h"

static const char *const two[] = {"yes", "no"}, *const three[] = {"none", "some", "heavy"};
static const double crop_table[] = {.9, .1, .6, .4, .35, .65, .7, .3, .15, .85, .55, .45};
enum { CROP, SOIL, RAIN };

static sepset_network *build(void) {
    sepset_network *network;
    uint32_t index, parents[] = {SOIL, RAIN};
    OK(sepset_network_new(&network));
    OK(sepset_network_add_variable(network, "crop", two, 2, &index, NULL));
    OK(sepset_network_add_variable(network, "soil", two, 2, &index, NULL));
    OK(sepset_network_add_variable(network, "rain", three, 3, &index, NULL));
    CHECK(index == RAIN);
    OK(sepset_network_set_table(network, CROP, parents, 2, crop_table, 12, NULL));
    return network;
}

static void check_content(const sepset_network *network) {
    uint32_t index, list[3], states[] = {1, 2};
    uint8_t matrix[9];
    double values[12];
    CHECK(sepset_network_variable_count(network) == 3 && sepset_network_arc_count(network) == 2);
    CHECK(sepset_network_state_count(network, RAIN) == 3 && !sepset_network_is_markov(network));
    CHECK(!strcmp(sepset_network_variable_name(network, SOIL), "soil"));
    CHECK(!strcmp(sepset_network_state_name(network, RAIN, 2), "heavy"));
    OK(sepset_network_variable(network, "rain", &index, NULL));
    CHECK(index == RAIN);
    OK(sepset_network_state(network, RAIN, "some", &index, NULL));
    CHECK(index == 1);
    OK(sepset_network_parents(network, CROP, list, 3));
    CHECK(sepset_network_parent_count(network, CROP) == 2 && list[0] == SOIL && list[1] == RAIN);
    OK(sepset_network_children(network, RAIN, list, 3));
    CHECK(sepset_network_child_count(network, RAIN) == 1 && list[0] == CROP);
    OK(sepset_network_ancestors(network, CROP, list, 3));
    CHECK(sepset_network_ancestor_count(network, CROP) == 2 && list[0] == SOIL && list[1] == RAIN);
    OK(sepset_network_topological_order(network, list, 3));
    CHECK(list[0] == SOIL && list[1] == RAIN && list[2] == CROP);
    OK(sepset_network_adjacency_matrix(network, matrix, 9));
    CHECK(!memcmp(matrix, "\0\0\0\1\0\0\1\0\0", 9));
    OK(sepset_network_table(network, CROP, values, 12));
    CHECK(sepset_network_table_len(network, CROP) == 12 && !memcmp(values, crop_table, sizeof values));
    OK(sepset_network_row(network, CROP, states, 2, values, 2));
    CHECK(values[0] == .55 && values[1] == .45);
}

static void misuse(sepset_network *network) {
    sepset_error error;
    const char *const broken[] = {"a", NULL};
    uint32_t index = 77, crop = CROP, unknown = 3;
    double halves[] = {.5, .5, .5, .5}, bad[] = {.5, .4}, value = -1;
    FAILS(sepset_network_new(NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_add_variable(NULL, "x", two, 2, &index, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_add_variable(network, "x", two, 2, NULL, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_add_variable(network, "x", broken, 2, &index, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_add_variable(network, "\xff", two, 2, &index, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_add_variable(network, "soil", two, 2, &index, NULL), SEPSET_INVALID_NETWORK);
    FAILS(sepset_network_set_table(network, SOIL, &unknown, 1, halves, 4, NULL), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_network_set_table(network, SOIL, NULL, 0, bad, 2, NULL), SEPSET_INVALID_NETWORK);
    FAILS(sepset_network_set_table(network, SOIL, &crop, 1, halves, 4, &error), SEPSET_INVALID_NETWORK);
    CHECK(error.status == SEPSET_INVALID_NETWORK && strstr(error.message, "cycle"));
    FAILS(sepset_network_variable(network, "rian", &index, &error), SEPSET_UNKNOWN_NAME);
    CHECK(strstr(error.message, "`rain`"));
    FAILS(sepset_network_state(network, 3, "yes", &index, NULL), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_network_parents(network, CROP, &index, 1), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_network_table(network, CROP, &value, 1), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_network_table(network, CROP, NULL, 12), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_table(network, UINT32_MAX, &value, 1), SEPSET_OUT_OF_RANGE);
    CHECK(index == 77 && value == -1);
    CHECK(!sepset_network_variable_count(NULL) && !sepset_network_state_count(network, 3));
    CHECK(!sepset_network_variable_name(network, 3) && !sepset_network_state_name(network, SOIL, 2));
    sepset_network_free(NULL);
}

static void markov(void) {
    sepset_network *network;
    uint32_t index;
    double weights[] = {2, 6}, values[2];
    OK(sepset_network_new_markov(&network));
    OK(sepset_network_add_variable(network, "spin", two, 2, &index, NULL));
    OK(sepset_network_add_factor(network, &index, 1, weights, 2, NULL));
    CHECK(sepset_network_is_markov(network) && sepset_network_factor_count(network) == 1);
    CHECK(sepset_network_factor_scope_len(network, 0) == 1 && sepset_network_factor_len(network, 0) == 2);
    OK(sepset_network_factor_scope(network, 0, &index, 1));
    OK(sepset_network_factor_values(network, 0, values, 2));
    CHECK(index == 0 && values[1] == 6);
    FAILS(sepset_network_table(network, 0, values, 2), SEPSET_INVALID_NETWORK);
    sepset_network_free(network);
}

int main(void) {
    sepset_network *network = build(), *copy;
    CHECK(sepset_abi_version() == SEPSET_ABI_VERSION && strchr(sepset_version(), '.'));
    misuse(network);
    OK(sepset_network_clone(network, &copy));
    sepset_network_free(network);
    check_content(copy);
    sepset_network_free(copy);
    markov();
    return 0;
}
