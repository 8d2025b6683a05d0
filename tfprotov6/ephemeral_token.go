package tfprotov6

import (
	"context"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/credentials"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/problem"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// tokenSource is the ephemeral kubernetes_token_request_v1.
type tokenSource struct{ *server }

var tokenSchema = &proto.Schema{Block: body("Requests a token for a ServiceAccount, and stores it nowhere. Each plan and each apply gets a new one, so the account must exist before the plan.",
	[]*declared{
		orComputed(optional("token", tftypes.String, "The token.")),
		orComputed(optional("expiration_timestamp", tftypes.String, "When it expires, in RFC 3339.")),
	},
	single(block("metadata", "The ServiceAccount. This block is required.", []*declared{
		required("name", tftypes.String, "Its name."), required("namespace", tftypes.String, "Its namespace."),
	})),
	single(block("spec", "What the token is good for.",
		[]*declared{
			orComputed(optional("audiences", stringList, "Who is to accept it. Defaults to the API server.")),
			orComputed(optional("expiration_seconds", tftypes.Number, "How long it is to last: at least 600. Defaults to 3600.")),
		},
		single(block("bound_object_ref", "An object with which the token ends.", []*declared{
			optional("api_version", tftypes.String, "Its apiVersion."), optional("kind", tftypes.String, "`Pod`, `Secret` or `Node`."),
			optional("name", tftypes.String, "Its name."), optional("uid", tftypes.String, "Its uid."),
		})),
	)),
)}

func (tokenSource) schema() *proto.Schema { return tokenSchema }

func (tokenSource) validate(config attributes) error { return requireBlocks(config, "metadata") }

// requireBlocks does for single blocks what MinItems does for lists.
func requireBlocks(config attributes, names ...string) error {
	for _, name := range names {
		if config.get(name) == nil {
			return problem.New("Missing block", "This resource needs a %s block. Add one.", name)
		}
	}
	return nil
}

func (d tokenSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	account, written := config.object("metadata"), config.object("spec")
	spec := map[string]any{"audiences": written["audiences"], "expirationSeconds": written["expiration_seconds"]}
	if bound := payload.Object(written, "bound_object_ref"); bound != nil {
		spec["boundObjectRef"] = map[string]any{"apiVersion": bound["api_version"], "kind": bound["kind"], "name": bound["name"], "uid": bound["uid"]}
	}
	var answer map[string]any
	err := d.withTimeout(ctx, config, "create", func(ctx context.Context, c *session.Cluster) (err error) {
		answer, err = credentials.Token(ctx, c, object.Vocabulary{}, payload.Text(account, "namespace"), payload.Text(account, "name"), spec)
		return err
	})
	return map[string]any{"token": payload.At(answer, "status", "token"), "expiration_timestamp": payload.At(answer, "status", "expirationTimestamp")}, err
}
