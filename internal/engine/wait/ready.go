package wait

import (
	"cmp"
	"slices"

	kstatus "github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// isGenerationUnobserved reports whether the object's controller has yet to act on this generation.
func (s snapshot) isGenerationUnobserved() bool {
	neverObserved := s.kindTraits().reportsObservedGeneration && s.numberAt("status.observedGeneration") == 0
	return s.hasStaleStatus() || neverObserved
}

// checkReadiness decides from the object's own status whether it is ready. It uses the kind's own rule if there is one,
// kstatus for other built-in kinds, and the conventions of operators for custom resources.
func (s snapshot) checkReadiness() progress {
	if s.isGenerationUnobserved() {
		return notYet("the controller has not seen generation %d yet", s.getGeneration())
	}
	for _, found := range s.ownFaults() {
		if found.grace == atOnce {
			return notYet("%s", found.text)
		}
	}
	switch {
	case s.kindTraits().ready != nil:
		return s.kindTraits().ready(s)
	case kinds.Of(s.node).BuiltIn():
		return checkWithKstatus(s)
	}
	return checkCustomResource(s)
}

func checkWithKstatus(s snapshot) progress {
	result, err := kstatus.Compute(&unstructured.Unstructured{Object: s.withNativeNumbers()})
	if err != nil {
		return notYet("the status cannot be understood: %v", err)
	}
	return progress{result.Status == kstatus.CurrentStatus, result.Message}
}

func whenTrue(conditionType string) func(snapshot) progress {
	return func(s snapshot) progress { return s.checkCondition(conditionType, "True") }
}

// deploymentReady checks a Deployment's rollout. For a paused Deployment it checks only the available replicas, because
// the controller then does nothing but scale.
func deploymentReady(s snapshot) progress {
	switch {
	case s.valueAt("spec.paused") != true:
		return checkWithKstatus(s)
	case s.getAnnotation(revisionAnnotation) == "":
		return reached
	}
	return allAvailable(s)
}

func statefulSetReady(s snapshot) progress {
	if updatesOnDelete(s) {
		return allAvailable(s)
	}
	// Check the available replicas too if minReadySeconds is set, because kstatus ignores that field.
	if rollout := checkWithKstatus(s); !rollout.reached || s.numberAt("spec.minReadySeconds") == 0 {
		return rollout
	}
	return allAvailable(s)
}

func daemonSetReady(s snapshot) progress {
	if updatesOnDelete(s) {
		return checkAvailableCount(s.numberAt("status.numberAvailable"), s.numberAt("status.desiredNumberScheduled"))
	}
	return checkWithKstatus(s)
}

// updatesOnDelete reports whether old pods stay until someone deletes them, so that there is no update to wait for.
func updatesOnDelete(s snapshot) bool { return s.textAt("spec.updateStrategy.type") == "OnDelete" }

func allAvailable(s snapshot) progress {
	return checkAvailableCount(s.numberAt("status.availableReplicas"), s.numberAt("spec.replicas"))
}

func checkAvailableCount(have, want int64) progress {
	counted := notYet("Available: %d/%d", have, want)
	counted.reached = have >= want
	return counted
}

func jobComplete(s snapshot) progress {
	switch {
	case s.currentCondition("Complete", "True") != nil:
		return reached
	case s.valueAt("spec.suspend") == true:
		return notYet("the Job is suspended")
	}
	return notYet("pods: %d active, %d succeeded, %d failed", s.numberAt("status.active"), s.numberAt("status.succeeded"), s.numberAt("status.failed"))
}

func podReady(s snapshot) progress {
	phase := s.textAt("status.phase")
	return progress{phase == "Succeeded" || s.currentCondition("Ready", "True") != nil, "the phase is " + phase}
}

func pvcReady(s snapshot) progress {
	phase := s.textAt("status.phase")
	// A pending PVC that has a volume or a selected node is about to be bound, so we keep waiting. An unused PVC counts
	// as ready if it binds only on first use.
	unused := phase == "Pending" && cmp.Or(s.textAt("spec.volumeName"), s.getAnnotation("volume.kubernetes.io/selected-node")) == ""
	bindsLater := unused && awaitsConsumer(s)
	return progress{phase == "Bound" || bindsLater, "the phase is " + phase}
}

// awaitsConsumer reports whether a PVC gets no volume until a pod uses it. It reads the StorageClass's
// volumeBindingMode, or the PVC's Events if RBAC forbids listing StorageClasses.
func awaitsConsumer(claim snapshot) bool {
	const mode = "WaitForFirstConsumer"
	for _, class := range claim.related[storageClassResource].live {
		if class.getName() == claim.textAt("spec.storageClassName") {
			return class.textAt("volumeBindingMode") == mode
		}
	}
	return slices.ContainsFunc(claim.eventsOf(claim.node), hasReason(mode))
}

func serviceReady(s snapshot) progress {
	if s.textAt("spec.type") != "LoadBalancer" {
		return reached
	}
	return hasAddress(s)
}

func hasAddress(s snapshot) progress {
	for _, ingress := range s.objectsAt("status.loadBalancer.ingress") {
		if cmp.Or(ingress.textAt("ip"), ingress.textAt("hostname")) != "" {
			return reached
		}
	}
	return notYet("status.loadBalancer.ingress has no address")
}
