#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>One agent's findings and answers. It serves one thread at a time, and its methods make no garbage.</summary>
    public sealed unsafe class Engine : Handle
    {
        public Engine(Tree tree)
        {
            sepset_engine* made;
            Check(tree.Alive(sepset_engine_new(tree.Raw, &made)));
            Address = made;
        }

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_engine* Raw => (sepset_engine*)Address;

        /// <summary>Finds a variable in a state, replacing any finding that it had.</summary>
        public void Observe(int variable, int state) => Check(sepset_engine_observe(Raw, (uint)variable, (uint)state));

        public void Observe(Finding finding) => Observe(finding.Variable, finding.State);

        /// <summary>Rules out one state, on top of the variable's finding.</summary>
        public void RuleOut(int variable, int state) => Check(sepset_engine_rule_out(Raw, (uint)variable, (uint)state));

        /// <summary>Multiplies the distribution by a weight for each state, replacing any finding on the variable.</summary>
        public void SetLikelihood(int variable, ReadOnlySpan<double> weights)
        {
            fixed (double* items = weights)
            {
                Check(sepset_engine_set_likelihood(Raw, (uint)variable, items, (nuint)weights.Length));
            }
        }

        public void Retract(int variable) => Check(sepset_engine_retract(Raw, (uint)variable));

        public void RetractAll() => Check(sepset_engine_retract_all(Raw));

        /// <summary>Writes a variable's posterior, computing only what that needs.</summary>
        public void Marginal(int variable, Span<double> posterior)
        {
            fixed (double* items = posterior)
            {
                Check(sepset_engine_marginal(Raw, (uint)variable, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Writes every variable's posterior, one after the other.</summary>
        public void Marginals(Span<double> posteriors)
        {
            fixed (double* items = posteriors)
            {
                Check(sepset_engine_marginals(Raw, items, (nuint)posteriors.Length));
            }
        }

        /// <summary>Writes the joint posterior of variables that share a clique, the last fastest.</summary>
        public void Joint(ReadOnlySpan<int> variables, Span<double> posterior)
        {
            fixed (int* scope = variables)
            fixed (double* items = posterior)
            {
                Check(sepset_engine_joint(Raw, (uint*)scope, (nuint)variables.Length, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Replaces all findings. One that is refused ends the call, with those before it entered.</summary>
        public void SetFindings(ReadOnlySpan<Finding> findings)
        {
            sepset_engine* engine = Raw;
            int status = sepset_engine_retract_all(engine);
            for (int i = 0; i < findings.Length && status == SEPSET_OK; i++)
            {
                status = sepset_engine_observe(engine, (uint)findings[i].Variable, (uint)findings[i].State);
            }
            Check(status);
        }

        /// <summary>Computes every marginal now, so that reads are only copies. False if the findings are impossible.</summary>
        public bool TryPropagate() => IsPossible(sepset_engine_propagate(Raw));

        /// <summary>ln P(e), the natural logarithm of the probability of the findings.</summary>
        public double LogEvidence()
        {
            double result;
            Check(sepset_engine_log_evidence(Raw, &result));
            return result;
        }

        /// <summary>ln(prod P(e_i) / P(e)). Above zero, the findings fit together worse than by chance.</summary>
        public double Conflict()
        {
            double result;
            Check(sepset_engine_conflict(Raw, &result));
            return result;
        }

        /// <summary>Writes the most probable explanation, a state for each variable, and returns its ln P(x, e).</summary>
        public double Mpe(Span<int> states)
        {
            double result;
            fixed (int* items = states)
            {
                Check(sepset_engine_mpe(Raw, (uint*)items, (nuint)states.Length, &result));
            }
            return result;
        }

        /// <summary>Writes samples from the posterior, each a row with a state for each variable.</summary>
        public void Sample(int count, ulong seed, Span<int> states)
        {
            fixed (int* items = states)
            {
                Check(sepset_engine_sample(Raw, checked((nuint)count), seed, (uint*)items, (nuint)states.Length));
            }
        }

        /// <summary>Replaces an adjustable variable's table in this engine.</summary>
        public void SetTable(int variable, ReadOnlySpan<double> table)
        {
            fixed (double* items = table)
            {
                Check(sepset_engine_set_table(Raw, (uint)variable, items, (nuint)table.Length));
            }
        }

        /// <summary>Forces an adjustable variable into a state, whatever its parents.</summary>
        public void Intervene(int variable, int state) => Check(sepset_engine_intervene(Raw, (uint)variable, (uint)state));

        public void LiftIntervention(int variable) => Check(sepset_engine_lift_intervention(Raw, (uint)variable));

        /// <summary>Learns the adjustable tables from the findings as one case. A fading below 1 forgets old cases.</summary>
        public void Adapt(double fading = 1) => Check(sepset_engine_adapt(Raw, fading));

        /// <summary>Takes the findings and tables of another engine on the same tree.</summary>
        public void CopyFrom(Engine source) => Check(source.Alive(sepset_engine_copy_from(Raw, source.Raw)));

        private protected override void Free(void* handle) => sepset_engine_free((sepset_engine*)handle);
    }
}
