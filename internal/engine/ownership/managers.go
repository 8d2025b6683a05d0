package ownership

import (
	"slices"
	"strings"
)

// terraformManagers are the names under which the Terraform providers that this one replaces write.
var terraformManagers = []string{"Terraform", "HashiCorp"}

// toolManagers write whole manifests. A name also stands for itself with a suffix after "-".
var toolManagers = []string{
	"kubectl-client-side-apply", "kubectl-last-applied", "kubectl-create", "kubectl-replace", "kubectl-run",
	"kubectl-expose", "kubectl-autoscale", "before-first-apply", "terraform-provider",
	"helm", "argocd-controller", "argocd-application-controller", "kustomize-controller", "pulumi-kubernetes",
}

// Yields reports whether fields are taken back from a manager without asking:
// it is a person with kubectl, or a Terraform provider that this one replaces.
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

// IsPersonOrHelm reports whether a manager's value in a release's object is drift. That of any other is a controller's, and is left to it.
func IsPersonOrHelm(name string) bool {
	return isKubectl(name) || slices.Contains(consoleManagers, name) || IsHelm(Manager{Name: name}) || name == StandIn
}

// IsTool reports whether a manager deploys whole manifests, so that a manifest which takes its place answers for all its fields.
func IsTool(m Manager) bool {
	named := func(tool string) bool { return m.Name == tool || strings.HasPrefix(m.Name, tool+"-") }
	if m.Subresource != "" {
		return false
	}
	return Is("kubectl")(m) || slices.Contains(terraformManagers, m.Name) || slices.ContainsFunc(toolManagers, named)
}

// Contributors returns the test for those who wrote parts of an object by hand: people with kubectl
// and, where no known tool deployed it, the manager that owns the most and is no controller of it.
func Contributors(live map[string]any) func(Manager) bool {
	author, found := findUnknownAuthor(live)
	return func(m Manager) bool {
		isPerson := isKubectl(m.Name) && !IsTool(m) && m.Subresource != "status"
		isAuthor := found && m == author
		return isPerson || isAuthor
	}
}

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

// StandIn is the manager of a merge patch that takes the place of an apply, until its fields have been moved to the resource's own.
// That name would not do, since the partial types may write under it too.
const StandIn = "kubemorph-update"

// PatchPrefix begins the default field manager of a kubernetes_patch. Each patch has its own, so that it can tell its fields from another's.
const PatchPrefix = "kubemorph-patch-"

// IsPatch reports whether a field manager's name is one that a patch chose for itself.
func IsPatch(name string) bool { return strings.HasPrefix(name, PatchPrefix) }

// IsTerraform reports whether a manager has the default name of a Terraform provider.
func IsTerraform(m Manager) bool {
	return m.Name == "Terraform" || m.Name == "HashiCorp" || strings.HasPrefix(m.Name, "terraform-provider-")
}
