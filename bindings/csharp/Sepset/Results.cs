using Sepset.Native;

namespace Sepset
{
    /// <summary>How well a network explains a data set. Higher is better, in Bic too.</summary>
    public readonly struct Score
    {
        private readonly sepset_score score;

        internal Score(sepset_score score) => this.score = score;

        public double LogLikelihood => score.log_likelihood;

        public double Bic => score.bic;

        public long Parameters => (long)score.parameters;

        public long MissingCells => (long)score.missing_cells;
    }

    /// <summary>What a fit did.</summary>
    public readonly struct Fit
    {
        private readonly sepset_fit fit;

        internal Fit(sepset_fit fit) => this.fit = fit;

        public Score Score => new Score(fit.score);

        /// <summary>Those of EM, so 0 if no cell is missing.</summary>
        public int Iterations => (int)fit.iterations;

        public bool Converged => fit.converged != 0;
    }
}
