// Times a case through sepset.h and through sepset.hpp: retract, observe, then ln P(e) and every marginal.
//
//   cargo build --release
//   c++ -O2 -std=c++17 benches/cpp_beside_c.cpp -Iinclude target/release/libsepset.a -o target/cpp_beside_c
//   target/cpp_beside_c $SEPSET_SHARED/networks/alarm.bif.gz $SEPSET_SHARED/workloads/alarm.*.txt
#include <chrono>
#include <fstream>
#include <sstream>

#include "sepset.hpp"

using Cases = std::vector<std::vector<sepset_finding>>;

constexpr size_t ROUNDS = 2001;

static Cases read_cases(const char *path) {
    Cases cases;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        auto &findings = cases.emplace_back();
        sepset_finding finding{};
        for (char sign; words >> finding.variable >> sign >> finding.state;) findings.push_back(finding);
    }
    return cases;
}

static double in_c(sepset_engine *engine, const Cases &cases, double *marginals, size_t length) {
    double total = 0, log_evidence;
    for (const auto &findings : cases) {
        if (sepset_engine_retract_all(engine)) std::abort();
        for (const auto &finding : findings)
            if (sepset_engine_observe(engine, finding.variable, finding.state)) std::abort();
        if (sepset_engine_marginals(engine, marginals, length) || sepset_engine_log_evidence(engine, &log_evidence))
            std::abort();
        total += log_evidence + marginals[0];
    }
    return total;
}

static double in_cpp(sepset::Engine &engine, const Cases &cases, std::vector<double> &marginals) {
    double total = 0;
    for (const auto &findings : cases) {
        engine.retract_all().check();
        for (const auto &finding : findings) engine.observe(finding.variable, finding.state).check();
        engine.marginals(marginals).check();
        total += engine.log_evidence().value() + marginals[0];
    }
    return total;
}

static double median(std::vector<double> &values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

int main(int argc, char **argv) {
    if (argc < 3) return std::fputs("usage: cpp_beside_c NETWORK WORKLOAD...\n", stderr), 2;
    auto tree = sepset::Tree::compile(sepset::Network::load(argv[1]).value()).value();
    auto engine = sepset::Engine::create(tree).value();
    std::vector<double> marginals(tree.marginals_len());
    std::puts("C ns\tC++ ns\tratio\tworkload");
    for (int index = 2; index < argc; index++) {
        const Cases cases = read_cases(argv[index]);
        if (cases.empty()) return std::fprintf(stderr, "%s holds no cases\n", argv[index]), 1;
        std::vector<double> times[2], ratios;
        // The two take turns to go first, in rounds short enough that most escape interruption.
        for (size_t round = 0; round < ROUNDS; round++) {
            double totals[2];
            for (size_t side : {round % 2, 1 - round % 2}) {
                auto start = std::chrono::steady_clock::now();
                totals[side] = side ? in_cpp(engine, cases, marginals)
                                    : in_c(engine.get(), cases, marginals.data(), marginals.size());
                std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
                times[side].push_back(time.count() / double(cases.size()));
            }
            if (totals[0] != totals[1]) return std::fputs("the answers differ\n", stderr), 1;
            ratios.push_back(times[1].back() / times[0].back());
        }
        std::printf("%.0f\t%.0f\t%.3f\t%s\n", median(times[0]), median(times[1]), median(ratios), argv[index]);
    }
}
