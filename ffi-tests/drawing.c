/* Each kind of picture, in both languages. */
#include "check.h"

int main(void) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_drawing *arcs, *moral, *cliques, *posteriors, *none = NULL;
    OK(sepset_network_load("networks/asia.bif", &network, NULL));
    OK(sepset_tree_compile(network, NULL, &tree, NULL));
    OK(sepset_engine_new(tree, &engine));
    OK(sepset_engine_observe(engine, 3, 0));
    OK(sepset_network_draw(network, &arcs));
    OK(sepset_network_draw_moral_graph(network, &moral));
    OK(sepset_tree_draw(tree, &cliques));
    OK(sepset_engine_draw(engine, &posteriors));

    OK(sepset_engine_observe(engine, 5, 1));
    FAILS(sepset_engine_draw(engine, &none), SEPSET_IMPOSSIBLE_EVIDENCE);
    FAILS(sepset_network_draw(NULL, &none), SEPSET_INVALID_ARGUMENT);
    CHECK(!none && !sepset_drawing_svg(NULL) && !sepset_drawing_dot(NULL));
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(network);

    CHECK(strstr(sepset_drawing_dot(arcs), "0 -> 1"));
    CHECK(strstr(sepset_drawing_dot(moral), "1 -- 3 [style=dashed"));
    CHECK(strstr(sepset_drawing_svg(cliques), ">8 entries<"));
    CHECK(strstr(sepset_drawing_svg(posteriors), ">90.9%<") && strstr(sepset_drawing_svg(posteriors), ">observed<"));
    sepset_drawing_free(arcs);
    sepset_drawing_free(moral);
    sepset_drawing_free(cliques);
    sepset_drawing_free(posteriors);
    return 0;
}
