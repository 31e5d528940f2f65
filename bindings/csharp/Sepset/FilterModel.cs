#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>A two-slice network with its pairs. It never changes, and threads, filters, crowds and smoothers may share it.</summary>
    public sealed unsafe class FilterModel : Handle
    {
        /// <summary>
        /// No pairs mean the network's own. Filters and crowds keep the named groups of paired variables apart, which is
        /// approximate. The lag is how many steps back <see cref="Filter.Smoothed"/> can look.
        /// </summary>
        public FilterModel(
            Network network, (int Previous, int Current)[]? pairs = null, CompileOptions? options = null, int[][]? groups = null, int lag = 0)
        {
            using var pins = new Pins();
            pairs ??= Array.Empty<(int, int)>();
            sepset_compile_options compile = (options ?? new CompileOptions()).ToNative(pins);
            var native = new sepset_filter_options
            {
                struct_size = (nuint)sizeof(sepset_filter_options),
                compile = &compile,
                groups = pins.Add(groups),
                group_count = (nuint)(groups?.Length ?? 0),
                lag = checked((nuint)lag),
            };
            sepset_filter_model* made;
            sepset_error error;
            int status = sepset_filter_model_new(network.Raw, pins.Add(pairs), (nuint)pairs.Length, &native, &made, &error);
            Own(network.Alive(status), &made, &error);
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_filter_model* Raw => (sepset_filter_model*)Address;

        /// <summary>How many pairs there are, and so how many states a path has at each step.</summary>
        public int PairCount => checked((int)Alive(sepset_filter_model_pair_count(Raw)));

        /// <summary>The numbers in a belief: one table for each of the <see cref="Groups"/>, its last variable fastest.</summary>
        public int BeliefLength => checked((int)Alive(sepset_filter_model_belief_len(Raw)));

        /// <summary>The current variables, in the groups that a belief keeps apart.</summary>
        public int[][] Groups()
        {
            int[][] groups = new int[Alive(sepset_filter_model_group_count(Raw))][];
            int[] group = new int[PairCount];
            for (int index = 0; index < groups.Length; index++)
            {
                nuint count;
                fixed (int* items = group)
                {
                    Check(sepset_filter_model_group(Raw, (nuint)index, (uint*)items, (nuint)group.Length, &count));
                }
                groups[index] = group.AsSpan(0, (int)count).ToArray();
            }
            return groups;
        }

        private protected override void Free(void* handle) => sepset_filter_model_free((sepset_filter_model*)handle);
    }
}
