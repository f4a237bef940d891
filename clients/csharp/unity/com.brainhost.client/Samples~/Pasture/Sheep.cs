using UnityEngine;

namespace Brainhost.Samples
{
    /// <summary>Carries out what pasture.yaml decides. Nothing here chooses.</summary>
    [RequireComponent(typeof(BrainEntity))]
    public sealed class Sheep : MonoBehaviour
    {
        public float hunger = 50;
        public float speed = 3;

        BrainRun doing;

        void Awake()
        {
            var brain = GetComponent<BrainEntity>();
            brain.Bind("hunger", () => hunger);
            brain.Started += run => doing = run;
        }

        void Update()
        {
            hunger += 4 * Time.deltaTime;
            Transform target = doing.TargetTransform();
            if (!doing.IsActive || target == null) return;

            // A negative step moves away.
            float step = (doing.Name == "flee" ? -speed : speed) * Time.deltaTime;
            transform.position = Vector3.MoveTowards(transform.position, target.position, step);
            if (doing.Name == "graze" && Vector3.Distance(transform.position, target.position) < 1)
            {
                hunger = 0;
                doing.Done();
            }
        }
    }
}
