/* threads NETWORK EXPECTED.tsv [race]: many threads, each with its own handles on shared trees, and its
 * own range of one crowd.
 * With `race` they also share one engine, which a race detector must notice. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "models.h"

enum { THREADS = 6, MOST_FINDINGS = 8, MOST_ROWS = 200, ROOM = 256 };

typedef struct {
    uint32_t findings[MOST_FINDINGS][2], finding_count, variable, state;
    int is_marginal;
    double value;
} row;

static row rows[MOST_ROWS];
static size_t row_count;
static sepset_tree *tree, *dense;
static sepset_filter *original;
static sepset_engine *wrongly_shared;

static void find(const char *variable, const char *state, uint32_t *variable_out, uint32_t *state_out) {
    OK(sepset_network_variable(sepset_tree_network(tree), variable, variable_out, NULL));
    OK(sepset_network_state(sepset_tree_network(tree), *variable_out, state, state_out, NULL));
}

static void read_rows(const char *path) {
    static const char PUNCTUATION[] = "{}\":, \t\r\n";
    FILE *file = fopen(path, "r");
    char line[512], *word;
    CHECK(file && fgets(line, sizeof line, file));
    while (fgets(line, sizeof line, file)) {
        row *r = &rows[row_count++];
        CHECK(row_count < MOST_ROWS);
        for (word = strtok(line, PUNCTUATION); strcmp(word, "ln_p_evidence"); word = strtok(NULL, PUNCTUATION)) {
            uint32_t *finding = r->findings[r->finding_count];
            if ((r->is_marginal = !strcmp(word, "marginal"))) {
                word = strtok(NULL, PUNCTUATION);
                find(word, strtok(NULL, PUNCTUATION), &r->variable, &r->state);
                break;
            }
            CHECK(++r->finding_count < MOST_FINDINGS);
            find(word, strtok(NULL, PUNCTUATION), &finding[0], &finding[1]);
        }
        r->value = atof(strtok(NULL, PUNCTUATION));
    }
    CHECK(row_count > 0 && fclose(file) == 0);
}

static void check_row(sepset_engine *engine, const row *r) {
    double out[ROOM];
    uint32_t at;
    OK(sepset_engine_retract_all(engine));
    for (at = 0; at < r->finding_count; at++) OK(sepset_engine_observe(engine, r->findings[at][0], r->findings[at][1]));
    if (r->state % 2) OK(sepset_engine_propagate(engine));
    OK(r->is_marginal ? sepset_engine_marginal(engine, r->variable, out, ROOM) : sepset_engine_log_evidence(engine, out));
    CLOSE(out[r->state], r->value, 1e-12);
}

/* Uses an engine, a batch and a filter, and returns a sum that depends only on `number`. */
static double other_work(uint32_t number) {
    uint32_t one_case[4] = {SEPSET_UNOBSERVED, SEPSET_UNOBSERVED, SEPSET_UNOBSERVED, number % 2};
    double out[ROOM], logs[2];
    sepset_engine *engine;
    sepset_batch *batch;
    sepset_filter *filter;
    OK(sepset_engine_new(dense, &engine));
    OK(sepset_engine_observe(engine, 13 - number, number % 5));
    OK(sepset_engine_adapt(engine, 0.5));
    OK(sepset_engine_marginals(engine, out, ROOM));
    OK(sepset_batch_new(tree, NULL, &batch));
    CHECK(sepset_batch_column_count(batch) == COUNT(one_case));
    OK(sepset_batch_run(batch, one_case, 1, NULL, 0, &logs[0], NULL));
    OK(sepset_filter_clone(original, &filter));
    OK(sepset_filter_observe(filter, 2, number % 2));
    OK(sepset_filter_advance(filter));
    OK(sepset_filter_log_likelihood(filter, &logs[1]));
    sepset_filter_free(filter);
    sepset_batch_free(batch);
    sepset_engine_free(engine);
    return out[0] + logs[0] + logs[1];
}

enum { SHARE = 37, AGENTS = THREADS * SHARE, FRAMES = 5 };

static sepset_crowd *crowd;
static uint32_t heard[FRAMES][AGENTS];
static double rooms[AGENTS][ROOMS], rooms_alone[AGENTS][ROOMS];

/* Makes the crowd, and steps a copy of it on this thread. */
static void prepare_crowd(void) {
    sepset_crowd_options options = ring_crowd(AGENTS, THREADS);
    sepset_crowd *copy;
    uint64_t seed = 1;
    OK(sepset_crowd_new(ring_model(0.25), &options, &crowd, NULL));
    OK(sepset_crowd_clone(crowd, &copy, NULL));
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int agent = 0; agent < AGENTS; agent++) heard[frame][agent] = draw(&seed, SOUNDS);
        OK(sepset_crowd_step(copy, AGENTS, heard[frame], NULL, NULL, rooms_alone[0], SIZE_MAX, NULL, NULL));
    }
    sepset_crowd_free(copy);
}

static double alone[THREADS];

static void *work(void *expected) {
    uint32_t number = (uint32_t)((double *)expected - alone);
    sepset_engine *engine;
    size_t turn, first = number * SHARE;
    for (turn = 0; turn < FRAMES; turn++)
        OK(sepset_crowd_step_range(crowd, number, first, SHARE, &heard[turn][first], NULL, NULL, rooms[first], SIZE_MAX,
                                   NULL, NULL));
    OK(sepset_engine_new(tree, &engine));
    for (turn = 0; turn < 10 * row_count; turn++) check_row(engine, &rows[(turn + 7 * number) % row_count]);
    sepset_engine_free(engine);
    CHECK(other_work(number) == alone[number]);
    if (wrongly_shared) OK(sepset_engine_retract(wrongly_shared, 0));
    return NULL;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS];
    uint32_t at;
    CHECK(count >= 3);
    tree = compile(load(arguments[1]));
    dense = compile(dense_network());
    original = umbrella_filter();
    prepare_crowd();
    read_rows(arguments[2]);
    if (count > 3) OK(sepset_engine_new(tree, &wrongly_shared));
    for (at = 0; at < THREADS; at++) alone[at] = other_work(at);
    for (at = 0; at < THREADS; at++) CHECK(pthread_create(&threads[at], NULL, work, &alone[at]) == 0);
    for (at = 0; at < THREADS; at++) CHECK(pthread_join(threads[at], NULL) == 0);
    CHECK(memcmp(rooms, rooms_alone, sizeof rooms) == 0);
    return 0;
}
