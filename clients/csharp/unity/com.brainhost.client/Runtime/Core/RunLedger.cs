#nullable enable
using System;
using System.Linq;

namespace Brainhost
{
    /// <summary>Tells game code of starts and stops, so that every start it sees has exactly one stop.</summary>
    internal sealed class RunLedger
    {
        readonly WorldMirror mirror;
        readonly Callbacks callbacks;
        long lastSerial;

        public Action<BrainRun>? Started, Stopped;

        public RunLedger(WorldMirror mirror, Callbacks callbacks) => (this.mirror, this.callbacks) = (mirror, callbacks);

        /// <summary>Counts the worlds that have ended. A reply is good only in the world that asked for it.</summary>
        public int World { get; private set; }

        public void Apply(Reply reply, int world)
        {
            // A handler may remove entities or end the world, so each row looks afresh.
            for (int row = 0; row < reply.Stopped.Count && World == world; row++) Stop(reply.Stopped, row);
            for (int row = 0; row < reply.Started.Count && World == world; row++) Start(reply, row);
        }

        public void StopRunsOf(Entity agent)
        {
            RunList? runs = agent.LiveRuns;
            while (runs != null && runs.Count > 0) callbacks.Raise(Stopped, runs.RemoveAt(runs.Count - 1));
        }

        public void EndWorld()
        {
            World++;
            Entity[] busy = mirror.Entities.Where(entity => entity.LiveRuns?.Count > 0).ToArray();
            Array.Sort(busy, (a, b) => a.Id.CompareTo(b.Id));
            foreach (Entity agent in busy) StopRunsOf(agent);
        }

        void Stop(RunRows stopped, int row)
        {
            RunList? runs = mirror.Resolve(stopped.Agent[row])?.LiveRuns;
            int index = runs?.IndexOfHostId(stopped.Run[row]) ?? -1;
            if (index >= 0) callbacks.Raise(Stopped, runs!.RemoveAt(index));
        }

        void Start(Reply reply, int row)
        {
            long targetId = reply.Started.Target[row];
            Entity? agent = mirror.Resolve(reply.Started.Agent[row]), target = targetId == 0 ? null : mirror.Resolve(targetId);
            // A target that left before the snapshot is no stale news: inside a committed run, a decision may start on it.
            if (agent == null || (target == null && mirror.HasLeftSinceSnapshot(targetId))) return;

            var run = new BrainRun(++lastSerial, reply, row, agent, target);
            if (run.HostId != 0) (agent.LiveRuns ??= new RunList()).Add(run);
            callbacks.Raise(Started, run);
        }
    }
}
