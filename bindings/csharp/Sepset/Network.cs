#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>The editable model. One thread may edit it, or many may read it.</summary>
    public sealed unsafe class Network : Handle
    {
        /// <summary>Makes an empty Bayesian network.</summary>
        public Network()
        {
            sepset_network* made;
            Check(sepset_network_new(&made));
            Address = made;
        }

        private Network(int status, sepset_network** made, sepset_error* error)
        {
            Check(status, error);
            Address = *made;
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_network* Raw => (sepset_network*)Address;

        public int VariableCount => (int)Alive(sepset_network_variable_count(Raw));

        /// <summary>Reads a BIF, XMLBIF, NET, XDSL or UAI file, which may be gzipped.</summary>
        public static Network Load(string path)
        {
            sepset_network* made;
            sepset_error error;
            fixed (byte* text = Text.Write(path))
            {
                return new Network(sepset_network_load(text, &made, &error), &made, &error);
            }
        }

        /// <summary>Reads the content of a file, such as a game's asset.</summary>
        public static Network Load(ReadOnlySpan<byte> content)
        {
            sepset_network* made;
            sepset_error error;
            fixed (byte* bytes = content)
            {
                int status = sepset_network_load_memory(bytes, (nuint)content.Length, null, &made, &error);
                return new Network(status, &made, &error);
            }
        }

        /// <summary>Writes the format that the extension names. After a failure the old file is whole.</summary>
        public void Save(string path)
        {
            sepset_error error;
            fixed (byte* text = Text.Write(path))
            {
                Check(sepset_network_save(Raw, text, SEPSET_FORMAT_BY_EXTENSION, &error), &error);
            }
        }

        /// <summary>A variable's number. Look it up once, outside the loop.</summary>
        public int Variable(string name)
        {
            uint found;
            sepset_error error;
            fixed (byte* text = Text.Write(name))
            {
                Check(sepset_network_find_variable(Raw, text, &found, &error), &error);
            }
            return (int)found;
        }

        /// <summary>A state's number.</summary>
        public int State(int variable, string name)
        {
            uint found;
            sepset_error error;
            fixed (byte* text = Text.Write(name))
            {
                Check(sepset_network_find_state(Raw, (uint)variable, text, &found, &error), &error);
            }
            return (int)found;
        }

        /// <summary>The numbers of a variable and of its state.</summary>
        public Finding Finding(string variable, string state)
        {
            int number = Variable(variable);
            return new Finding(number, State(number, state));
        }

        public int StateCount(int variable) => (int)Alive(sepset_network_state_count(Raw, InRange(variable)));

        public string Name(int variable) => Alive(Text.Read(sepset_network_variable_name(Raw, InRange(variable))));

        public string StateName(int variable, int state)
        {
            byte* name = sepset_network_state_name(Raw, (uint)variable, (uint)state);
            return name == null ? throw new SepsetException(SEPSET_OUT_OF_RANGE) : Alive(Text.Read(name));
        }

        /// <summary>In the order of the table's axes.</summary>
        public int[] Parents(int variable)
        {
            int[] parents = new int[sepset_network_parent_count(Raw, (uint)variable)];
            fixed (int* items = parents)
            {
                Check(sepset_network_parents(Raw, (uint)variable, (uint*)items, (nuint)parents.Length));
            }
            return parents;
        }

        /// <summary>A copy of the table, with the first parent slowest and the variable fastest.</summary>
        public double[] Table(int variable)
        {
            double[] table = new double[sepset_network_table_len(Raw, (uint)variable)];
            fixed (double* entries = table)
            {
                Check(sepset_network_table(Raw, (uint)variable, entries, (nuint)table.Length));
            }
            return table;
        }

        /// <summary>Adds a root with a uniform table, and returns its number.</summary>
        public int AddVariable(string name, params string[] states)
        {
            (byte[] bytes, int[] starts) = Text.WriteAll(states);
            byte*[] names = new byte*[starts.Length];
            uint added;
            sepset_error error;
            fixed (byte* text = Text.Write(name), all = bytes)
            fixed (byte** list = names)
            {
                for (int state = 0; state < names.Length; state++)
                {
                    names[state] = all + starts[state];
                }
                Check(sepset_network_add_variable(Raw, text, list, (nuint)names.Length, &added, &error), &error);
            }
            return (int)added;
        }

        /// <summary>Replaces the parents and the table, in which the first parent is slowest and the variable fastest.</summary>
        public void SetTable(int variable, ReadOnlySpan<int> parents, ReadOnlySpan<double> table)
        {
            sepset_error error;
            fixed (int* items = parents)
            fixed (double* entries = table)
            {
                (nuint count, nuint length) = ((nuint)parents.Length, (nuint)table.Length);
                Check(sepset_network_set_table(Raw, (uint)variable, (uint*)items, count, entries, length, &error), &error);
            }
        }

        private protected override void Free(void* handle) => sepset_network_free((sepset_network*)handle);

        private uint InRange(int variable) =>
            (uint)variable < (uint)VariableCount ? (uint)variable : throw new SepsetException(SEPSET_OUT_OF_RANGE);
    }
}
