#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>Rows of discrete observations. One thread may edit it, or many may read it.</summary>
    public sealed unsafe class Data : Handle
    {
        /// <summary>Makes a data set without columns.</summary>
        public Data(int rows)
        {
            sepset_data* made;
            Own(sepset_data_new(checked((nuint)rows), &made), &made);
        }

        private Data(int status, sepset_data** made, sepset_error* error, object? source)
        {
            GC.KeepAlive(source);
            Own(status, made, error);
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_data* Raw => (sepset_data*)Address;

        public long RowCount => (long)Alive(sepset_data_row_count(Raw));

        public int ColumnCount => (int)Alive(sepset_data_column_count(Raw));

        public long MissingCount => (long)Alive(sepset_data_missing_count(Raw));

        /// <summary>Reads a CSV file, which may be gzipped.</summary>
        public static Data Load(string path, CsvOptions? options = null)
        {
            using var pins = new Pins();
            sepset_csv_options native = (options ?? new CsvOptions()).ToNative(pins);
            sepset_data* made;
            sepset_error error;
            return new Data(sepset_data_load(pins.Add(path), &native, &made, &error), &made, &error, options);
        }

        /// <summary>Reads the content of a CSV file.</summary>
        public static Data Load(ReadOnlySpan<byte> content, CsvOptions? options = null)
        {
            using var pins = new Pins();
            sepset_csv_options native = (options ?? new CsvOptions()).ToNative(pins);
            sepset_data* made;
            sepset_error error;
            fixed (byte* bytes = content)
            {
                return new Data(sepset_data_load_memory(bytes, (nuint)content.Length, &native, &made, &error), &made, &error, options);
            }
        }

        /// <summary>Copies rows with a state or <see cref="Finding.Unobserved"/> for each variable.</summary>
        public static Data FromCases(Network network, ReadOnlySpan<int> cases)
        {
            sepset_data* made;
            sepset_error error;
            fixed (int* cells = cases)
            {
                return new Data(sepset_data_from_cases(network.Raw, (uint*)cells, (nuint)cases.Length, &made, &error), &made, &error, network);
            }
        }

        /// <summary>Each cell is the number of a state, or <see cref="Finding.Unobserved"/>.</summary>
        public void AddColumn(string name, string[] states, ReadOnlySpan<int> cells)
        {
            using var pins = new Pins();
            sepset_error error;
            fixed (int* items = cells)
            {
                int status = sepset_data_add_column(
                    Raw, pins.Add(name), pins.Add(states), (nuint)states.Length, (uint*)items, (nuint)cells.Length, &error);
                Check(status, &error);
            }
        }

        /// <summary>Makes each row count as often as its weight says.</summary>
        public void SetWeights(ReadOnlySpan<double> weights)
        {
            sepset_error error;
            fixed (double* items = weights)
            {
                Check(sepset_data_set_weights_with_error(Raw, items, (nuint)weights.Length, &error), &error);
            }
        }

        private protected override void Free(void* handle) => sepset_data_free((sepset_data*)handle);
    }
}
