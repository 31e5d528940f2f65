/* Filters, crowds and smoothers on a ring of rooms, beside the textbook recursions. */
#include "guest/models.h"

enum { STEPS = 6, AGENTS = 3, SILENCE = SOUNDS - 1, ROOM = 1 << 14 };

static const uint32_t LOG[STEPS] = {0, 2, SEPSET_UNOBSERVED, 1, 0, 2};
static double filtered[STEPS][ROOMS], smoothed[STEPS][ROOMS], sounds[ROOMS * SOUNDS], log_likelihood;
static double out[STEPS * ROOMS];
static uint8_t bytes[ROOM];
static sepset_filter_model *model;
static sepset_error error;

static double fit(int step, int room) { return LOG[step] == SEPSET_UNOBSERVED ? 1 : sounds[room * SOUNDS + LOG[step]]; }

static void work_out_by_hand(void) {
    double later[ROOMS], total = 1;
    OK(sepset_network_table(sepset_filter_model_network(model), HEARD, sounds, COUNT(sounds)));
    for (int step = 0; step < STEPS; step++) {
        double *now = filtered[step], sum = 0;
        for (int room = 0; room < ROOMS; room++) {
            int behind = (room + ROOMS - 1) % ROOMS;
            double prior = step ? 0.25 * filtered[step - 1][room] + 0.75 * filtered[step - 1][behind] : 1.0 / ROOMS;
            sum += now[room] = prior * fit(step, room);
        }
        for (int room = 0; room < ROOMS; room++) now[room] /= sum, later[room] = 1;
        total *= sum;
    }
    log_likelihood = log(total);
    for (int step = STEPS - 1; step >= 0; step--) {
        double weighted[ROOMS], sum = 0;
        for (int room = 0; room < ROOMS; room++) {
            sum += smoothed[step][room] = filtered[step][room] * later[room];
            weighted[room] = later[room] * fit(step, room);
        }
        for (int room = 0; room < ROOMS; room++) {
            smoothed[step][room] /= sum;
            later[room] = 0.25 * weighted[room] + 0.75 * weighted[(room + 1) % ROOMS];
        }
    }
}

static void same(const double *actual, const double *expected) {
    for (int room = 0; room < ROOMS; room++) CLOSE(actual[room], expected[room], 1e-12);
}

static void *aligned(char *memory) { return memory + -(uintptr_t)memory % SEPSET_ALIGNMENT; }

static void models_tell_their_pairs_and_groups(void) {
    sepset_network *network = ring_network(0.25);
    sepset_pair pair, wrong = {ROOM_BEFORE, HEARD};
    sepset_variables group = {&wrong.current, 1};
    sepset_filter_options options;
    sepset_filter_model *none = NULL;
    uint32_t variable;
    size_t count;
    OK(sepset_filter_model_pairs(model, &pair, 1));
    CHECK(pair.previous == ROOM_BEFORE && pair.current == ROOM_NOW && sepset_filter_model_belief_len(model) == ROOMS);
    OK(sepset_filter_model_group(model, 0, &variable, 1, &count));
    CHECK(count == 1 && variable == ROOM_NOW);
    FAILS(sepset_filter_model_group(model, 1, &variable, 1, &count), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_network_pairs(network, &pair, 0), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_network_set_pairs(network, &wrong, 1, NULL), SEPSET_INVALID_NETWORK);
    OK(sepset_filter_options_init(&options, sizeof options));
    options.groups = &group, options.group_count = 1;
    FAILS(sepset_filter_model_new(network, NULL, 0, &options, &none, &error), SEPSET_INVALID_NETWORK);
    CHECK(!none && strstr(error.message, "`heard`"));
    OK(sepset_network_set_pairs(network, NULL, 0, NULL));
    CHECK(sepset_network_pair_count(network) == 0);
    sepset_network_free(network);
}

