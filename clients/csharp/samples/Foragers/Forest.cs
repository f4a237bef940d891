using System;
using System.Collections.Generic;
using System.Numerics;
using System.Text;
using Brainhost;

namespace Foragers
{
    /// <summary>The game: foragers carry berries to their camp, and a bear is in the way. Nothing here chooses.</summary>
    sealed class Forest
    {
        const int Width = 60, Height = 16, Berries = 12;
        const float Speed = 8;

        sealed class Thing
        {
            public char Symbol;
            public Vector3 Position;
            public int Carried;
            public BrainRun Doing;
        }

        readonly BrainClient client;
        readonly Random random = new Random(1);
        readonly List<Thing> things = new List<Thing>(), foragers = new List<Thing>();
        readonly Thing bear;
        float clock;
        int delivered, scares;

        public Forest(BrainClient client)
        {
            this.client = client;
            client.Started += run =>
            {
                ThingOf(run.Agent).Doing = run;
                if (run.Name == "flee") scares++;
            };

            Spawn("camp", '#');
            bear = ThingOf(Spawn("bear", 'B'));
            for (int i = 0; i < Berries; i++) Spawn("berry", '*');
            for (char symbol = '1'; symbol <= '4'; symbol++)
            {
                Entity entity = Spawn("forager", symbol);
                Thing forager = ThingOf(entity);
                entity.Bind("carried", () => forager.Carried);
                foragers.Add(forager);
            }
        }

        public void Advance(float seconds)
        {
            clock += seconds;
            bear.Position = new Vector3(Width * (0.5f + 0.4f * MathF.Cos(clock / 3)), Height * (0.5f + 0.3f * MathF.Sin(clock)), 0);
            foreach (Thing forager in foragers) Act(forager, seconds);
        }

        public string Draw()
        {
            var text = new StringBuilder();
            for (int y = 0; y < Height; y++) text.Append('.', Width).Append('\n');
            foreach (Thing thing in things) text[(int)thing.Position.Y * (Width + 1) + (int)thing.Position.X] = thing.Symbol;
            foreach (Thing forager in foragers)
                text.Append($"{forager.Symbol} carries {forager.Carried}  {(forager.Doing.IsActive ? forager.Doing.Name : "")}\n");
            return text.Append($"delivered {delivered} berries, fled {scares} times\n").ToString();
        }

        void Act(Thing forager, float seconds)
        {
            BrainRun run = forager.Doing;
            // It is inactive also once another forager has picked the berry.
            if (!run.IsActive || run.Target == null) return;

            Vector3 way = ThingOf(run.Target).Position - forager.Position;
            if (run.Name == "flee" || way.Length() > 1)
            {
                Vector3 step = way / Math.Max(way.Length(), 0.01f) * (run.Name == "flee" ? -Speed : Speed) * seconds;
                forager.Position = Vector3.Clamp(forager.Position + step, Vector3.Zero, new Vector3(Width - 1, Height - 1, 0));
                return;
            }

            if (run.Name == "pick") Pick(forager, run.Target);
            if (run.Name == "deliver") (delivered, forager.Carried) = (delivered + forager.Carried, 0);
            run.Done();
        }

        void Pick(Thing forager, Entity berry)
        {
            forager.Carried++;
            things.Remove(ThingOf(berry));
            berry.Remove();
            Spawn("berry", '*');
        }

        Entity Spawn(string kind, char symbol)
        {
            var thing = new Thing { Symbol = symbol, Position = new Vector3(random.Next(Width), random.Next(Height), 0) };
            things.Add(thing);
            Entity entity = client.Add(kind, owner: thing);
            entity.Bind("position", () => thing.Position);
            return entity;
        }

        static Thing ThingOf(Entity entity) => (Thing)entity.Owner!;
    }
}
