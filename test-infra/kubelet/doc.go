// Package kubelet stands in for the scheduler and the kubelet, so that rollouts succeed and fail through
// the real controllers. Nothing is run: a container's image says what becomes of it.
//
// # Order of events
//
// It reports in the order that a real kubelet does:
//
//   - The status is written before anything is mounted, killed or pulled, so a pod's observedGeneration
//     can be current beside its old container.
//   - A pull leaves the status as it was, old waiting reason and all. Only a Pulling Event tells of it.
//   - A mount that succeeds emits no Event. An Event that comes again is counted, not made anew.
//   - A container is Ready whenever it runs, also between crashes. The first restart is immediate.
//   - Retries back off at a tenth of the real pace: from 1 s to 30 s, and mounts up to 12 s.
//
// # Asking for a behaviour
//
//	a fate that lasts               an image constant, such as [Flaps] or [Unpullable]
//	an exit code, message or log    [Kubelet.SetImage] with Exits, ExitCode, TerminationMessage or Log
//	a pull that is under way        [Kubelet.SetImage] with PullHangs, and again without it to end the pull
//	an old container that lingers   the same, for the image that a Pod is changed to
//	a crash or a pull that heals    [Kubelet.SetImage] again; the next retry goes by the new [Image]
//	a mount or an env that fails    a volume, env or envFrom that names a missing ConfigMap or Secret; make it to heal
//	a retry that has yet to come    [Kubelet.HoldRetries]
//	a sidecar that is killed        an init container with restartPolicy Always; it exits with 143
//	a DaemonSet's pod               [Node]
//
// # Logs
//
// The API server fetches logs from a port on loopback, with previous, tailLines and limitBytes. One that runs
// in a container, as kind's does, cannot reach it, so a test that reads logs takes testcluster.Local.
//
// # Real nodes
//
// The stand-in serves only pods on fake nodes, and binds pods to no others. The cluster's own scheduler
// leaves alone the pods in a namespace from Cluster.Namespace, so no real kubelet gets them.
package kubelet
