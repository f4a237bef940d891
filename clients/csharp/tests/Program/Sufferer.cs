using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;

namespace Brainhost.Tests
{
    /// <summary>Games that play against a faulty host until it has recovered. Many, since each backs off after a fault.</summary>
    static class Sufferer
    {
        public static void Play(string endpoint, string lastRun)
        {
            var live = new HashSet<BrainRun>();
            var recovered = new HashSet<BrainClient>();
            var agents = new List<Entity>();
            BrainClient[] clients = Enumerable.Range(0, 24).Select(_ => new BrainClient(new BrainOptions { Endpoint = endpoint })).ToArray();
            foreach (BrainClient client in clients)
            {
                agents.Add(client.Add("npc", id: 1));
                client.Add("npc", id: 2);
                client.Add("npc", id: 3);
                client.Started += run =>
                {
                    if (run.IsActive) live.Add(run);
                    if (run.Name == lastRun) recovered.Add(client);
                    run.Done();
                };
                client.Stopped += run => Expect.True(live.Remove(run), "a stop to follow its start");
            }
            for (int frame = 0; recovered.Count < clients.Length; frame++)
            {
                foreach (Entity agent in agents)
                {
                    agent.Set("hunger", frame);
                    if (frame % 4 == 0) agent.Explain(explanation => explanation.ToString());
                    agent.Client.Tick(frame);
                }
                Thread.Sleep(2);
            }
            foreach (BrainClient client in clients) client.Dispose();
            Expect.True(live.Count == 0, "every run to have stopped");
            // It waits, so that its memory can be read.
            Console.WriteLine(lastRun);
            Console.ReadLine();
        }
    }
}