static void filters_look_back_and_resume(void) {
    sepset_filter_model *reloaded = ring_model(0.5);
    sepset_filter *filter, *other;
    double belief[ROOMS] = {2}, table[ROOMS * ROOMS];
    size_t size;
    OK(sepset_filter_bytes(model, &size, NULL));
    char *memory = malloc(size + SEPSET_ALIGNMENT);
    FAILS(sepset_filter_init(model, aligned(memory), size - 1, &filter), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_filter_init(model, aligned(memory), size, &filter));
    for (int step = 0; step < STEPS; step++) {
        if (step) OK(sepset_filter_advance(filter));
        if (LOG[step] != SEPSET_UNOBSERVED) OK(sepset_filter_observe(filter, HEARD, LOG[step]));
    }
    size = sepset_filter_saved_len(filter);
    FAILS(sepset_filter_save(filter, bytes, size - 1), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_filter_save(filter, bytes, SIZE_MAX));
    OK(sepset_filter_reset(filter));
    FAILS(sepset_filter_restore(filter, bytes, size - 1), SEPSET_INVALID_ARGUMENT);
    OK(sepset_filter_restore(filter, bytes, size));
    CHECK(sepset_filter_history(filter) == 3 && sepset_filter_step(filter) == STEPS - 1);
    OK(sepset_filter_smoothed(filter, 3, ROOM_NOW, out, ROOMS));
    same(out, smoothed[STEPS - 4]);
    FAILS(sepset_filter_smoothed(filter, 4, ROOM_NOW, out, ROOMS), SEPSET_OUT_OF_RANGE);

    OK(sepset_filter_new_on(reloaded, &other, NULL));
    sepset_filter_model_free(reloaded);
    OK(sepset_filter_restore(other, bytes, size));
    OK(sepset_filter_belief(other, out, ROOMS));
    same(out, filtered[STEPS - 2]);
    OK(sepset_filter_retract_all(other));
    FAILS(sepset_filter_set_belief(other, belief, ROOMS - 1), SEPSET_INVALID_ARGUMENT);
    OK(sepset_filter_set_belief(other, belief, ROOMS));
    OK(sepset_filter_set_table(other, ROOM_NOW, ring_walk(0.125), ROOMS * ROOMS));
    OK(sepset_filter_marginal(other, ROOM_NOW, out, ROOMS));
    same(out, ring_walk(0.125));
    OK(sepset_filter_restore_table(other, ROOM_NOW));
    OK(sepset_filter_table(other, ROOM_NOW, table, COUNT(table)));
    same(table, ring_walk(0.5));
    sepset_filter_free(other);
    sepset_filter_release(filter);
    free(memory);
}

