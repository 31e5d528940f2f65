#nullable enable
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>What to do with values of a column that differ only in letter case.</summary>
    public enum LetterCase
    {
        Ask = (int)SEPSET_LETTER_CASE_ASK,
        Merge = (int)SEPSET_LETTER_CASE_MERGE,
        Keep = (int)SEPSET_LETTER_CASE_KEEP,
    }

    /// <summary>What to make of an empty row in a log.</summary>
    public enum EmptyRows
    {
        Ask = (int)SEPSET_EMPTY_ROWS_ASK,
        Skip = (int)SEPSET_EMPTY_ROWS_SKIP,
        Step = (int)SEPSET_EMPTY_ROWS_STEP,
    }

    /// <summary>The method that looks for a t-cherry tree.</summary>
    public enum Search
    {
        Regrow = (int)SEPSET_SEARCH_REGROW,
        Greedy = (int)SEPSET_SEARCH_GREEDY,
        Lookahead = (int)SEPSET_SEARCH_LOOKAHEAD,
        Complete = (int)SEPSET_SEARCH_COMPLETE,
    }

    /// <summary>How to read a CSV file. Null means the default.</summary>
    public sealed class CsvOptions
    {
        /// <summary>The cells that stand for a missing value. By default the empty cell and "?".</summary>
        public string[]? Missing { get; set; }

        /// <summary>Columns to leave out.</summary>
        public string[]? Ignore { get; set; }

        /// <summary>The column that holds each row's weight.</summary>
        public string? Weights { get; set; }

        /// <summary>The network that the data is for, which decides the columns and states.</summary>
        public Network? Network { get; set; }

        /// <summary>By default, whichever of comma, semicolon and tab the first rows use.</summary>
        public char? Separator { get; set; }

        public LetterCase LetterCase { get; set; }

        internal unsafe sepset_csv_options ToNative(Pins pins) => new sepset_csv_options
        {
            struct_size = (nuint)sizeof(sepset_csv_options),
            missing = pins.Add(Missing),
            missing_count = (nuint)(Missing?.Length ?? 0),
            ignore = pins.Add(Ignore),
            ignore_count = (nuint)(Ignore?.Length ?? 0),
            weights = pins.Add(Weights),
            network = Network == null ? null : Network.Raw,
            separator = Separator ?? 0u,
            letter_case = (uint)LetterCase,
        };
    }

    /// <summary>What searching and fitting share.</summary>
    public abstract class LearningOptions
    {
        /// <summary>Added to every count. 0.1 by default.</summary>
        public double? Smooth { get; set; }

        /// <summary>The same seed gives the same result.</summary>
        public ulong Seed { get; set; }

        // In C, 0 would mean the default.
        private protected double NativeSmooth => Smooth switch
        {
            0 => SEPSET_NO_SMOOTHING,
            < 0 => throw new SepsetException(SEPSET_INVALID_ARGUMENT),
            _ => Smooth ?? 0,
        };
    }

    /// <summary>How to look for a t-cherry tree. Zero means the default.</summary>
    public sealed class SearchOptions : LearningOptions
    {
        /// <summary>The number of variables in a clique. 3 by default.</summary>
        public int Order { get; set; }

        public Search Search { get; set; }

        /// <summary>Scales the work of <see cref="Search.Regrow"/>.</summary>
        public double Effort { get; set; }

        /// <summary>The cliques in a batch of <see cref="Search.Lookahead"/>. 2 by default.</summary>
        public int Depth { get; set; }

        internal unsafe sepset_search_options ToNative() => new sepset_search_options
        {
            struct_size = (nuint)sizeof(sepset_search_options),
            smooth = NativeSmooth,
            seed = Seed,
            order = checked((uint)Order),
            search = (uint)Search,
            effort = Effort,
            depth = checked((uint)Depth),
        };
    }

    /// <summary>How to fit tables. Zero means the default.</summary>
    public sealed class FitOptions : LearningOptions
    {
        /// <summary>EM stops after this many iterations. 500 by default.</summary>
        public int MaxIterations { get; set; }

        /// <summary>EM stops after a gain below this for each row. 1e-6 by default.</summary>
        public double Tolerance { get; set; }

        /// <summary>Whether EM starts from the network's tables.</summary>
        public bool WarmStart { get; set; }

        internal unsafe sepset_fit_options ToNative() => new sepset_fit_options
        {
            struct_size = (nuint)sizeof(sepset_fit_options),
            smooth = NativeSmooth,
            seed = Seed,
            max_iterations = checked((nuint)MaxIterations),
            tolerance = Tolerance,
            warm_start = WarmStart ? 1u : 0u,
        };
    }
}
