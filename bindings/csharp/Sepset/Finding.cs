namespace Sepset
{
    /// <summary>A variable in a state.</summary>
    public readonly struct Finding
    {
        /// <summary>In place of a state: the variable has no finding.</summary>
        public const int Unobserved = -1;

        public Finding(int variable, int state) => (Variable, State) = (variable, state);

        public int Variable { get; }

        public int State { get; }
    }
}