/* Agent 0 follows the log, 1 hears what cannot be, and 2 is left out. */
static void crowds_step_each_agent_by_itself(void) {
    static const uint8_t SKIPPED[AGENTS] = {0, 0, 1};
    sepset_crowd_options options = ring_crowd(AGENTS, 2);
    sepset_crowd *crowd, *copy;
    uint32_t heard[AGENTS] = {0, SILENCE, 0}, column;
    uint8_t flags[AGENTS];
    double number, soft[ROOMS] = {0, 3};
    size_t size, count;
    uint64_t steps;
    OK(sepset_crowd_bytes(model, &options, &size, NULL));
    char *memory = malloc(size + SEPSET_ALIGNMENT);
    OK(sepset_crowd_init(model, &options, aligned(memory), size, &crowd, NULL));
    OK(sepset_crowd_clone(crowd, &copy, NULL));
    OK(sepset_crowd_columns(crowd, &column, 1));
    CHECK(column == HEARD);
    for (int step = 0; step < STEPS; step++) {
        heard[0] = LOG[step], out[2 * ROOMS] = -1;
        OK(sepset_crowd_step(crowd, AGENTS, heard, NULL, SKIPPED, out, AGENTS * ROOMS, flags, &count));
        same(out, filtered[step]);
        CHECK(count == 1 && !flags[0] && flags[1] && !flags[2] && out[ROOMS] == 0 && out[2 * ROOMS] == -1);
    }
    FAILS(sepset_crowd_step(crowd, 2, heard, NULL, NULL, NULL, 0, NULL, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_crowd_step(crowd, AGENTS, NULL, NULL, NULL, NULL, 0, NULL, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_crowd_step(crowd, AGENTS, heard, NULL, NULL, out, 0, NULL, NULL), SEPSET_BUFFER_TOO_SMALL);
    FAILS(sepset_crowd_step_range(crowd, 2, 0, 1, heard, NULL, NULL, NULL, 0, NULL, NULL), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_crowd_step_range(crowd, 0, SIZE_MAX, 2, heard, NULL, NULL, NULL, 0, NULL, NULL), SEPSET_OUT_OF_RANGE);
    FAILS(sepset_crowd_step_range(NULL, 0, 0, 0, heard, NULL, NULL, NULL, 0, NULL, NULL), SEPSET_INVALID_ARGUMENT);
    OK(sepset_crowd_step_range(crowd, 1, 2, 1, heard, soft, NULL, NULL, 0, NULL, NULL));
    OK(sepset_crowd_marginal(crowd, 2, ROOM_NOW, out, ROOMS));
    CHECK(out[1] == 1);

    OK(sepset_crowd_save(crowd, bytes, ROOM));
    OK(sepset_crowd_restore(copy, bytes, sepset_crowd_saved_len(crowd)));
    OK(sepset_crowd_log_likelihood(copy, 0, &number));
    CLOSE(number, log_likelihood, 1e-12);
    OK(sepset_crowd_steps(copy, 1, &steps));
    CHECK(steps == 0);

    FAILS(sepset_crowd_add(crowd, &count), SEPSET_INVALID_ARGUMENT);
    OK(sepset_crowd_grow(crowd, 10, NULL));
    OK(sepset_crowd_add(crowd, &count));
    CHECK(count == AGENTS && sepset_crowd_rows(crowd) == AGENTS + 1 && sepset_crowd_capacity(crowd) == 10);
    OK(sepset_crowd_save_agent(copy, 0, bytes, ROOM));
    OK(sepset_crowd_restore_agent(crowd, AGENTS, bytes, sepset_crowd_saved_agent_len(copy)));
    OK(sepset_crowd_copy_agent(crowd, 1, AGENTS));
    OK(sepset_crowd_belief(crowd, 1, out, ROOMS));
    same(out, filtered[STEPS - 1]);
    OK(sepset_crowd_remove(crowd, 1));
    CHECK(sepset_crowd_contains(crowd, 0) && !sepset_crowd_contains(crowd, 1));
    FAILS(sepset_crowd_reset(crowd, 1), SEPSET_INVALID_ARGUMENT);
    OK(sepset_crowd_copy_from(crowd, copy));
    CHECK(sepset_crowd_rows(crowd) == AGENTS && sepset_crowd_contains(crowd, 1));
    sepset_crowd_free(copy);
    sepset_crowd_release(crowd);
    free(memory);
}

static int32_t visit(void *last, size_t step, const double *marginals, size_t length) {
    CHECK(length == ROOMS);
    same(marginals, smoothed[step]);
    return step == *(size_t *)last;
}

static void smoothers_answer_for_whole_logs(void) {
    static const uint32_t BROKEN[] = {0, 1, SILENCE};
    static double counts[ROOMS + ROOMS * ROOMS + ROOMS * SOUNDS], pinned[STEPS][ROOMS];
    sepset_sequence logs[] = {{STEPS, LOG, NULL}, {COUNT(BROKEN), BROKEN, NULL}}, soft = {STEPS, LOG, pinned[0]};
    sepset_smoother *smoother = ring_smoother(model);
    double number, best, each[2], weights[] = {2, 1}, moves = 0;
    uint32_t path[STEPS];
    size_t last = STEPS, impossible;
    OK(sepset_smoother_smooth(smoother, logs, out, COUNT(out), &number, NULL));
    CLOSE(number, log_likelihood, 1e-12);
    for (int step = 0; step < STEPS; step++) same(out + step * ROOMS, smoothed[step]);
    FAILS(sepset_smoother_smooth(smoother, logs, out, COUNT(out) - 1, NULL, NULL), SEPSET_BUFFER_TOO_SMALL);
    OK(sepset_smoother_smooth_each(smoother, logs, visit, &last, NULL, NULL));
    last = 2;
    FAILS(sepset_smoother_smooth_each(smoother, logs, visit, &last, NULL, NULL), SEPSET_CANCELLED);
    FAILS(sepset_smoother_smooth_each(smoother, logs, NULL, NULL, NULL, NULL), SEPSET_INVALID_ARGUMENT);

    /* Likelihoods that pin the path leave just its probability. */
    OK(sepset_smoother_path(smoother, logs, path, STEPS, &best, NULL));
    for (int step = 0; step < STEPS; step++) pinned[step][path[step]] = 1;
    OK(sepset_smoother_smooth(smoother, &soft, out, COUNT(out), &number, NULL));
    CLOSE(number, best, 1e-12);
    FAILS(sepset_smoother_path(smoother, logs + 1, path, STEPS, NULL, &error), SEPSET_IMPOSSIBLE_EVIDENCE);
    CHECK(sepset_smoother_impossible_step(smoother) == 2 && error.message[0]);

    CHECK(sepset_smoother_tables_len(smoother) == COUNT(counts));
    OK(sepset_smoother_add_expected_counts(smoother, logs, 2, weights, counts, COUNT(counts), each, &impossible, NULL));
    for (int entry = 0; entry < ROOMS * ROOMS; entry++) moves += counts[ROOMS + entry];
    CLOSE(moves, 2 * STEPS, 1e-12);
    CHECK(impossible == 1 && each[1] == -INFINITY);

    OK(sepset_smoother_set_table(smoother, ROOM_NOW, ring_walk(1), ROOMS * ROOMS));
    OK(sepset_smoother_path(smoother, logs, path, STEPS, NULL, NULL));
    CHECK(path[0] == path[STEPS - 1]);
    sepset_smoother_free(smoother);
}

static void batches_take_likelihoods(void) {
    static const uint32_t CASES[] = {0, 1};
    static const double SOFT[] = {1, 0, 0.25, 0.5};
    sepset_network *network = load("networks/umbrella.bif");
    sepset_batch_options options = {.struct_size = sizeof options, .expected_counts = 1};
    sepset_tree *tree = compile(network);
    sepset_batch *batch;
    sepset_engine *engine;
    double logs[2], again[2], expected, counts[10] = {0};
    options.columns = (sepset_variables){FIRST_TWO, 1}, options.likelihoods = (sepset_variables){FIRST_TWO + 1, 1};
    OK(sepset_batch_new(tree, &options, &batch));
    OK(sepset_engine_new(tree, &engine));
    OK(sepset_batch_run_with_likelihoods(batch, CASES, SOFT, 2, NULL, 0, logs, NULL));
    OK(sepset_batch_add_expected_counts_with_likelihoods(batch, CASES, SOFT, 2, NULL, counts, 10, again, NULL));
    for (int row = 0; row < 2; row++) {
        OK(sepset_engine_observe(engine, 0, CASES[row]));
        OK(sepset_engine_set_likelihood(engine, 1, SOFT + 2 * row, sepset_batch_likelihoods_len(batch)));
        OK(sepset_engine_log_evidence(engine, &expected));
        CLOSE(logs[row], expected, 1e-12);
        CLOSE(again[row], expected, 1e-12);
    }
    sepset_engine_free(engine);
    sepset_batch_free(batch);
    sepset_tree_free(tree);
    sepset_network_free(network);
}

int main(void) {
    model = ring_model(0.25);
    work_out_by_hand();
    models_tell_their_pairs_and_groups();
    filters_look_back_and_resume();
    crowds_step_each_agent_by_itself();
    smoothers_answer_for_whole_logs();
    batches_take_likelihoods();
    sepset_filter_model_free(model);
    return 0;
}
