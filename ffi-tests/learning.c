/* Data sets, t-cherry trees and fitted tables. */
#include "check.h"

/* b copies a, and c is independent of both. */
static const char csv[] = "id;a;b;c;n\n1;x;x;0;10\n2;x;x;1;30\n3;y;y;0;10\n4;y;y;1;30\n";

static int32_t stop_when_growing(void *calls, sepset_stage stage, double done) {
    CHECK(done >= 0 && done <= 1);
    ++*(int *)calls;
    return stage == SEPSET_STAGE_GROWING;
}

static sepset_data *read_data(void) {
    const char *const ignore[] = {"id"};
    const uint32_t pair[] = {0, 1};
    sepset_csv_options options;
    sepset_data *data;
    sepset_error error;
    double bits;
    FAILS(sepset_data_load_memory("a,b\n1\n2,3\n", 10, NULL, &data, &error), SEPSET_PARSE_ERROR);
    CHECK(error.line == 2);
    FAILS(sepset_data_load("no such file.csv", NULL, &data, NULL), SEPSET_IO_ERROR);
    OK(sepset_csv_options_init(&options, sizeof options));
    options.ignore = ignore, options.ignore_count = 1, options.weights = "n";
    OK(sepset_data_load_memory(csv, strlen(csv), &options, &data, NULL));
    CHECK(sepset_data_row_count(data) == 4 && sepset_data_column_count(data) == 3);
    CHECK(!strcmp(sepset_data_column_name(data, 2), "c") && !sepset_data_column_name(data, 3));
    OK(sepset_data_mutual_information(data, pair, 2, 0, &bits));
    CLOSE(bits, 1, 1e-12);
    return data;
}

static sepset_network *learn_step_by_step(const sepset_data *data) {
    sepset_search_options options;
    sepset_cherry_tree *low, *high, *thin;
    sepset_network *network;
    uint32_t set[3];
    uint8_t matrix[9];
    size_t size;
    int calls = 0;
    OK(sepset_search_options_init(&options, sizeof options));
    options.order = 2, options.search = SEPSET_SEARCH_GREEDY, options.smooth = SEPSET_NO_SMOOTHING;
    OK(sepset_cherry_tree_learn(data, &options, &low, NULL));
    CHECK(sepset_cherry_tree_clique_count(low) == 2);
    CLOSE(sepset_cherry_tree_weight(low), 1, 1e-12);
    OK(sepset_cherry_tree_clique(low, 0, set, 3, &size));
    CHECK(size == 2 && set[0] == 0 && set[1] == 1);
    OK(sepset_cherry_tree_separator(low, 0, set, 3, &size));
    CHECK(size == 1 && set[0] == 0);
    FAILS(sepset_cherry_tree_separator(low, 1, set, 3, &size), SEPSET_OUT_OF_RANGE);

    options.progress = stop_when_growing, options.context = &calls;
    FAILS(sepset_cherry_tree_learn(data, &options, &high, NULL), SEPSET_CANCELLED);
    CHECK(calls > 1);
    options.progress = NULL, options.order = 3, options.raise = low;
    OK(sepset_cherry_tree_learn(data, &options, &high, NULL));
    CHECK(sepset_cherry_tree_clique_count(high) == 1);

    OK(sepset_cherry_tree_thin(high, data, .05, 0, &thin, NULL));
    OK(sepset_cherry_tree_adjacency_matrix(thin, matrix, 9));
    CHECK(!memcmp(matrix, "\0\1\0\1\0\0\0\0\0", 9));
    OK(sepset_cherry_tree_to_network(thin, data, 1, &network, NULL));
    sepset_cherry_tree_free(low), sepset_cherry_tree_free(high), sepset_cherry_tree_free(thin);
    return network;
}

static void check_fitting(sepset_network *network, const sepset_data *data) {
    const double best = 80 * (log(.5) + .25 * log(.25) + .75 * log(.75));
    double counts[8] = {0}, log_likelihood;
    sepset_fit_options options;
    sepset_fit fit;
    sepset_score score;
    CHECK(sepset_network_tables_len(network) == 8);
    OK(sepset_network_add_expected_counts(network, data, counts, 8, &log_likelihood, NULL));
    CLOSE(log_likelihood, 80 * log(.125), 1e-9);
    OK(sepset_network_set_tables_from_counts(network, counts, 8, 0));
    OK(sepset_network_score(network, data, &score, NULL));
    CLOSE(score.log_likelihood, best, 1e-9);

    OK(sepset_fit_options_init(&options, sizeof options));
    options.smooth = SEPSET_NO_SMOOTHING;
    OK(sepset_network_fit(network, data, &options, &fit, NULL));
    CLOSE(fit.score.bic, best - 2 * log(80), 1e-9);
    CHECK(fit.converged && fit.iterations == 0 && fit.score.parameters == 4);
}

static void check_arrays(sepset_network *network) {
    const char *const states[] = {"x", "y"};
    const uint32_t cells[] = {0, SEPSET_UNOBSERVED, 1, 1, 1, 0};
    const double weights[] = {1, 2, 3};
    sepset_fit fit;
    sepset_data *data;
    OK(sepset_data_new(3, &data));
    OK(sepset_data_add_column(data, "a", states, 2, cells, 3, NULL));
    FAILS(sepset_data_add_column(data, "b", states, 2, cells, 2, NULL), SEPSET_INVALID_ARGUMENT);
    OK(sepset_data_set_weights(data, weights, 3));
    CHECK(sepset_data_missing_count(data) == 1 && sepset_data_column_count(data) == 1);
    sepset_data_free(data);

    OK(sepset_data_from_cases(network, cells, 6, &data, NULL));
    OK(sepset_network_fit(network, data, NULL, &fit, NULL));
    CHECK(sepset_data_row_count(data) == 2 && fit.score.missing_cells == 1 && fit.iterations > 0);
    sepset_data_free(data);
}

