/* reload LIBRARY THREADS: loads, uses and unloads the library many times, as an editor's hot reload does. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "../check.h"

#define CALL(function) (__extension__(__typeof__(function) *) dlsym(library, #function))
#undef OK
#define OK(call) CHECK((call) == SEPSET_OK)

static const char *path;
static uint32_t threads;

static void use(void *library) {
    static uint32_t cases[2000 * 8];
    static double numbers[2000];
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_batch *batch;
    sepset_batch_options batch_options;
    sepset_random_options large;

    OK(CALL(sepset_network_load)("networks/asia.bif", &network, NULL));
    OK(CALL(sepset_tree_compile)(network, NULL, &tree, NULL));
    OK(CALL(sepset_batch_options_init)(&batch_options, sizeof batch_options));
    batch_options.threads = threads;
    OK(CALL(sepset_batch_new)(tree, &batch_options, &batch));
    OK(CALL(sepset_batch_run)(batch, cases, COUNT(numbers), NULL, 0, numbers, NULL));
    CALL(sepset_batch_free)(batch);
    CALL(sepset_tree_free)(tree);
    CALL(sepset_network_free)(network);

    OK(CALL(sepset_random_options_init)(&large, sizeof large));
    large.variables = 16;
    large.max_parents = large.min_states = 5;
    OK(CALL(sepset_network_random)(&large, &network, NULL));
    OK(CALL(sepset_tree_compile)(network, NULL, &tree, NULL));
    OK(CALL(sepset_engine_new)(tree, &engine));
    OK(CALL(sepset_engine_set_threads)(engine, threads));
    OK(CALL(sepset_engine_observe)(engine, 15, 0));
    OK(CALL(sepset_engine_propagate)(engine));
    CALL(sepset_network_free)(network);
    CALL(sepset_tree_free)(tree);
    CALL(sepset_engine_free)(engine);
}

static void *reload(void *unused) {
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    use(library);
    CHECK(dlclose(library) == 0);
    CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    return unused;
}

/* A joined thread may stay listed for a moment. */
static int is_only_thread(void) {
    int attempt, entries = 0;
    for (attempt = 0; attempt < 1000 && entries != 3; attempt++) {
        DIR *tasks = opendir("/proc/self/task");
        for (entries = 0; readdir(tasks);) entries++;
        closedir(tasks);
        usleep(1000);
    }
    return entries == 3;
}

static pthread_key_t next_key(void) {
    pthread_key_t key;
    CHECK(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0);
    return key;
}

int main(int count, char **arguments) {
    pthread_key_t key = next_key();
    pthread_t host;
    size_t in_use = 0;
    int round;
    CHECK(count == 3);
    path = arguments[1];
    threads = (uint32_t)atoi(arguments[2]);
    mallopt(M_ARENA_MAX, 1);
    for (round = 0; round < 6; round++) {
        reload(NULL);
        /* A thread that used the library ends after it is gone, so no destructor may be left behind. */
        CHECK(pthread_create(&host, NULL, reload, NULL) == 0 && pthread_join(host, NULL) == 0);
        CHECK(is_only_thread() && next_key() == key);
        /* The loader keeps a little from the first rounds. */
        if (round == 2) in_use = mallinfo2().uordblks;
    }
    printf("%ld bytes more in use\n", (long)(mallinfo2().uordblks - in_use));
    return 0;
}
