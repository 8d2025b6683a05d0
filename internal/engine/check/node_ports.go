package check

import (
	"slices"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/change"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/kinds"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

// The API server's default range for node ports. No API tells a cluster's own, and a dry run accepts any port.
const lowestNodePort, highestNodePort = 30000, 32767

// checkNodePorts refuses a new Service with a node port that may be outside the cluster's range, since
// the server would say so only after the old object has been deleted.
func checkNodePorts(manifest map[string]any, recorded change.Inventory) error {
	wanted := kinds.NodePorts(manifest)
	if len(wanted) == 0 {
		return nil
	}
	lowest, highest := provenNodePorts(recorded)
	at := slices.IndexFunc(wanted, func(port int) bool { return port < lowest || port > highest })
	if at < 0 {
		return nil
	}
	return problem.New("The node port may be outside the cluster's range", "%s asks for the node port %d, and only %d to %d are known to be in the cluster's range. "+
		"If the port is right, make the replacement without it, and add it in a second apply.", cluster.RefOf(manifest), wanted[at], lowest, highest)
}

// provenNodePorts returns the default range, unless a port that the server has accepted shows that the cluster has another.
func provenNodePorts(recorded change.Inventory) (lowest, highest int) {
	var accepted []int
	for _, old := range recorded {
		accepted = append(accepted, kinds.NodePorts(old.Manifest)...)
	}
	if len(accepted) == 0 || (slices.Min(accepted) >= lowestNodePort && slices.Max(accepted) <= highestNodePort) {
		return lowestNodePort, highestNodePort
	}
	return slices.Min(accepted), slices.Max(accepted)
}
