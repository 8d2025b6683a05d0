package ownership

import (
	"slices"
	"strings"
)

// terraformManagers are the names under which the Terraform providers that this one replaces write.
var terraformManagers = []string{"Terraform", "HashiCorp"}

// toolManagers are the field managers of tools that write whole manifests. Each name also matches itself followed by
// "-" and a suffix.
var toolManagers = []string{
	"kubectl-client-side-apply", "kubectl-last-applied", "kubectl-create", "kubectl-replace", "kubectl-run",
	"kubectl-expose", "kubectl-autoscale", "before-first-apply", "terraform-provider",
	"helm", "argocd-controller", "argocd-application-controller", "kustomize-controller", "pulumi-kubernetes",
}

// Yields reports whether we take fields from a manager without force_conflicts. That is the case for kubectl, and for
// the Terraform providers that this provider replaces.
func Yields(name string) bool {
	return isKubectl(name) || slices.Contains(terraformManagers, name) || name == "before-first-apply" ||
		strings.HasPrefix(name, "terraform-provider-kube")
}

func isKubectl(name string) bool { return name == "kubectl" || strings.HasPrefix(name, "kubectl-") }

// ClientSideManager is the name under which the kubectl providers make a client-side apply.
const ClientSideManager = "HashiCorp"

// HelmManager is the field manager of the helm program.
const HelmManager = "helm"

// IsHelm reports whether a manager is the helm program or a version of hashicorp/helm, which writes under its binary's name.
func IsHelm(m Manager) bool {
	return m.Subresource == "" && (m.Name == HelmManager || strings.HasPrefix(m.Name, "terraform-provider-helm"))
}

// consoleManagers are the managers of the consoles and editors with which people change objects. A browser's is its user agent.
var consoleManagers = []string{"oc", "k9s", "dashboard", "headlamp", "rancher", "node-fetch", "Mozilla", "GoogleCloudConsole", "before-first-apply"}

// IsPersonOrHelm reports whether a manager's change to an object of a Helm release counts as drift. Every other manager
// is taken for a controller, whose values are left alone.
func IsPersonOrHelm(name string) bool {
	return isKubectl(name) || slices.Contains(consoleManagers, name) || IsHelm(Manager{Name: name}) || name == StandIn
}

// IsTool reports whether a manager deploys whole manifests. A manifest that replaces such a tool takes over all of the
// tool's fields.
func IsTool(m Manager) bool {
	named := func(tool string) bool { return m.Name == tool || strings.HasPrefix(m.Name, tool+"-") }
	if m.Subresource != "" {
		return false
	}
	return Is("kubectl")(m) || slices.Contains(terraformManagers, m.Name) || slices.ContainsFunc(toolManagers, named)
}

// Contributors returns a predicate for the managers that wrote parts of an object by hand. It matches kubectl's edits.
// If no known tool deployed the object, it also matches the manager that owns the most fields and reports no status.
func Contributors(live map[string]any) func(Manager) bool {
	author, found := findUnknownAuthor(live)
	return func(m Manager) bool {
		isPerson := isKubectl(m.Name) && !IsTool(m) && m.Subresource != "status"
		isAuthor := found && m == author
		return isPerson || isAuthor
	}
}

// findUnknownAuthor returns the manager that owns the most fields of an object that no known tool deployed. It skips
// kubectl, and controllers, which it recognises by their writes to the status.
func findUnknownAuthor(live map[string]any) (author Manager, found bool) {
	if Owned(live, IsTool).Any() {
		return Manager{}, false
	}
	most := 0
	for _, e := range listManagedFields(live) {
		manager := e.parseManager()
		if manager.Subresource != "" || isKubectl(manager.Name) {
			continue
		}
		reportsStatus := Owned(live, func(m Manager) bool { return m.Name == manager.Name && m.Subresource == "status" }).Any()
		if owned := e.parseFieldSet().Size(); !reportsStatus && owned > most {
			author, most = manager, owned
		}
	}
	return author, most > 0
}

// StandIn is the temporary field manager of a merge patch that is sent in place of an apply. Its fields are then moved
// to the resource's own manager. The patch cannot use that manager's name, because resources such as kubernetes_labels
// may write under the same name.
const StandIn = "kubemorph-update"

// PatchPrefix begins the default field manager of a kubernetes_patch. Each patch has its own manager, so that it can
// tell its fields from those of another patch.
const PatchPrefix = "kubemorph-patch-"

// IsPatch reports whether a field manager's name is one that a patch chose for itself.
func IsPatch(name string) bool { return strings.HasPrefix(name, PatchPrefix) }

// IsTerraform reports whether a field manager has the default name of a Terraform provider.
func IsTerraform(m Manager) bool {
	return m.Name == "Terraform" || m.Name == "HashiCorp" || strings.HasPrefix(m.Name, "terraform-provider-")
}
