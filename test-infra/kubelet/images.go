package kubelet

import "strings"

// Images with a fate of their own, whatever tag is added. Any other runs and is ready,
// or in an init container succeeds.
const (
	// Succeeds exits with code 0.
	Succeeds = "example.test/succeeds"
	// Crashes exits with ExitCode: for good under the restart policy Never, and else into CrashLoopBackOff.
	Crashes = "example.test/crashes"
	// Unready runs, and fails its readiness probe.
	Unready = "example.test/unready"
	// Unpullable waits with ErrImagePull.
	Unpullable = "example.test/unpullable"
	// NeverPulled waits with ErrImageNeverPull.
	NeverPulled = "example.test/never-pulled"
	// Invalid waits with InvalidImageName.
	Invalid = "example.test/Invalid"
	// Unconfigured waits with CreateContainerConfigError.
	Unconfigured = "example.test/unconfigured"
	// Unmounted stays in ContainerCreating, with an Event about a missing ConfigMap.
	Unmounted = "example.test/unmounted"
	// Unschedulable gets the whole pod the scheduler's refusal.
	Unschedulable = "example.test/unschedulable"
)

// ExitCode is that of the image Crashes.
const ExitCode = 3

type words struct{ reason, message string }

// fate is why a container waits, if it does, and the warning Event that goes with it.
type fate struct{ waiting, warning words }

var fates = map[string]fate{
	Crashes:      {words{"CrashLoopBackOff", "back-off 10s restarting failed container"}, words{"BackOff", "Back-off restarting failed container"}},
	Unready:      {warning: words{"Unhealthy", "Readiness probe failed: connection refused"}},
	Unpullable:   {words{"ErrImagePull", "manifest unknown"}, words{"Failed", "Failed to pull image: not found"}},
	NeverPulled:  {words{"ErrImageNeverPull", "Container image is not present with pull policy of Never"}, words{"ErrImageNeverPull", "Container image is not present"}},
	Invalid:      {words{"InvalidImageName", "invalid reference format"}, words{"InspectFailed", "Failed to apply default image tag"}},
	Unconfigured: {words{"CreateContainerConfigError", `secret "settings" not found`}, words{"Failed", `Error: secret "settings" not found`}},
	Unmounted:    {words{reason: "ContainerCreating"}, words{"FailedMount", `MountVolume.SetUp failed for volume "settings" : configmap "settings" not found`}},
}

var noNodes = words{"FailedScheduling", "0/3 nodes are available: 3 Insufficient cpu."}

func untagged(image string) string {
	name, _, _ := strings.Cut(image, ":")
	return name
}
