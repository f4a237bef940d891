using System;
using System.Linq;
using System.Numerics;

namespace MarketBenchmark
{
    sealed class Stall
    {
        public Vector3 Position;
        public float Price, Quality, Queue;
    }

    sealed class Shopper
    {
        public int Index;
        public Vector3 Position;
        public float Hunger, Money, Tiredness;
    }

    /// <summary>What a shopper does: a decision's name, and the stall if it buys.</summary>
    struct Choice
    {
        public string? Decision;
        public Stall? Stall;
    }

    /// <summary>The game's own objects, which every contender reads.</summary>
    sealed class Market
    {
        readonly Random random = new Random(0);

        public readonly Shopper[] Shoppers;
        public readonly Stall[] Stalls;

        public Market(int shoppers, int stalls)
        {
            Shoppers = Enumerable.Range(0, shoppers)
                .Select(i => new Shopper { Index = i, Position = Anywhere(), Hunger = UpTo(100), Money = UpTo(100), Tiredness = UpTo(100) })
                .ToArray();
            Stalls = Enumerable.Range(0, stalls)
                .Select(_ => new Stall { Position = Anywhere(), Price = UpTo(50), Quality = UpTo(1), Queue = UpTo(10) })
                .ToArray();
        }

        /// <summary>Every value moves a little, so all must be sent; one in fifty jumps, so that choices change.</summary>
        public void Drift()
        {
            foreach (Shopper shopper in Shoppers)
            {
                shopper.Position += Nudge();
                Drift(ref shopper.Hunger, 100);
                Drift(ref shopper.Money, 100);
                Drift(ref shopper.Tiredness, 100);
            }
            foreach (Stall stall in Stalls)
            {
                stall.Position += Nudge();
                Drift(ref stall.Price, 50);
                Drift(ref stall.Quality, 1);
                Drift(ref stall.Queue, 10);
            }
        }

        void Drift(ref float value, float top) => value = random.Next(50) == 0 ? UpTo(top) : value * (0.995f + UpTo(0.01f));

        Vector3 Nudge() => new Vector3(UpTo(0.2f) - 0.1f, UpTo(0.2f) - 0.1f, 0);

        Vector3 Anywhere() => new Vector3(UpTo(100), UpTo(100), 0);

        float UpTo(float top) => (float)random.NextDouble() * top;
    }
}
