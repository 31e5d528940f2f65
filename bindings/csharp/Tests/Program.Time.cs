using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Threading.Tasks;

namespace Sepset.Tests
{
    // Beliefs over time, beside the unrolled network.
    internal static partial class Program
    {
        private const int RainBefore = 0, Rain = 1, Umbrella = 2;
        private static readonly int[] Days = { Yes, Yes, No };

        private static Network Weather()
        {
            Network network = Network.Load("networks/umbrella.bif");
            network.SetPairs((RainBefore, Rain));
            return network;
        }

        private static FilterModel WeatherModel()
        {
            using Network network = Weather();
            Holds(network.Pairs().Single() == (RainBefore, Rain));
            int[] rain = { Rain };
            return new FilterModel(network, options: new CompileOptions { Adjustable = rain }, groups: new[] { rain }, lag: 2);
        }

        /// <summary>Each day's posterior of rain given all days, and their log-likelihood.</summary>
        private static (double[] Rain, double LogLikelihood) Unrolled()
        {
            using Network network = Weather(), days = network.Unroll(network.Pairs(), Days.Length);
            using var tree = new Tree(days);
            using var engine = new Engine(tree);
            engine.SetFindings(Days.Select((state, day) => new Finding(days.Variable($"umbrella@{day}"), state)).ToArray());
            return (Days.SelectMany((_, day) => Marginal(engine, days.Variable($"rain@{day}"))).ToArray(), engine.LogEvidence());
        }

        private static void SavedFilters()
        {
            using FilterModel model = WeatherModel();
            Holds(model.BeliefLength == 2 && model.Groups().Single().Single() == Rain);
            using Filter filter = new Filter(model), resumed = new Filter(model);
            foreach (int state in Days)
            {
                filter.Observe(Umbrella, state);
                filter.Advance();
            }
            byte[] saved = new byte[filter.SavedLength];
            filter.Save(saved);
            resumed.Restore(saved);
            Holds(resumed.History == 2);
            Close(Written(2, rain => resumed.Smoothed(2, Rain, rain)), Unrolled().Rain[2..4]);
            Close(Written(2, rain => resumed.Belief(rain)), Unrolled().Rain[4..]);
            resumed.SetBelief(stackalloc double[] { 0, 5 });
            resumed.SetTable(Rain, stackalloc double[] { 1, 0, 0.25, 0.75 });
            Close(Written(2, rain => resumed.Marginal(Rain, rain)), 0.25, 0.75);
            Fails(Status.InvalidArgument, () => resumed.Restore(saved.AsSpan(1)));
        }

        private static void Crowds()
        {
            using FilterModel model = WeatherModel();
            int[] rain = { Rain };
            using Crowd crowd = new Crowd(model, 2, likelihoods: rain, jobs: 2), copy = crowd.Clone();
            Holds(crowd.Columns().Single() == Umbrella && crowd.Jobs == 2);
            double[] marginals = new double[4], likelihoods = { 1, 1, 0, 0 };
            foreach (int state in Days)
            {
                Parallel.For(0, 2, job => crowd.StepRange(job, job, 1, stackalloc int[] { state }, marginals.AsSpan(2 * job)));
            }
            Close(marginals[2..], Unrolled().Rain[4..]);

            byte[] saved = new byte[crowd.SavedLength], one = new byte[crowd.SavedAgentLength];
            bool[] impossible = new bool[2], skipped = { true, false };
            long Frame()
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                Holds(crowd.Step(Days, marginals, likelihoods, skipped, impossible) == 1 && !impossible[0] && impossible[1]);
                crowd.Save(saved);
                copy.Restore(saved);
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }
            Frame();
            Holds(Frame() == 0 && copy.Steps(0) == Days.Length);
            Close(new[] { copy.LogLikelihood(1) }, Unrolled().LogLikelihood);
            Fails(Status.InvalidArgument, () => crowd.Step(rain));
            Fails(Status.BufferTooSmall, () => crowd.Step(Days, impossible: new bool[1]));
            Fails(Status.OutOfRange, () => crowd.Reset(-1));

            crowd.Grow(3);
            copy.SaveAgent(0, one);
            crowd.RestoreAgent(crowd.Add(), one);
            crowd.Remove(0);
            Holds(crowd.Rows == 3 && !crowd.Contains(0));
            Close(Written(2, posterior => crowd.Marginal(2, Rain, posterior)), marginals[..2]);
        }

        private static void Smoothing()
        {
            using FilterModel model = WeatherModel();
            using var smoother = new Smoother(model, likelihoods: new[] { Rain });
            double[] rain = new double[6], counts = new double[smoother.TablesLength], nothingOnDayOne = { 1, 1, 0, 0, 1, 1 };
            int[] path = new int[3];
            double logLikelihood = smoother.Smooth(Days, 3, rain);
            Close(rain, Unrolled().Rain);
            Close(new[] { logLikelihood, smoother.AddExpectedCounts(Days, 3, counts, 2) }, Unrolled().LogLikelihood, logLikelihood);
            Close(new[] { counts.Sum() }, 2 * (1 + 3 + 3));
            Holds(smoother.Path(Days, 3, path) < logLikelihood && path.SequenceEqual(Days) && smoother.ImpossibleStep == null);
            Fails(Status.InvalidArgument, () => smoother.Path(Days, 4, new int[4]));
            Fails(Status.ImpossibleEvidence, () => smoother.Path(Days, 3, path, nothingOnDayOne));
            Holds(smoother.ImpossibleStep == 1);
        }

        private static void Logs()
        {
            using Network network = Weather();
            (int, int)[] own = Array.Empty<(int, int)>();
            string input = Path.GetTempFileName(), output = Path.GetTempFileName();
            File.WriteAllText(input, "town,umbrella\na,yes\nb,no\na,yes\na,no\n");
            string[] Added() => File.ReadLines(output).Where(row => row.StartsWith('a')).Select(row => row.Split(',')[2]).ToArray();
            double[] Numbers(int skipped) => Added().Skip(skipped).Select(cell => double.Parse(cell, CultureInfo.InvariantCulture)).ToArray();
            network.SmoothLog(own, input, output, sequence: "town");
            Close(Numbers(0), Unrolled().Rain.Where((_, index) => index % 2 == Yes).ToArray());
            network.FilterLog(own, input, output, sequence: "town", lag: 2);
            Close(Numbers(2), Unrolled().Rain[Yes]);
            network.PathLog(own, input, output, sequence: "town");
            Holds(string.Join(' ', Added()) == "yes yes no");

            using Log read = Log.Load(network, input, "town"), held = Log.Load(network, File.ReadAllBytes(input), "town");
            using var typed = new Log(network, stackalloc int[] { Umbrella }, Days, Days.Length);
            File.Delete(input);
            File.Delete(output);
            Close(new[] { network.ScoreLog(own, typed).LogLikelihood }, Unrolled().LogLikelihood);
            double before = network.ScoreLog(own, held).LogLikelihood;
            Holds(network.FitLog(own, read, new FitOptions { WarmStart = true }).Score.LogLikelihood > before);
        }

        private static void BatchLikelihoods()
        {
            using Network network = Asia();
            using var tree = new Tree(network);
            int[] smoke = { Smoke };
            using var batch = new Batch(tree, Array.Empty<int>(), smoke, likelihoods: smoke);
            double[] likelihoods = { 3, 1, 0, 2 };
            Close(Written(4, marginals => batch.Run(default, 2, marginals, likelihoods: likelihoods)), 0.75, 0.25, 0, 1);
            Fails(Status.InvalidArgument, () => batch.Run(default, 3, default, likelihoods: likelihoods));
        }
    }
}
