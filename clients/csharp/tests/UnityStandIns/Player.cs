using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace StandIns
{
    /// <summary>Unity's player loop, as its manual describes it, with domain reload off: statics are never reset.</summary>
    public static class Player
    {
        const BindingFlags Private = BindingFlags.NonPublic | BindingFlags.Instance;

        static bool loading;

        public static readonly List<GameObject> Objects = new List<GameObject>();
        public static readonly List<string> Log = new List<string>();

        public static int SceneListeners => SceneManager.Listeners;

        /// <summary>Enters Play mode. Objects that <see cref="Stop"/> kept are played again, as with scene reload off.</summary>
        public static void Play(Action buildScene)
        {
            IEnumerable<MethodInfo> initializers = typeof(Player).Assembly.GetTypes()
                .SelectMany(type => type.GetMethods(BindingFlags.NonPublic | BindingFlags.Static))
                .Where(method => method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute)));
            foreach (MethodInfo method in initializers) method.Invoke(null, null);
            Load(buildScene, LoadSceneMode.Single);
        }

        public static void Stop(bool keepScene)
        {
            foreach (GameObject target in Objects.ToArray())
            {
                if (keepScene) target.Scripts.ForEach(Retire);
                else Destroy(target);
            }
        }

        public static void LoadScene(Action buildScene, LoadSceneMode mode)
        {
            foreach (GameObject target in Objects.Where(target => mode == LoadSceneMode.Single && !target.Persistent).ToArray())
                Destroy(target);
            Load(buildScene, mode);
        }

        public static void Frame()
        {
            foreach (MonoBehaviour script in AllScripts().Where(script => script.Running && !script.HasStarted))
            {
                script.HasStarted = true;
                Send(script, "Start");
            }
            foreach (MonoBehaviour script in AllScripts().Where(script => script.Running && script.HasStarted)) Send(script, "Update");
        }

        public static void Destroy(GameObject target)
        {
            target.Scripts.ForEach(Retire);
            target.Scripts.ForEach(script => script.Destroyed = true);
            target.Destroyed = target.transform.Destroyed = true;
            Objects.Remove(target);
        }

        /// <summary>Sends Awake, OnEnable or OnDisable, if the script's state calls for them.</summary>
        internal static void Refresh(MonoBehaviour script)
        {
            if (loading) return;
            if (script.gameObject.activeSelf && !script.Awoken)
            {
                script.Awoken = true;
                Send(script, "Awake");
            }
            bool running = script.enabled && script.gameObject.activeSelf;
            if (running == script.Running) return;
            script.Running = running;
            Send(script, running ? "OnEnable" : "OnDisable");
        }

        internal static MonoBehaviour[] InOrder(IEnumerable<MonoBehaviour> scripts) =>
            scripts.OrderBy(script => script.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0).ToArray();

        static MonoBehaviour[] AllScripts() => InOrder(Objects.SelectMany(target => target.Scripts));

        // A scene's objects all exist, with their settings, before any of them wakes.
        static void Load(Action buildScene, LoadSceneMode mode)
        {
            loading = true;
            buildScene();
            loading = false;
            foreach (MonoBehaviour script in AllScripts()) Refresh(script);
            SceneManager.Announce(mode);
        }

        static void Retire(MonoBehaviour script)
        {
            if (script.Running) Send(script, "OnDisable");
            if (script.Awoken) Send(script, "OnDestroy");
            script.Awoken = script.Running = script.HasStarted = false;
        }

        static void Send(MonoBehaviour script, string message)
        {
            try
            {
                script.GetType().GetMethod(message, Private)?.Invoke(script, null);
            }
            catch (TargetInvocationException failure)
            {
                Log.Add($"exception {failure.InnerException}");
            }
        }
    }
}
