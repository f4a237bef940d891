// The few UnityEngine types that the package uses, with the signatures of Unity's scripting reference.
using System;
using System.Collections.Generic;
using System.Linq;
using StandIns;

namespace UnityEngine
{
    public class Object
    {
        internal bool Destroyed;

        public virtual string name { get; set; }

        // As in Unity, a destroyed object equals null.
        public static bool operator ==(Object a, Object b) => ReferenceEquals(Live(a), Live(b));

        public static bool operator !=(Object a, Object b) => !(a == b);

        public static implicit operator bool(Object exists) => exists != null;

        public override bool Equals(object other) => ReferenceEquals(this, other);

        public override int GetHashCode() => base.GetHashCode();

        public static void DontDestroyOnLoad(Object target) => ((GameObject)target).Persistent = true;

        static Object Live(Object target) => target is null || target.Destroyed ? null : target;
    }

    public enum PrimitiveType { Sphere, Capsule, Cube }

    public sealed class GameObject : Object
    {
        internal readonly List<MonoBehaviour> Scripts = new List<MonoBehaviour>();
        internal bool Persistent;

        public GameObject(string name)
        {
            this.name = name;
            transform = new Transform { gameObject = this };
            Player.Objects.Add(this);
        }

        public Transform transform { get; }

        public bool activeSelf { get; private set; } = true;

        public static GameObject CreatePrimitive(PrimitiveType type) => new GameObject(type.ToString());

        public T AddComponent<T>() where T : MonoBehaviour, new()
        {
            var script = new T { gameObject = this };
            Scripts.Add(script);
            Player.Refresh(script);
            return script;
        }

        public T GetComponent<T>() => Scripts.OfType<T>().FirstOrDefault();

        public bool TryGetComponent<T>(out T component)
        {
            if (Destroyed) throw new InvalidOperationException("The object has been destroyed.");
            component = GetComponent<T>();
            return component != null;
        }

        public void SetActive(bool value)
        {
            activeSelf = value;
            foreach (MonoBehaviour script in Player.InOrder(Scripts)) Player.Refresh(script);
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }

        public Transform transform => Destroyed ? throw new InvalidOperationException("The object has been destroyed.") : gameObject.transform;

        public override string name { get => gameObject.name; set => gameObject.name = value; }

        public T GetComponent<T>() => gameObject.GetComponent<T>();
    }

    public sealed class Transform : Component
    {
        public Transform parent { get; set; }

        public Vector3 position { get; set; }

        /// <summary>Only the turn about y is heeded.</summary>
        public Vector3 eulerAngles { get; set; }

        public Vector3 TransformDirection(Vector3 local)
        {
            float sin = Mathf.Sin(eulerAngles.y * MathF.PI / 180), cos = Mathf.Cos(eulerAngles.y * MathF.PI / 180);
            return new Vector3(local.x * cos + local.z * sin, local.y, local.z * cos - local.x * sin);
        }
    }

    public class MonoBehaviour : Component
    {
        internal bool Awoken, Running, HasStarted;
        bool isEnabled = true;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                isEnabled = value;
                Player.Refresh(this);
            }
        }
    }

    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);

        // Both ways, so an overload for each must not be ambiguous.
        public static implicit operator Vector2(Vector3 vector) => new Vector2(vector.x, vector.y);

        public static implicit operator Vector3(Vector2 vector) => new Vector3(vector.x, vector.y, 0);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);

        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;

        public static Vector3 operator *(Vector3 a, float scale) => new Vector3(a.x * scale, a.y * scale, a.z * scale);

        public static float Distance(Vector3 a, Vector3 b)
        {
            Vector3 way = a - b;
            return MathF.Sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
        }

        public static Vector3 MoveTowards(Vector3 current, Vector3 target, float maxDistanceDelta)
        {
            float distance = Distance(current, target);
            return distance == 0 || distance <= maxDistanceDelta ? target : current + (target - current) * (maxDistanceDelta / distance);
        }
    }

    public static class Mathf
    {
        public static float Sin(float radians) => MathF.Sin(radians);

        public static float Cos(float radians) => MathF.Cos(radians);
    }

    public static class Time
    {
        public static float timeScale { get; set; } = 1;

        public static float deltaTime => timeScale / 64;
    }

    public static class Debug
    {
        public static void Log(object message, Object context) => Player.Log.Add($"info {message}");

        public static void LogWarning(object message, Object context) => Player.Log.Add($"warning {message}");

        public static void LogError(object message, Object context) => Player.Log.Add($"error {message}");

        public static void LogException(Exception exception, Object context) => Player.Log.Add($"exception {exception}");
    }

    public enum RuntimeInitializeLoadType { SubsystemRegistration }

    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) => this.order = order;

        public int order { get; }
    }

    public sealed class SerializeField : Attribute { }

    public sealed class DisallowMultipleComponent : Attribute { }

    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }

    public sealed class RequireComponent : Attribute { public RequireComponent(Type requiredComponent) { } }

    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }

    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T0, T1>(T0 first, T1 second);
}

namespace UnityEngine.SceneManagement
{
    public struct Scene { }

    public enum LoadSceneMode { Single, Additive }

    public static class SceneManager
    {
        public static event Events.UnityAction<Scene, LoadSceneMode> sceneLoaded;

        internal static int Listeners => sceneLoaded?.GetInvocationList().Length ?? 0;

        internal static void Announce(LoadSceneMode mode) => sceneLoaded?.Invoke(default, mode);
    }
}
