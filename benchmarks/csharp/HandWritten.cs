using System;

namespace MarketBenchmark
{
    /// <summary>
    /// The brain of market.yaml in plain C#: one shopper at a time, no allocation, no virtual calls,
    /// unaffordable stalls skipped, and the shopper's own curve taken once.
    /// </summary>
    sealed class HandWritten
    {
        const float Momentum = 1.15f;

        readonly Market market;
        readonly float[]? appeal;

        public readonly Choice[] Choices;

        /// <summary>With <paramref name="cachesStalls"/>, a stall's own curves are also taken once a tick, not for each shopper.</summary>
        public HandWritten(Market market, bool cachesStalls)
        {
            this.market = market;
            appeal = cachesStalls ? new float[market.Stalls.Length] : null;
            Choices = new Choice[market.Shoppers.Length];
        }

        public void Think()
        {
            for (int i = 0; appeal != null && i < appeal.Length; i++) appeal[i] = Appeal(market.Stalls[i]);
            foreach (Shopper shopper in market.Shoppers) Choices[shopper.Index] = Choose(shopper, Choices[shopper.Index]);
        }

        Choice Choose(Shopper shopper, Choice running)
        {
            float want = 0.2f + 0.8f * MathF.Pow(Unit(shopper.Hunger / 100), 0.7f), best = 0;
            Stall[] stalls = market.Stalls;
            Stall? favourite = null;
            for (int i = 0; i < stalls.Length; i++)
            {
                Stall stall = stalls[i];
                if (shopper.Money < stall.Price) continue;
                float dx = shopper.Position.X - stall.Position.X, dy = shopper.Position.Y - stall.Position.Y;
                float nearness = Unit(1 - MathF.Sqrt(dx * dx + dy * dy) / 150);
                float score = want / (1 + MathF.Exp(-8 * (nearness - 0.6f)))
                    * (appeal == null ? Appeal(stall) : appeal[i])
                    * (1 - 0.6f * Unit(stall.Price / shopper.Money));
                if (stall == running.Stall) score *= Momentum;
                if (score > best) (best, favourite) = (score, stall);
            }

            float tired = Unit(shopper.Tiredness / 100);
            float rest = 0.5f * tired * tired * tired * (running.Decision == "rest" ? Momentum : 1);
            float wander = 0.05f * (running.Decision == "wander" ? Momentum : 1);
            if (best >= rest && best >= wander) return new Choice { Decision = "buy", Stall = favourite };
            return new Choice { Decision = rest >= wander ? "rest" : "wander" };
        }

        static float Appeal(Stall stall) => (0.3f + 0.7f * MathF.Pow(Unit(stall.Quality), 1.5f)) * (1 - 0.5f * Unit(stall.Queue / 10));

        static float Unit(float x) => x < 0 ? 0 : x > 1 ? 1 : x;
    }
}
