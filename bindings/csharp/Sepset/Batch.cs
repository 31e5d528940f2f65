#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>Answers many cases in one call. It serves one thread at a time, and its methods make no garbage.</summary>
    public sealed unsafe class Batch : Handle
    {
        /// <summary>Each case has a state for each of the columns. Null means all variables that the tree allows.</summary>
        public Batch(
            Tree tree, int[]? columns = null, int[]? reads = null, int threads = 1, bool expectedCounts = false, int[]? likelihoods = null)
        {
            using var pins = new Pins();
            var options = new sepset_batch_options
            {
                struct_size = (nuint)sizeof(sepset_batch_options),
                columns = pins.Add(columns),
                reads = pins.Add(reads),
                threads = checked((uint)threads),
                expected_counts = expectedCounts ? 1u : 0u,
                likelihoods = pins.Add(likelihoods),
            };
            sepset_batch* made;
            sepset_error error;
            Own(tree.Alive(sepset_batch_new_with_error(tree.Raw, &options, &made, &error)), &made, &error);
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_batch* Raw => (sepset_batch*)Address;

        /// <summary>How many cells a case has.</summary>
        public int ColumnCount => (int)Alive(sepset_batch_column_count(Raw));

        /// <summary>How many weights a case's likelihoods take.</summary>
        public int LikelihoodsLength => checked((int)Alive(sepset_batch_likelihoods_len(Raw)));

        /// <summary>How many numbers a case's marginals take.</summary>
        public int MarginalsLength => (int)Alive(sepset_batch_marginals_len(Raw));

        /// <summary>
        /// Answers rows of states or <see cref="Finding.Unobserved"/>, and returns how many are impossible.
        /// Those get zeros and minus infinity. Empty likelihoods and outputs are left out.
        /// </summary>
        public int Run(
            ReadOnlySpan<int> cases, int count, Span<double> marginals, Span<double> logEvidence = default,
            ReadOnlySpan<double> likelihoods = default)
        {
            CheckLengths(cases, likelihoods, count, default, logEvidence);
            nuint impossible;
            fixed (int* cells = cases)
            fixed (double* soft = likelihoods, posteriors = marginals, logs = logEvidence)
            {
                Check(sepset_batch_run_with_likelihoods(
                    Raw, (uint*)cells, soft, (nuint)count, posteriors, (nuint)marginals.Length, logs, &impossible));
            }
            return (int)impossible;
        }

        /// <summary>Adds up the cases' expected counts, and returns how many are impossible. Empty weights are all 1.</summary>
        public int AddExpectedCounts(
            ReadOnlySpan<int> cases, int count, ReadOnlySpan<double> weights, Span<double> counts, Span<double> logEvidence = default,
            ReadOnlySpan<double> likelihoods = default)
        {
            CheckLengths(cases, likelihoods, count, weights, logEvidence);
            nuint impossible;
            fixed (int* cells = cases)
            fixed (double* soft = likelihoods, each = weights, sums = counts, logs = logEvidence)
            {
                Check(sepset_batch_add_expected_counts_with_likelihoods(
                    Raw, (uint*)cells, soft, (nuint)count, each, sums, (nuint)counts.Length, logs, &impossible));
            }
            return (int)impossible;
        }

        private protected override void Free(void* handle) => sepset_batch_free((sepset_batch*)handle);

        private void CheckLengths(
            ReadOnlySpan<int> cases, ReadOnlySpan<double> likelihoods, int count, ReadOnlySpan<double> weights, Span<double> logEvidence)
        {
            CheckRows(cases.Length, count, ColumnCount);
            CheckRowsOrNone(likelihoods.Length, count, LikelihoodsLength);
            CheckRowsOrNone(weights.Length, count, 1);
            CheckRowsOrNone(logEvidence.Length, count, 1, SEPSET_BUFFER_TOO_SMALL);
        }
    }
}