/* The answers replace the cases, which a finished file may safely do. */
static void check_predicting(const sepset_network *network) {
    const char *path = getenv("SEPSET_SCRATCH");
    const uint32_t target = 1;
    char text[100] = {0};
    sepset_predict_options options;
    sepset_predictions summary;
    FILE *file = fopen(path, "w");
    CHECK(file && fputs("a,c\ny,?\n", file) >= 0 && !fclose(file));
    OK(sepset_predict_options_init(&options, sizeof options));
    options.targets = (sepset_variables){&target, 1};
    OK(sepset_network_predict(network, path, path, &options, &summary, NULL));
    CHECK(summary.rows == 1 && summary.impossible_rows == 0);
    CHECK((file = fopen(path, "r")) && fread(text, 1, sizeof text - 1, file) && !fclose(file));
    CHECK(strstr(text, "a,c,best(b),P(b=x),P(b=y),ln P(e)\ny,?,y,0.0,1.0,-0.693147") == text);
}

/* A refused log is left whole, even where it is also the output. */
static void check_filtering_a_log(void) {
    const char *path = getenv("SEPSET_SCRATCH");
    char text[300] = {0};
    size_t unknown;
    sepset_pair pair;
    sepset_log_options options;
    sepset_network *network;
    FILE *file = fopen(path, "w");
    CHECK(file && fputs("day,rain\n1,yes\n,\n3,no\n", file) >= 0 && !fclose(file));
    OK(sepset_network_load("networks/umbrella.bif", &network, NULL));
    OK(sepset_network_variable(network, "rain_before", &pair.previous, NULL));
    OK(sepset_network_variable(network, "rain", &pair.current, NULL));
    FAILS(sepset_network_filter_log(network, &pair, 1, path, path, NULL, NULL, NULL), SEPSET_PARSE_ERROR);
    OK(sepset_log_options_init(&options, sizeof options));
    options.empty_rows = SEPSET_EMPTY_ROWS_STEP;
    OK(sepset_network_filter_log(network, &pair, 1, path, path, &options, &unknown, NULL));
    CHECK((file = fopen(path, "r")) && fread(text, 1, sizeof text - 1, file) && !fclose(file));
    CHECK(unknown == 1 && strstr(text, "\n1,yes,1.0,0.0,") && strstr(text, "\n,,0.7"));
    sepset_network_free(network);
}

/* The same two sequences, from a file, from memory and from arrays. */
static void check_sequences(void) {
    const char *path = getenv("SEPSET_SCRATCH"), *csv = "town,umbrella\nOslo,yes\nLima,no\nOslo,yes\n";
    const uint32_t states[] = {0, 1, 0}, towns[] = {7, 3, 7};
    char text[300] = {0};
    uint32_t umbrella;
    sepset_pair pair;
    sepset_log_options options;
    sepset_log *logs[3];
    sepset_score scores[3];
    sepset_fit fit;
    sepset_network *network;
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(csv, file) >= 0 && !fclose(file));
    OK(sepset_network_load("networks/umbrella.bif", &network, NULL));
    OK(sepset_network_variable(network, "rain_before", &pair.previous, NULL));
    OK(sepset_network_variable(network, "rain", &pair.current, NULL));
    OK(sepset_network_variable(network, "umbrella", &umbrella, NULL));
    OK(sepset_log_options_init(&options, sizeof options));
    options.sequence = "town";
    OK(sepset_log_load(network, path, &options, &logs[0], NULL));
    OK(sepset_log_load_memory(network, csv, strlen(csv), &options, &logs[1], NULL));
    OK(sepset_log_new(network, &umbrella, 1, states, 3, towns, &logs[2], NULL));
    for (int i = 0; i < 3; i++) {
        OK(sepset_network_score_log(network, &pair, 1, logs[i], &scores[i], NULL));
        CHECK(scores[i].log_likelihood == scores[0].log_likelihood);
    }
    OK(sepset_network_path_log(network, &pair, 1, path, path, &options, NULL, NULL));
    OK(sepset_network_smooth_log(network, &pair, 1, path, path, &options, NULL, NULL));
    CHECK((file = fopen(path, "r")) && fread(text, 1, sizeof text - 1, file) && !fclose(file));
    CHECK(strstr(text, "best(rain),P(rain=yes)") && strstr(text, "\nOslo,yes,yes,0.9") && strstr(text, "\nLima,no,no,0.1"));
    OK(sepset_network_fit_log(network, &pair, 1, logs[0], NULL, &fit, NULL));
    CHECK(fit.converged && fit.score.log_likelihood > scores[0].log_likelihood);
    for (int i = 0; i < 3; i++) sepset_log_free(logs[i]);
    sepset_network_free(network);
}

int main(void) {
    sepset_data *data = read_data();
    sepset_network *network = learn_step_by_step(data);
    check_fitting(network, data);
    check_predicting(network);
    check_arrays(network);
    sepset_network_free(network);

    OK(sepset_network_learn(data, NULL, &network, NULL, NULL));
    CHECK(sepset_network_arc_count(network) == 3);
    sepset_network_free(network);
    sepset_data_free(data);
    check_filtering_a_log();
    check_sequences();
    return 0;
}
