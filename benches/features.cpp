// The C++ and C columns of features.py, which describes the work and the protocol.
#include <ctime>
#include <functional>
#include <iostream>
#include <map>

#include "sepset.hpp"

using namespace sepset;
using Work = std::map<std::string, std::function<void()>>;

constexpr size_t CASES = 1000;

static void must(sepset_status status) {
    if (status) std::abort();
}

int main(int argc, char **argv) {
    if (argc != 3) return std::fputs("usage: features TARGET C|C++\n", stderr), 2;
    const uint32_t target = uint32_t(std::stoul(argv[1]));
    const Network network = *Network::load("network.bif");
    const uint32_t width = network.variable_count();
    std::vector<uint32_t> observed, states(CASES * width), cells(CASES * width, SEPSET_UNOBSERVED);
    Sampler sampler = *Sampler::create(network, 1);
    sampler.sample(CASES, states).check();
    for (uint32_t variable = 4; variable < width; variable += 5) observed.push_back(variable);
    for (size_t at = 4; at < cells.size(); at += 5) cells[at] = states[at];

    const std::vector<uint32_t> targets{target}, pair{network.parents(target)->front(), target};
    CompileOptions adjustable;
    adjustable.adjustable = variables(targets);
    const Tree tree = *Tree::compile(network);
    Engine engine = *Engine::create(tree), adaptive = *Engine::create(*Tree::compile(network, adjustable));
    Batch batch = *Batch::create(tree);
    Filter filter = *Filter::create(network, {{0, target}});
    std::vector<double> out(std::max(CASES * tree.marginals_len(), tree.tables_len())), table = *network.table(target);
    Network fitted = *network.clone();
    const Data data = *Data::load("cases.csv"), gaps = *Data::load("gaps.csv");
    SearchOptions greedy;
    greedy.search = SEPSET_SEARCH_GREEDY;
    FitOptions em;
    em.max_iterations = 3;
    PredictOptions predict;
    predict.targets = variables(targets);

    uint32_t turn = 0;
    auto each_finding = [&](auto use) {
        const uint32_t *row = &cells[turn % CASES * width];
        for (uint32_t variable : observed) use(variable, row[variable]);
    };
    auto enter = [&](auto &into) -> auto & {
        into.retract_all().check();
        each_finding([&](uint32_t variable, uint32_t state) { into.observe(variable, state).check(); });
        return into;
    };
    const Work in_cpp{
        {"Load", [&] { Network::load("network.bif").check(); }},
        {"Save", [&] { network.save("saved.bif").check(); }},
        {"Compile and propagate", [&] { Engine::create(*Tree::compile(network))->propagate().check(); }},
        {"All marginals", [&] { enter(engine).marginals(out).check(); }},
        {"Tick", [&] { engine.observe(4, turn % 2).check(), engine.marginal(target, out).check(); }},
        {"Batch", [&] { batch.run(cells, CASES, out).check(); }},
        {"Joint", [&] { enter(engine).joint(pair, out).check(); }},
        {"MPE", [&] { enter(engine).mpe(states).check(); }},
        {"10 best", [&] { enter(engine).best_explanations(10, states, out).check(); }},
        {"Marginal MAP", [&] { enter(engine).marginal_map({0, 1, 2}, states).check(); }},
        {"Posterior samples", [&] { enter(engine).sample(CASES, 0, states).check(); }},
        {"Conflict", [&] { enter(engine).conflict().check(); }},
        {"Value of information", [&] { enter(engine).value_of_information(target, states, out).check(); }},
        {"Sensitivity", [&] { enter(engine).sensitivity(target, 0, out).check(); }},
        {"Expected counts", [&] { enter(engine).add_expected_counts(1, out).check(); }},
        {"Replace a table",
         [&] { enter(adaptive).set_table(target, table).check(), adaptive.marginal(0, out).check(); }},
        {"Adapt", [&] { enter(adaptive).adapt().check(); }},
        {"Filter step", [&] { enter(filter).marginal(target, out).check(), filter.advance().check(); }},
        {"One-off query",
         [&] {
             std::vector<Finding> findings;
             each_finding([&](uint32_t variable, uint32_t state) { findings.push_back({variable, state, nullptr}); });
             network.posterior(targets, findings, out).check();
         }},
        {"d-separation", [&] { network.is_d_separated({0}, targets, observed).check(); }},
        {"Forward samples", [&] { sampler.sample(CASES, states).check(); }},
        {"Read CSV", [&] { Data::load("cases.csv").check(); }},
        {"Learn a structure", [&] { Network::learn(data).check(); }},
        {"Learn greedily", [&] { Network::learn(data, greedy).check(); }},
        {"Fit", [&] { fitted.fit(data).check(); }},
        {"EM", [&] { fitted.fit(gaps, em).check(); }},
        {"Predict", [&] { network.predict("gaps.csv", "out.csv", predict).check(); }},
        {"Filter a log", [&] { network.filter_log({{0, target}}, "log.csv", "out.csv").check(); }},
        {"Draw", [&] { network.draw()->svg(); }},
    };

    sepset_engine *raw = engine.get();
    auto enter_in_c = [&] {
        must(sepset_engine_retract_all(raw));
        each_finding([&](uint32_t variable, uint32_t state) { must(sepset_engine_observe(raw, variable, state)); });
        return raw;
    };
    const Work in_c{
        {"All marginals", [&] { must(sepset_engine_marginals(enter_in_c(), out.data(), out.size())); }},
        {"Tick",
         [&] {
             must(sepset_engine_observe(raw, 4, turn % 2));
             must(sepset_engine_marginal(raw, target, out.data(), out.size()));
         }},
        {"Batch",
         [&] { must(sepset_batch_run(batch.get(), cells.data(), CASES, out.data(), out.size(), nullptr, nullptr)); }},
        {"Joint", [&] { must(sepset_engine_joint(enter_in_c(), pair.data(), 2, out.data(), out.size())); }},
        {"MPE", [&] { must(sepset_engine_mpe(enter_in_c(), states.data(), states.size(), out.data())); }},
    };

    const Work &work = std::string(argv[2]) == "C" ? in_c : in_cpp;
    size_t calls;
    for (std::string feature; std::getline(std::cin >> calls >> std::ws, feature);) {
        auto found = work.find(feature);
        if (found == work.end()) {
            std::cout << "nan" << std::endl;
            continue;
        }
        enter(engine);
        const std::clock_t start = std::clock();
        for (; calls; calls--, turn++) found->second();
        std::cout << double(std::clock() - start) / CLOCKS_PER_SEC << std::endl;
    }
}
