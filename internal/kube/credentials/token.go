// Package credentials asks the cluster for credentials: a ServiceAccount's token, or a signed certificate.
// It takes and returns plain trees in the API's own terms, and leaves no object in the cluster.
package credentials

import (
	"context"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/apierror"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/cluster"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
)

var (
	accounts     = cluster.Resource{APIVersion: "v1", Kind: "ServiceAccount", Plural: "serviceaccounts", Namespaced: true}
	writeOptions = cluster.Write{Manager: object.DefaultManager}
)

// Token requests a token for a ServiceAccount. Spec is a TokenRequest's, and may be nil.
// The answer is the TokenRequest, with the server's defaults in its spec and the token in its status.
func Token(ctx context.Context, c *session.Cluster, words object.Vocabulary, namespace, name string, spec map[string]any) (map[string]any, error) {
	account := c.Handle(accounts, cluster.Ref{Namespace: namespace, Name: name})
	answer, err := account.PostTo(ctx, "token", map[string]any{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec}, writeOptions)
	// Check that the 404 is about the ServiceAccount, because a missing bound object gives a 404 too.
	if apierror.Is(err, apierror.NotFound) && apierror.Of(err).Kind == accounts.Plural {
		return nil, problem.New("The ServiceAccount does not exist", "%s cannot be given a token, because it does not exist. "+
			"Check metadata's name and namespace. If this configuration creates the account, apply that first with -target.", account.Ref).Because(err)
	}
	return answer, words.Explain(err, account.Ref, "given a token")
}
