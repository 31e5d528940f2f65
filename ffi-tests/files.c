/* Loading and saving, with paths and with memory, and option structs of other sizes. */
#include "check.h"

static const char weights[] = "variable a { type discrete [2] { x, y }; }\nprobability (a) { table 1, 3; }";

static sepset_status load_weights(const sepset_load_options *options, sepset_error *error) {
    sepset_network *network = NULL;
    sepset_status status = sepset_network_load_memory(weights, strlen(weights), options, &network, error);
    CHECK((network != NULL) == (status == SEPSET_OK));
    sepset_network_free(network);
    return status;
}

static void options_and_errors(void) {
    struct {
        sepset_load_options known;
        uint64_t from_a_later_release;
    } options;
    sepset_error error;
    FAILS(load_weights(NULL, &error), SEPSET_PARSE_ERROR);
    CHECK(error.line == 2 && error.column == 19 && strstr(error.message, "sums to 4"));

    OK(sepset_load_options_init(&options.known, sizeof options));
    options.known.rescale_rows = 1;
    OK(load_weights(&options.known, &error));
    CHECK(error.status == SEPSET_OK && error.message[0] == '\0');
    options.from_a_later_release = 1;
    FAILS(load_weights(&options.known, NULL), SEPSET_INVALID_ARGUMENT);
    options.known.struct_size = offsetof(sepset_load_options, rescale_rows);
    FAILS(load_weights(&options.known, NULL), SEPSET_PARSE_ERROR);
    options.known.memory_limit = 10;
    FAILS(load_weights(&options.known, NULL), SEPSET_TOO_LARGE);
    options.known.struct_size = 0;
    FAILS(load_weights(&options.known, NULL), SEPSET_INVALID_ARGUMENT);
}

static void round_trip(const sepset_network *network, sepset_format format) {
    sepset_network *copy;
    char *text = NULL;
    FAILS(sepset_network_to_text(network, SEPSET_FORMAT_BY_EXTENSION, &text, NULL), SEPSET_INVALID_ARGUMENT);
    sepset_text_free(text);
    OK(sepset_network_to_text(network, format, &text, NULL));
    OK(sepset_network_load_memory(text, strlen(text), NULL, &copy, NULL));
    CHECK(sepset_network_arc_count(copy) == 8);
    sepset_network_free(copy);
    sepset_text_free(text);

    OK(sepset_network_save(network, getenv("SEPSET_SCRATCH"), format, NULL));
    OK(sepset_network_load(getenv("SEPSET_SCRATCH"), &copy, NULL));
    CHECK(sepset_network_arc_count(copy) == 8);
    sepset_network_free(copy);
}

int main(void) {
    sepset_network *network;
    uint32_t variables[8], states[8];
    size_t count;
    FAILS(sepset_network_load("missing.bif", &network, NULL), SEPSET_IO_ERROR);
    FAILS(sepset_network_load(NULL, &network, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_load("networks/asia.bif", NULL, NULL), SEPSET_INVALID_ARGUMENT);
    OK(sepset_network_load("networks/asia.bif", &network, NULL));
    options_and_errors();
    for (sepset_format format = SEPSET_FORMAT_BIF; format <= SEPSET_FORMAT_UAI; format++)
        round_trip(network, format);
    FAILS(sepset_network_save(network, getenv("SEPSET_SCRATCH"), 99, NULL), SEPSET_INVALID_ARGUMENT);
    FAILS(sepset_network_save(network, getenv("SEPSET_SCRATCH"), SEPSET_FORMAT_BY_EXTENSION, NULL),
          SEPSET_INVALID_ARGUMENT);
    OK(sepset_network_load_evidence_memory(network, "2 6 0 2 1", 9, variables, states, 8, &count, NULL));
    CHECK(count == 2 && variables[0] == 6 && states[0] == 0 && variables[1] == 2 && states[1] == 1);
    FAILS(sepset_network_load_evidence(network, "missing.evid", variables, states, 8, &count, NULL), SEPSET_IO_ERROR);
    sepset_network_free(network);
    return 0;
}
