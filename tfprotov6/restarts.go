package tfprotov6

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// A saved plan keeps no warnings. So a bundle and a release count each workload's restarts in an attribute, whose change the CLI prints.

func restartArguments() []*declared {
	return []*declared{
		optional("restart_on_config_change", tftypes.Bool, "Restart a Deployment, StatefulSet or DaemonSet when the data changes of a ConfigMap or Secret of this resource that it uses. "+
			"Turning this on or off restarts nothing."),
		computed("restarts", stringMap, "How many restarts `restart_on_config_change` has planned, under each workload's key. Null if there have been none."),
	}
}

// countRestarts returns the attribute `restarts` once those workloads have been restarted.
func countRestarts(prior attributes, keys []string) any {
	counts := prior.object("restarts")
	for _, key := range keys {
		// A workload that has no count yet has had no restart.
		count, _ := strconv.Atoi(payload.Text(counts, key))
		counts = payload.With(counts, strconv.Itoa(count+1), key)
	}
	return unlessEmpty(counts)
}

// mayRestart reports whether an update may restart anything.
func mayRestart(prior, config attributes) bool {
	return prior != nil && (config.get("restart_on_config_change") == true || !config.known("restart_on_config_change"))
}
