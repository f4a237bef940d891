using System;
using System.Linq;
using System.Threading;
using Brainhost;

namespace Foragers
{
    static class Program
    {
        const double FrameSeconds = 0.05;
        const int FramesWithoutTerminal = 600;

        /// <summary>Arguments: the brain file, then the host command if that is not just brainhost.</summary>
        static int Main(string[] arguments)
        {
            if (arguments.Length == 0)
            {
                Console.Error.WriteLine("usage: Foragers BRAIN_FILE [HOST_COMMAND...]");
                return 2;
            }

            var options = new BrainOptions { BrainPath = arguments[0] };
            if (arguments.Length > 1) options.HostCommand = arguments.Skip(1).ToArray();
            using var client = new BrainClient(options);
            var forest = new Forest(client);
            try
            {
                if (Console.IsOutputRedirected) PlayInLockstep(client, forest);
                else PlayLive(client, forest);
                return 0;
            }
            catch (BrainhostException failure)
            {
                Console.Error.WriteLine(failure.Message);
                return 1;
            }
        }

        /// <summary>As a real game does it: the frame never waits for the host. Ctrl-C ends both.</summary>
        static void PlayLive(BrainClient client, Forest forest)
        {
            string news = "Edit the brain file while this plays.";
            client.Noticed += notice => news = notice.Message;
            for (double time = 0; ; time += FrameSeconds)
            {
                forest.Advance((float)FrameSeconds);
                client.Tick(time);
                Console.Write($"\u001b[H\u001b[J{forest.Draw()}{news}\n");
                Thread.Sleep(TimeSpan.FromSeconds(FrameSeconds));
            }
        }

        /// <summary>Waits for every reply, so that each run of the program ends alike.</summary>
        static void PlayInLockstep(BrainClient client, Forest forest)
        {
            for (int frame = 0; frame < FramesWithoutTerminal; frame++)
            {
                forest.Advance((float)FrameSeconds);
                client.Step(frame * FrameSeconds, timeoutSeconds: 30);
            }
            Console.Write(forest.Draw());
        }
    }
}
