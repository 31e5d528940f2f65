#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    // A network and data.
    public sealed unsafe partial class Network
    {
        /// <summary>Learns a t-cherry tree, and makes it a network with fitted tables.</summary>
        public static (Network Network, Fit Fit) Learn(Data data, SearchOptions? options = null)
        {
            sepset_search_options native = (options ?? new SearchOptions()).ToNative();
            sepset_network* made;
            sepset_fit fit;
            sepset_error error;
            int status = data.Alive(sepset_network_learn(data.Raw, &native, &made, &fit, &error));
            return (new Network(status, &made, &error), new Fit(fit));
        }

        /// <summary>Replaces the tables by those that best explain the data: by counting, or by EM where cells are missing.</summary>
        public Fit Fit(Data data, FitOptions? options = null)
        {
            sepset_fit_options native = (options ?? new FitOptions()).ToNative();
            sepset_fit fit;
            sepset_error error;
            Check(data.Alive(sepset_network_fit(Raw, data.Raw, &native, &fit, &error)), &error);
            return new Fit(fit);
        }

        /// <summary>The log-likelihood and BIC, with missing cells summed out.</summary>
        public Score Score(Data data)
        {
            sepset_score score;
            sepset_error error;
            Check(data.Alive(sepset_network_score(Raw, data.Raw, &score, &error)), &error);
            return new Score(score);
        }

        /// <summary>Adds each family's counts in the data, and returns the data's log-likelihood: the E step of EM.</summary>
        public double AddExpectedCounts(Data data, Span<double> counts)
        {
            double result;
            sepset_error error;
            fixed (double* items = counts)
            {
                Check(data.Alive(sepset_network_add_expected_counts(Raw, data.Raw, items, (nuint)counts.Length, &result, &error)), &error);
            }
            return result;
        }

        /// <summary>Makes each row proportional to its counts plus smooth: the M step of EM.</summary>
        public void SetTablesFromCounts(ReadOnlySpan<double> counts, double smooth)
        {
            fixed (double* items = counts)
            {
                Check(sepset_network_set_tables_from_counts(Raw, items, (nuint)counts.Length, smooth));
            }
        }

        /// <summary>Copies a CSV file, adding to each row the posteriors of the targets, or of all variables, and ln P(e).</summary>
        public (long Rows, long ImpossibleRows, long UnknownColumns) Predict(
            string inputPath, string outputPath, int[]? targets = null, CsvOptions? csv = null, int threads = 1)
        {
            using var pins = new Pins();
            sepset_csv_options reading = (csv ?? new CsvOptions()).ToNative(pins);
            var options = new sepset_predict_options
            {
                struct_size = (nuint)sizeof(sepset_predict_options),
                targets = pins.Add(targets),
                csv = &reading,
                threads = checked((uint)threads),
            };
            sepset_predictions met;
            sepset_error error;
            Check(sepset_network_predict(Raw, pins.Add(inputPath), pins.Add(outputPath), &options, &met, &error), &error);
            GC.KeepAlive(csv);
            return ((long)met.rows, (long)met.impossible_rows, (long)met.unknown_columns);
        }
    }
}
