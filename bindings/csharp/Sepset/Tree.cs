#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>How to compile. Null and zero mean the default.</summary>
    public sealed class CompileOptions
    {
        /// <summary>The only variables whose marginals will be read.</summary>
        public int[]? Reads { get; set; }

        /// <summary>The only variables that will get findings.</summary>
        public int[]? Observes { get; set; }

        /// <summary>Variables whose tables each engine may replace.</summary>
        public int[]? Adjustable { get; set; }

        /// <summary>Sets of variables that must share a clique, for <see cref="Engine.Joint"/>.</summary>
        public int[][]? Sets { get; set; }

        /// <summary>The most bytes that the tree and one engine may take together. 2 GiB by default.</summary>
        public ulong MemoryLimit { get; set; }

        /// <summary>How long to search for a good tree, as a multiple of the default.</summary>
        public double Effort { get; set; }

        internal unsafe sepset_compile_options ToNative(VariableLists lists)
        {
            sepset_variables[] sets = Array.ConvertAll(Sets ?? Array.Empty<int[]>(), lists.Add);
            return new sepset_compile_options
            {
                struct_size = (nuint)sizeof(sepset_compile_options),
                memory_limit = checked((nuint)MemoryLimit),
                effort = Effort,
                reads = lists.Add(Reads),
                observes = lists.Add(Observes),
                adjustable = lists.Add(Adjustable),
                sets = (sepset_variables*)lists.Pin(sets),
                set_count = (nuint)sets.Length,
            };
        }
    }

    /// <summary>A compiled network. It never changes, and any number of threads and engines may share it.</summary>
    public sealed unsafe class Tree : Handle
    {
        /// <summary>Compiles a network. Later edits to it do not reach the tree.</summary>
        public Tree(Network network, CompileOptions? options = null)
        {
            using var lists = new VariableLists();
            sepset_compile_options native = (options ?? new CompileOptions()).ToNative(lists);
            sepset_tree* made;
            sepset_error error;
            Check(network.Alive(sepset_tree_compile(network.Raw, &native, &made, &error)), &error);
            Address = made;
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_tree* Raw => (sepset_tree*)Address;

        /// <summary>How many numbers <see cref="Engine.Marginals"/> writes: the states of all variables together.</summary>
        public int MarginalsLength => (int)Alive(sepset_tree_marginals_len(Raw));

        /// <summary>The memory that each engine takes, outside the collector's heap.</summary>
        public long EngineBytes => (long)Alive(sepset_engine_bytes(Raw));

        private protected override void Free(void* handle) => sepset_tree_free((sepset_tree*)handle);
    }
}
