#include <stdio.h>
#include "sepset.h"

enum { SMOKE = 2, LUNG = 3, XRAY = 6, YES = 0 }; /* in the order of the file */

int main(void) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_error error;
    double lung[2];
    if (sepset_network_load("networks/asia.bif", &network, &error) ||
        sepset_tree_compile(network, NULL, &tree, &error))
        return fprintf(stderr, "%s\n", error.message), 1;
    if (sepset_engine_new(tree, &engine) ||
        sepset_engine_observe(engine, SMOKE, YES) ||
        sepset_engine_observe(engine, XRAY, YES) ||
        sepset_engine_marginal(engine, LUNG, lung, 2))
        return 1;
    printf("P(lung cancer) = %f\n", lung[YES]);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(network);
}
