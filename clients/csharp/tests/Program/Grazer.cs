// The example in docs/unity.md, word for word.
#nullable disable
using Brainhost;
using UnityEngine;

public class Grazer : MonoBehaviour
{
    float hunger = 50;
    Vector3 home;
    BrainRun doing;

    void Awake()
    {
        home = transform.position;
        var brain = GetComponent<BrainEntity>();
        brain.Bind("hunger", () => hunger);
        brain.Started += run => doing = run;
    }

    void Update()
    {
        hunger += 5 * Time.deltaTime;
        if (!doing.IsActive) return;
        Vector3 goal = doing.Name == "graze" ? doing.TargetTransform().position : home;
        transform.position = Vector3.MoveTowards(transform.position, goal, 3 * Time.deltaTime);
        if (doing.Name == "graze" && Vector3.Distance(transform.position, goal) < 1) { hunger = 0; doing.Done(); }
    }
}
