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
        public Batch(Tree tree, int[]? columns = null, int[]? reads = null, int threads = 1, bool expectedCounts = false)
        {
            using var pins = new Pins();
            var options = new sepset_batch_options
            {
                struct_size = (nuint)sizeof(sepset_batch_options),
                columns = pins.Add(columns),
                reads = pins.Add(reads),
                threads = checked((uint)threads),
                expected_counts = expectedCounts ? 1u : 0u,
            };
            sepset_batch* made;
            sepset_error error;
            Own(tree.Alive(sepset_batch_new_with_error(tree.Raw, &options, &made, &error)), &made, &error);
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_batch* Raw => (sepset_batch*)Address;

        /// <summary>How many cells a case has.</summary>
        public int ColumnCount => (int)Alive(sepset_batch_column_count(Raw));

        /// <summary>How many numbers a case's marginals take.</summary>
        public int MarginalsLength => (int)Alive(sepset_batch_marginals_len(Raw));

        /// <summary>
        /// Answers rows of states or <see cref="Finding.Unobserved"/>, and returns how many are impossible.
        /// Those get zeros and minus infinity. An output that is empty is left out.
        /// </summary>
        public int Run(ReadOnlySpan<int> cases, int count, Span<double> marginals, Span<double> logEvidence = default)
        {
            CheckLengths(cases, count, default, logEvidence);
            nuint impossible;
            fixed (int* cells = cases)
            fixed (double* posteriors = marginals, logs = logEvidence)
            {
                Check(sepset_batch_run(Raw, (uint*)cells, (nuint)count, posteriors, (nuint)marginals.Length, logs, &impossible));
            }
            return (int)impossible;
        }

        /// <summary>Adds up the cases' expected counts, and returns how many are impossible. Empty weights are all 1.</summary>
        public int AddExpectedCounts(
            ReadOnlySpan<int> cases, int count, ReadOnlySpan<double> weights, Span<double> counts, Span<double> logEvidence = default)
        {
            CheckLengths(cases, count, weights, logEvidence);
            nuint impossible;
            fixed (int* cells = cases)
            fixed (double* each = weights, sums = counts, logs = logEvidence)
            {
                Check(sepset_batch_add_expected_counts(Raw, (uint*)cells, (nuint)count, each, sums, (nuint)counts.Length, logs, &impossible));
            }
            return (int)impossible;
        }

        private protected override void Free(void* handle) => sepset_batch_free((sepset_batch*)handle);

        // C takes these arrays without their lengths.
        private void CheckLengths(ReadOnlySpan<int> cases, int count, ReadOnlySpan<double> weights, Span<double> logEvidence)
        {
            bool tooFew = count < 0 || cases.Length < (long)count * ColumnCount || (!weights.IsEmpty && weights.Length < count);
            Check(tooFew ? SEPSET_INVALID_ARGUMENT : SEPSET_OK);
            Check(!logEvidence.IsEmpty && logEvidence.Length < count ? SEPSET_BUFFER_TOO_SMALL : SEPSET_OK);
        }
    }
}
