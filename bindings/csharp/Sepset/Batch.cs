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
        public Batch(Tree tree, int[]? columns = null, int[]? reads = null, int threads = 1)
        {
            using var lists = new VariableLists();
            var options = new sepset_batch_options
            {
                struct_size = (nuint)sizeof(sepset_batch_options),
                columns = lists.Add(columns),
                reads = lists.Add(reads),
                threads = checked((uint)threads),
            };
            sepset_batch* made;
            Check(tree.Alive(sepset_batch_new(tree.Raw, &options, &made)));
            Address = made;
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
        public int Run(ReadOnlySpan<int> cases, Span<double> marginals, Span<double> logEvidence = default)
        {
            int columns = ColumnCount;
            if (columns == 0 || cases.Length % columns != 0)
            {
                throw new ArgumentException("The cases must be whole rows, of one column or more.", nameof(cases));
            }
            int count = cases.Length / columns;
            if (!logEvidence.IsEmpty && logEvidence.Length < count)
            {
                throw new SepsetException(SEPSET_BUFFER_TOO_SMALL);
            }
            nuint impossible;
            fixed (int* cells = cases)
            fixed (double* posteriors = marginals, logs = logEvidence)
            {
                Check(sepset_batch_run(Raw, (uint*)cells, (nuint)count, posteriors, (nuint)marginals.Length, logs, &impossible));
            }
            return (int)impossible;
        }

        private protected override void Free(void* handle) => sepset_batch_free((sepset_batch*)handle);
    }
}
