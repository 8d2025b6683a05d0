package tfprotov6

import (
	"context"
	"encoding/base64"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/object"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/engine/session"
	"github.com/kubemorph/terraform-provider-kubernetes/internal/kube/credentials"
	"github.com/kubemorph/terraform-provider-kubernetes/payload"
)

// certificateSource is the ephemeral kubernetes_certificate_signing_request_v1.
type certificateSource struct{ *server }

var certificateSchema = &proto.Schema{Block: body("Has the cluster sign a certificate, and stores it nowhere. "+
	"Each plan and each apply creates a CertificateSigningRequest, waits up to 10 minutes for its signer, and deletes it.",
	[]*declared{
		optional("auto_approve", tftypes.Bool, "Approve the request, instead of waiting for somebody else to. Defaults to `true`."),
		orComputed(optional("certificate", tftypes.String, "The certificate, as PEM.")),
	},
	single(block("metadata", "The request's name. This block is required.", []*declared{required("name", tftypes.String, "A name that no other request has.")})),
	single(block("spec", "What to sign. This block is required.", []*declared{
		required("request", tftypes.String, "A PKCS #10 request, as PEM."),
		required("signer_name", tftypes.String, "The signer, such as `kubernetes.io/kube-apiserver-client`."),
		optional("usages", stringList, "What the certificate is for, such as `client auth`."),
		optional("expiration_seconds", tftypes.Number, "How long it is to last: at least 600. Unset, the signer decides."),
	})),
)}

func (certificateSource) schema() *proto.Schema { return certificateSchema }

func (certificateSource) validate(config attributes) error {
	return requireBlocks(config, "metadata", "spec")
}

func (d certificateSource) read(ctx context.Context, config attributes) (map[string]any, error) {
	spec := config.object("spec")
	request := map[string]any{"metadata": config.object("metadata"), "spec": map[string]any{
		"request":    base64.StdEncoding.EncodeToString([]byte(payload.Text(spec, "request"))),
		"signerName": spec["signer_name"], "usages": spec["usages"], "expirationSeconds": spec["expiration_seconds"],
	}}
	var signed credentials.Signed
	err := d.withTimeout(ctx, config, "create", func(ctx context.Context, c *session.Cluster) (err error) {
		signed, err = credentials.Certificate(ctx, c, object.Vocabulary{}, request, config.get("auto_approve") != false)
		return err
	})
	return map[string]any{"certificate": signed.Certificate}, err
}
