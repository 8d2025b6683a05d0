package wait

import (
	"cmp"
	"slices"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// unseen reports whether the object's controller has yet to act on this generation.
func (s snapshot) unseen() bool {
	neverObserved := s.traits().observed && s.number("status.observedGeneration") == 0
	return s.stale() || neverObserved
}

func (s snapshot) readiness() progress {
	if s.unseen() {
		return notYet("the controller has not seen generation %d yet", s.generation())
	}
	for _, found := range s.ownFaults() {
		if found.grace == atOnce {
			return notYet("%s", found.text)
		}
	}
	switch {
	case s.traits().ready != nil:
		return s.traits().ready(s)
	case kinds.Of(s.node).BuiltIn():
		return byKstatus(s)
	}
	return byConvention(s)
}

func byKstatus(s snapshot) progress {
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: s.native()})
	if err != nil {
		return notYet("the status cannot be understood: %v", err)
	}
	return progress{result.Status == kstatus.CurrentStatus, result.Message}
}

func whenTrue(conditionType string) func(snapshot) progress {
	return func(s snapshot) progress { return s.checkCondition(conditionType, "True") }
}

// deploymentReady asks of a paused Deployment only what its controller still does, which is to scale.
func deploymentReady(s snapshot) progress {
	switch {
	case s.get("spec.paused") != true:
		return byKstatus(s)
	case s.annotation(revisionAnnotation) == "":
		return reached
	}
	return allAvailable(s)
}

func statefulSetReady(s snapshot) progress {
	if updatesOnDelete(s) {
		return allAvailable(s)
	}
	// kstatus counts the ready pods, whether or not they have been so for minReadySeconds.
	if rollout := byKstatus(s); !rollout.reached || s.number("spec.minReadySeconds") == 0 {
		return rollout
	}
	return allAvailable(s)
}

func daemonSetReady(s snapshot) progress {
	if updatesOnDelete(s) {
		return available(s.number("status.numberAvailable"), s.number("status.desiredNumberScheduled"))
	}
	return byKstatus(s)
}

// updatesOnDelete reports whether old pods stay until someone deletes them, so that there is no update to wait for.
func updatesOnDelete(s snapshot) bool { return s.text("spec.updateStrategy.type") == "OnDelete" }

func allAvailable(s snapshot) progress {
	return available(s.number("status.availableReplicas"), s.number("spec.replicas"))
}

func available(have, want int64) progress {
	counted := notYet("Available: %d/%d", have, want)
	counted.reached = have >= want
	return counted
}

func jobComplete(s snapshot) progress {
	switch {
	case s.condition("Complete", "True") != nil:
		return reached
	case s.get("spec.suspend") == true:
		return notYet("the Job is suspended")
	}
	return notYet("pods: %d active, %d succeeded, %d failed", s.number("status.active"), s.number("status.succeeded"), s.number("status.failed"))
}

func podReady(s snapshot) progress {
	phase := s.text("status.phase")
	return progress{phase == "Succeeded" || s.condition("Ready", "True") != nil, "the phase is " + phase}
}

func claimReady(s snapshot) progress {
	phase := s.text("status.phase")
	// A claim that has its volume or its consumer is about to be bound.
	unused := phase == "Pending" && cmp.Or(s.text("spec.volumeName"), s.annotation("volume.kubernetes.io/selected-node")) == ""
	bindsLater := unused && awaitsConsumer(s)
	return progress{phase == "Bound" || bindsLater, "the phase is " + phase}
}

// awaitsConsumer reports whether a claim gets no volume until a pod uses it.
// Its class says so, and for those who may not read that, its Events do.
func awaitsConsumer(claim snapshot) bool {
	const mode = "WaitForFirstConsumer"
	for _, class := range claim.related[storageClassResource].live {
		if class.name() == claim.text("spec.storageClassName") {
			return class.text("volumeBindingMode") == mode
		}
	}
	return slices.ContainsFunc(claim.eventsOf(claim.node), hasReason(mode))
}

func serviceReady(s snapshot) progress {
	if s.text("spec.type") != "LoadBalancer" {
		return reached
	}
	return hasAddress(s)
}

func hasAddress(s snapshot) progress {
	for _, ingress := range s.children("status.loadBalancer.ingress") {
		if cmp.Or(ingress.text("ip"), ingress.text("hostname")) != "" {
			return reached
		}
	}
	return notYet("status.loadBalancer.ingress has no address")
}
