/* Answers cases on the network in the first argument. Each further argument is a case, as `variable=state` pairs
 * of indices. Prints a line for each: ln P(e), then every marginal. */
#include "../check.h"

int main(int argc, char **argv) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    OK(sepset_network_load(argv[1], &network, NULL));
    OK(sepset_tree_compile(network, NULL, &tree, NULL));
    OK(sepset_engine_new(tree, &engine));
    size_t length = sepset_tree_marginals_len(tree);
    double *marginals = malloc(length * sizeof *marginals), log_evidence;

    for (int index = 2; index < argc; index++) {
        unsigned variable, state;
        int used;
        OK(sepset_engine_retract_all(engine));
        for (char *rest = argv[index]; sscanf(rest, "%u=%u%n", &variable, &state, &used) == 2; rest += used)
            OK(sepset_engine_observe(engine, variable, state));
        OK(sepset_engine_propagate(engine));
        OK(sepset_engine_log_evidence(engine, &log_evidence));
        OK(sepset_engine_marginals(engine, marginals, length));
        printf("%.17g", log_evidence);
        for (size_t place = 0; place < length; place++)
            printf(" %.17g", marginals[place]);
        putchar('\n');
    }
    free(marginals);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(network);
    return 0;
}
