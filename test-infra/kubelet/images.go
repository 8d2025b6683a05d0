package kubelet

import (
	"strings"
	"time"
)

// Images with a fate of their own, whatever tag is added. Any other runs and is ready,
// or in an init container succeeds.
const (
	// Succeeds exits with code 0.
	Succeeds = "example.test/succeeds"
	// Crashes logs CrashLog and exits with ExitCode before it is seen to run: for good under the
	// restart policy Never, and else into CrashLoopBackOff.
	Crashes = "example.test/crashes"
	// Flaps is like Crashes, but each time runs for a second first, and is Ready for that long.
	Flaps = "example.test/flaps"
	// Unready runs, and fails its readiness probe.
	Unready = "example.test/unready"
	// Unpullable goes back and forth between ErrImagePull and ImagePullBackOff.
	Unpullable = "example.test/unpullable"
	// NeverPulled waits with ErrImageNeverPull.
	NeverPulled = "example.test/never-pulled"
	// Invalid waits with InvalidImageName.
	Invalid = "example.test/Invalid"
	// Unconfigured waits with CreateContainerConfigError until there is a Secret named settings.
	Unconfigured = "example.test/unconfigured"
	// Unmounted stays in ContainerCreating, with FailedMount Events, until there is a ConfigMap named settings.
	Unmounted = "example.test/unmounted"
	// Unschedulable gets the whole pod the scheduler's refusal.
	Unschedulable = "example.test/unschedulable"
)

const (
	// ExitCode is that of the images Crashes and Flaps.
	ExitCode = 3
	// CrashLog is what each of their runs logs.
	CrashLog = "starting\nfatal: cannot go on\n"
)

// An Image says what becomes of the containers that use it. The zero Image is pulled, runs and is ready.
type Image struct {
	// PullHangs keeps a pull under way until the Image is set anew.
	PullHangs bool
	// PullError makes pulls fail with this message.
	PullError string
	// Unready fails the readiness probe.
	Unready bool
	// Exits ends each run after RunsFor. With no RunsFor, the container is never reported as running.
	Exits   bool
	RunsFor time.Duration
	// ExitCode and TerminationMessage are those of a run that Exits.
	ExitCode           int32
	TerminationMessage string
	// Log is what a run logs when it starts.
	Log string
}

// registry has the Images that a test has set, by name with or without a tag.
type registry map[string]Image

func newRegistry() registry {
	return registry{
		Succeeds:   {Exits: true},
		Crashes:    {Exits: true, ExitCode: ExitCode, Log: CrashLog},
		Flaps:      {Exits: true, ExitCode: ExitCode, Log: CrashLog, RunsFor: time.Second},
		Unready:    {Unready: true},
		Unpullable: {PullError: "manifest unknown"},
	}
}

func (r registry) find(image string) Image {
	if found, ok := r[image]; ok {
		return found
	}
	return r[untagged(image)]
}

func untagged(image string) string {
	name, _, _ := strings.Cut(image, ":")
	return name
}

// runtimeName spells an image as containerd reports it, which need not be as the pod's spec does.
func runtimeName(image string) string {
	host, _, hasPath := strings.Cut(image, "/")
	switch {
	case !hasPath:
		image = "docker.io/library/" + image
	case !strings.ContainsAny(host, ".:"):
		image = "docker.io/" + image
	}
	if !strings.Contains(image[strings.LastIndex(image, "/"):], ":") {
		image += ":latest"
	}
	return image
}
